/* Symbols for the globals, and then one walk over the code for the addresses and the doubles that it reads. */
#include "codegen/sm90/banks.h"

static void set_data(Banks *banks, Arena *arena, const Global *global) {
    CubinSymbol *symbol = &banks->cubin->symbols.items[banks->global_symbols[global->index]];
    uint8_t *bytes = global->data ? arena_copy(arena, global->data, global->size) : arena_allocate(arena, global->size);
    symbol->bytes = bytes;
    FOR_EACH (DataAddress, address, &global->addresses) {
        if (address.function)
            memcpy(bytes + address.offset, &(uint64_t){function_number(address.function)}, sizeof(uint64_t));
        else
            vector_push(arena, &symbol->pointers,
                        (CubinPointer){address.offset, banks->global_symbols[address.global->index], address.addend});
    }
}

static void add_globals(Banks *banks, const Module *module) {
    FOR_EACH (Global *, global, &module->globals) {
        if (global->space == SPACE_SHARED) continue;
        CubinSymbol symbol = {.name = global->name->text,
                              .kind = global->space == SPACE_CONSTANT ? CUBIN_CONSTANT : CUBIN_GLOBAL,
                              .size = global->size,
                              .alignment = global->alignment,
                              .managed = global->is_managed,
                              .bytes = global->data};
        banks->global_symbols[global->index] =
            cubin_add_symbol(module->context, banks->cubin, symbol, global->location);
    }
    FOR_EACH (Global *, global, &module->globals)
        if (global->addresses.count) set_data(banks, module->arena, global);
}

/* A map reserves all ones, and zero is never a literal. */
static uint64_t literal_key(uint64_t bits) {
    return ~bits;
}

bool find_literal(const Banks *banks, uint64_t bits, uint32_t *offset) {
    uintptr_t end = (uintptr_t)map_get(&banks->literal_ends, literal_key(bits));
    *offset = (uint32_t)(end - sizeof bits);
    return end;
}

static void add_literal(Banks *banks, Context *context, uint64_t bits) {
    uintptr_t end = align_up(banks->cubin->data_bank_size, sizeof bits) + (banks->literals.count + 1) * sizeof bits;
    if (end > CUBIN_BANK_SIZE || map_get(&banks->literal_ends, literal_key(bits))) return;
    vector_push(&context->arena, &banks->literals, bits);
    map_put(&context->scratch, &banks->literal_ends, literal_key(bits), (void *)end);
}

/* An immediate holds a double's high word. Only arithmetic reads a double in one piece. */
static bool is_literal(const Value *user, const Value *value) {
    return value_is(value, OP_CONSTANT) && value_type(value) == IR_F64 && (uint32_t)value->bits &&
           opcode_has(value_opcode(user), IS_PURE) && !value_is(user, OP_SELECT) && !value_is(user, OP_PHI);
}

static void add_driver_function(Banks *banks, Context *context, const Value *call) {
    uint32_t *symbol = &banks->driver_symbols[call->function->index];
    if (*symbol) return;
    CubinSymbol description = {.name = call->function->name->text, .kind = CUBIN_DRIVER_FUNCTION};
    *symbol = 1 + cubin_add_symbol(context, banks->cubin, description, call->location);
    cubin_add_address(context, banks->cubin, *symbol - 1, call->location);
}

static void add_needs(Banks *banks, Context *context, const Value *value) {
    if (value_is(value, OP_CALL) && !function_is_defined(value->function)) add_driver_function(banks, context, value);
    for (uint32_t i = 0; i < value->operand_count; i++) {
        const Value *input = operand(value, i);
        if (is_literal(value, input)) add_literal(banks, context, input->bits);
        if (value_is(input, OP_GLOBAL_ADDRESS) && input->global->space == SPACE_GLOBAL)
            cubin_add_address(context, banks->cubin, banks->global_symbols[input->global->index],
                              input->global->location);
    }
}

Banks lay_out_banks(const Module *module, Cubin *cubin) {
    Context *context = module->context;
    Banks banks = {.cubin = cubin,
                   .global_symbols = NEW_ARRAY(&context->scratch, uint32_t, module->global_count),
                   .driver_symbols = NEW_ARRAY(&context->scratch, uint32_t, module->function_count)};
    add_globals(&banks, module);
    FOR_EACH (Function *, function, &module->functions)
        FOR_EACH (Block *, block, &function->blocks)
            FOR_EACH_VALUE (value, block) add_needs(&banks, context, value);
    CubinSymbol literals = {.name = "__kcc_literals",
                            .kind = CUBIN_CONSTANT,
                            .size = banks.literals.count * sizeof(uint64_t),
                            .alignment = sizeof(uint64_t),
                            .bytes = (const uint8_t *)banks.literals.items};
    if (literals.size) cubin_add_symbol(context, cubin, literals, 0);
    return banks;
}
