/* Arenas take pages straight from the kernel, already faulted in: in a process that lives for two
 * milliseconds, page faults taken one at a time would cost more than the compilation. A large arena asks for huge
 * pages, which are cheaper by the byte both to get and to walk. */
#include "support/arena.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { SMALLEST_CHUNK = 64 << 10, LARGE_ARENA = 4 << 20, PAGE = 4096, HUGE_PAGE = 2 << 20 };

struct ArenaChunk {
    ArenaChunk *previous;
    size_t size;
    bool is_mapped;
};

static ArenaChunk *take_spare(Arena *arena, size_t size) {
    for (ArenaChunk **link = &arena->spare; *link; link = &(*link)->previous) {
        ArenaChunk *chunk = *link;
        if (chunk->size >= size) {
            *link = chunk->previous;
            return chunk;
        }
    }
    return NULL;
}

static size_t usual_chunk_size(const Arena *arena) {
    if (arena->reserved >= LARGE_ARENA) return HUGE_PAGE;
    return arena->reserved / 4 > SMALLEST_CHUNK ? arena->reserved / 4 : SMALLEST_CHUNK;
}

static ArenaChunk *take_from_pool(ArenaPool *pool, size_t needed) {
    size_t size = needed > SMALLEST_CHUNK ? needed : SMALLEST_CHUNK;
    if (!pool || size > (size_t)(pool->end - pool->next)) return NULL;
    ArenaChunk *chunk = (ArenaChunk *)pool->next;
    *chunk = (ArenaChunk){.size = size};
    pool->next += size;
    return chunk;
}

static ArenaChunk *map_chunk(Arena *arena, size_t needed) {
    size_t usual = usual_chunk_size(arena), size = needed > usual ? needed : usual;
    bool is_huge = size >= HUGE_PAGE;
    size = align_up(size, is_huge ? HUGE_PAGE : PAGE);
    /* An outsized request is often a vector's spare capacity, which may never be touched. */
    int populate = is_huge || needed > usual ? 0 : MAP_POPULATE;
    ArenaChunk *chunk = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | populate, -1, 0);
    if (chunk == MAP_FAILED) {
        if (!arena->recovery || !*arena->recovery) abort();
        longjmp(**arena->recovery, UNWIND_OUT_OF_MEMORY);
    }
    if (is_huge) madvise(chunk, size, MADV_HUGEPAGE);
    if (is_huge && needed <= usual) madvise(chunk, size, MADV_POPULATE_WRITE);
    *chunk = (ArenaChunk){.size = size, .is_mapped = true};
    arena->reserved += size;
    return chunk;
}

void arena_grow(Arena *arena, size_t size) {
    size_t needed = size + sizeof(ArenaChunk);
    ArenaChunk *chunk = take_spare(arena, needed);
    if (!chunk) chunk = take_from_pool(arena->pool, needed);
    if (!chunk) chunk = map_chunk(arena, needed);
    chunk->previous = arena->chunk;
    arena->chunk = chunk;
    arena->next = (char *)(chunk + 1);
    arena->end = (char *)chunk + chunk->size;
    ASAN_POISON_MEMORY_REGION(arena->next, arena->end - arena->next);
}

void arena_rewind(Arena *arena, ArenaMark mark) {
    while (arena->chunk != mark.chunk) {
        ArenaChunk *chunk = arena->chunk;
        arena->chunk = chunk->previous;
        chunk->previous = arena->spare;
        arena->spare = chunk;
        ASAN_POISON_MEMORY_REGION(chunk + 1, chunk->size - sizeof *chunk);
    }
    arena->next = mark.next;
    arena->end = mark.chunk ? (char *)mark.chunk + mark.chunk->size : NULL;
    ASAN_POISON_MEMORY_REGION(arena->next, arena->end - arena->next);
}

void arena_release(Arena *arena) {
    arena_rewind(arena, (ArenaMark){0});
    while (arena->spare) {
        ArenaChunk *chunk = arena->spare;
        arena->spare = chunk->previous;
        ASAN_UNPOISON_MEMORY_REGION(chunk, chunk->size);
        if (chunk->is_mapped) munmap(chunk, chunk->size);
    }
    arena->reserved = 0;
}

void *arena_copy(Arena *arena, const void *data, size_t size) {
    void *copy = arena_reserve(arena, size);
    return size ? memcpy(copy, data, size) : copy;
}

char *arena_string(Arena *arena, const char *text, size_t length) {
    char *copy = arena_reserve(arena, length + 1);
    if (length) memcpy(copy, text, length);
    copy[length] = '\0';
    return copy;
}

char *arena_format(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = arena_reserve(arena, size);
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}
