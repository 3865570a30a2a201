/* The words of an IR value: those that selection has given it, or else a constant's or an address's own. */
#include "codegen/sm90/select/selector.h"

static Words number_words(uint64_t bits, bool is_pair) {
    return (Words){sm_immediate((uint32_t)bits), is_pair ? sm_immediate(bits >> 32) : (MachineOperand){0}};
}

static Words address_words(Selector *selector, const Value *value) {
    const Placement *placement = selector->placement;
    const Global *global = value->global;
    if (global->space == SPACE_SHARED) return number_words(shared_address(placement, global) + value->immediate, false);
    const CubinSymbol *symbol = symbol_of_global(placement->banks, global);
    if (global->space == SPACE_CONSTANT) return number_words(symbol->bank_offset + value->immediate, false);
    Words base = constant_words(CUBIN_ADDRESS_BANK, cubin_address_offset(symbol));
    return add_pairs(selector, base, number_words(value->immediate, true));
}

static Words slot_words(Selector *selector, const Value *value) {
    MachineOperand offset = sm_immediate(selector->slot_offsets[value->id]);
    MachineOperand address = compute_invariant(
        selector, &(MachineInstruction){.opcode = SM_IADD3, .sources = {sm_register(STACK_POINTER, 1), offset}});
    uint32_t alignment = value->slot->alignment;
    return one_word(alignment > STACK_ALIGNMENT ? mask_bits(selector, address, sm_immediate(-alignment)) : address);
}

Words words_of(Selector *selector, Value *value) {
    switch (value_opcode(value)) {
    case OP_CONSTANT:
    case OP_UNDEFINED: {
        uint64_t bits = value_is(value, OP_CONSTANT) ? value->bits : 0;
        return value_type(value) == IR_PREDICATE ? one_word(truth(bits)) : number_words(bits, is_wide(value));
    }
    case OP_SLOT_ADDRESS: return slot_words(selector, value);
    case OP_GLOBAL_ADDRESS: return address_words(selector, value);
    case OP_FUNCTION_ADDRESS: return number_words(function_number(value->function), true);
    default: return selector->words[value->id];
    }
}

void define_extracts(Selector *selector, const Value *tuple, const Words *elements) {
    FOR_EACH_USE (use, tuple) selector->words[use->user->id] = elements[use->user->immediate];
}
