/* Occupancy from each architecture's limits, as the CUDA programming guide lists them. */
#include "driver/explain/occupancy.h"

#include "support/arena.h"

enum { WARP_SIZE = 32, PARTITIONS = 4, PARTITION_REGISTERS = 16384, REGISTER_STEP = 8 };

typedef struct Multiprocessor {
    uint16_t architecture, warps, blocks, shared_kibibytes;
    uint16_t shared_step, shared_reserved; /* for each block */
} Multiprocessor;

static const Multiprocessor multiprocessors[] = {
    {70, 64, 32, 96, 256, 0},      {75, 32, 16, 64, 256, 0},      {80, 64, 32, 164, 128, 1024},
    {86, 48, 16, 100, 128, 1024},  {87, 48, 16, 164, 128, 1024},  {89, 48, 24, 100, 128, 1024},
    {90, 64, 32, 228, 128, 1024},  {100, 64, 32, 228, 128, 1024}, {103, 64, 32, 228, 128, 1024},
    {110, 48, 24, 228, 128, 1024}, {120, 48, 24, 100, 128, 1024}, {121, 48, 24, 100, 128, 1024},
};

static uint32_t divide_up(uint32_t a, uint32_t b) {
    return (a + b - 1) / b;
}

Occupancy occupancy_of(uint32_t architecture, uint32_t block_size, uint32_t registers, uint32_t shared_size) {
    const Multiprocessor *unit = multiprocessors;
    while (unit->architecture != architecture)
        if (++unit == multiprocessors + COUNT_OF(multiprocessors)) return (Occupancy){.block_size = block_size};
    uint32_t block_warps = divide_up(block_size, WARP_SIZE), shared_total = unit->shared_kibibytes * 1024U;
    uint32_t warp_registers = align_up(registers ? registers : 1, REGISTER_STEP) * WARP_SIZE;
    uint32_t block_shared = align_up(shared_size + unit->shared_reserved, unit->shared_step);
    uint32_t fitting[] = {[LIMIT_WARPS] = unit->warps / block_warps,
                          [LIMIT_BLOCKS] = unit->blocks,
                          [LIMIT_REGISTERS] = PARTITION_REGISTERS / warp_registers * PARTITIONS / block_warps,
                          [LIMIT_SHARED] = block_shared ? shared_total / block_shared : UINT32_MAX};
    Occupancy occupancy = {.block_size = block_size, .most_warps = unit->warps};
    for (OccupancyLimit limit = LIMIT_WARPS; limit <= LIMIT_SHARED; limit++)
        if (fitting[limit] < fitting[occupancy.limit]) occupancy.limit = limit;
    occupancy.blocks = fitting[occupancy.limit];
    occupancy.warps = occupancy.blocks * block_warps;
    if (occupancy.limit < LIMIT_REGISTERS) return occupancy;

    uint32_t wanted = occupancy.blocks + 1;
    uint32_t register_room =
        PARTITION_REGISTERS / divide_up(wanted * block_warps, PARTITIONS) / WARP_SIZE / REGISTER_STEP * REGISTER_STEP;
    uint32_t shared_room = shared_total / wanted / unit->shared_step * unit->shared_step - unit->shared_reserved;
    occupancy.next_registers = registers < register_room ? registers : register_room;
    occupancy.next_shared = shared_size < shared_room ? shared_size : shared_room;
    occupancy.next_warps =
        occupancy_of(architecture, block_size, occupancy.next_registers, occupancy.next_shared).warps;
    return occupancy;
}
