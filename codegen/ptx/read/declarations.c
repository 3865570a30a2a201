/* Reads declarations of registers and variables with their initializers, and parameter lists. */
#include "codegen/ptx/read/reader.h"
#include "support/bits.h"

enum { LARGEST_INITIALIZED = 1 << 30, LARGEST_IN_FRAME = 1 << 20 };

typedef struct Declaration {
    bool is_register, is_managed, is_pointer;
    Space space;
    unsigned space_count; /* how many were named, `.reg` among them */
    PtxType type;
    uint32_t lanes, alignment;
    const Name *name;
    bool is_array;
    uint64_t size; /* 0 for `[]` */
} Declaration;

/* Directives may be written without spaces between them, so they are taken one dot at a time. */
static Word read_directive(Reader *reader) {
    Scanner *scanner = &reader->scanner;
    scanner_expect(scanner, '.');
    const char *start = scanner->at;
    while (is_name_character(*scanner->at)) scanner->at++;
    return (Word){start, (uint32_t)(scanner->at - start)};
}

static bool parse_space(Word word, Declaration *declaration) {
    for (Space space = SPACE_GLOBAL; space <= SPACE_PARAMETER; space++) {
        if (!word_is(word, space_name(space))) continue;
        if (!declaration->is_pointer) {
            declaration->space = space;
            declaration->space_count++;
        }
        return true;
    }
    if (!word_is(word, "reg")) return false;
    declaration->is_register = true;
    declaration->space_count++;
    return true;
}

static void read_specifiers(Reader *reader, Declaration *declaration) {
    Scanner *scanner = &reader->scanner;
    while (scanner_peek(scanner) == '.') {
        Word word = read_directive(reader);
        if (word_is(word, "align")) {
            uint64_t alignment = scanner_integer(scanner);
            if (!is_power_of_two(alignment) || alignment > LARGEST_IN_FRAME)
                refuse(reader, "an alignment is a power of two, at most 2^20");
            if (!declaration->is_pointer) declaration->alignment = (uint32_t)alignment;
        } else if (word_is(word, "attribute")) {
            scanner_expect(scanner, '(');
            if (!(declaration->is_managed = scanner_accept_word(scanner, ".managed")))
                scanner_expected(scanner, "'.managed'");
            scanner_expect(scanner, ')');
        } else if (word_is(word, "v2") || word_is(word, "v4")) {
            declaration->lanes = (uint32_t)(word.text[1] - '0');
        } else if (word_is(word, "ptr")) {
            declaration->is_pointer = true;
        } else if (!parse_type(word, &declaration->type) && !parse_space(word, declaration)) {
            if (!reader->is_inline)
                fail_unsupported(reader->context, reader->statement, "'.%.*s' is not supported in a declaration",
                                 (int)word.length, word.text);
            declaration->type = PTX_U32;
            reader->findings.has_unknown = true;
        }
    }
    if (declaration->space_count > 1) refuse(reader, "a variable is in only one state space");
    if (!declaration->type.letter) scanner_expected(scanner, "a type");
    if (declaration->type.letter == 'p' && !declaration->is_register)
        refuse(reader, "only a register can be a predicate");
    if (!declaration->alignment) declaration->alignment = declaration->lanes * declaration->type.bits / 8;
}

static void read_declarator(Reader *reader, Declaration *declaration) {
    Scanner *scanner = &reader->scanner;
    declaration->name = read_name(reader, "a name");
    declaration->size = declaration->lanes * declaration->type.bits / 8;
    declaration->is_array = declaration->lanes > 1 || scanner_peek(scanner) == '[';
    for (; scanner_accept(scanner, '['); scanner_expect(scanner, ']')) {
        uint64_t extent = scanner_peek(scanner) == ']' ? 0 : scanner_integer(scanner);
        if (__builtin_mul_overflow(declaration->size, extent, &declaration->size))
            refuse(reader, "'%s' is too large", declaration->name->text);
    }
    bool is_in_frame = declaration->space == SPACE_LOCAL || declaration->space == SPACE_PARAMETER;
    if (is_in_frame && declaration->size > LARGEST_IN_FRAME)
        refuse(reader, "'%s' exceeds the limit of 1 MiB for a thread's variable", declaration->name->text);
}

static Symbol formal_of(const Declaration *declaration) {
    Parameter parameter = {.size = (uint32_t)declaration->size,
                           .alignment = declaration->alignment ? declaration->alignment : 1,
                           .is_aggregate = declaration->is_array};
    return (Symbol){.name = declaration->name, .type = declaration->type, .parameter = parameter};
}

