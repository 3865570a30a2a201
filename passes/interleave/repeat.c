/* The copier makes each value after its operands, so the order of ids is an order to repeat them in. */
#include "passes/interleave/repeat.h"

#include "ir/analysis/values/alias.h"
#include "passes/edit/access.h"

#include <stdlib.h>

bool can_repeat(const Value *value) {
    uint32_t properties = opcode_table[value_opcode(value)].properties;
    return properties & IS_PURE || is_plain_access(value) || !(properties & ~IS_TERMINATOR);
}

Map find_dependents(Arena *arena, ValueList *found) {
    Map is_found = {0};
    FOR_EACH (Value *, value, found) map_put_pointer(arena, &is_found, value, value);
    FOR_EACH (Value *, value, found)
        FOR_EACH_USE (use, value) {
            if (map_get_pointer(&is_found, use->user)) continue;
            map_put_pointer(arena, &is_found, use->user, use->user);
            vector_push(arena, found, use->user);
        }
    return is_found;
}

Value *add_seed(Pass *pass, Map *instances, ValueList *seeds, const Instances *values) {
    Value *seed = block_add_phi(pass->builder.block, value_type(values->of[0]));
    value_append_operand(pass->function, seed, values->of[0]);
    map_put_pointer(pass->arena, instances, seed, arena_copy(pass->arena, values, sizeof *values));
    vector_push(pass->arena, seeds, seed);
    return seed;
}

Value *instance_of(const Map *instances, Value *value, unsigned instance) {
    const Instances *found = map_get_pointer(instances, value);
    return found ? found->of[instance] : value;
}

static void join_conditions(Builder *builder, const Map *instances, Value *branch) {
    Value *condition = operand(branch, 0), *all = condition;
    builder_move(builder, branch->block, branch);
    for (unsigned i = 1; i < INSTANCE_COUNT; i++)
        all = build_binary(builder, OP_AND, all, instance_of(instances, condition, i));
    value_set_operand(branch, 0, all);
}

static void repeat_value(Pass *pass, Map *instances, Value *value, bool marks_owners) {
    Value *before = value->next;
    while (before && value_is(before, OP_EXTRACT)) before = before->next;
    builder_move(&pass->builder, value->block, before);
    Instances *made = NEW(pass->arena, Instances);
    made->of[0] = value;
    for (unsigned instance = 1; instance < INSTANCE_COUNT; instance++) {
        if (value_is(value, OP_PHI)) {
            made->of[instance] = block_add_phi(value->block, value_type(value));
            made->of[instance]->variable = value->variable;
            continue;
        }
        Value *operands[1 + MAX_LANES];
        for (uint32_t i = 0; i < value->operand_count; i++)
            operands[i] = instance_of(instances, operand(value, i), instance);
        made->of[instance] = build_copy_of(&pass->builder, value, operands);
    }
    for (unsigned instance = 0; instance < INSTANCE_COUNT && marks_owners; instance++)
        if (opcode_has(value_opcode(made->of[instance]), IS_ACCESS) && opcode_has(value_opcode(value), IS_ACCESS))
            made->of[instance]->operation.owner = instance + 1;
    map_put_pointer(pass->arena, instances, value, made);
}

static int compare_ids(const void *a, const void *b) {
    uint32_t first = (*(Value *const *)a)->id, second = (*(Value *const *)b)->id;
    return (first > second) - (first < second);
}

void repeat_dependents(Pass *pass, Map *instances, ValueList *seeds, bool marks_owners) {
    uint32_t seed_count = seeds->count;
    find_dependents(pass->arena, seeds);
    ValueList varying = {seeds->items + seed_count, seeds->count - seed_count, 0};
    qsort(varying.items, varying.count, sizeof *varying.items, compare_ids);
    FOR_EACH (Value *, value, &varying) {
        if (value_is(value, OP_BRANCH))
            join_conditions(&pass->builder, instances, value);
        else
            repeat_value(pass, instances, value, marks_owners);
    }
    FOR_EACH (Value *, phi, &varying)
        for (unsigned instance = 1; instance < INSTANCE_COUNT && value_is(phi, OP_PHI); instance++)
            for (uint32_t i = 0; i < phi->operand_count; i++)
                value_append_operand(pass->function, instance_of(instances, phi, instance),
                                     instance_of(instances, operand(phi, i), instance));
}
