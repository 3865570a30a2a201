/* Lanes may take part in one shuffle, vote or barrier from different arms of a branch, but the hardware pools only the
 * lanes that are at the same instruction. So where both arms have such an operation, each first looks whether all its
 * lanes are there. If not, it calls a helper that does the operation for every caller at once. */
#include "codegen/sm90/expand/expander.h"
#include "codegen/sm90/flow/flow.h"
#include "ir/analysis/dominance.h"

static bool is_barrier(const Value *value) {
    return value_opcode(value) >= OP_BARRIER && value_opcode(value) <= OP_BARRIER_ARRIVE;
}

static bool pools_lanes(const Value *value) {
    return is_barrier(value) || (value_opcode(value) >= OP_SHUFFLE_INDEX && value_opcode(value) <= OP_REDUCE_XOR);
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
    helper->properties = 0; /* as far as reconvergence goes: the lanes of one call come back together */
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

/* Marks, for each opcode, the blocks between a branch and its post-dominator if two of its arms have that opcode. */
static uint64_t *find_arms(Function *function, const ValueList *collectives, Arena *arena) {
    const Block *latest[OP_REDUCE_XOR - OP_BARRIER + 1] = {0};
    Block **post_dominators = NULL;
    uint64_t *opcodes = NULL; /* by block index */
    Uniformity uniformity;
    FOR_EACH (Value *, value, collectives) {
        unsigned kind = value_opcode(value) - OP_BARRIER;
        const Block *previous = latest[kind];
        latest[kind] = value->block;
        if (!previous || block_dominates(previous, value->block)) continue;
        if (!opcodes) {
            uniformity = function_find_uniformity(function, arena);
            post_dominators = function_find_post_dominators(function, arena);
            opcodes = NEW_ARRAY(arena, uint64_t, function->blocks.count);
        }
        const Block *fork = common_dominator((Block *)previous, value->block), *join = post_dominators[fork->index];
        uint32_t end = join ? join->index : function->blocks.count;
        if (end <= value->block->index || !bits_test(uniformity.split_blocks, previous->index) ||
            !bits_test(uniformity.split_blocks, value->block->index))
            continue;
        for (uint32_t i = fork->index + 1; i < end; i++) opcodes[i] |= (uint64_t)1 << kind;
    }
    return opcodes;
}

void guard_collectives(Function *function, Arena *arena) {
    function_order_blocks(function);
    ValueList collectives = {0}, guarded = {0};
    FOR_EACH (Block *, block, &function->blocks)
        FOR_EACH_VALUE (value, block)
            if (pools_lanes(value)) vector_push(arena, &collectives, value);
    if (collectives.count < 2) return;
    function_find_dominators(function);
    const uint64_t *opcodes = find_arms(function, &collectives, arena);
    if (!opcodes) return;
    FOR_EACH (Value *, value, &collectives)
        if (opcodes[value->block->index] >> (value_opcode(value) - OP_BARRIER) & 1) vector_push(arena, &guarded, value);
    Builder builder;
    builder_initialize(&builder, function, arena);
    while (guarded.count) guard_collective(&builder, vector_pop(&guarded)); /* backwards, so that each split is short */
}
