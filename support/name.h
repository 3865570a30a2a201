/* Interned names: equal spellings are one pointer, which leads straight to what the name means. */
#pragma once

#include "support/arena.h"

typedef struct Name {
    struct Macro *macro;     /* the preprocessor's */
    struct Binding *binding; /* the checker's */
    uint32_t hash, length;
    uint16_t keyword; /* the lexer's */
    uint16_t flags;   /* the front end's */
    char text[];      /* NUL-terminated */
} Name;

typedef struct NameTable {
    Name **slots;
    uint32_t count, capacity;
} NameTable;

Name *name_intern(Arena *arena, NameTable *table, const char *text, size_t length);

static inline bool name_is(const Name *name, const char *text) {
    return strcmp(name->text, text) == 0;
}