static Symbol *declare_storage(Reader *reader, const Name *name, Value *address, Space space) {
    Symbol *symbol = declare_symbol(reader, SYMBOL_STORAGE, name);
    symbol->address = address;
    symbol->space = space;
    return symbol;
}

static Symbol *declare_slot(Reader *reader, const Name *name, uint64_t size, uint32_t alignment) {
    return declare_storage(reader, name, function_add_slot(reader->function, (uint32_t)size, alignment, NULL)->address,
                           SPACE_LOCAL);
}

Symbol *declare_formal(Reader *reader, const Symbol *formal) {
    const Parameter *parameter = &formal->parameter;
    Symbol *symbol = parameter->is_aggregate ? declare_slot(reader, formal->name, parameter->size, parameter->alignment)
                                             : declare_register(reader, formal->name, formal->type);
    symbol->parameter = *parameter;
    return symbol;
}

static DataAddress read_data_address(Reader *reader, uint64_t offset) {
    Scanner *scanner = &reader->scanner;
    bool is_generic = scanner_accept_word(scanner, "generic");
    if (is_generic) scanner_expect(scanner, '(');
    const Name *name = read_name(reader, "a value");
    if (is_generic) scanner_expect(scanner, ')');
    DataAddress address = {offset, module_find_global(reader->module, name), module_find_function(reader->module, name),
                           0};
    if (!address.global && !address.function) refuse(reader, "'%s' is not declared", name->text);
    if (address.global && !is_generic && address.global->space != SPACE_GLOBAL)
        fail_unsupported(reader->context, reader->statement, "an initializer can hold only the generic address of '%s'",
                         name->text);
    if (scanner_accept(scanner, '+') || scanner_peek(scanner) == '-')
        address.addend = (int64_t)scanner_integer(scanner);
    return address;
}

static void read_element(Reader *reader, Global *global, PtxType type, Buffer *data) {
    Operand number = {.kind = OPERAND_INTEGER};
    bool is_number = parse_number(reader, &number);
    /* 0xFF(address) is an address's first byte, and the masks for its other bytes follow. */
    bool is_masked = is_number && scanner_accept(&reader->scanner, '(');
    if (!is_number || is_masked) {
        DataAddress address = read_data_address(reader, data->count);
        if (!is_masked && type.bits != 64) refuse(reader, "an address takes 64 bits");
        if (!is_masked || number.number == 0xff) vector_push(reader->module->arena, &global->addresses, address);
        if (is_masked) scanner_expect(&reader->scanner, ')');
        number.number = 0;
    }
    uint64_t bits = number_as(&number, type);
    buffer_bytes(data, &bits, type.bits / 8);
}

static void read_initializer(Reader *reader, Global *global, PtxType type) {
    Scanner *scanner = &reader->scanner;
    Buffer data = {.arena = reader->module->arena};
    uint32_t depth = 0;
    do {
        while (scanner_accept(scanner, '{')) depth++;
        read_element(reader, global, type, &data);
        while (depth && scanner_accept(scanner, '}')) depth--;
    } while (depth && scanner_accept(scanner, ','));
    if (depth) scanner_expected(scanner, "'}'");
    if (!global->size) global->size = data.count;
    bool overflows = data.count > global->size ||
                     (global->addresses.count && vector_last(&global->addresses).offset + 8 > global->size);
    if (overflows) refuse(reader, "'%s' has more initializers than elements", global->name->text);
    if (global->size > LARGEST_INITIALIZED)
        refuse(reader, "'%s' exceeds the limit of 1 GiB for initialized data", global->name->text);
    buffer_zeros(&data, global->size - data.count);
    global->data = (const uint8_t *)data.items;
}

static void declare_global(Reader *reader, const Declaration *declaration, Linkage linkage, bool is_external) {
    Module *module = reader->module;
    const Name *name = declaration->name;
    /* One that is declared inside a function may share its name with another function's. */
    if (reader->depth && (module_find_global(module, name) || module_find_function(module, name)))
        name = intern_string(reader->context, arena_format(reader->arena, "%s$%u", name->text, module->global_count));
    Global *global = module_find_global(module, name);
    if (module_find_function(module, name) ||
        (global && ((global->is_defined && !is_external) || global->space != declaration->space)))
        refuse(reader, "'%s' is declared twice", name->text);
    if (!global) global = module_add_global(module, name, declaration->space);
    if (!global->is_defined) {
        global->location = reader->statement;
        global->linkage = is_external ? LINKAGE_EXTERNAL : linkage;
        global->size = declaration->size;
        global->alignment = declaration->alignment;
        global->is_defined = !is_external;
        global->is_host_visible = !is_external && global->space != SPACE_SHARED;
        global->is_managed = declaration->is_managed;
    }
    if (!is_external && scanner_accept(&reader->scanner, '=')) read_initializer(reader, global, declaration->type);
    if (reader->depth)
        declare_storage(reader, declaration->name, value_global_address(reader->function, global, 0), global->space);
}

