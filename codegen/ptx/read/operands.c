/* Parses an instruction's mnemonic and operands, and moves values in and out of operands at the instruction's types. */
#include <stdlib.h>

#include "codegen/ptx/read/reader.h"
#include "codegen/ptx/spelling.h"
#include "support/bits.h"

enum { WIDEST_VECTOR = 8, WIDE_CLOCK = OPCODE_COUNT };

/* Returns false for a word that belongs in the key. */
static bool parse_modifier(Reader *reader, Instruction *instruction, Word word) {
    if (instruction->type_count < MOST_TYPES && parse_type(word, &instruction->types[instruction->type_count]))
        return ++instruction->type_count;
    if (word_is(word, "shared::cta")) word.length = strlen("shared");
    if (word_starts_with(word, "param::")) word.length = strlen("param");
    /* Eviction and prefetch hints change no result. */
    if (word_starts_with(word, "L1::") || (word_starts_with(word, "L2::") && !word_is(word, "L2::cache_hint")))
        return reader->findings.has_composite = true;
    bool is_rounding = word.text[0] == 'r' && strchr("nzmp", word.text[1]) &&
                       (word.length == 2 || (word.length == 3 && word.text[2] == 'i'));
    if (is_rounding) {
        instruction->has_rounding = true;
        instruction->rounds_to_integer = word.length == 3;
        word.length = 2;
    }
    return word_is(word, "weak") || operation_parse_modifier(word.text, word.length, &instruction->operation);
}

bool parse_mnemonic(Reader *reader, Instruction *instruction) {
    const char *at = instruction->mnemonic.text, *end = at + instruction->mnemonic.length;
    size_t used = 0;
    for (const char *stop; at < end; at = stop + 1) {
        for (stop = at; stop < end && *stop != '.';) stop++;
        Word word = {at, (uint32_t)(stop - at)};
        if (used && word.length && parse_modifier(reader, instruction, word)) continue;
        if (used + word.length + 2 > sizeof instruction->key) return false;
        if (used) instruction->key[used++] = '.';
        memcpy(instruction->key + used, word.text, word.length);
        used += word.length;
    }
    return true;
}

bool take_keyword(Instruction *instruction, const char *keyword) {
    size_t length = strlen(keyword);
    for (char *dot = instruction->key; (dot = strchr(dot, '.')); dot++) {
        if (strncmp(dot + 1, keyword, length) != 0 || (dot[length + 1] && dot[length + 1] != '.')) continue;
        memmove(dot, dot + length + 1, strlen(dot + length + 1) + 1);
        return true;
    }
    return false;
}

bool parse_number(Reader *reader, Operand *operand) {
    Scanner *scanner = &reader->scanner;
    bool negative = scanner_peek(scanner) == '-';
    const char *digits = scanner->at + negative, *after = digits + strspn(digits, "0123456789");
    if (after == digits) return false;
    char *end, form = (char)(*after | 32);
    operand->kind = OPERAND_FLOAT;
    if (*digits == '0' && after == digits + 1 && (form == 'f' || form == 'd')) {
        operand->is_single = form == 'f';
        operand->number = strtoull(after + 1, &end, 16) ^ (uint64_t)negative << (operand->is_single ? 31 : 63);
        scanner->at = end;
    } else if (*after == '.' || form == 'e') {
        operand->number = double_to_bits(strtod(scanner->at, &end));
        scanner->at = end;
    } else {
        operand->kind = OPERAND_INTEGER;
        operand->number = scanner_integer(scanner);
    }
    return true;
}

static bool parse_special_register(Word word, Operand *operand) {
    operand->kind = OPERAND_SPECIAL;
    for (operand->number = OP_THREAD_X; operand->number <= OP_GLOBAL_TIMER; operand->number++)
        if (word_is(word, ptx_spellings[operand->number].text)) return true;
    operand->number = WIDE_CLOCK;
    return word_is(word, "%clock64");
}

static bool parse_name(Reader *reader, Operand *operand) {
    Word word = scanner_word(&reader->scanner);
    if (word_is(word, "WARP_SZ")) *operand = (Operand){.kind = OPERAND_INTEGER, .number = 32};
    if (word_is(word, "WARP_SZ") || word_is(word, "_")) return true;
    if (!word.length) return false;
    if (!(operand->symbol = find_symbol(reader, word))) return parse_special_register(word, operand);
    operand->kind = OPERAND_SYMBOL;
    return true;
}

static bool parse_term(Reader *reader, Operand *operand) {
    Scanner *scanner = &reader->scanner;
    operand->is_negated = scanner_accept(scanner, '!');
    if (!parse_number(reader, operand) && !parse_name(reader, operand)) return false;
    bool can_offset = operand->kind == OPERAND_SYMBOL || operand->kind == OPERAND_INTEGER;
    while (can_offset && (scanner_accept(scanner, '+') || scanner_peek(scanner) == '-')) {
        Operand offset = {0};
        if (!parse_number(reader, &offset) || offset.kind != OPERAND_INTEGER) return false;
        operand->number += offset.number;
    }
    return true;
}

bool parse_operand(Reader *reader, Operand *operand) {
    Scanner *scanner = &reader->scanner;
    *operand = (Operand){.is_address = scanner_accept(scanner, '[')};
    if (operand->is_address) return parse_term(reader, operand) && scanner_accept(scanner, ']');
    if (!scanner_accept(scanner, '{')) return parse_term(reader, operand);
    Operand elements[WIDEST_VECTOR] = {0};
    do {
        if (operand->count == WIDEST_VECTOR || !parse_term(reader, &elements[operand->count++])) return false;
    } while (scanner_accept(scanner, ','));
    if (operand->count == 1)
        *operand = elements[0];
    else
        *operand = (Operand){.kind = OPERAND_VECTOR,
                             .elements = arena_copy(reader->arena, elements, operand->count * sizeof *elements),
                             .count = operand->count};
    return scanner_accept(scanner, '}');
}

