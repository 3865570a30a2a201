/* Global memory: host allocations, kept in order of address so that every access can be checked. */
#include "emulator/device.h"

#include <stdlib.h>

/* The gap makes a small overrun miss the next allocation. */
enum { ALLOCATION_ALIGNMENT = 256, ALLOCATION_GAP = 256, DEFAULT_HEAP_SIZE = 8 << 20 };

Device *device_new(Context *context) {
    Device *device = NEW(&context->arena, Device);
    device->context = context;
    device->heap_size = DEFAULT_HEAP_SIZE;
    return device;
}

void device_release(Device *device) {
    FOR_EACH (Allocation, allocation, &device->allocations) free(allocation.storage);
    device->allocations.count = device->unlinked.count = 0;
    device->heap_used = 0;
}

/* How many allocations start at or below the address. */
static uint32_t rank(const Device *device, uint64_t address) {
    return vector_rank(&device->allocations, address, address);
}

static void insert(Device *device, Allocation allocation) {
    uint32_t index = rank(device, allocation.address);
    vector_reserve(&device->context->arena, &device->allocations, device->allocations.count + 1);
    Allocation *place = device->allocations.items + index;
    memmove(place + 1, place, (device->allocations.count++ - index) * sizeof *place);
    *place = allocation;
}

void *device_allocate(Device *device, uint64_t size, MemoryKind kind) {
    if (size > PTRDIFF_MAX / 2 || (kind == MEMORY_HEAP && device->heap_used + size > device->heap_size)) return NULL;
    void *storage = calloc(size + ALLOCATION_ALIGNMENT + ALLOCATION_GAP, 1);
    if (!storage) return NULL;
    uint64_t address = align_up((uintptr_t)storage, ALLOCATION_ALIGNMENT);
    insert(device, (Allocation){address, size, kind, storage});
    if (kind == MEMORY_HEAP) device->heap_used += size;
    return (void *)address;
}

void device_register(Device *device, void *memory, uint64_t size) {
    insert(device, (Allocation){(uintptr_t)memory, size, MEMORY_REGISTERED, NULL});
}

bool device_free(Device *device, uint64_t address, MemoryKind kind) {
    uint32_t count = rank(device, address);
    Allocation *found = count ? &device->allocations.items[count - 1] : NULL;
    if (!found || found->address != address || found->kind != kind) return false;
    if (kind == MEMORY_HEAP) device->heap_used -= found->size;
    free(found->storage);
    memmove(found, found + 1, (device->allocations.count-- - count) * sizeof *found);
    return true;
}

const Allocation *device_allocation_below(const Device *device, uint64_t address) {
    uint32_t count = rank(device, address);
    return count ? &device->allocations.items[count - 1] : NULL;
}

const Allocation *device_find(const Device *device, uint64_t address, uint64_t size) {
    const Allocation *below = device_allocation_below(device, address);
    return below && allocation_holds(below, address, size) ? below : NULL;
}
