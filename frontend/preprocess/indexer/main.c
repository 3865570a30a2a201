/* The build-time indexer: preprocesses the device headers as one unit, splits them into declarations, and writes the
 * C file that embeds them (library_index.h).
 *
 *     indexer OUTPUT FOLDER PREDEFINED_H STANDARD_HEADERS_H STANDARD_MACROS HEADER...
 *
 * A header is stored with its macros expanded and its comments gone, each token still on its line. */
#include <stdio.h>

#include "frontend/preprocess/headers/library_index.h"
#include "frontend/preprocess/preprocessor.h"
#include "frontend/split/outline.h"
#include "support/system/file.h"

enum { OUTPUT = 1, FOLDER, PREDEFINED, STANDARD_HEADERS, STANDARD_MACROS, FIRST_HEADER };

/* The indexer's own preprocessor has no library. */
const LibraryIndex library_index = {.slots = (const LibrarySlot[1]){{0}}, .standard_names = (const uint32_t[1]){0}};

typedef struct {
    const char *name, *path;
    Buffer text;
    uint32_t line;
} Header;

typedef struct {
    const Name *name;
    VECTOR(LibraryEntry) entries;
} Symbol;

typedef struct {
    Context context;
    int argument_count;
    char **arguments;
    VECTOR(Header) headers;
    Indexing indexing;
    const Token *tokens;
    Span *spans; /* of each token, in its header's text */
    VECTOR(Symbol *) symbols;
    Map symbols_by_name, strings;
    Buffer text, out;
} Indexer;

static uint32_t add_string(Indexer *indexer, const char *text, size_t length) {
    const Name *key = intern(&indexer->context, text, length);
    uintptr_t end = (uintptr_t)map_get_pointer(&indexer->strings, key);
    if (!end) {
        buffer_bytes(&indexer->text, key->text, length + 1);
        end = indexer->text.count;
        map_put_pointer(&indexer->context.arena, &indexer->strings, key, (void *)end);
    }
    return (uint32_t)(end - length - 1);
}

/* Returns the number of headers for the unit's main file, which only lists them. */
static uint16_t header_with_path(const Indexer *indexer, const char *path) {
    uint16_t index = 0;
    while (index < indexer->headers.count && strcmp(indexer->headers.items[index].path, path) != 0) index++;
    return index;
}

static uint16_t header_at(const Indexer *indexer, Location location) {
    return header_with_path(indexer, source_at(&indexer->context, location)->path);
}

static TokenRange preprocess_headers(Indexer *indexer) {
    Arena *arena = &indexer->context.arena;
    const char *folder = indexer->arguments[FOLDER];
    vector_push(arena, &indexer->headers,
                (Header){"<predefined>", indexer->arguments[PREDEFINED], {arena, 0, 0, 0}, 1});
    for (int i = FIRST_HEADER; i < indexer->argument_count; i++) {
        const char *name = indexer->arguments[i];
        vector_push(arena, &indexer->headers,
                    (Header){name, arena_format(arena, "%s/%s", folder, name), {arena, 0, 0, 0}, 1});
    }
    Buffer list = {.arena = arena};
    FOR_EACH (Header, header, &indexer->headers) buffer_format(&list, "#include \"%s\"\n", header.path);
    PreprocessOptions options = {.path = "<headers>", .text = buffer_string(&list), .directories = {&folder, 1, 1}};
    Preprocessor *preprocessor = preprocessor_new(&indexer->context, &options);
    preprocessor->indexing = &indexer->indexing;
    return preprocessor_run(preprocessor).tokens;
}

static void spell_headers(Indexer *indexer, TokenRange tokens) {
    indexer->tokens = tokens.begin;
    indexer->spans = NEW_ARRAY(&indexer->context.arena, Span, tokens.end - tokens.begin);
    for (const Token *token = tokens.begin; token < tokens.end; token++) {
        Header *header = &indexer->headers.items[header_at(indexer, token->location)];
        uint32_t line = source_position(&indexer->context, token->location).line;
        bool needs_line = token->kind == TOKEN_STRAY || (token > tokens.begin && token[-1].kind == TOKEN_STRAY);
        if (needs_line && line <= header->line) line = header->line + 1;
        if (line <= header->line && token->flags & TOKEN_AFTER_SPACE) buffer_char(&header->text, ' ');
        for (; header->line < line; header->line++) buffer_char(&header->text, '\n');
        uint32_t begin = header->text.count;
        token_spell(&header->text, token);
        indexer->spans[token - tokens.begin] = (Span){begin, header->text.count};
    }
}