bool parse_operands(Reader *reader, Instruction *instruction) {
    Scanner *scanner = &reader->scanner;
    if (scanner_accept(scanner, ';')) return true;
    do {
        if (instruction->operand_count == MOST_OPERANDS ||
            !parse_operand(reader, &instruction->operands[instruction->operand_count++]))
            return false;
        if (instruction->operand_count == 1 && scanner_accept(scanner, '|') &&
            !parse_operand(reader, &instruction->second_result))
            return false;
    } while (scanner_accept(scanner, ','));
    if (is_name_character(scanner_peek(scanner)) || *scanner->at == '%' || !*scanner->at)
        scanner_expected(scanner, "';'");
    return scanner_accept(scanner, ';');
}

void expect_operands(Reader *reader, const Instruction *instruction, uint32_t count) {
    if (instruction->operand_count != count)
        refuse(reader, "'%.*s' takes %u operands, not %u", (int)instruction->mnemonic.length,
               instruction->mnemonic.text, count, instruction->operand_count);
}

uint64_t number_as(const Operand *number, PtxType type) {
    if (type.letter == 'p') return (number->number != 0) != number->is_negated;
    bool is_exact = number->kind == OPERAND_INTEGER ? type.letter != 'f' : number->is_single == (type.bits == 32);
    if (is_exact) return number->number;
    double real = number->kind == OPERAND_INTEGER ? (double)(int64_t)number->number
                  : number->is_single             ? float_from_bits((uint32_t)number->number)
                                                  : double_from_bits(number->number);
    return type.bits == 32 ? float_to_bits((float)real) : double_to_bits(real);
}

Value *resize_integer(Reader *reader, Value *value, ValueType type, bool is_signed) {
    if (value_type(value) == type) return value;
    return build_unary(&reader->builder, type == IR_I32 ? OP_TRUNCATE : is_signed ? OP_EXTEND_S : OP_EXTEND_U, value);
}

/* The same bits as another type, cut or extended where the widths differ. */
static Value *reinterpret(Reader *reader, Value *value, ValueType type, bool is_signed) {
    if (value_type(value) == type) return value;
    if (type == IR_PREDICATE || value_type(value) == IR_PREDICATE)
        refuse(reader, "a predicate and a number cannot stand for each other");
    Value *bits = build_bitcast(&reader->builder, integer_type_like(value_type(value)), value);
    return build_bitcast(&reader->builder, type, resize_integer(reader, bits, integer_type_like(type), is_signed));
}

/* Only memory accesses and conversions take a register that is wider than their type. */
static void check_width(Reader *reader, const Symbol *symbol, PtxType type) {
    if (symbol->type.bits == type.bits || symbol->type.letter == 'p' || type.letter == 'p') return;
    if (symbol->type.bits < type.bits || !reader->takes_wider_registers)
        refuse(reader, "a %u-bit register is given where the instruction takes %u bits", symbol->type.bits, type.bits);
}

static Value *symbol_value(Reader *reader, const Operand *operand, PtxType type) {
    const Symbol *symbol = operand->symbol;
    if (symbol->kind != SYMBOL_REGISTER && !symbol->address) refuse(reader, "'%s' has no value", symbol->name->text);
    if (symbol->kind == SYMBOL_REGISTER) check_width(reader, symbol, type);
    Value *value = symbol->address ? symbol->address : ssa_read(&reader->ssa, symbol->variable, reader->builder.block);
    if (!operand->number) return value;
    if (!type_is_integer(value_type(value))) refuse(reader, "only an integer can have an offset");
    return build_with_constant(&reader->builder, symbol->address ? OP_POINTER_ADD : OP_ADD, value, operand->number);
}

static Value *special_value(Reader *reader, uint64_t which) {
    Operation operation = {.opcode = which == WIDE_CLOCK ? OP_CLOCK : which,
                           .type = which == WIDE_CLOCK ? IR_I64 : IR_I32};
    return build_operation(&reader->builder, operation, NULL, NULL, NULL);
}

Value *read_operand(Reader *reader, const Operand *operand, PtxType type) {
    if (!type.letter) refuse(reader, "the instruction has no type");
    if (operand->is_address || operand->kind == OPERAND_SINK || operand->kind == OPERAND_VECTOR)
        refuse(reader, "expected a register or a number as an operand");
    Value *value;
    if (operand->kind == OPERAND_SYMBOL)
        value = symbol_value(reader, operand, type);
    else if (operand->kind == OPERAND_SPECIAL)
        value = special_value(reader, operand->number);
    else
        value = value_constant(reader->function, value_type_of(type), number_as(operand, type));
    value = reinterpret(reader, value, value_type_of(type), false);
    if (operand->is_negated && operand->kind == OPERAND_SYMBOL && type.letter == 'p')
        return build_not(&reader->builder, value);
    return type.letter == 'h' ? value : build_narrowed(&reader->builder, narrowing_of(type), value);
}

void write_operand(Reader *reader, const Operand *operand, PtxType type, Value *value) {
    if (operand->kind == OPERAND_SINK && !operand->is_address) return;
    if (operand->kind != OPERAND_SYMBOL || operand->symbol->kind != SYMBOL_REGISTER || operand->is_address ||
        operand->number)
        refuse(reader, "the instruction's result must be a register");
    SsaVariable *variable = operand->symbol->variable;
    check_width(reader, operand->symbol, type);
    ssa_write(&reader->ssa, variable, reader->builder.block,
              reinterpret(reader, value, variable->type, type.letter == 's'));
}
