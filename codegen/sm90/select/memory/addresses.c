/* What every access has: an address, a guard, a scope and perhaps data. */
#include "codegen/sm90/select/selector.h"

enum { OFFSET_BITS = 24 };

static bool is_number(Selector *selector, Value *value) {
    return value_is_floating(value) && !is_wide(value) && word_of(selector, value).kind == SM_IMMEDIATE;
}

/* Whether it is a variable at a fixed offset from the stack pointer. */
static bool is_in_frame(const Value *value) {
    return value_is(value, OP_SLOT_ADDRESS) && value->slot->alignment <= STACK_ALIGNMENT;
}

Address find_address(Selector *selector, const Value *access) {
    Value *base = operand(access, 0);
    int64_t offset = access->immediate;
    if (value_is(base, OP_POINTER_ADD) && is_number(selector, operand(base, 0))) {
        offset += (int32_t)operand_word(selector, base, 0).value;
        base = operand(base, 1);
    }
    MachineOperand stack = sm_register(STACK_POINTER, 1);
    if (is_in_frame(base)) return (Address){one_word(stack), offset + selector->slot_offsets[base->id]};
    if (value_is(base, OP_POINTER_ADD) && base->block == access->block && is_in_frame(operand(base, 0))) {
        MachineInstruction sum = {.opcode = SM_IADD3, .sources = {stack, operand_word(selector, base, 1)}};
        return (Address){one_word(compute_once(selector, &sum)), offset + selector->slot_offsets[operand(base, 0)->id]};
    }
    Words words = words_of(selector, base);
    if (!is_wide(base) && words.low.kind == SM_IMMEDIATE)
        return (Address){.offset = (int32_t)(offset + words.low.value)};
    return (Address){words, offset};
}

Address add_offset_to_base(Selector *selector, Address address) {
    Words offset = {sm_immediate((uint32_t)address.offset), sm_immediate((uint64_t)address.offset >> 32)};
    if (address.base.high.kind) return (Address){add_pairs(selector, address.base, offset), 0};
    return (Address){one_word(address.base.low.kind ? add_words(selector, address.base.low, offset.low) : offset.low),
                     0};
}

MachineInstruction addressed(Selector *selector, const Value *access, MachineOpcode opcode) {
    Address address = find_address(selector, access);
    if (sign_extend(address.offset, OFFSET_BITS) != address.offset) address = add_offset_to_base(selector, address);
    MachineInstruction model = {.opcode = opcode,
                                .sources = {address.base.low, sm_immediate((uint32_t)address.offset)}};
    if (address.base.high.kind)
        model.sources[0] = register_vector(selector, (MachineOperand[]){address.base.low, address.base.high}, 2);
    if (access_guard(access)) model.guard = word_of(selector, access_guard(access));
    return model;
}

MachineOrder scope_order(MemoryScope scope) {
    return scope == MEMORY_SCOPE_BLOCK    ? SM_SCOPE_BLOCK
           : scope == MEMORY_SCOPE_SYSTEM ? SM_SCOPE_SYSTEM
                                          : SM_SCOPE_DEVICE;
}

MachineOperand data_operand(Selector *selector, const MachineOperand *words, unsigned count) {
    bool is_zero = count <= 2;
    for (unsigned i = 0; i < count; i++) is_zero &= is_immediate(words[i], 0);
    return is_zero ? sm_register(SM_RZ, count) : register_vector(selector, words, count);
}
