/* Reads the IR's text form. A first pass declares every global and function, so that the second can name any of them.
 */
#include <stdlib.h>

#include "ir/builder.h"
#include "ir/text/text.h"
#include "ir/verify.h"
#include "support/bits.h"
#include "support/text/scanner.h"

/* An operand that is looked up once the whole function has been read. */
typedef struct Reference {
    Value *user;
    uint32_t index;
    const Name *name; /* NULL if the operand is in place */
    Block *from;      /* for a phi */
    Location location;
} Reference;

typedef struct Reader {
    Scanner scanner;
    Module *module;
    Arena *arena;
    bool is_declaring;
    Function *function;
    Block *block;
    Map values, blocks;
    VECTOR(const Name *) piece_names;
    VECTOR(Reference) references;
} Reader;

#define refuse(reader, location, ...) fail((reader)->module->context, location, __VA_ARGS__)

static bool accept(Reader *reader, const char *word) {
    return scanner_accept_word(&reader->scanner, word);
}

static const Name *read_name(Reader *reader) {
    Word word = scanner_expect_word(&reader->scanner, "a name");
    return intern(reader->module->context, word.text, word.length);
}

static const Name *read_symbol(Reader *reader) {
    scanner_expect(&reader->scanner, '@');
    return read_name(reader);
}

static uint32_t read_count(Reader *reader, const char *keyword) {
    if (keyword && !accept(reader, keyword)) scanner_expected(&reader->scanner, keyword);
    Location location = scanner_location(&reader->scanner);
    uint64_t count = scanner_integer(&reader->scanner);
    if (count > INT32_MAX) refuse(reader, location, "this number is out of range");
    return (uint32_t)count;
}

static uint32_t read_alignment(Reader *reader) {
    Location location = scanner_location(&reader->scanner);
    uint32_t alignment = read_count(reader, "align");
    if (!is_power_of_two(alignment)) refuse(reader, location, "an alignment is a power of two");
    return alignment;
}

static int64_t read_offset(Reader *reader) {
    bool present = scanner_accept(&reader->scanner, '+') || scanner_peek(&reader->scanner) == '-';
    return present ? (int64_t)scanner_integer(&reader->scanner) : 0;
}

static ValueType read_type(Reader *reader) {
    for (ValueType type = IR_PREDICATE; type <= IR_TUPLE; type++)
        if (accept(reader, value_type_name(type))) return type;
    scanner_expected(&reader->scanner, "a type");
}

/* `%sum.2` belongs to the variable `sum`, and `%7` to none. */
static const Variable *variable_named(Reader *reader, const Name *name) {
    if (!name || is_digit(name->text[1])) return NULL;
    Variable *variable = NEW(reader->arena, Variable);
    variable->name = intern(reader->module->context, name->text + 1, strcspn(name->text + 1, "."));
    variable->function = reader->function->source_name;
    variable->location = scanner_location(&reader->scanner);
    return variable;
}

static void define_value(Reader *reader, const Name *name, Value *value) {
    if (map_get_pointer(&reader->values, name))
        refuse(reader, scanner_location(&reader->scanner), "'%s' is defined twice", name->text);
    map_put_pointer(reader->arena, &reader->values, name, value);
}

static Piece read_piece(Reader *reader, uint32_t parameter) {
    const Name *name = scanner_peek(&reader->scanner) == '%' ? read_name(reader) : NULL;
    if (name) scanner_expect(&reader->scanner, ':');
    vector_push(reader->arena, &reader->piece_names, name);
    Piece piece = {.parameter = parameter, .type = read_type(reader)};
    piece.narrowing = accept(reader, "u8")    ? NARROW_U8
                      : accept(reader, "s8")  ? NARROW_S8
                      : accept(reader, "u16") ? NARROW_U16
                      : accept(reader, "s16") ? NARROW_S16
                                              : NARROW_NONE;
    if (accept(reader, "at")) piece.offset = read_count(reader, NULL);
    return piece;
}

