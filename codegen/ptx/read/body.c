/* Reads the statements of a function's body or of inline assembly: scopes, labels, directives and instructions. */
#include "codegen/ptx/read/reader.h"

enum { DEEPEST_SCOPE = 1000 };

/* The lines that .loc names are not at hand, so each gets an empty source of its own. .file may give its path later. */
static void read_line(Reader *reader) {
    Scanner *scanner = &reader->scanner;
    uint32_t file = (uint32_t)scanner_integer(scanner) & INT32_MAX, line = (uint32_t)scanner_integer(scanner);
    scanner->at = strchrnul(scanner->at, '\n');
    if (reader->is_inline || !line) return;
    Source *source = map_get(&reader->lines, (uint64_t)file << 32 | line);
    if (!source) {
        source = source_add(reader->context, "?", "", 0);
        source_mark_line(reader->context, source, 0, line, source->path);
        map_put(reader->arena, &reader->lines, (uint64_t)file << 32 | line, source);
        vector_push(reader->arena, &reader->line_sources, (LineSource){source, file});
    }
    reader->line = source->start;
}

static void read_pragma(Reader *reader) {
    do {
        if (strcmp(scanner_string(&reader->scanner, reader->arena).items, "nounroll") == 0)
            reader->builder.block->unroll = UNROLL_NEVER;
    } while (scanner_accept(&reader->scanner, ','));
    scanner_expect(&reader->scanner, ';');
    reader->findings.has_unknown = true;
}

static void read_prototype(Reader *reader, const Name *name) {
    Formals results = read_formals(reader);
    read_name(reader, "'_'");
    Formals parameters = read_formals(reader);
    scanner_accept_word(&reader->scanner, ".noreturn");
    scanner_expect(&reader->scanner, ';');
    Signature signature = signature_from_formals(reader, &results, &parameters, false);
    declare_symbol(reader, SYMBOL_PROTOTYPE, name)->signature =
        arena_copy(reader->module->arena, &signature, sizeof signature);
}

static void read_targets(Reader *reader, const Name *name) {
    Symbol *list = declare_symbol(reader, SYMBOL_TARGETS, name);
    do vector_push(reader->arena, &list->targets, label_block(reader, read_name(reader, "a label")));
    while (scanner_accept(&reader->scanner, ','));
    scanner_expect(&reader->scanner, ';');
}

static bool read_labelled(Reader *reader) {
    Scanner ahead = reader->scanner;
    if (!scanner_word(&ahead).length || !scanner_accept(&ahead, ':')) return false;
    const Name *name = read_name(reader, "a label");
    reader->scanner = ahead;
    if (scanner_accept_word(&reader->scanner, ".callprototype"))
        read_prototype(reader, name);
    else if (scanner_accept_word(&reader->scanner, ".branchtargets"))
        read_targets(reader, name);
    else
        define_label(reader, name);
    return true;
}

static void read_directive(Reader *reader) {
    Scanner *scanner = &reader->scanner;
    if (scanner_accept_word(scanner, ".loc"))
        read_line(reader);
    else if (scanner_accept_word(scanner, ".pragma"))
        read_pragma(reader);
    else if (!read_variable(reader, LINKAGE_INTERNAL, scanner_accept_word(scanner, ".extern")))
        scanner_expected(scanner, "a declaration or an instruction");
}

void read_statements(Reader *reader) {
    Scanner *scanner = &reader->scanner;
    uint32_t outermost = reader->depth;
    for (char next; (next = scanner_peek(scanner)) && (next != '}' || reader->depth > outermost);) {
        reader->statement = scanner_location(scanner);
        reader->builder.location = reader->line ? reader->line : reader->statement;
        if (reader->depth > DEEPEST_SCOPE) refuse(reader, "scopes are nested beyond the limit of %d", DEEPEST_SCOPE);
        if (scanner_accept(scanner, '{'))
            enter_scope(reader);
        else if (scanner_accept(scanner, '}'))
            leave_scope(reader);
        else if (next == '.')
            read_directive(reader);
        else if (!scanner_accept(scanner, ';') && !read_labelled(reader))
            read_instruction(reader);
    }
}
