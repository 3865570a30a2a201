/* Lanes may take part in one shuffle, vote or barrier from different places in the code, but the hardware pools only
 * the lanes that are at the same instruction. So where that may happen, each such operation first looks whether all its
 * lanes are there. If not, it calls a helper that does the operation for every caller at once. */
#include "codegen/sm90/expand/expander.h"
#include "codegen/sm90/flow/flow.h"
#include "ir/analysis/flow/dominance.h"

static bool is_barrier(const Value *value) {
    return value_opcode(value) >= OP_BARRIER && value_opcode(value) <= OP_BARRIER_ARRIVE;
}

static bool pools_lanes(const Value *value) {
    return value_opcode(value) >= OP_BARRIER && value_opcode(value) <= OP_REDUCE_XOR &&
           !value_is(value, OP_ACTIVE_MASK);
}

/* A parameter or a result is never a predicate. */
static ValueType passed_type(ValueType type) {
    return type == IR_PREDICATE ? IR_I32 : type;
}

static Value *to_passed(Builder *builder, Value *value) {
    return value_type(value) == IR_PREDICATE ? SELECT(value, build_i32(builder, 1), build_i32(builder, 0)) : value;
}

static Value *from_passed(Builder *builder, Value *value, ValueType type) {
    return type == IR_PREDICATE ? WITH(NE, value, 0) : value;
}

static Function *helper_for(const Value *model) {
    Module *module = model->block->function->module;
    const char *text = arena_format(module->arena, "$together.%s.%s", opcode_table[value_opcode(model)].mnemonic,
                                    value_type_name(model->operation.source));
    const Name *name = intern_string(module->context, text);
    Function *helper = module_find_function(module, name);
    if (helper) return helper;
    helper = module_add_function(module, name);
    helper->is_built_in = true;
    helper->properties = IS_CONVERGENT;
    for (uint32_t i = 0; i < model->operand_count; i++)
        signature_add_scalar(module->arena, &helper->signature, passed_type(value_type(operand(model, i))),
                             NARROW_NONE);
    if (value_type(model))
        signature_set_scalar_result(module->arena, &helper->signature, passed_type(value_type(model)), NARROW_NONE);

    Builder builder;
    builder_initialize(&builder, helper, &module->context->scratch);
    builder_move(&builder, function_define(helper), NULL);
    Value *operands[4];
    for (uint32_t i = 0; i < model->operand_count; i++)
        operands[i] = from_passed(&builder, helper->parameters.items[i], value_type(operand(model, i)));
    Value *result =
        build(&builder,
              &(Recipe){.operation = model->operation, .operands = operands, .operand_count = model->operand_count});
    if (value_type(model)) result = to_passed(&builder, result);
    build_return(&builder, &result, value_type(model) != IR_VOID);
    return helper;
}

static void guard_collective(Builder *builder, Value *value) {
    Function *function = builder->function;
    Block *head = value->block, *join = block_split(value);
    Block *together = block_new(function, NULL), *apart = block_new(function, NULL);
    apart->is_cold = true;
    Value *phi = value_type(value) ? block_add_phi(join, value_type(value)) : NULL, *arguments[4];
    if (phi) value_replace_uses(value, phi);
    builder->location = value->location;

    builder_move(builder, head, NULL);
    Value *mask = is_barrier(value) ? build_i32(builder, UINT32_MAX) : operand(value, value->operand_count - 1);
    Value *absent = BINARY(AND, build_not(builder, build_nullary(builder, OP_ACTIVE_MASK)), mask);
    build_branch(builder, WITH(EQ, absent, 0), together, apart);

    builder_move(builder, together, NULL);
    value_insert(value, together, NULL);
    build_jump(builder, join);
    if (phi) value_append_operand(function, phi, value);

    builder_move(builder, apart, NULL);
    for (uint32_t i = 0; i < value->operand_count; i++) arguments[i] = to_passed(builder, operand(value, i));
    Value *call = build_call(builder, helper_for(value), arguments);
    if (phi) value_append_operand(function, phi, from_passed(builder, call, value_type(value)));
    build_jump(builder, join);
}

static uint64_t kind_of(const Value *value) {
    return (uint64_t)1 << (value_opcode(value) - OP_BARRIER);
}

/* Two of a kind may meet if a lane can come to the second without passing the first, and the warp may be split at
 * both. For __syncwarp the first is enough, since many programs name lanes that only come to the next one. */
static ValueList find_meetings(Function *function, const ValueList *collectives, Arena *arena) {
    const Block *latest[OP_REDUCE_XOR - OP_BARRIER + 1] = {0}; /* at which the warp may be split */
    Uniformity uniformity = function_find_uniformity(function, arena);
    uint64_t meeting = 0;
    ValueList candidates = {0}, found = {0};
    FOR_EACH (Value *, value, collectives) {
        bool is_split = !function->is_kernel || bits_test(uniformity.split_blocks, value->block->index);
        if (!is_split && !value_is(value, OP_WARP_SYNC)) continue;
        const Block **previous = &latest[value_opcode(value) - OP_BARRIER];
        if (*previous && !block_dominates(*previous, value->block)) meeting |= kind_of(value);
        if (is_split) *previous = value->block;
        vector_push(arena, &candidates, value);
    }
    FOR_EACH (Value *, value, &candidates)
        if (meeting & kind_of(value)) vector_push(arena, &found, value);
    return found;
}

void guard_collectives(Function *function, Arena *arena) {
    function_order_blocks(function);
    ValueList collectives = {0};
    FOR_EACH (Block *, block, &function->blocks)
        FOR_EACH_VALUE (value, block)
            if (pools_lanes(value)) vector_push(arena, &collectives, value);
    if (!collectives.count || collectives.items[0]->block == vector_last(&collectives)->block) return;
    ValueList guarded = find_meetings(function, &collectives, arena);
    Builder builder;
    builder_initialize(&builder, function, arena);
    while (guarded.count) guard_collective(&builder, vector_pop(&guarded)); /* backwards, so that each split is short */
}
