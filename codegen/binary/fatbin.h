/* The fat binary: the container in which the CUDA runtime finds a module's cubins and PTX. */
#pragma once

#include "support/buffer.h"

typedef struct {
    bool is_ptx;
    uint32_t architecture;
    char architecture_suffix;
    const char *data;
    size_t size;
} FatImage;

/* `ptxas_options` are those with which the driver is to compile the PTX, if it must. */
void fatbin_write(Buffer *out, const FatImage *images, size_t count, const char *ptxas_options, bool is_debug);
