/* An instruction that the IR does not model becomes volatile assembly with the same text. PTX puts results first, so
 * the registers of a first operand that is no address are taken as read and written, and all others as read. */
#include "codegen/ptx/read/reader.h"

typedef struct Opaque {
    Buffer text, outputs, inputs;
    VECTOR(Symbol *) written;
    ValueList read;
} Opaque;

static char constraint_of(PtxType type) {
    if (type.letter == 'p') return 'b';
    if (type.letter == 'f') return type.bits == 64 ? 'd' : 'f';
    return type.bits == 64 ? 'l' : type.bits == 32 ? 'r' : 'h';
}

/* The special registers that the spelling table lacks all start like one of these. */
static bool is_special_register(Word word) {
    static const char prefixes[][11] = {"%tid",     "%ntid",   "%ctaid",    "%nctaid",   "%lane",  "%warpid",
                                        "%nwarpid", "%smid",   "%nsmid",    "%gridid",   "%clock", "%pm",
                                        "%envreg",  "%global", "%cluster",  "%ncluster", "%is_",   "%reserved_",
                                        "%total_",  "%aggr_",  "%dynamic_", "%current_"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (word_starts_with(word, prefixes[i])) return true;
    return false;
}

static void add_word(Reader *reader, Opaque *opaque, Word word, bool is_result) {
    const char *dot = memchr(word.text, '.', word.length);
    Word name = {word.text, dot ? (uint32_t)(dot - word.text) : word.length};
    bool is_literal = !name.length || is_digit(name.text[0]) || word_is(name, "_") || word_is(name, "WARP_SZ");
    Symbol *symbol = is_literal ? NULL : find_symbol(reader, name);
    if (!symbol) {
        bool is_known = is_literal || is_special_register(name);
        if (!is_known && (!reader->is_inline || (name.text[0] == '%' && is_digit(name.text[1]))))
            refuse(reader, "'%.*s' is not declared", (int)name.length, name.text);
        reader->findings.needs_others |= !is_known;
        buffer_format(&opaque->text, "%s%.*s", word.text[0] == '%' ? "%" : "", (int)word.length, word.text);
        return;
    }
    if (symbol->kind != SYMBOL_REGISTER && !symbol->address) refuse(reader, "'%s' has no value", symbol->name->text);
    uint32_t number = opaque->written.count + opaque->read.count;
    if (is_result && !symbol->address) {
        vector_push(reader->arena, &opaque->written, symbol);
        buffer_char(&opaque->outputs, constraint_of(symbol->type));
    } else {
        vector_push(reader->arena, &opaque->read,
                    symbol->address ? symbol->address
                                    : ssa_read(&reader->ssa, symbol->variable, reader->builder.block));
        buffer_char(&opaque->inputs, symbol->address ? (value_type(symbol->address) == IR_I64 ? 'l' : 'r')
                                                     : constraint_of(symbol->type));
    }
    buffer_format(&opaque->text, "%%%u%.*s", number, (int)(word.length - name.length), word.text + name.length);
}

static void scan_operands(Reader *reader, Opaque *opaque) {
    Scanner *scanner = &reader->scanner;
    bool is_result = scanner_peek(scanner) != '[';
    for (int depth = 0; !scanner_accept(scanner, ';');) {
        Word word = scanner_word(scanner);
        if (word.length) {
            add_word(reader, opaque, word, is_result && !opaque->read.count);
            continue;
        }
        char punctuation = *scanner->at;
        depth += (punctuation == '{') - (punctuation == '}');
        if (!punctuation || depth < 0) scanner_expected(scanner, "';'");
        is_result &= punctuation != ',' || depth;
        buffer_char(&opaque->text, *scanner->at++);
        if (punctuation == ',') buffer_char(&opaque->text, ' ');
    }
    buffer_char(&opaque->text, ';');
}

void read_opaque(Reader *reader, Word mnemonic) {
    Arena *arena = reader->module->arena;
    Opaque opaque = {.text = {.arena = arena}, .outputs = {.arena = arena}, .inputs = {.arena = arena}};
    reader->findings.has_unknown = true;
    buffer_format(&opaque.text, "%.*s ", (int)mnemonic.length, mnemonic.text);
    scan_operands(reader, &opaque);

    int32_t *tied = NEW_ARRAY(arena, int32_t, opaque.read.count + opaque.written.count);
    memset(tied, -1, opaque.read.count * sizeof *tied);
    FOR_EACH (Symbol *, symbol, &opaque.written) {
        tied[opaque.read.count] = (int32_t)symbol_index;
        vector_push(reader->arena, &opaque.read, ssa_read(&reader->ssa, symbol->variable, reader->builder.block));
        buffer_char(&opaque.inputs, opaque.outputs.items[symbol_index]);
    }
    Assembly *assembly = NEW(arena, Assembly);
    assembly->text = buffer_string(&opaque.text);
    assembly->outputs = buffer_string(&opaque.outputs);
    assembly->inputs = buffer_string(&opaque.inputs);
    assembly->tied = tied;
    assembly->is_volatile = assembly->clobbers_memory = true;
    Operation operation = {.opcode = OP_ASSEMBLY, .type = opaque.written.count ? IR_TUPLE : IR_VOID};
    Value *statement = build(&reader->builder, &(Recipe){operation, 0, assembly, opaque.read.items, opaque.read.count});
    FOR_EACH (Symbol *, symbol, &opaque.written)
        ssa_write(&reader->ssa, symbol->variable, reader->builder.block,
                  build_extract(&reader->builder, statement, symbol_index));
}
