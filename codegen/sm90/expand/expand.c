/* Two sweeps over each function. The first leaves the flow graph alone, so the builder shares work between expansions,
 * a division and its remainder for instance, and a divisor's reciprocal can go before the loop that divides by it.
 * The second adds the branches: to a general form when a quick one is not right, and for atomics. */
#include "codegen/sm90/expand/expander.h"

#include "ir/analysis/flow/loops.h"

/* A value that the second sweep replaces. */
typedef struct Deferred {
    Value *value;
    QuickForm quick;
} Deferred;

typedef struct Expander {
    Builder builder;
    Dispatchers dispatchers;
    VECTOR(Deferred) deferred;
} Expander;

static bool is_integer_division(Opcode opcode) {
    return opcode >= OP_DIV_S && opcode <= OP_REM_U;
}

static bool is_reciprocal(const Value *value) {
    return value_is(value, OP_FRECIPROCAL) ||
           (value_is(value, OP_RECIPROCAL_APPROX) && value_type(value) == IR_F64 && !value_has_flag(value, FLAG_FLUSH));
}

static bool may_need_expansion(const Value *value) {
    Opcode opcode = value_opcode(value);
    if (opcode == OP_MUL_HIGH_S) return value_type(value) == IR_I64;
    if (opcode == OP_FLOAT_CONVERT) return value_has_flag(value, FLAG_FLUSH);
    return opcode == OP_CALL_INDIRECT || opcode_has(opcode, IS_EXPENSIVE | IS_APPROXIMATE | IS_ATOMIC);
}

static Function *general_form(Builder *caller, Operation operation) {
    Module *module = caller->function->module;
    Buffer text = {.arena = caller->arena};
    buffer_char(&text, '$');
    operation_print(&text, &operation);
    buffer_char(&text, '.');
    buffer_text(&text, value_type_name(operation.type));
    const Name *name = intern(module->context, text.items, text.count);
    Function *function = module_find_function(module, name);
    if (function) return function;

    function = module_add_function(module, name);
    function->is_built_in = true;
    function->inlining = INLINE_NEVER;
    function->properties = 0;
    for (unsigned i = 0; i < (operation.opcode == OP_FSQRT ? 1U : 2U); i++)
        signature_add_scalar(module->arena, &function->signature, operation.type, NARROW_NONE);
    signature_set_scalar_result(module->arena, &function->signature, operation.type, NARROW_NONE);
    Builder builder;
    builder_initialize(&builder, function, caller->arena);
    builder_move(&builder, function_define(function), NULL);
    Value **parameters = function->parameters.items;
    Value *result = operation.opcode == OP_FSQRT ? general_root(&builder, operation, parameters[0])
                    : operation.opcode == OP_FDIV
                        ? general_float_division(&builder, operation, parameters[0], parameters[1])
                        : general_integer_division(&builder, operation.opcode, parameters[0], parameters[1]);
    build_return(&builder, &result, 1);
    return function;
}

static Value *call_general_form(Builder *builder, const Value *value) {
    Operation operation = {.opcode = is_reciprocal(value) ? OP_FDIV : value_opcode(value),
                           .type = value_type(value),
                           .rounding = value->operation.rounding,
                           .flags = value_type(value) == IR_F32 ? value->operation.flags & FLAG_FLUSH : 0};
    Value *arguments[] = {is_reciprocal(value) ? number_like(builder, value, 1) : operand(value, 0),
                          operand(value, value->operand_count - 1)};
    return build_call(builder, general_form(builder, operation), arguments);
}

static void guard(Builder *builder, Value *value, QuickForm quick) {
    Block *block = value->block, *rare = block_new(builder->function, "rare");
    rare->is_cold = true;
    Value *result = replace_with_phi(value);
    builder_move(builder, block, NULL);
    build_branch(builder, quick.is_right, result->block, rare);
    value_append_operand(builder->function, result, quick.value);
    builder_move(builder, rare, NULL);
    jump_with(builder, result, call_general_form(builder, value));
    value_remove(value);
}

