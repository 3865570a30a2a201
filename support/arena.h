/* Bump allocation. Everything in an arena is released at once. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(format_index, first) __attribute__((format(printf, format_index, first)))

/* What setjmp returns at an arena's or a context's recovery point. */
enum { UNWIND_FAILED = 1, UNWIND_OUT_OF_MEMORY = 2 };

typedef struct ArenaChunk ArenaChunk;

/* Somebody else's memory, from which the arenas of one thread take chunks before they ask the system. */
typedef struct ArenaPool {
    char *next, *end;
} ArenaPool;

/* A zeroed Arena is empty and ready. */
typedef struct Arena {
    char *next, *end;
    ArenaChunk *chunk;
    ArenaChunk *spare; /* chunks given back by arena_rewind */
    size_t reserved;
    ArenaPool *pool;    /* or NULL */
    jmp_buf **recovery; /* where exhausted memory unwinds to; the process aborts without one */
} Arena;

typedef struct ArenaMark {
    ArenaChunk *chunk;
    char *next;
} ArenaMark;

void arena_grow(Arena *arena, size_t size);
void arena_release(Arena *arena);

/* AddressSanitizer is told which bytes are in use, and gets a gap after each allocation. */
#ifndef __has_feature
#define __has_feature(feature) 0
#endif
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
#include <sanitizer/asan_interface.h>
enum { ARENA_GAP = 16 };
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)0)
enum { ARENA_GAP = 0 };
#endif

/* Uninitialized memory, aligned to 8 bytes. */
static inline void *arena_reserve(Arena *arena, size_t size) {
    size_t taken = (size + ARENA_GAP + 7) & ~(size_t)7;
    if (taken >= (size_t)(arena->end - arena->next)) arena_grow(arena, taken);
    void *memory = arena->next;
    arena->next += taken;
    ASAN_UNPOISON_MEMORY_REGION(memory, size);
    return memory;
}

/* Zeroed memory. */
static inline void *arena_allocate(Arena *arena, size_t size) {
    return memset(arena_reserve(arena, size), 0, size);
}

#define NEW(arena, Type) ((Type *)arena_allocate(arena, sizeof(Type)))
#define NEW_ARRAY(arena, Type, count) ((Type *)arena_allocate(arena, sizeof(Type) * (size_t)(count)))

void *arena_copy(Arena *arena, const void *data, size_t size);
char *arena_string(Arena *arena, const char *text, size_t length);
char *arena_format(Arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);

/* Rewinding releases everything allocated since the mark, and keeps its pages for reuse. */
static inline ArenaMark arena_mark(const Arena *arena) {
    return (ArenaMark){arena->chunk, arena->next};
}
void arena_rewind(Arena *arena, ArenaMark mark);

/* `alignment` is a power of two. */
static inline uint64_t align_up(uint64_t size, uint64_t alignment) {
    return (size + alignment - 1) & ~(alignment - 1);
}
static inline bool is_power_of_two(uint64_t value) {
    return value && !(value & (value - 1));
}
