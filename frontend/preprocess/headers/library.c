/* Looks names up in the embedded index, and lexes what it finds. */
#include "frontend/preprocess/headers/library_index.h"
#include "frontend/preprocess/preprocessor.h"

struct Library {
    Preprocessor *preprocessor;
    bool *included;   /* of each file */
    Source **sources; /* of each file that something was read from */
    Map handed_out;   /* declarations, by their offset */
    bool has_standard_headers;
};

static void include_file(Library *library, uint32_t index) {
    if (index >= library_index.file_count || library->included[index]) return;
    library->included[index] = true;
    const LibraryFile *file = &library_index.files[index];
    for (uint32_t i = 0; i < file->include_count; i++)
        include_file(library, library_index.includes[file->first_include + i]);
}

Library *library_new(Preprocessor *preprocessor) {
    Arena *arena = &preprocessor->context->arena;
    Library *library = NEW(arena, Library);
    library->preprocessor = preprocessor;
    library->included = NEW_ARRAY(arena, bool, library_index.file_count);
    library->sources = NEW_ARRAY(arena, Source *, library_index.file_count);
    include_file(library, 0);
    return library;
}

static const char *file_name(uint32_t index) {
    return library_index.text + library_index.files[index].name;
}

/* Returns the number of files if there is no such header. */
static uint32_t find_header(const char *name) {
    uint32_t index = 0;
    while (index < library_index.file_count && strcmp(file_name(index), name) != 0) index++;
    return index;
}

bool library_has_header(const char *name) {
    return find_header(name) < library_index.file_count;
}

bool library_is_included(const Library *library, const char *header) {
    return library_has_header(header) && library->included[find_header(header)];
}

const char *library_header_text(const char *header) {
    return library_index.text + library_index.files[find_header(header)].text;
}

void library_include(Library *library, const char *name) {
    include_file(library, find_header(name));
}

/* An older program may have names of its own that these would clash with, after `using namespace std`. */
static bool is_cxx20_header(const char *name) {
    static const char names[][9] = {"bit", "compare", "concepts", "numbers", "span"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(name, names[i]) == 0) return true;
    return false;
}

void library_include_standard_headers(Library *library) {
    if (library->has_standard_headers) return;
    library->has_standard_headers = true;
    for (uint32_t i = 0; i < library_index.file_count; i++)
        if (is_standard_header(file_name(i)) &&
            (library->preprocessor->options->has_cxx20 || !is_cxx20_header(file_name(i))))
            include_file(library, i);
}

typedef struct {
    const LibraryEntry *begin, *end;
} Entries;

static Entries find_entries(const Name *name) {
    uint32_t mask = library_index.slot_mask;
    for (uint32_t i = name->hash & mask; library_index.slots[i].entry_count; i = (i + 1) & mask) {
        const LibrarySlot *slot = &library_index.slots[i];
        if (slot->hash != name->hash || !name_is(name, library_index.text + slot->name)) continue;
        const LibraryEntry *first = &library_index.entries[slot->first_entry];
        return (Entries){first, first + slot->entry_count};
    }
    return (Entries){0};
}

Macro *library_macro(Library *library, const Name *name, bool *is_hidden) {
    const LibraryEntry *entry = find_entries(name).begin; /* a macro comes first */
    if (!entry || entry->kind != ENTRY_MACRO) return NULL;
    if (library->included[entry->file])
        return parse_system_macro(library->preprocessor, library_index.text + entry->begin, entry->end - entry->begin);
    *is_hidden = true;
    return NULL;
}

static Source *source_of(Library *library, uint32_t index) {
    if (!library->sources[index]) {
        const LibraryFile *file = &library_index.files[index];
        Context *context = library->preprocessor->context;
        library->sources[index] = source_add(context, file_name(index), library_index.text + file->text, file->length);
        library->sources[index]->built_in = true;
    }
    return library->sources[index];
}

static void emit_unexpanded(Preprocessor *preprocessor, Source *source, uint32_t begin, uint32_t end) {
    preprocessor->in_library = true;
    enter_source(preprocessor, source, begin, end);
    preprocessor->current->copied = preprocessor->current->lexer.end;
    emit_remaining_tokens(preprocessor);
}

static void emit_declaration(Library *library, const LibraryEntry *entry) {
    uint64_t key = (uint64_t)library_index.files[entry->file].text + entry->begin;
    if (map_get(&library->handed_out, key)) return;
    map_put(&library->preprocessor->context->arena, &library->handed_out, key, entry);
    emit_unexpanded(library->preprocessor, source_of(library, entry->file), entry->begin, entry->end);
}

static bool is_declared_by(const Library *library, const LibraryEntry *entry, const char *path) {
    return entry->kind != ENTRY_MACRO && library->included[entry->file] &&
           strcmp(library_index.text + entry->path, path) == 0;
}

bool library_declares(const Library *library, const char *path, const Name *name) {
    Entries entries = find_entries(name);
    for (const LibraryEntry *entry = entries.begin; entry != entries.end; entry++)
        if (is_declared_by(library, entry, path)) return true;
    return false;
}

static TokenRange take_output(Preprocessor *preprocessor) {
    Tokens *output = &preprocessor->output;
    if (!output->count) return (TokenRange){0};
    finish_output(preprocessor, vector_last(output).location);
    const Token *tokens = arena_copy(&preprocessor->context->arena, output->items, output->count * sizeof(Token));
    TokenRange range = {tokens, tokens + output->count - 1};
    output->count = 0;
    return range;
}

LibraryFinding library_lookup(Library *library, const char *path, const Name *name) {
    LibraryFinding finding = {0};
    Entries entries = find_entries(name);
    for (const LibraryEntry *entry = entries.begin; entry != entries.end; entry++) {
        if (!is_declared_by(library, entry, path)) continue;
        if (entry->kind == ENTRY_NAMESPACE)
            finding.is_namespace = true;
        else
            emit_declaration(library, entry);
    }
    finding.tokens = take_output(library->preprocessor);
    return finding;
}

TokenRange library_system_declarations(Library *library) {
    Preprocessor *preprocessor = library->preprocessor;
    HostOracle *oracle = preprocessor->options->oracle;
    if (!preprocessor->options->expand_system_macros || !oracle || !oracle->list_declarations) return (TokenRange){0};
    const char *text = oracle->list_declarations(oracle, system_include_lines(preprocessor));
    Source *source = source_add(preprocessor->context, "<system headers>", text, strlen(text));
    source->built_in = true;
    emit_unexpanded(preprocessor, source, 0, source->length);
    return take_output(preprocessor);
}

/* A private file is known to users by a public one that includes it. */
static const char *public_header_of(uint32_t index, uint32_t depth) {
    if (strncmp(file_name(index), "kcc/", 4) != 0) return file_name(index);
    for (uint32_t i = 1; i < library_index.file_count && depth < library_index.file_count; i++) {
        const LibraryFile *file = &library_index.files[i];
        for (uint32_t j = 0; j < file->include_count; j++)
            if (library_index.includes[file->first_include + j] == index) return public_header_of(i, depth + 1);
    }
    return NULL;
}

const char *library_missing_header(const Library *library, const Name *name) {
    Entries entries = find_entries(name);
    for (const LibraryEntry *entry = entries.begin; entry != entries.end; entry++)
        if (!library->included[entry->file]) return public_header_of(entry->file, 0);
    return NULL;
}
