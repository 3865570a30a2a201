/* Small helpers for NUL-terminated strings, and lists of them. */
#pragma once

#include "support/vector.h"

typedef VECTOR(const char *) Strings;

static inline bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static inline bool ends_with(const char *text, const char *suffix) {
    size_t length = strlen(text), suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(text + length - suffix_length, suffix) == 0;
}

static inline bool strings_contain(Strings strings, const char *text) {
    FOR_EACH (const char *, item, &strings)
        if (strcmp(item, text) == 0) return true;
    return false;
}

static inline void strings_append(Arena *arena, Strings *strings, Strings more) {
    FOR_EACH (const char *, item, &more) vector_push(arena, strings, item);
}

/* Adds each of its arguments that is not NULL. */
#define strings_add(arena, strings, ...)                                                                               \
    strings_add_array(arena, strings, (const char *const[]){__VA_ARGS__},                                              \
                      COUNT_OF(((const char *const[]){__VA_ARGS__})))

static inline void strings_add_array(Arena *arena, Strings *strings, const char *const *items, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (items[i]) vector_push(arena, strings, items[i]);
}
