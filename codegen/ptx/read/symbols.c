/* PTX's nested scopes of registers, variables and labels. */
#include "codegen/ptx/read/reader.h"

const Name *read_name(Reader *reader, const char *what) {
    Word word = scanner_expect_word(&reader->scanner, what);
    return intern(reader->context, word.text, word.length);
}

Symbol *declare_symbol(Reader *reader, SymbolKind kind, const Name *name) {
    Symbol *symbol = NEW(reader->arena, Symbol), *hidden = map_get_pointer(&reader->symbols, name);
    if (hidden && hidden->depth == reader->depth) refuse(reader, "'%s' is declared twice", name->text);
    *symbol =
        (Symbol){.kind = kind, .name = name, .hidden = hidden, .depth = reader->depth, .location = reader->statement};
    map_put_pointer(reader->arena, &reader->symbols, name, symbol);
    vector_push(reader->arena, &reader->declared, symbol);
    reader->findings.serves_others |= reader->depth == 1;
    return symbol;
}

/* kcc prints the variable `sum` as %sum_0, %sum_1 and so on. */
static const Variable *variable_behind(Reader *reader, const Name *name) {
    const char *suffix = strrchr(name->text, '_');
    if (name->text[0] != '%' || !suffix || suffix == name->text + 1 || !is_digit(suffix[1])) return NULL;
    Variable *variable = NEW(reader->module->arena, Variable);
    *variable = (Variable){.name = intern(reader->context, name->text + 1, (size_t)(suffix - name->text - 1)),
                           .function = reader->function->source_name,
                           .location = reader->statement};
    return variable;
}

Symbol *declare_register(Reader *reader, const Name *name, PtxType type) {
    Symbol *symbol = declare_symbol(reader, SYMBOL_REGISTER, name);
    symbol->type = type;
    symbol->variable = ssa_new_variable(&reader->ssa, value_type_of(type), variable_behind(reader, name));
    return symbol;
}

/* A family is filed under its prefix followed by `<`, since a plain register may have the same name. */
static Symbol *find_in_family(Reader *reader, Word word) {
    char prefix[64];
    uint32_t length = word.length, number = 0;
    for (uint32_t scale = 1; length && scale < 1000000000 && is_digit(word.text[length - 1]); scale *= 10)
        number += scale * (uint32_t)(word.text[--length] - '0');
    if (length == word.length || length >= sizeof prefix) return NULL;
    memcpy(prefix, word.text, length);
    prefix[length] = '<';
    Symbol *family = map_get_pointer(&reader->symbols, intern(reader->context, prefix, length + 1));
    while (family && number >= family->family_size) family = family->hidden;
    if (!family) return NULL;
    Symbol *member = map_get(&family->members, number);
    if (member) return member;
    member = NEW(reader->arena, Symbol);
    *member = (Symbol){.kind = SYMBOL_REGISTER,
                       .name = family->name,
                       .depth = family->depth,
                       .type = family->type,
                       .variable = ssa_new_variable(&reader->ssa, value_type_of(family->type), NULL)};
    map_put(reader->arena, &family->members, number, member);
    return member;
}

static Symbol *find_in_module(Reader *reader, const Name *name) {
    Global *global = module_find_global(reader->module, name);
    Function *function = module_find_function(reader->module, name);
    if (!global && !function) return NULL;
    Symbol *symbol = NEW(reader->arena, Symbol);
    *symbol = (Symbol){.kind = global ? SYMBOL_STORAGE : SYMBOL_FUNCTION,
                       .name = name,
                       .function = function,
                       .space = global ? global->space : SPACE_GENERIC};
    symbol->address =
        global ? value_global_address(reader->function, global, 0) : value_function_address(reader->function, function);
    return symbol;
}

Symbol *find_symbol(Reader *reader, Word word) {
    const Name *name = intern(reader->context, word.text, word.length);
    Symbol *symbol = map_get_pointer(&reader->symbols, name), *member = find_in_family(reader, word);
    if (member && (!symbol || member->depth > symbol->depth)) return member;
    return symbol ? symbol : find_in_module(reader, name);
}

static Symbol *declare_label(Reader *reader, const Name *name) {
    Symbol *label = declare_symbol(reader, SYMBOL_LABEL, name);
    label->block = block_new(reader->function, NULL);
    return label;
}

Block *label_block(Reader *reader, const Name *name) {
    Symbol *label = map_get_pointer(&reader->symbols, name);
    bool is_usable = label && label->kind == SYMBOL_LABEL && label->depth == reader->depth;
    return (is_usable ? label : declare_label(reader, name))->block;
}

void start_block(Reader *reader, Block *block) {
    builder_move(&reader->builder, block, NULL);
}

void define_label(Reader *reader, const Name *name) {
    Block *block = label_block(reader, name);
    Symbol *label = map_get_pointer(&reader->symbols, name);
    if (label->is_defined) refuse(reader, "the label '%s' is defined twice", name->text);
    label->is_defined = true;
    build_jump(&reader->builder, block);
    start_block(reader, block);
}

void enter_scope(Reader *reader) {
    reader->depth++;
}

/* A label that was jumped to and not defined here belongs to an outer scope. */
static void pass_label_outwards(Reader *reader, const Symbol *label) {
    if (!reader->depth && !reader->is_inline)
        fail(reader->context, label->location, "the label '%s' is not defined", label->name->text);
    reader->findings.needs_others |= !reader->depth;
    if (!reader->depth) return;
    Builder builder;
    builder_initialize(&builder, reader->function, reader->arena);
    builder_move(&builder, label->block, NULL);
    reader->statement = label->location;
    build_jump(&builder, label_block(reader, label->name));
}

void leave_scope(Reader *reader) {
    VECTOR(const Symbol *) undefined = {0};
    while (reader->declared.count && vector_last(&reader->declared)->depth == reader->depth) {
        const Symbol *symbol = vector_pop(&reader->declared);
        map_put_pointer(reader->arena, &reader->symbols, symbol->name, symbol->hidden);
        if (symbol->kind == SYMBOL_LABEL && !symbol->is_defined) vector_push(reader->arena, &undefined, symbol);
    }
    reader->depth--;
    FOR_EACH (const Symbol *, label, &undefined) pass_label_outwards(reader, label);
}
