/* How to run a program's kernel, read from the comments that the program starts with. Either
 *
 *     // launch grid=2,1,1 block=32,1,1 buffers=f256,z64 arguments=0+4,1+0,17,5l
 *
 * once or more, each launch with buffers of its own, or `// checksum 1f3a` for one thread that must store that number.
 * A buffer is a letter and a size in bytes: z for zeros, i for integers, f and d for floats and doubles, F and D for
 * those with infinities, NaNs and denormals. An argument is a buffer plus an offset, an int, or with an l a long. */
#pragma once

#include "support/context.h"

enum { MAX_LAUNCHES = 8, MAX_BUFFERS = 8, MAX_ARGUMENTS = 16, MAX_MEMORY_SIZE = 1 << 22 };

typedef struct PlannedBuffer {
    char fill;
    uint32_t offset, size; /* within the plan's memory */
} PlannedBuffer;

typedef struct PlannedArgument {
    int32_t buffer; /* -1 for a number */
    uint32_t size;
    uint64_t bits;
} PlannedArgument;

typedef struct PlannedLaunch {
    uint32_t grid[3], block[3];
    uint32_t buffer_count, argument_count;
    PlannedBuffer buffers[MAX_BUFFERS];
    PlannedArgument arguments[MAX_ARGUMENTS];
} PlannedLaunch;

/* It holds no pointers, so it may be copied to another process. */
typedef struct Plan {
    uint32_t launch_count, memory_size;
    PlannedLaunch launches[MAX_LAUNCHES];
    bool has_checksum;
    uint64_t checksum;
} Plan;

#define CHECKSUM_COMMENT "// checksum"
#define ONE_THREAD_COMMENT "// launch grid=1,1,1 block=1,1,1 buffers=z8 arguments=0+0"

void plan_read(Context *context, const char *program, Plan *plan);

/* The same bytes on every call. */
uint8_t *plan_initial_memory(Arena *arena, const Plan *plan);

/* Lays the arguments out as a kernel takes them, given each buffer's address, and returns their size. */
size_t plan_pack_arguments(const PlannedLaunch *launch, const uint64_t *addresses, uint64_t packed[MAX_ARGUMENTS]);

/* Describes the first difference, or returns NULL. In a buffer of floats all NaNs are equal. */
const char *plan_compare_memory(Arena *arena, const Plan *plan, const uint8_t *got, const uint8_t *wanted);
