/* Replaces calls by their callees' bodies. A call on a GPU pins registers and hides address spaces, so nearly
 * everything is inlined: only large functions with many callers, and recursive ones, stay. */
#include "ir/analysis/flow/dominance.h"
#include "passes/edit/copier.h"
#include "passes/edit/edges.h"

enum {
    SMALL_CALLEE = 100, /* values; inlined however often it is called */
    MAX_GROWTH = 12000, /* values added by all the copies of one function */
    MAX_CALLER = 60000,
    FORCED_LEEWAY = 8, /* __forceinline__ multiplies these limits, but still may not double at every level */
};

static bool pieces_match(const PieceList *a, const PieceList *b) {
    return a->count == b->count && (!a->count || !memcmp(a->items, b->items, a->count * sizeof *a->items));
}

/* A call through a pointer that has turned out to be constant. */
static Value *make_direct(Pass *pass, Value *call) {
    const Value *address = operand(call, 0);
    if (!value_is(address, OP_FUNCTION_ADDRESS) || address->function->is_kernel) return NULL;
    Function *callee = address->function;
    if (!pieces_match(&callee->signature.pieces, &call->signature->pieces) ||
        !pieces_match(&callee->signature.result_pieces, &call->signature->result_pieces))
        return NULL;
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
    if (caller_size + summary->size > leeway * MAX_CALLER) return "its caller is too large";
    if (summary->size <= leeway * SMALL_CALLEE || summary->call_count <= 1) return NULL;
    return (uint64_t)summary->size * (summary->call_count - 1) > leeway * MAX_GROWTH ? "it is large and called often"
                                                                                     : NULL;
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

bool inline_calls(Pass *pass) {
    ValueList calls = {0};
    uint32_t size = pass->function->value_count;
    bool changed = false;
    FOR_EACH (Block *, block, &pass->function->blocks)
        FOR_EACH_VALUE (value, block) {
            Value *call = pass->is_enabled && value_is(value, OP_CALL_INDIRECT) ? make_direct(pass, value) : value;
            changed |= call && call != value;
            if (!call || !value_is(call, OP_CALL) || !is_candidate(pass, call)) continue;
            Summary *summary = &pass->summaries[call->function->index];
            const char *reason = obstacle(pass, call->function, size);
            if (!reason) {
                vector_push(pass->arena, &calls, call);
                size += summary->size;
            } else if (!summary->is_explained && !call->function->is_built_in) {
                remark(pass->function, false, call->location, NULL, "'%s' is not inlined: %s",
                       call->function->source_name, reason);
                summary->is_explained = true;
            }
        }

    /* In program order, so that a constant result folds in the next callee. */
    isolate_calls(pass, &calls);
    Copier copier = {.builder = &pass->builder, .arena = pass->arena};
    FOR_EACH (Value *, call, &calls) inline_call(pass, &copier, call);
    return changed || calls.count;
}
