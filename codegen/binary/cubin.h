/* What a cubin holds, and its writer. A zeroed Cubin is empty. */
#pragma once

#include "support/context.h"

/* The constant banks, and what the driver puts in bank 0. */
enum {
    CUBIN_DRIVER_BANK = 0,
    CUBIN_DATA_BANK = 3,    /* __constant__ variables */
    CUBIN_ADDRESS_BANK = 4, /* addresses of __device__ variables and of the driver's functions */
    CUBIN_BANK_SIZE = 0x10000,

    CUBIN_BLOCK_SIZE = 0x00, /* x, y, z */
    CUBIN_GRID_SIZE = 0x0c,
    CUBIN_LOCAL_WINDOW = 0x20, /* the generic address of local address 0 */
    CUBIN_STACK_TOP = 0x28,
    CUBIN_DYNAMIC_SHARED_SIZE = 0x2c,
    CUBIN_CONSTANT_WINDOW = 0xd0, /* the generic address of the data bank */
    CUBIN_MULTIPROCESSORS = 0x10c,
    CUBIN_PARAMETER_WINDOW = 0x198, /* the generic address of the parameters */
    CUBIN_PARAMETERS = 0x210,

    CUBIN_SHARED_START = 0x400, /* the address of a kernel's first shared variable */
};

typedef enum CubinSymbolKind { CUBIN_GLOBAL, CUBIN_CONSTANT, CUBIN_DRIVER_FUNCTION } CubinSymbolKind;

/* A relocation: the loader stores the generic address of a symbol, plus `addend`, in 8 bytes of a variable. */
typedef struct CubinPointer {
    uint64_t offset;
    uint32_t symbol; /* index in Cubin.symbols */
    int64_t addend;
} CubinPointer;

typedef struct CubinSymbol {
    const char *name;
    CubinSymbolKind kind;
    uint64_t size;
    uint32_t alignment;
    bool managed;
    const uint8_t *bytes; /* `size` of them, or NULL for zeros */
    VECTOR(CubinPointer) pointers;

    uint32_t bank_offset; /* of a constant in the data bank; see cubin_add_symbol */
    uint32_t slot;        /* one more than its index in Cubin.slots, or 0; see cubin_add_address */
} CubinSymbol;

typedef struct CubinParameter {
    uint32_t offset, size; /* the offset counts from CUBIN_PARAMETERS */
} CubinParameter;

/* The code from `offset` up to the next row's comes from `location`. */
typedef struct CubinLine {
    uint32_t offset;
    Location location;
} CubinLine;

typedef struct CubinKernel {
    const char *name;
    VECTOR(CubinParameter) parameters;
    uint32_t shared_size; /* of its variables, which begin at CUBIN_SHARED_START */
    uint32_t shared_alignment;
    uint32_t stack_size;
    uint32_t max_threads[3]; /* zero for any */

    /* The encoder fills in the rest. */
    const uint8_t *code;
    uint32_t code_size;
    uint32_t register_count, barrier_count;
    VECTOR(uint32_t) exits;     /* offsets of EXIT instructions */
    VECTOR(uint32_t) calls;     /* offsets of calls to the driver */
    VECTOR(uint32_t) externals; /* the driver's functions that it calls, as indices in Cubin.symbols */
    VECTOR(CubinLine) lines;
} CubinKernel;

typedef struct Cubin {
    VECTOR(CubinSymbol) symbols;
    VECTOR(uint32_t) slots; /* the symbol behind each 8 bytes of the address bank */
    uint32_t data_bank_size;
    VECTOR(CubinKernel *) kernels;
    bool specific;   /* for sm_90a */
    bool line_table; /* -lineinfo */
    bool is_for_cuda_12;
    uint32_t virtual_architecture; /* that the code was compiled for, which the runtime reports; 0 for 90 */
} Cubin;

/* Returns the symbol's index. A constant gets the next place in the data bank; one that does not fit is an error. */
uint32_t cubin_add_symbol(Context *context, Cubin *cubin, CubinSymbol symbol, Location location);

/* Gives the symbol a slot in CUBIN_ADDRESS_BANK, which the driver fills with its address, unless it has one. */
void cubin_add_address(Context *context, Cubin *cubin, uint32_t index, Location location);

static inline uint32_t cubin_address_offset(const CubinSymbol *symbol) {
    return 8 * (symbol->slot - 1);
}

uint32_t cubin_parameter_size(const CubinKernel *kernel);

void cubin_write(Context *context, const Cubin *cubin, Buffer *out);
