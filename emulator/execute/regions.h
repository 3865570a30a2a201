/* The places of variables in shared or constant memory. A gap follows each, so that an overrun misses the next. */
#pragma once

#include "ir/ir.h"

typedef struct Region {
    uint32_t start, size;
    const Global *global;
} Region;

typedef VECTOR(Region) RegionList;

/* Places the variable at or after `*end`, and moves that past it. */
uint32_t add_region(Arena *arena, RegionList *regions, uint32_t *end, const Global *global);

/* What the variables would take on a GPU, with no gaps. */
uint32_t packed_size(const RegionList *regions);