static void add_entry(Indexer *indexer, const Name *name, LibraryEntry entry) {
    Arena *arena = &indexer->context.arena;
    Symbol *symbol = map_get_pointer(&indexer->symbols_by_name, name);
    if (!symbol) {
        symbol = NEW(arena, Symbol);
        symbol->name = name;
        map_put_pointer(arena, &indexer->symbols_by_name, name, symbol);
        vector_push(arena, &indexer->symbols, symbol);
    }
    vector_push(arena, &symbol->entries, entry);
}

static void index_macros(Indexer *indexer) {
    FOR_EACH (Macro *, macro, &indexer->indexing.macros) {
        if (macro->name->macro != macro || strncmp(macro->name->text, "KCC_", 4) == 0) continue;
        uint32_t begin = add_string(indexer, macro->text, macro->length);
        add_entry(indexer, macro->name,
                  (LibraryEntry){0, begin, begin + macro->length, header_at(indexer, macro->location), ENTRY_MACRO});
    }
}

static void index_declarations(Indexer *indexer, Outline outline, const char *path) {
    for (const Declaration *declaration = outline.items; declaration < outline.items + outline.count; declaration++) {
        const Token *first = declaration->tokens.begin;
        bool is_namespace = declaration->kind == DECLARATION_NAMESPACE;
        const Token *guide = guide_name(declaration);
        if (!declaration->name_count && !guide)
            fail(&indexer->context, first->location, "this declares no name to be found by");
        LibraryEntry entry = {add_string(indexer, path, strlen(path)), indexer->spans[first - indexer->tokens].begin,
                              indexer->spans[declaration->tokens.end - 1 - indexer->tokens].end,
                              header_at(indexer, first->location), is_namespace ? ENTRY_NAMESPACE : ENTRY_DECLARATION};
        for (uint32_t i = 0; i < declaration->name_count; i++) add_entry(indexer, declaration->names[i].name, entry);
        if (guide) add_entry(indexer, guide->name, entry);
        if (is_namespace)
            index_declarations(indexer, declaration->members,
                               arena_format(&indexer->context.arena, "%s%s%s", path, *path ? "::" : "",
                                            declaration->names->name->text));
    }
}

static uint32_t table_mask(uint32_t count) {
    uint32_t size = 16;
    while (size < count + count / 2) size *= 2;
    return size - 1;
}

static uint32_t write_symbols(Indexer *indexer) {
    uint32_t mask = table_mask(indexer->symbols.count), entry_count = 0;
    LibrarySlot *slots = NEW_ARRAY(&indexer->context.arena, LibrarySlot, mask + 1);
    buffer_text(&indexer->out, "static const LibraryEntry entries[] = {\n");
    FOR_EACH (Symbol *, symbol, &indexer->symbols) {
        const Name *name = symbol->name;
        uint32_t i = name->hash & mask;
        while (slots[i].entry_count) i = (i + 1) & mask;
        slots[i] = (LibrarySlot){name->hash, add_string(indexer, name->text, name->length), entry_count,
                                 symbol->entries.count};
        if ((entry_count += symbol->entries.count) > UINT16_MAX)
            fail(&indexer->context, 0, "the index has too many entries");
        FOR_EACH (LibraryEntry, entry, &symbol->entries)
            buffer_format(&indexer->out, "{%u,%u,%u,%u,%u},\n", entry.path, entry.begin, entry.end, entry.file,
                          entry.kind);
    }
    buffer_text(&indexer->out, "};\nstatic const LibrarySlot slots[] = {\n");
    for (const LibrarySlot *slot = slots; slot <= slots + mask; slot++)
        buffer_format(&indexer->out, "{%uu,%u,%u,%u},\n", slot->hash, slot->name, slot->first_entry, slot->entry_count);
    buffer_text(&indexer->out, "};\n");
    return mask;
}