static void declare_registers(Reader *reader, const Declaration *declaration) {
    if (declaration->is_array && !reader->is_inline)
        fail_unsupported(reader->context, reader->statement, "vector registers are not supported");
    reader->findings.has_unknown |= declaration->is_array;
    if (!scanner_accept(&reader->scanner, '<')) {
        declare_register(reader, declaration->name, declaration->type);
        return;
    }
    Symbol *family =
        declare_symbol(reader, SYMBOL_FAMILY,
                       intern_string(reader->context, arena_format(reader->arena, "%s<", declaration->name->text)));
    family->type = declaration->type;
    family->family_size = (uint32_t)scanner_integer(&reader->scanner);
    scanner_expect(&reader->scanner, '>');
}

bool read_variable(Reader *reader, Linkage linkage, bool is_external) {
    Declaration declaration = {.lanes = 1};
    const char *start = reader->scanner.at;
    if (scanner_peek(&reader->scanner) != '.' || !parse_space(read_directive(reader), &declaration)) {
        reader->scanner.at = start;
        return false;
    }
    bool is_in_frame =
        declaration.is_register || declaration.space == SPACE_LOCAL || declaration.space == SPACE_PARAMETER;
    if (is_in_frame && !reader->depth) refuse(reader, "this can be declared only inside a function");
    reader->findings.has_unknown |= !declaration.is_register;
    read_specifiers(reader, &declaration);
    do {
        read_declarator(reader, &declaration);
        Symbol formal = formal_of(&declaration);
        if (declaration.is_register)
            declare_registers(reader, &declaration);
        else if (declaration.space == SPACE_PARAMETER)
            declare_formal(reader, &formal);
        else if (is_in_frame || reader->is_inline)
            declare_slot(reader, declaration.name, declaration.size, declaration.alignment);
        else
            declare_global(reader, &declaration, linkage, is_external);
    } while (scanner_accept(&reader->scanner, ','));
    scanner_expect(&reader->scanner, ';');
    return true;
}

Formals read_formals(Reader *reader) {
    Formals formals = {0};
    if (!scanner_accept(&reader->scanner, '(') || scanner_accept(&reader->scanner, ')')) return formals;
    do {
        Declaration declaration = {.lanes = 1};
        read_specifiers(reader, &declaration);
        read_declarator(reader, &declaration);
        if (declaration.type.letter == 'p')
            fail_unsupported(reader->context, reader->statement, "a predicate cannot be a parameter");
        vector_push(reader->arena, &formals, formal_of(&declaration));
    } while (scanner_accept(&reader->scanner, ','));
    scanner_expect(&reader->scanner, ')');
    return formals;
}

/* PTX does not say what is in an aggregate, so its pieces are words, or smaller where its alignment demands. */
static void add_pieces(Arena *arena, PieceList *pieces, const Symbol *formal, uint32_t number, bool of_kernel) {
    const Parameter *parameter = &formal->parameter;
    if (!parameter->is_aggregate) {
        ValueType type = value_type_of(formal->type);
        vector_push(arena, pieces,
                    (Piece){number, 0, of_kernel ? type : integer_type_like(type), narrowing_of(formal->type)});
    } else if (of_kernel) {
        vector_push(arena, pieces, (Piece){number, 0, IR_I32, NARROW_NONE});
    } else {
        uint32_t common = parameter->alignment | parameter->size | 4, step = common & -common;
        for (uint32_t offset = 0; offset < parameter->size; offset += step)
            vector_push(arena, pieces,
                        (Piece){number, offset, IR_I32,
                                step == 1   ? NARROW_U8
                                : step == 2 ? NARROW_U16
                                            : NARROW_NONE});
    }
}

Signature signature_from_formals(Reader *reader, const Formals *results, const Formals *parameters, bool of_kernel) {
    Arena *arena = reader->module->arena;
    Signature signature = {0};
    if (results->count > 1) fail_unsupported(reader->context, reader->statement, "a function can have only one result");
    if (results->count) {
        signature.result = results->items[0].parameter;
        add_pieces(arena, &signature.result_pieces, &results->items[0], 0, false);
    }
    FOR_EACH (Symbol, formal, parameters) {
        vector_push(arena, &signature.parameters, formal.parameter);
        add_pieces(arena, &signature.pieces, &formal, formal_index, of_kernel);
    }
    return signature;
}
