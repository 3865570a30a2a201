/* Lays out the variables of shared or constant memory. */
#include "emulator/execute/regions.h"

uint32_t add_region(Arena *arena, RegionList *regions, uint32_t *end, const Global *global) {
    enum { GAP = 128 };
    Region region = {(uint32_t)align_up(*end, global->alignment), (uint32_t)global->size, global};
    vector_push(arena, regions, region);
    *end = (uint32_t)align_up(region.start + region.size + GAP, GAP);
    return region.start;
}

uint32_t packed_size(const RegionList *regions) {
    uint32_t size = 0;
    FOR_EACH (Region, region, regions) size = (uint32_t)align_up(size, region.global->alignment) + region.size;
    return size;
}