static Parameter read_parameter(Reader *reader, uint32_t number, PieceList *pieces) {
    Parameter parameter = {.is_aggregate = accept(reader, "aggregate")};
    if (parameter.is_aggregate) {
        parameter.size = read_count(reader, NULL);
        parameter.alignment = read_alignment(reader);
        scanner_expect(&reader->scanner, '(');
        for (; !scanner_accept(&reader->scanner, ')'); scanner_accept(&reader->scanner, ','))
            vector_push(reader->arena, pieces, read_piece(reader, number));
    } else {
        vector_push(reader->arena, pieces, read_piece(reader, number));
        parameter.size = parameter.alignment = stored_size(vector_last(pieces).type, vector_last(pieces).narrowing);
        parameter.variable = variable_named(reader, vector_last(&reader->piece_names));
    }
    parameter.is_pointer = accept(reader, "pointer");
    parameter.is_restrict = accept(reader, "restrict");
    return parameter;
}

static Signature read_signature(Reader *reader) {
    Signature signature = {0};
    reader->piece_names.count = 0;
    scanner_expect(&reader->scanner, '(');
    for (; !scanner_accept(&reader->scanner, ')'); scanner_accept(&reader->scanner, ','))
        vector_push(reader->arena, &signature.parameters,
                    read_parameter(reader, signature.parameters.count, &signature.pieces));
    if (scanner_accept(&reader->scanner, '-')) {
        scanner_expect(&reader->scanner, '>');
        signature.result = read_parameter(reader, 0, &signature.result_pieces);
    }
    return signature;
}

static Value *read_number(Reader *reader) {
    Scanner *scanner = &reader->scanner;
    const char *start = scanner->at, *digits_end = start + strspn(start, "-0123456789");
    char *end;
    if (start[0] == '0' && (start[1] == 'f' || start[1] == 'd')) {
        uint64_t bits = strtoull(start + 2, &end, 16);
        scanner->at = end;
        return value_constant(reader->function, start[1] == 'f' ? IR_F32 : IR_F64, bits);
    }
    if (*digits_end == '.' || *digits_end == 'e') {
        double number = strtod(start, &end);
        if (end == start) scanner_expected(scanner, "a number");
        scanner->at = end + (*end == 'f');
        if (*end == 'f') return value_constant(reader->function, IR_F32, float_to_bits(strtof(start, NULL)));
        return value_constant(reader->function, IR_F64, double_to_bits(number));
    }
    uint64_t bits = scanner_integer(scanner);
    bool wide = *scanner->at == 'l';
    scanner->at += wide;
    return value_constant(reader->function, wide ? IR_I64 : IR_I32, bits);
}

static DataAddress read_address(Reader *reader) {
    Location location = scanner_location(&reader->scanner);
    const Name *name = read_symbol(reader);
    DataAddress address = {0, module_find_global(reader->module, name), module_find_function(reader->module, name), 0};
    if (*reader->scanner.at != ' ') address.addend = read_offset(reader);
    if (!address.global && !address.function && !reader->is_declaring)
        refuse(reader, location, "'@%s' is not declared", name->text);
    return address;
}

static Value *read_floating_value(Reader *reader) {
    char first = scanner_peek(&reader->scanner);
    if (first == '-' || is_digit(first)) return read_number(reader);
    if (first == '@') {
        DataAddress address = read_address(reader);
        return address.global ? value_global_address(reader->function, address.global, address.addend)
                              : value_function_address(reader->function, address.function);
    }
    if (accept(reader, "true") || accept(reader, "false"))
        return value_constant(reader->function, IR_PREDICATE, first == 't');
    for (ValueType type = IR_PREDICATE; type < IR_TUPLE; type++)
        if (accept(reader, arena_format(reader->arena, "undefined.%s", value_type_name(type))))
            return value_undefined(reader->function, type);
    scanner_expected(&reader->scanner, "an operand");
}

