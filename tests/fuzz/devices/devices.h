/* The places where a compiled program can run. Each runs all of a plan's launches on `memory`, and fails at a fault. */
#pragma once

#include "tests/fuzz/plan.h"

typedef struct Image {
    const char *bytes; /* followed by a NUL */
    size_t size;
    const char *kernel;
    bool is_cubin; /* or else PTX */
} Image;

void run_on_cpu(Context *context, const Image *image, const Plan *plan, uint8_t *memory);

/* One process owns the GPU and serves every process that is forked after gpu_start, since switching between contexts
 * would cost more than the kernels do. */
typedef struct Gpu Gpu;
Gpu *gpu_start(Context *context);
void gpu_stop(Gpu *gpu);
void run_on_gpu(Context *context, Gpu *gpu, const Image *image, const Plan *plan, uint8_t *memory);
