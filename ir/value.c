/* Values, their operands and uses, and their place in a block. */
#include "ir/ir.h"
#include "support/bits.h"

Value *value_new(Function *function, Operation operation, uint32_t operand_count) {
    Value *value = arena_reserve(function->module->arena, sizeof(Value) + operand_count * sizeof(Use));
    *value = (Value){.operation = operation,
                     .operands = (Use *)(value + 1),
                     .operand_count = operand_count,
                     .operand_capacity = operand_count,
                     .id = function->value_count++};
    for (uint32_t i = 0; i < operand_count; i++) value->operands[i] = (Use){.user = value};
    if (operation.opcode == OP_ASSEMBLY) function->module->had_assembly = true;
    return value;
}

/* Floating values are in no block, so `next` is free to chain those whose hashes are equal. */
static Value *floating_value(Function *function, Opcode opcode, ValueType type, uint64_t bits, void *target) {
    uint64_t key = hash_mix(hash_mix((uintptr_t)target, opcode << 8 | type), bits) >> 1;
    Value *first = map_get(&function->floating_values, key);
    for (Value *value = first; value; value = value->next)
        if (value_is(value, opcode) && value_type(value) == type && value->bits == bits && value->target == target)
            return value;
    Value *value = value_new(function, (Operation){.opcode = opcode, .type = type}, 0);
    value->bits = bits;
    value->target = target;
    value->next = first;
    map_put(function->module->arena, &function->floating_values, key, value);
    return value;
}

Value *value_constant(Function *function, ValueType type, uint64_t bits) {
    return floating_value(function, OP_CONSTANT, type, bits & low_mask(value_type_bits(type)), NULL);
}

Value *value_undefined(Function *function, ValueType type) {
    return floating_value(function, OP_UNDEFINED, type, 0, NULL);
}

Value *value_global_address(Function *function, Global *global, int64_t offset) {
    return floating_value(function, OP_GLOBAL_ADDRESS, address_type(global->space), (uint64_t)offset, global);
}

Value *value_function_address(Function *function, Function *target) {
    return floating_value(function, OP_FUNCTION_ADDRESS, IR_I64, 0, target);
}

static void set_use(Use *use, Value *value) {
    if (use->value) {
        *use->link = use->next;
        if (use->next) use->next->link = use->link;
    }
    use->value = value;
    if (!value) return;
    use->next = value->uses;
    use->link = &value->uses;
    if (use->next) use->next->link = &use->next;
    value->uses = use;
}

void value_set_operand(Value *user, uint32_t index, Value *value) {
    set_use(&user->operands[index], value);
}

static void grow_operands(Function *function, Value *user) {
    user->operand_capacity = user->operand_count ? 2 * user->operand_count : 2;
    Use *moved = arena_reserve(function->module->arena, user->operand_capacity * sizeof(Use));
    for (uint32_t i = 0; i < user->operand_count; i++) {
        moved[i] = (Use){.user = user};
        set_use(&moved[i], operand(user, i));
        set_use(&user->operands[i], NULL);
    }
    user->operands = moved;
}

void value_append_operand(Function *function, Value *user, Value *value) {
    if (user->operand_count == user->operand_capacity) grow_operands(function, user);
    user->operands[user->operand_count] = (Use){.user = user};
    set_use(&user->operands[user->operand_count++], value);
}

void value_replace_uses(Value *old, Value *replacement) {
    while (old != replacement && old->uses) set_use(old->uses, replacement);
}

static void take_out_of_block(Value *value) {
    *(value->previous ? &value->previous->next : &value->block->first) = value->next;
    *(value->next ? &value->next->previous : &value->block->last) = value->previous;
    value->block = NULL;
}

void value_insert(Value *value, Block *block, Value *before) {
    if (value == before) return;
    if (value->block) take_out_of_block(value);
    value->block = block;
    value->next = before;
    value->previous = before ? before->previous : block->last;
    *(value->previous ? &value->previous->next : &block->first) = value;
    *(before ? &before->previous : &block->last) = value;
}

void value_remove(Value *value) {
    if (value->block) take_out_of_block(value);
    for (uint32_t i = 0; i < value->operand_count; i++) set_use(&value->operands[i], NULL);
}

void value_replace(Value *old, Value *replacement) {
    if (!replacement->variable && !value_is_floating(replacement)) replacement->variable = old->variable;
    value_replace_uses(old, replacement);
    value_remove(old);
}

/* Programs lean on volatile assembly that touches memory without saying so, and on plain assembly that loads. */
static uint32_t assembly_properties(const Assembly *assembly) {
    if (assembly->is_volatile || assembly->clobbers_memory || !*assembly->outputs)
        return opcode_table[OP_ASSEMBLY].properties;
    return READS_MEMORY | IS_CONVERGENT | IS_PER_THREAD;
}

uint32_t particular_properties(const Value *value) {
    const Operation *operation = &value->operation;
    uint32_t properties = opcode_table[operation->opcode].properties;
    if (properties & IS_ACCESS) {
        if (operation->flags & FLAG_VOLATILE || operation->ordering || operation->cache == CACHE_VOLATILE)
            properties |= HAS_EFFECT;
        if (operation->ordering > ORDER_RELAXED) properties |= ORDERS_MEMORY;
    }
    if (operation->opcode == OP_CALL) return value->function->properties;
    if (operation->opcode == OP_ASSEMBLY) return assembly_properties(value->assembly);
    return properties;
}