static Block *read_label(Reader *reader) {
    const Name *name = read_name(reader);
    Block *block = map_get_pointer(&reader->blocks, name);
    if (block) return block;
    block = reader->blocks.count ? block_new(reader->function, NULL) : function_entry(reader->function);
    bool numbered = name->text[0] == 'b' && is_digit(name->text[1]);
    block->label = numbered ? NULL : arena_string(reader->arena, name->text, strcspn(name->text, "."));
    map_put_pointer(reader->arena, &reader->blocks, name, block);
    return block;
}

static void read_operand(Reader *reader, Value *user) {
    Reference reference = {user, user->operand_count, NULL, NULL, scanner_location(&reader->scanner)};
    if (value_is(user, OP_PHI)) reference.from = read_label(reader);
    char first = scanner_peek(&reader->scanner);
    if (first == '%' || first == '$') reference.name = read_name(reader);
    value_append_operand(reader->function, user, reference.name ? NULL : read_floating_value(reader));
    vector_push(reader->arena, &reader->references, reference);
    if (user->operand_count == 1 && opcode_has(value_opcode(user), IS_ACCESS)) user->immediate = read_offset(reader);
}

static const Assembly *read_assembly(Reader *reader) {
    Assembly *assembly = NEW(reader->arena, Assembly);
    assembly->text = scanner_string(&reader->scanner, reader->arena).items;
    assembly->outputs = scanner_string(&reader->scanner, reader->arena).items;
    assembly->inputs = scanner_string(&reader->scanner, reader->arena).items;
    size_t inputs = strlen(assembly->inputs);
    int32_t *tied = memset(NEW_ARRAY(reader->arena, int32_t, inputs), -1, inputs * sizeof *tied);
    while (accept(reader, "tie")) {
        uint32_t input = read_count(reader, NULL), output = read_count(reader, NULL);
        if (input >= inputs || output >= strlen(assembly->outputs))
            refuse(reader, scanner_location(&reader->scanner), "no such operand");
        tied[input] = (int32_t)output;
    }
    assembly->tied = tied;
    assembly->is_volatile = accept(reader, "volatile");
    assembly->clobbers_memory = accept(reader, "memory");
    return assembly;
}

/* Reads what comes before the operands, and returns whether any operand follows. */
static bool read_target(Reader *reader, Value *value) {
    if (value_is(value, OP_CALL)) {
        if (!(value->function = read_address(reader).function))
            refuse(reader, value->location, "only a function can be called");
    } else if (value_is(value, OP_CALL_INDIRECT)) {
        Signature signature = read_signature(reader);
        value->signature = arena_copy(reader->arena, &signature, sizeof signature);
    } else if (value_is(value, OP_ASSEMBLY)) {
        value->assembly = read_assembly(reader);
    } else {
        if (value_is(value, OP_RETURN)) return reader->function->signature.result_pieces.count;
        return opcode_table[value_opcode(value)].shape[2];
    }
    return scanner_accept(&reader->scanner, ',');
}

static void read_operands(Reader *reader, Value *value) {
    bool single = value_is(value, OP_EXTRACT) || value_is(value, OP_BRANCH);
    for (bool more = read_target(reader, value); more; more = scanner_accept(&reader->scanner, ',') && !single)
        read_operand(reader, value);
    if (value_is(value, OP_EXTRACT)) value->immediate = read_count(reader, NULL);
    if (value_is(value, OP_JUMP) || value_is(value, OP_BRANCH)) block_add_edge(reader->block, read_label(reader));
    if (value_is(value, OP_BRANCH)) {
        scanner_expect(&reader->scanner, ',');
        block_add_edge(reader->block, read_label(reader));
    }
}

