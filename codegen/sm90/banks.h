/* The module's data, and the constant banks through which code finds it. All of it is laid out before the first kernel
 * is compiled, so that the kernels share nothing that changes. */
#pragma once

#include "codegen/binary/cubin.h"
#include "ir/ir.h"

typedef struct Banks {
    Cubin *cubin;
    uint32_t *global_symbols;  /* by global index: its symbol in the cubin */
    uint32_t *driver_symbols;  /* by function index: one more than its symbol, if it is called and not defined */
    VECTOR(uint64_t) literals; /* doubles that fit no immediate; they follow the module's constants */
    Map literal_ends;
} Banks;

/* Adds the symbols to the cubin. The tables live in the context's scratch arena. */
Banks lay_out_banks(const Module *module, Cubin *cubin);

/* Finds the double's offset in the data bank, if it has one. */
bool find_literal(const Banks *banks, uint64_t bits, uint32_t *offset);

static inline const CubinSymbol *symbol_of_global(const Banks *banks, const Global *global) {
    return &banks->cubin->symbols.items[banks->global_symbols[global->index]];
}
static inline const CubinSymbol *symbol_in_driver(const Banks *banks, const Function *function) {
    return &banks->cubin->symbols.items[banks->driver_symbols[function->index] - 1];
}

/* A function's address is only ever compared. */
static inline uint64_t function_number(const Function *function) {
    return 16 * ((uint64_t)function->index + 1);
}
