/* Appending text, numbers and bytes to a Buffer. */
#include "support/buffer.h"

#include <stdio.h>

#include "support/vector.h"

char *buffer_extend(Buffer *buffer, size_t size) {
    vector_reserve(buffer->arena, buffer, buffer->count + size + 1);
    buffer->count += size;
    return buffer->items + buffer->count - size;
}

void buffer_bytes(Buffer *buffer, const void *data, size_t size) {
    if (size) memcpy(buffer_extend(buffer, size), data, size);
}

void buffer_zeros(Buffer *buffer, size_t size) {
    memset(buffer_extend(buffer, size), 0, size);
}

static inline void append_digits(Buffer *buffer, uint64_t number, unsigned base, unsigned width) {
    char digits[20];
    unsigned count = 0;
    for (; number || count < width; number /= base) digits[count++] = "0123456789abcdef"[number % base];
    for (char *out = buffer_extend(buffer, count); count;) *out++ = digits[--count];
}

void buffer_unsigned(Buffer *buffer, uint64_t number) {
    append_digits(buffer, number, 10, 1);
}

void buffer_signed(Buffer *buffer, int64_t number) {
    if (number < 0) buffer_char(buffer, '-');
    buffer_unsigned(buffer, number < 0 ? -(uint64_t)number : (uint64_t)number);
}

void buffer_hexadecimal(Buffer *buffer, uint64_t number, unsigned digits) {
    append_digits(buffer, number, 16, digits ? digits : 1);
}

void buffer_format_list(Buffer *buffer, const char *format, va_list arguments) {
    char line[256];
    va_list again;
    va_copy(again, arguments);
    size_t length = (size_t)vsnprintf(line, sizeof line, format, again);
    va_end(again);
    if (length < sizeof line)
        buffer_bytes(buffer, line, length);
    else
        vsnprintf(buffer_extend(buffer, length), length + 1, format, arguments);
}

void buffer_format(Buffer *buffer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    buffer_format_list(buffer, format, arguments);
    va_end(arguments);
}

void buffer_quoted(Buffer *buffer, const char *text, size_t length) {
    buffer_char(buffer, '"');
    for (size_t i = 0; i < length; i++) {
        unsigned char byte = (unsigned char)text[i];
        bool printable = byte >= ' ' && byte < 127;
        if (!printable || byte == '"' || byte == '\\') buffer_char(buffer, '\\');
        if (printable)
            buffer_char(buffer, (char)byte);
        else
            append_digits(buffer, byte, 8, 3);
    }
    buffer_char(buffer, '"');
}

char *buffer_string(Buffer *buffer) {
    *buffer_extend(buffer, 0) = '\0';
    return buffer->items;
}