static void read_instruction(Reader *reader) {
    Scanner *scanner = &reader->scanner;
    Location location = scanner_location(scanner);
    if (!reader->block || block_is_terminated(reader->block)) scanner_expected(scanner, "a label");
    const Name *name = scanner_peek(scanner) == '%' ? read_name(reader) : NULL;
    ValueType type = IR_VOID;
    if (name) {
        scanner_expect(scanner, ':');
        type = read_type(reader);
        scanner_expect(scanner, '=');
    }
    Word word = scanner_expect_word(scanner, "an instruction");
    Operation operation;
    if (!operation_parse(word.text, word.length, &operation) || opcode_has(operation.opcode, IS_FLOATING))
        refuse(reader, location, "unknown instruction '%.*s'", (int)word.length, word.text);
    if (name) operation.type = operation.opcode == OP_LOAD && operation.lanes ? IR_TUPLE : type;
    if (operation.opcode == OP_LOAD) operation.source = type;
    Value *value = value_new(reader->function, operation, 0);
    value->location = location;
    value->variable = variable_named(reader, name);
    value_insert(value, reader->block, NULL);
    read_operands(reader, value);
    if (name) define_value(reader, name, value);
}

static bool at_label(const Reader *reader) {
    Scanner ahead = reader->scanner;
    return scanner_peek(&ahead) != '%' && scanner_word(&ahead).length && *ahead.at == ':';
}

static void read_statement(Reader *reader) {
    if (at_label(reader)) {
        reader->block = read_label(reader);
        scanner_expect(&reader->scanner, ':');
        reader->block->is_cold = !at_label(reader) && accept(reader, "cold");
        if (accept(reader, "unroll"))
            reader->block->unroll = accept(reader, "fully") ? UNROLL_FULLY : read_count(reader, NULL);
    } else if (accept(reader, "slot")) {
        const Name *name = read_name(reader);
        uint32_t size = read_count(reader, "size"), alignment = read_alignment(reader);
        define_value(reader, name,
                     function_add_slot(reader->function, size, alignment, variable_named(reader, name))->address);
    } else {
        read_instruction(reader);
    }
}

static void resolve_references(Reader *reader) {
    Value **found = NEW_ARRAY(reader->arena, Value *, reader->references.count);
    FOR_EACH (Reference, reference, &reader->references) {
        found[reference_index] = reference.name ? map_get_pointer(&reader->values, reference.name)
                                                : operand(reference.user, reference.index);
        if (!found[reference_index]) refuse(reader, reference.location, "'%s' is not defined", reference.name->text);
        value_set_operand(reference.user, reference.index, NULL);
    }
    FOR_EACH (Reference, reference, &reader->references) {
        Value *user = reference.user;
        if (reference.from && !block_leads_to(reference.from, user->block))
            refuse(reader, reference.location, "this block does not lead to the phi");
        uint32_t index = reference.from ? block_predecessor_index(user->block, reference.from) : reference.index;
        if (index >= user->operand_count)
            refuse(reader, reference.location, "a phi needs an operand for each predecessor");
        value_set_operand(user, index, found[reference_index]);
        bool gives_source = index == (opcode_has(value_opcode(user), IS_ACCESS) && !value_is(user, OP_PREFETCH));
        if (gives_source && !reference.from) user->operation.source = value_type(found[reference_index]);
    }
}

static void read_body(Reader *reader) {
    reader->values = reader->blocks = (Map){0};
    reader->references.count = 0;
    reader->block = NULL;
    function_define(reader->function);
    FOR_EACH (Value *, parameter, &reader->function->parameters) {
        const Name *name = reader->piece_names.items[parameter_index];
        if (name) define_value(reader, name, parameter);
        if (!parameter->variable) parameter->variable = variable_named(reader, name);
    }
    while (!scanner_accept(&reader->scanner, '}')) read_statement(reader);
    resolve_references(reader);
}

static void skip_body(Reader *reader) {
    for (char next; (next = scanner_peek(&reader->scanner)) && next != '}';) {
        if (next == '"')
            scanner_string(&reader->scanner, reader->arena);
        else
            reader->scanner.at++;
    }
    scanner_expect(&reader->scanner, '}');
}

