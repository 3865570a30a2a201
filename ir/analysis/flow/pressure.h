/* An estimate of how many 32-bit registers a function needs, for passes that trade registers for speed. */
#pragma once

#include "ir/ir.h"

typedef struct Pressure {
    uint32_t *on_entry; /* by block index; the block's phis are included */
    uint32_t peak;      /* UINT16_MAX if the function is too large to tell */
} Pressure;

/* Orders the blocks. Constants, parameters and predicates count for nothing. */
Pressure function_pressure(Function *function, Arena *arena);

/* Whether the peak is at least `count`, which is often clear long before the peak is. */
bool function_needs_registers(Function *function, Arena *arena, uint32_t count);
