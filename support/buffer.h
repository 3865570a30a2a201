/* A growing run of text or bytes. Start one as `Buffer out = {.arena = arena};`. */
#pragma once

#include "support/arena.h"

typedef struct Buffer {
    Arena *arena;
    char *items;
    uint32_t count, capacity;
} Buffer;

/* Appends `size` uninitialized bytes and returns them. */
char *buffer_extend(Buffer *buffer, size_t size);
void buffer_bytes(Buffer *buffer, const void *data, size_t size);
void buffer_zeros(Buffer *buffer, size_t size);

static inline void buffer_char(Buffer *buffer, char character) {
    if (buffer->count < buffer->capacity)
        buffer->items[buffer->count++] = character;
    else
        *buffer_extend(buffer, 1) = character;
}
static inline void buffer_text(Buffer *buffer, const char *text) {
    buffer_bytes(buffer, text, strlen(text));
}

/* These three are many times as fast as buffer_format. Hexadecimal is padded to at least `digits`. */
void buffer_unsigned(Buffer *buffer, uint64_t number);
void buffer_signed(Buffer *buffer, int64_t number);
void buffer_hexadecimal(Buffer *buffer, uint64_t number, unsigned digits);

void buffer_format(Buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
void buffer_format_list(Buffer *buffer, const char *format, va_list arguments);

/* Appends a string literal that C, PTX and the GNU assembler all read back as the same bytes. */
void buffer_quoted(Buffer *buffer, const char *text, size_t length);

/* The contents, followed by a NUL that is not counted. */
char *buffer_string(Buffer *buffer);