static Linkage read_linkage(Reader *reader) {
    return accept(reader, "external") ? LINKAGE_EXTERNAL : accept(reader, "weak") ? LINKAGE_WEAK : LINKAGE_INTERNAL;
}

static const Name *read_new_symbol(Reader *reader) {
    Location location = scanner_location(&reader->scanner);
    const Name *name = read_symbol(reader);
    if (reader->is_declaring &&
        (module_find_function(reader->module, name) || module_find_global(reader->module, name)))
        refuse(reader, location, "'@%s' is declared twice", name->text);
    return name;
}

static void read_function(Reader *reader, bool is_kernel) {
    Location location = scanner_location(&reader->scanner);
    const Name *name = read_new_symbol(reader);
    Function *function = reader->function =
        reader->is_declaring ? module_add_function(reader->module, name) : module_find_function(reader->module, name);
    function->location = location;
    function->is_kernel = is_kernel;
    function->signature = read_signature(reader);
    function->linkage = read_linkage(reader);
    if (is_kernel && !function->linkage) function->linkage = LINKAGE_EXTERNAL;
    function->inlining = accept(reader, "inline")     ? INLINE_ALWAYS
                         : accept(reader, "noinline") ? INLINE_NEVER
                                                      : INLINE_DEFAULT;
    if (accept(reader, "max_threads")) function->max_threads = read_count(reader, NULL);
    if (accept(reader, "min_blocks")) function->min_blocks = read_count(reader, NULL);
    if (accept(reader, "max_registers")) function->max_registers = read_count(reader, NULL);
    if (accept(reader, "cluster"))
        for (int axis = 0; axis < 3; axis++) function->cluster_size[axis] = read_count(reader, NULL);
    if (!scanner_accept(&reader->scanner, '{')) return;
    if (reader->is_declaring)
        skip_body(reader);
    else
        read_body(reader);
}

static void read_global(Reader *reader) {
    Space space = SPACE_GLOBAL;
    while (!accept(reader, space_name(space)))
        if (++space == SPACE_PARAMETER) scanner_expected(&reader->scanner, "a space");
    Location location = scanner_location(&reader->scanner);
    const Name *name = read_new_symbol(reader);
    Global *global = reader->is_declaring ? module_add_global(reader->module, name, space)
                                          : module_find_global(reader->module, name);
    global->location = location;
    global->size = read_count(reader, "size");
    global->alignment = read_alignment(reader);
    global->linkage = read_linkage(reader);
    global->is_defined = !accept(reader, "undefined");
    global->is_host_visible = accept(reader, "host");
    global->is_immutable = accept(reader, "immutable");
    global->is_managed = accept(reader, "managed");
    if (accept(reader, "data")) {
        Buffer data = scanner_string(&reader->scanner, reader->arena);
        if (data.count != global->size) refuse(reader, location, "the data of '@%s' is not of its size", name->text);
        global->data = (const uint8_t *)data.items;
    }
    for (global->addresses.count = 0; accept(reader, "address");) {
        uint32_t offset = read_count(reader, NULL);
        if (offset + 8 > global->size) refuse(reader, location, "an address lies outside '@%s'", name->text);
        vector_push(reader->arena, &global->addresses, read_address(reader));
        vector_last(&global->addresses).offset = offset;
    }
}

void ir_read(Module *module, const Source *source) {
    for (int pass = 0; pass < 2; pass++) {
        Reader reader = {.scanner = scanner_of_source(module->context, source),
                         .module = module,
                         .arena = module->arena,
                         .is_declaring = pass == 0};
        while (scanner_peek(&reader.scanner)) {
            if (accept(&reader, "global"))
                read_global(&reader);
            else if (accept(&reader, "kernel"))
                read_function(&reader, true);
            else if (accept(&reader, "function"))
                read_function(&reader, false);
            else
                scanner_expected(&reader.scanner, "'global', 'kernel' or 'function'");
        }
    }
    FOR_EACH (Function *, function, &module->functions)
        if (function_is_defined(function)) verify_input(function);
}
