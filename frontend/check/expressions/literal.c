/* Numbers, characters and strings. */
#include <stdlib.h>

#include "frontend/check/constants/constants.h"
#include "frontend/check/expressions/expressions.h"
#include "support/bits.h"

static unsigned digit_value(char character) {
    if (character >= '0' && character <= '9') return character - '0';
    character |= 'a' - 'A';
    return character >= 'a' && character <= 'f' ? character - 'a' + 10U : UINT8_MAX;
}

static _Noreturn void reject_number(Checker *checker, const Token *token) {
    if (memchr(token->text, '_', token->length)) refuse(checker, token->location, "a user-defined literal");
    reject(checker, token->location, "'%.*s' is not a valid number", (int)token->length, token->text);
}

static Expression *floating_literal(Checker *checker, const Token *token) {
    char *text = arena_string(checker->arena, token->text, token->length), *suffix = text;
    for (const char *at = text; (*suffix = *at); at++) suffix += *at != '\'';
    double number = strtod(text, &suffix);
    if (*suffix && (suffix[1] || !strchr("fFlL", *suffix))) reject_number(checker, token);
    if (*suffix == 'f' || *suffix == 'F')
        return constant(checker, basic_type(checker, CTYPE_FLOAT), float_to_bits(strtof(text, NULL)), token->location);
    return constant(checker, basic_type(checker, CTYPE_DOUBLE), double_to_bits(number), token->location);
}

/* The first of the types that the suffix and the base allow which holds the value. */
static CTypeKind integer_kind(Checker *checker, const Token *token, const char *suffix, bool is_decimal,
                              uint64_t value) {
    unsigned longs = 0, unsigneds = 0;
    for (const char *end = token->text + token->length; suffix < end; suffix++) {
        if (*suffix == 'u' || *suffix == 'U')
            unsigneds++;
        else if (*suffix == 'l' || *suffix == 'L')
            longs++;
        else
            reject_number(checker, token);
    }
    if (longs > 2 || unsigneds > 1) reject_number(checker, token);
    for (CTypeKind kind = CTYPE_INT + 2 * longs;; kind += 2) {
        uint64_t largest = kind == CTYPE_INT ? UINT32_MAX : UINT64_MAX;
        if (!unsigneds && value <= largest / 2) return kind;
        if (value <= largest && (unsigneds || !is_decimal || kind != CTYPE_INT)) return kind + 1;
    }
}

static Expression *number_literal(Checker *checker, const Token *token) {
    const char *at = token->text, *end = at + token->length;
    char prefix = token->length > 2 && at[0] == '0' ? at[1] | ('a' - 'A') : 0;
    unsigned base = prefix == 'x' ? 16 : prefix == 'b' ? 2 : at[0] == '0' ? 8 : 10;
    at += base == 16 || base == 2 ? 2 : 0;
    uint64_t value = 0;
    bool overflows = false;
    for (; at < end && (*at == '\'' || digit_value(*at) < base); at++)
        if (*at != '\'')
            overflows |=
                __builtin_mul_overflow(value, base, &value) || __builtin_add_overflow(value, digit_value(*at), &value);
    for (const char *rest = at; rest < end; rest++)
        if (*rest == '.' || (*rest | ('a' - 'A')) == (base == 16 ? 'p' : 'e')) return floating_literal(checker, token);
    if (overflows) reject(checker, token->location, "this number does not fit in 64 bits");
    Expression *number = constant(checker, basic_type(checker, integer_kind(checker, token, at, base == 10, value)),
                                  value, token->location);
    number->is_null_literal = !value;
    return number;
}

static void append_code_point(Buffer *out, uint32_t code) {
    static const uint8_t leads[] = {0, 0xc0, 0xe0, 0xf0};
    unsigned extra = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    buffer_char(out, (char)(leads[extra] | code >> 6 * extra));
    while (extra--) buffer_char(out, (char)(0x80 | (code >> 6 * extra & 0x3f)));
}

/* `at` is after the backslash. Returns what follows the escape. */
static const char *append_escape(Buffer *out, const char *at, const char *end) {
    static const char letters[] = "abefnrtv", meanings[] = "\a\b\033\f\n\r\t\v";
    char letter = *at;
    bool is_octal = digit_value(letter) < 8, is_universal = letter == 'u' || letter == 'U';
    if (!is_octal && !is_universal && letter != 'x') {
        const char *known = strchr(letters, letter);
        buffer_char(out, known ? meanings[known - letters] : letter);
        return at + 1;
    }
    unsigned base = is_octal ? 8 : 16, digits = is_octal ? 3 : letter == 'u' ? 4 : letter == 'U' ? 8 : UINT32_MAX;
    uint32_t value = 0;
    for (at += !is_octal; at < end && digits-- && digit_value(*at) < base; at++)
        value = value * base + digit_value(*at);
    if (is_universal)
        append_code_point(out, value);
    else
        buffer_char(out, (char)value);
    return at;
}

static void append_quoted(Checker *checker, Buffer *out, const Token *token) {
    const char *at = token->text, *end = at + token->length - 1;
    at += at[0] == 'u' && at[1] == '8' ? 2 : 0;
    if (*end != '"' && *end != '\'') refuse(checker, token->location, "a user-defined literal");
    if (*at == 'R') {
        const char *open = memchr(at, '(', end - at);
        buffer_bytes(out, open + 1, end - (open - at - 1) - (open + 1));
        return;
    }
    if (*at++ != *end) refuse(checker, token->location, "a wide character or string");
    while (at < end) {
        if (*at == '\\')
            at = append_escape(out, at + 1, end);
        else
            buffer_char(out, *at++);
    }
}

Buffer read_string(Checker *checker, TokenRange tokens) {
    Buffer text = {.arena = checker->arena};
    for (const Token *token = tokens.begin; token < tokens.end; token++) {
        if (token->kind != TOKEN_STRING) reject(checker, token->location, "expected a string");
        append_quoted(checker, &text, token);
    }
    return text;
}

static Expression *character_literal(Checker *checker, const Token *token) {
    Buffer text = {.arena = checker->arena};
    append_quoted(checker, &text, token);
    if (!text.count) reject(checker, token->location, "a character constant cannot be empty");
    uint64_t value = 0;
    FOR_EACH (char, byte, &text) value = value << 8 | (uint8_t)byte;
    CType *type = basic_type(checker, text.count == 1 ? CTYPE_CHAR : CTYPE_INT);
    return constant(checker, type, normalize_bits(type, value), token->location);
}

Expression *string_expression(Checker *checker, const char *text, size_t length, Location location) {
    CType *type = array_of(checker, qualified(checker, basic_type(checker, CTYPE_CHAR), QUALIFIER_CONST), length + 1);
    Object *object = new_constant_data(checker, "string", type, location);
    object->constant = (uint8_t *)arena_string(checker->arena, text, length);
    object->evaluated = DONE;
    Expression *string = object_expression(checker, object, location);
    string->is_string_literal = true;
    return string;
}

Expression *check_literal(Checker *checker, TokenRange tokens) {
    const Token *token = tokens.begin;
    if (token->kind == TOKEN_NUMBER) return number_literal(checker, token);
    if (token->kind == TOKEN_CHARACTER) return character_literal(checker, token);
    if (token->kind != TOKEN_STRING)
        return constant(checker, basic_type(checker, token->kind == TOKEN_NULLPTR ? CTYPE_NULLPTR : CTYPE_BOOL),
                        token->kind == TOKEN_TRUE, token->location);
    Buffer text = read_string(checker, tokens);
    return string_expression(checker, buffer_string(&text), text.count, token->location);
}
