/* How many blocks of a kernel fit on one multiprocessor, what limits them, and how far off one more is. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum OccupancyLimit { LIMIT_WARPS, LIMIT_BLOCKS, LIMIT_REGISTERS, LIMIT_SHARED } OccupancyLimit;

typedef struct Occupancy {
    uint32_t block_size, blocks, warps;
    uint32_t most_warps; /* 0 if the architecture is unknown */
    OccupancyLimit limit;
    /* The most registers and shared bytes with which more blocks fit, and the warps then; 0 warps if no more can. */
    uint32_t next_registers, next_shared, next_warps;
} Occupancy;

Occupancy occupancy_of(uint32_t architecture, uint32_t block_size, uint32_t registers, uint32_t shared_size);