/* The block before the innermost loop, if the divisor does not change in that loop. */
static Block *place_for_divisor(const Value *division) {
    const Value *divisor = operand(division, division->operand_count - 1);
    const Loop *loop = division->block->loop;
    bool is_invariant = loop && !division->block->is_cold && !(divisor->block && loop_contains(loop, divisor->block));
    return is_invariant ? loop->header->dominator : division->block;
}

static QuickForm quick_form(Builder *builder, const Value *value) {
    Opcode opcode = value_opcode(value);
    Value *a = operand(value, 0), *b = operand(value, value->operand_count - 1);
    if (is_integer_division(opcode)) return quick_integer_division(builder, place_for_divisor(value), opcode, a, b);
    if (opcode == OP_MUL_HIGH_S) return (QuickForm){expand_signed_high_product(builder, a, b), NULL};
    if (opcode == OP_FLOAT_CONVERT) return (QuickForm){expand_float_conversion(builder, value), NULL};
    if (opcode_has(opcode, IS_APPROXIMATE) && !is_reciprocal(value))
        return (QuickForm){expand_approximation(builder, value), NULL};
    if (value->operation.rounding != ROUND_NEAREST) return (QuickForm){call_general_form(builder, value), NULL};
    if (opcode == OP_FSQRT) return quick_root(builder, a);
    return quick_float_division(builder, place_for_divisor(value), opcode == OP_FDIV ? a : NULL, b);
}

static void expand_value(Expander *expander, Value *value) {
    Builder *builder = &expander->builder;
    builder_advance(builder, value->block, value);
    builder->location = value->location;
    if (value_is(value, OP_CALL_INDIRECT)) {
        expand_indirect_call(builder, &expander->dispatchers, value);
    } else if (opcode_has(value_opcode(value), IS_ATOMIC)) {
        if (needs_atomic_expansion(value)) vector_push(builder->arena, &expander->deferred, (Deferred){value, {0}});
    } else {
        QuickForm quick = quick_form(builder, value);
        if (quick.is_right && !value_is_constant(quick.is_right, true))
            vector_push(builder->arena, &expander->deferred, (Deferred){value, quick});
        else if (quick.value)
            value_replace(value, quick.value);
    }
}

static bool is_expensive(const Value *value) {
    return opcode_has(value_opcode(value), IS_EXPENSIVE);
}

static bool has_any(const Function *function, bool (*test)(const Value *)) {
    FOR_EACH (Block *, block, &function->blocks)
        FOR_EACH_VALUE (value, block)
            if (test(value)) return true;
    return false;
}

static void expand_function(Expander *expander, Function *function, Arena *arena) {
    Builder *builder = &expander->builder;
    function_find_loops(function, arena);
    builder_initialize(builder, function, arena);
    expander->deferred = (__typeof__(expander->deferred)){0};
    FOR_EACH (Block *, block, &function->blocks)
        FOR_EACH_VALUE (value, block)
            if (may_need_expansion(value)) expand_value(expander, value);
    /* Last first, so that splitting blocks moves each value once. */
    while (expander->deferred.count) {
        Deferred deferred = vector_pop(&expander->deferred);
        builder->location = deferred.value->location;
        if (deferred.quick.value)
            guard(builder, deferred.value, deferred.quick);
        else
            expand_atomic(builder, deferred.value);
    }
    FOR_EACH (Block *, block, &function->blocks) block->loop = NULL;
}

void expand_operations(Module *module) {
    Arena *scratch = &module->context->scratch;
    Expander expander = {0};
    for (uint32_t i = 0, count = module->functions.count; i < count; i++) {
        Function *function = module->functions.items[i];
        if (!has_any(function, may_need_expansion)) continue;
        ArenaMark mark = arena_mark(scratch);
        /* The builder may fold part of an expansion into a narrower division or root. */
        do expand_function(&expander, function, scratch);
        while (has_any(function, is_expensive));
        arena_rewind(scratch, mark);
    }
}
