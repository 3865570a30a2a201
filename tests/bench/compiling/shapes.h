/* CUDA files that are large in one way each. The same size always gives the same text. */
#pragma once

#include "support/buffer.h"

typedef struct Shape {
    const char *name;
    const char *unit; /* what its size counts */
    uint32_t size;    /* at its largest */
    void (*write)(Buffer *out, uint32_t size);
} Shape;

/* NULL past the last. */
const Shape *shape_at(uint32_t index);

/* NULL if there is none. */
const Shape *shape_named(const char *name);
