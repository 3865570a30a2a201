/* Reads a PTX module: its directives, variables and functions. */
#include <stdlib.h>

#include "codegen/ptx/ptx.h"
#include "codegen/ptx/read/reader.h"
#include "ir/analysis/flow/dominance.h"

static uint32_t read_extents(Scanner *scanner, uint32_t *extents) {
    extents[0] = extents[1] = extents[2] = 1;
    for (int axis = 0; axis < 3 && (!axis || scanner_accept(scanner, ',')); axis++)
        extents[axis] = (uint32_t)scanner_integer(scanner);
    return extents[0] * extents[1] * extents[2];
}

static void read_attributes(Reader *reader, Function *function) {
    Scanner *scanner = &reader->scanner;
    uint32_t extents[3];
    while (scanner_peek(scanner) == '.') {
        reader->statement = scanner_location(scanner);
        Word word = scanner_word(scanner);
        if (word_is(word, ".maxntid") || word_is(word, ".reqntid"))
            function->max_threads = read_extents(scanner, extents);
        else if (word_is(word, ".minnctapersm"))
            function->min_blocks = (uint32_t)scanner_integer(scanner);
        else if (word_is(word, ".maxnreg"))
            function->max_registers = (uint32_t)scanner_integer(scanner);
        else if (word_is(word, ".reqnctapercluster"))
            read_extents(scanner, function->cluster_size);
        else if (word_is(word, ".maxclusterrank"))
            scanner_integer(scanner);
        else if (!word_is(word, ".noreturn") && !word_is(word, ".explicitcluster"))
            fail_unsupported(reader->context, reader->statement, "'%.*s' is not supported on a function",
                             (int)word.length, word.text);
    }
}

static void read_body(Reader *reader, Function *function, const Formals *results, const Formals *parameters) {
    reader->function = function;
    reader->carry = NULL;
    reader->line = 0;
    builder_initialize(&reader->builder, function, reader->arena);
    ssa_initialize(&reader->ssa, function, reader->arena);
    start_block(reader, function_define(function));
    enter_scope(reader);
    reader->result = results->count ? declare_formal(reader, &results->items[0]) : NULL;
    bind_parameters(reader, parameters);
    read_statements(reader);
    scanner_expect(&reader->scanner, '}');
    build_function_return(reader);
    leave_scope(reader);
    ssa_finish(&reader->ssa);
    function_order_blocks(function);
}

static void read_function(Reader *reader, Linkage linkage, bool is_kernel) {
    Formals results = is_kernel ? (Formals){0} : read_formals(reader);
    const Name *name = read_name(reader, "the function's name");
    Formals parameters = read_formals(reader);
    Signature signature = signature_from_formals(reader, &results, &parameters, is_kernel);
    Function *function = module_find_function(reader->module, name);
    bool conflicts =
        function && (function->is_kernel != is_kernel || !signatures_match(&function->signature, &signature));
    if (conflicts || module_find_global(reader->module, name))
        refuse(reader, "'%s' was declared differently before", name->text);
    if (!function) function = module_add_function(reader->module, name);
    if (!function_is_defined(function)) {
        function->location = reader->statement;
        function->is_kernel = is_kernel;
        function->linkage = linkage;
        function->signature = signature;
    }
    read_attributes(reader, function);
    if (scanner_accept(&reader->scanner, ';')) return;
    if (function_is_defined(function)) refuse(reader, "'%s' is defined twice", name->text);
    scanner_expect(&reader->scanner, '{');
    read_body(reader, function, &results, &parameters);
}

static void read_target(Reader *reader) {
    do {
        Word word = scanner_expect_word(&reader->scanner, "a target");
        if (reader->module->architecture || strncmp(word.text, "sm_", 3) != 0) continue;
        char *suffix;
        reader->module->architecture = (uint32_t)strtoul(word.text + 3, &suffix, 10);
        if (suffix < word.text + word.length) reader->module->architecture_suffix = *suffix;
    } while (scanner_accept(&reader->scanner, ','));
}

static void read_file(Reader *reader) {
    uint32_t number = (uint32_t)scanner_integer(&reader->scanner);
    map_put(reader->arena, &reader->files, number, scanner_string(&reader->scanner, reader->module->arena).items);
    while (scanner_accept(&reader->scanner, ',')) scanner_integer(&reader->scanner);
}

/* Debugging information describes the text as it was, not what kcc makes of it. */
static void skip_section(Scanner *scanner) {
    scanner->at = strchrnul(scanner->at, '}');
    scanner_expect(scanner, '}');
}

static void read_definition(Reader *reader) {
    Scanner *scanner = &reader->scanner;
    bool is_external = scanner_accept_word(scanner, ".extern");
    Linkage linkage = is_external || scanner_accept_word(scanner, ".visible") ? LINKAGE_EXTERNAL
                      : scanner_accept_word(scanner, ".weak") || scanner_accept_word(scanner, ".common")
                          ? LINKAGE_WEAK
                          : LINKAGE_INTERNAL;
    if (scanner_accept_word(scanner, ".entry"))
        read_function(reader, linkage, true);
    else if (scanner_accept_word(scanner, ".func"))
        read_function(reader, linkage, false);
    else if (!read_variable(reader, linkage, is_external))
        scanner_expected(scanner, "a function or a variable");
}

static void read_module(Reader *reader) {
    Scanner *scanner = &reader->scanner;
    if (!scanner_accept_word(scanner, ".version")) scanner_expected(scanner, "'.version'");
    scanner_expect_word(scanner, "a version");
    while (scanner_peek(scanner)) {
        reader->statement = scanner_location(scanner);
        if (scanner_accept_word(scanner, ".target"))
            read_target(reader);
        else if (scanner_accept_word(scanner, ".file"))
            read_file(reader);
        else if (scanner_accept_word(scanner, ".section"))
            skip_section(scanner);
        else if (!scanner_accept_word(scanner, ".address_size"))
            read_definition(reader);
        else if (scanner_integer(scanner) != 64)
            fail_unsupported(reader->context, reader->statement, "only 64-bit addresses are supported");
    }
}

void ptx_read(Module *module, const Source *source) {
    Context *context = module->context;
    context->phase = "the PTX reader";
    ArenaMark mark = arena_mark(&context->scratch);
    Reader reader = {.context = context,
                     .module = module,
                     .arena = &context->scratch,
                     .scanner = scanner_of_source(context, source)};
    read_module(&reader);
    FOR_EACH (LineSource, line, &reader.line_sources) {
        const char *path = map_get(&reader.files, line.file);
        if (path) line.source->path = line.source->marks.items[0].path = path;
    }
    arena_rewind(&context->scratch, mark);
}
