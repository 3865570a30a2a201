/* Precompiled preludes for g++, kept under the user's cache folder. docs/usage.md describes the cache. */
#pragma once

#include "driver/driver.h"

typedef struct {
    const char *header; /* the prelude as a file, with its precompiled form beside it; NULL if there is no cache */
    bool is_ready;
    Strings dependencies; /* the headers that it holds, if it is ready */
    Strings command;
    Buffer prelude;
} CachedPrelude;

/* `command` is the host compiler with every option that bears on the prelude. */
CachedPrelude header_cache_find(Driver *driver, Strings command, Buffer prelude);

/* Precompiles the prelude in a background process of the lowest priority, unless another has begun to. */
void header_cache_fill(Driver *driver, const CachedPrelude *entry);
