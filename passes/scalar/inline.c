/* Replaces calls by their callees' bodies. A call on a GPU pins registers and hides address spaces, so nearly
 * everything is inlined: only large functions with many callers, and recursive ones, stay.
 *
 * Callees are inlined before their callers, which would copy the bottom of a long chain of calls once for every link.
 * So a chain is cut into stretches: the call at the end of each is postponed until the top, which inlines them all. */
#include "ir/analysis/flow/dominance.h"
#include "passes/edit/copier.h"
#include "passes/edit/edges.h"
#include "passes/scalar/calls.h"

enum {
    SMALL_CALLEE = 100, /* values; inlined however often it is called */
    MAX_GROWTH = 12000, /* values added by all the copies of one function */
    MAX_CALLER = 60000,
    LONG_CHAIN = 12,   /* nested calls */
    FORCED_LEEWAY = 8, /* __forceinline__ multiplies these limits, but still may not double at every level */
};

typedef struct Inliner {
    Copier copier; /* first, so that its hook finds the rest */
    Pass *pass;
    Summary *summary; /* the caller's */
    uint32_t size;    /* that the caller will have */
    ValueList calls;  /* to inline, in this order */
    Map resumed;      /* the postponed callees among them */
    Map explained;    /* the callees that have a remark */
} Inliner;

/* A call through a pointer that has turned out to be constant. */
static Value *make_direct(Pass *pass, Value *call) {
    const Value *address = operand(call, 0);
    if (!value_is(address, OP_FUNCTION_ADDRESS) || address->function->is_kernel) return NULL;
    Function *callee = address->function;
    if (!signatures_match(&callee->signature, call->signature)) return NULL;
    Value **arguments = NEW_ARRAY(pass->arena, Value *, call->operand_count);
    for (uint32_t i = 1; i < call->operand_count; i++) arguments[i - 1] = operand(call, i);
    builder_move(&pass->builder, call->block, call);
    pass->builder.location = call->location;
    Value *direct = build_call(&pass->builder, callee, arguments);
    value_replace(call, direct);
    return direct;
}

/* Returns why the callee is not inlined, or NULL. */
static const char *obstacle(const Pass *pass, const Function *callee, uint32_t caller_size) {
    const Summary *summary = &pass->summaries[callee->index];
    if (callee->inlining == INLINE_NEVER) return "it is declared __noinline__";
    if (summary->is_recursive || callee == pass->function) return "it is recursive";
    uint32_t leeway = callee->inlining == INLINE_ALWAYS ? FORCED_LEEWAY : 1;
    uint64_t size = inlined_size(summary);
    if (caller_size + size > leeway * MAX_CALLER) return "its caller is too large";
    if (size <= leeway * SMALL_CALLEE || summary->call_count <= 1) return NULL;
    return size * (summary->call_count - 1) > leeway * MAX_GROWTH ? "it is large and called often" : NULL;
}

static Value *merge_results(Pass *pass, Copier *copier, Block *rest, ValueType type, uint32_t piece) {
    if (!copier->returns.count) return value_undefined(pass->function, type);
    if (copier->returns.count == 1) return copy_of(copier, operand(copier->returns.items[0].original, piece));
    Value *phi = block_add_phi(rest, type);
    FOR_EACH (CopiedReturn, way_out, &copier->returns)
        value_append_operand(pass->function, phi, copy_of(copier, operand(way_out.original, piece)));
    return phi;
}

static void inline_call(Pass *pass, Copier *copier, Value *call) {
    Function *callee = call->function;
    function_find_dominators(callee);
    copier_begin(copier, &callee->blocks);
    FOR_EACH (Value *, parameter, &callee->parameters) {
        Value *argument = operand(call, parameter_index);
        if (argument->block && !argument->variable) argument->variable = parameter->variable;
        copier_bind(copier, parameter, argument);
    }
    FOR_EACH (Slot *, slot, &callee->slots)
        copier_bind(copier, slot->address,
                    function_add_slot(pass->function, slot->size, slot->alignment, slot->variable)->address);

    Block *rest = split_before(pass, call);
    copy_blocks(copier, &callee->blocks);
    FOR_EACH (CopiedReturn, way_out, &copier->returns) {
        builder_move(&pass->builder, way_out.block, NULL);
        build_jump(&pass->builder, rest);
    }
    if (value_type(call) == IR_TUPLE) {
        FOR_EACH_USE (use, call) {
            Value *element = use->user;
            value_replace(element,
                          merge_results(pass, copier, rest, value_type(element), (uint32_t)element->immediate));
        }
    }
    if (call->uses)
        value_replace(call, merge_results(pass, copier, rest, value_type(call), 0));
    else
        value_remove(call);
}

