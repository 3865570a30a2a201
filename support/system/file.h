/* Whole-file reading and writing. On failure these set errno. */
#pragma once

#include "support/buffer.h"

/* Appends all that is left to read. */
bool file_read_descriptor(int descriptor, Buffer *contents);
bool file_write_descriptor(int descriptor, const void *data, size_t size);

/* The contents followed by a NUL, or NULL. `length` may be NULL. */
char *file_read(Arena *arena, const char *path, size_t *length);

/* Leaves no partial file behind. */
bool file_write(const char *path, const void *data, size_t size);
