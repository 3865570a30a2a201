/* The form in which the build embeds the device headers. The indexer writes it and library.c reads it. */
#pragma once

#include "support/map.h"

/* Offsets are into `LibraryIndex.text`, where every name and every file's text ends in a NUL. */
typedef struct {
    uint32_t name, text, length;
    uint16_t first_include, include_count;
} LibraryFile;

typedef enum { ENTRY_MACRO, ENTRY_DECLARATION, ENTRY_NAMESPACE } LibraryEntryKind;

typedef struct {
    uint32_t path;       /* of the namespace */
    uint32_t begin, end; /* a declaration's, within its file; a macro's, within the whole text */
    uint16_t file, kind;
} LibraryEntry;

/* A slot of the hash table: all that goes by one name. An empty one has no entries. */
typedef struct {
    uint32_t hash, name;
    uint16_t first_entry, entry_count;
} LibrarySlot;

typedef struct {
    const char *text;
    const LibraryFile *files; /* the first holds the predefined macros, and includes what needs no #include */
    const uint16_t *includes;
    const LibraryEntry *entries;
    const LibrarySlot *slots;
    const uint32_t *standard_names; /* a hash set: the standard headers, and the macros that they define */
    uint32_t file_count, slot_mask, standard_mask;
} LibraryIndex;

extern const LibraryIndex library_index;

static inline uint32_t standard_header_hash(const char *name, size_t length) {
    return ~hash_bytes(name, length);
}