static void write_files(Indexer *indexer) {
    Buffer includes = {.arena = &indexer->context.arena};
    uint32_t include_count = 0;
    buffer_text(&indexer->out, "static const LibraryFile files[] = {\n");
    FOR_EACH (Header, header, &indexer->headers) {
        uint32_t first_include = include_count,
                 text = add_string(indexer, buffer_string(&header.text), header.text.count);
        FOR_EACH (IncludeEdge, edge, &indexer->indexing.edges) {
            if (strcmp(edge.from->path, header.path) != 0) continue;
            buffer_format(&includes, "%u,", header_with_path(indexer, edge.to->path));
            include_count++;
        }
        buffer_format(&indexer->out, "{%u,%u,%u,%u,%u},\n", add_string(indexer, header.name, strlen(header.name)), text,
                      header.text.count, first_include, include_count - first_include);
    }
    buffer_format(&indexer->out, "};\nstatic const uint16_t includes[] = {%s0};\n", buffer_string(&includes));
}

static const char *read_argument_file(Indexer *indexer, int argument) {
    const char *text = file_read(&indexer->context.arena, indexer->arguments[argument], NULL);
    if (!text) fail(&indexer->context, 0, "cannot read '%s'", indexer->arguments[argument]);
    return text;
}

static uint32_t write_standard_names(Indexer *indexer) {
    Context *context = &indexer->context;
    VECTOR(uint32_t) hashes = {0};
    for (const char *at = read_argument_file(indexer, STANDARD_HEADERS); (at = strchr(at, '<')); at++)
        vector_push(&context->arena, &hashes, standard_header_hash(at + 1, strcspn(at + 1, ">")));
    for (const char *at = read_argument_file(indexer, STANDARD_MACROS); (at = strstr(at, "#define "));) {
        at += strlen("#define ");
        vector_push(&context->arena, &hashes, intern(context, at, strcspn(at, " (\n"))->hash);
    }
    uint32_t mask = table_mask(hashes.count), *table = NEW_ARRAY(&context->arena, uint32_t, mask + 1);
    FOR_EACH (uint32_t, hash, &hashes) {
        uint32_t i = hash & mask;
        while (table[i]) i = (i + 1) & mask;
        table[i] = hash;
    }
    buffer_text(&indexer->out, "static const uint32_t standard_names[] = {\n");
    for (uint32_t i = 0; i <= mask; i++) buffer_format(&indexer->out, "%uu,%s", table[i], i % 8 == 7 ? "\n" : "");
    buffer_text(&indexer->out, "};\n");
    return mask;
}

static void write_index(Indexer *indexer) {
    Buffer *out = &indexer->out;
    buffer_text(out,
                "/* Generated from frontend/include/. */\n#include \"frontend/preprocess/headers/library_index.h\"\n");
    uint32_t slot_mask = write_symbols(indexer), standard_mask = write_standard_names(indexer);
    FOR_EACH (Header, header, &indexer->headers)
        add_string(indexer, header.name, strlen(header.name)); /* side by side */
    write_files(indexer);
    buffer_text(out, "const LibraryIndex library_index = {\n");
    for (uint32_t i = 0; i < indexer->text.count; i += 100) {
        buffer_quoted(out, indexer->text.items + i, indexer->text.count - i < 100 ? indexer->text.count - i : 100);
        buffer_char(out, '\n');
    }
    buffer_format(out, ", files, includes, entries, slots, standard_names, %u, %u, %u};\n", indexer->headers.count,
                  slot_mask, standard_mask);
    if (!file_write(indexer->arguments[OUTPUT], out->items, out->count))
        fail(&indexer->context, 0, "cannot write '%s'", indexer->arguments[OUTPUT]);
}

static void run(void *argument) {
    Indexer *indexer = argument;
    if (indexer->argument_count < FIRST_HEADER) fail(&indexer->context, 0, "too few arguments");
    TokenRange tokens = preprocess_headers(indexer);
    spell_headers(indexer, tokens);
    index_macros(indexer);
    index_declarations(indexer, outline_namespace(&indexer->context, tokens), "");
    write_index(indexer);
}

int main(int argument_count, char **arguments) {
    Indexer indexer = {.argument_count = argument_count, .arguments = arguments};
    context_initialize(&indexer.context);
    indexer.text.arena = indexer.out.arena = &indexer.context.arena;
    bool succeeded = context_run(&indexer.context, run, &indexer);
    fputs(buffer_string(&indexer.context.diagnostics), stderr);
    context_release(&indexer.context);
    return !succeeded;
}