static bool is_candidate(const Pass *pass, const Value *call) {
    const Function *callee = call->function;
    return function_is_defined(callee) && !callee->is_kernel && (pass->is_enabled || callee->inlining == INLINE_ALWAYS);
}

/* Splitting a block moves all that follows, so splitting last first keeps the work linear. */
static void isolate_calls(Pass *pass, const ValueList *calls) {
    for (uint32_t i = calls->count; i-- > 1;) {
        Value *call = calls->items[i];
        if (call->block == calls->items[i - 1]->block) build_jump(&pass->builder, split_before(pass, call));
    }
}

/* Whether the function will most likely be copied into its one caller, and then be of no more use. */
static bool is_link_of_chain(const Inliner *inliner) {
    const Function *function = inliner->pass->function;
    const Summary *summary = inliner->summary;
    return !function->is_kernel && !summary->is_summarized && summary->call_count == 1 && !summary->is_recursive &&
           function->inlining != INLINE_NEVER;
}

/* The early passes' refusals are left out, since the main ones decide again. */
static void explain_refusal(Inliner *inliner, const Value *call, const char *reason) {
    const Function *callee = call->function;
    if (!inliner->summary->is_summarized || callee->is_built_in || map_get_pointer(&inliner->explained, callee)) return;
    map_put_pointer(inliner->pass->arena, &inliner->explained, callee, callee);
    remark(inliner->pass->function, false, call->location, NULL, "'%s' is not inlined: %s", callee->source_name,
           reason);
}

static void consider_call(Inliner *inliner, Value *call) {
    Pass *pass = inliner->pass;
    Summary *callee = &pass->summaries[call->function->index];
    const char *reason = obstacle(pass, call->function, inliner->size);
    if (reason) {
        explain_refusal(inliner, call, reason);
        return;
    }
    inliner->size += inlined_size(callee);
    if (is_link_of_chain(inliner) && callee->call_count == 1 && callee->depth >= LONG_CHAIN &&
        callee->size > SMALL_CALLEE) {
        callee->is_postponed = true;
        return;
    }
    if (callee->depth >= inliner->summary->depth) inliner->summary->depth = callee->depth + 1;
    vector_push(pass->arena, &inliner->calls, call);
}

/* The end of a chain inlines the postponed calls as it comes upon them. */
static bool copy_postponed_call(Copier *copier, Value *value) {
    Inliner *inliner = (Inliner *)copier;
    if (!value_is(value, OP_CALL) || !inliner->pass->summaries[value->function->index].is_postponed) return false;
    /* A call through a pointer may have closed a cycle that the call graph does not show. */
    if (value->function == inliner->pass->function || map_get_pointer(&inliner->resumed, value->function)) return false;
    map_put_pointer(inliner->pass->arena, &inliner->resumed, value->function, value->function);
    Value *call = copy_value(copier, value);
    copier_bind(copier, value, call);
    vector_push(inliner->pass->arena, &inliner->calls, call);
    return true;
}

bool inline_calls(Pass *pass) {
    Inliner inliner = {.copier = {.builder = &pass->builder, .arena = pass->arena},
                       .pass = pass,
                       .summary = &pass->summaries[pass->function->index],
                       .size = pass->function->value_count};
    bool changed = false;
    FOR_EACH (Block *, block, &pass->function->blocks)
        FOR_EACH_VALUE (value, block) {
            Value *call = pass->is_enabled && value_is(value, OP_CALL_INDIRECT) ? make_direct(pass, value) : value;
            changed |= call && call != value;
            if (call && value_is(call, OP_CALL) && is_candidate(pass, call)) consider_call(&inliner, call);
        }

    /* In program order, so that a constant result folds in the next callee. */
    isolate_calls(pass, &inliner.calls);
    if (!is_link_of_chain(&inliner)) inliner.copier.intercept = copy_postponed_call;
    FOR_EACH (Value *, call, &inliner.calls) inline_call(pass, &inliner.copier, call);
    return changed || inliner.calls.count;
}
