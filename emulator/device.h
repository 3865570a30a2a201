/* The emulated GPU's global memory and output. A device pointer is a host pointer into an allocation. */
#pragma once

#include "support/context.h"

#include <stdio.h>

/* Why a launch stopped early. Its message, with the source line and the thread, is among the context's diagnostics. */
typedef enum Fault {
    FAULT_NONE,
    FAULT_ASSERTION,
    FAULT_TRAP,
    FAULT_ADDRESS,
    FAULT_ALIGNMENT,
    FAULT_STACK_OVERFLOW,
    FAULT_SYNCHRONIZATION, /* a barrier or warp operation that is misused or can never complete */
    FAULT_RACE,
    FAULT_INSTRUCTION_LIMIT,
    FAULT_UNSUPPORTED,
    FAULT_OUT_OF_MEMORY
} Fault;

typedef enum MemoryKind {
    MEMORY_DEVICE,
    MEMORY_MANAGED,
    MEMORY_PINNED,
    MEMORY_REGISTERED, /* the host's own, lent to the device */
    MEMORY_VARIABLE,
    MEMORY_HEAP /* from a kernel's malloc */
} MemoryKind;

typedef struct Allocation {
    uint64_t address, size;
    MemoryKind kind;
    void *storage; /* what to free */
} Allocation;

enum { WARP_SIZE = 32, MAX_BLOCK_THREADS = 1024, MULTIPROCESSOR_COUNT = 8 };

typedef struct Device {
    Context *context;
    VECTOR(Allocation) allocations; /* by address */
    uint64_t heap_size, heap_used;  /* for malloc in kernels */

    VECTOR(struct Program *) unlinked;

    /* The caller may set these. */
    FILE *output;               /* of printf; NULL drops it */
    uint64_t instruction_limit; /* thread-instructions in one launch; 0 for none */
    bool ignores_races;

    uint64_t instruction_count; /* thread-instructions in all launches */
} Device;

/* The device lives in the context's arena, but its memory must be released. */
Device *device_new(Context *context);
void device_release(Device *device);

/* Zeroed and aligned to 256 bytes, or NULL. Kernels may touch exactly `size` bytes of it. */
void *device_allocate(Device *device, uint64_t size, MemoryKind kind);
void device_register(Device *device, void *memory, uint64_t size);

/* Returns whether an allocation of that kind starts at `address`. */
bool device_free(Device *device, uint64_t address, MemoryKind kind);

/* The last allocation that starts at or below `address`, or NULL. It is valid until memory is allocated or freed. */
const Allocation *device_allocation_below(const Device *device, uint64_t address);

static inline bool allocation_holds(const Allocation *allocation, uint64_t address, uint64_t size) {
    uint64_t offset = address - allocation->address;
    return offset < allocation->size && size <= allocation->size - offset;
}

/* The allocation that holds all of the range, or NULL. */
const Allocation *device_find(const Device *device, uint64_t address, uint64_t size);

/* Finds `size` bytes at a generic address on behalf of some thread. It does not return if they are not there. */
typedef const void *MemoryReader(void *thread, uint64_t address, uint32_t size);

/* Appends the NUL-terminated string at `address`, or its first `limit` bytes. */
void device_read_string(Buffer *out, MemoryReader *read, void *thread, uint64_t address, size_t limit);

/* A kernel's vprintf. Returns the number of arguments used. */
int device_printf(Device *device, MemoryReader *read, void *thread, uint64_t format, uint64_t arguments);
