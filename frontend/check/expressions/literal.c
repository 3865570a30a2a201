/* Numbers, characters and strings. */
#include <stdlib.h>

#include "frontend/check/constants/constants.h"
#include "frontend/check/expressions/expressions.h"
#include "frontend/check/templates/templates.h"
#include "support/bits.h"

static unsigned digit_value(char character) {
    if (character >= '0' && character <= '9') return character - '0';
    character |= 'a' - 'A';
    return character >= 'a' && character <= 'f' ? character - 'a' + 10U : UINT8_MAX;
}

static _Noreturn void reject_number(Checker *checker, const Token *token) {
    reject(checker, token->location, "'%.*s' is not a valid number", (int)token->length, token->text);
}

static Expression *floating_literal(Checker *checker, const Token *token) {
    char *text = arena_string(checker->arena, token->text, token->length), *suffix = text;
    for (const char *at = text; (*suffix = *at); at++) suffix += *at != '\'';

    bool is_single = (text[strlen(text) - 1] | ('a' - 'A')) == 'f';
    uint64_t bits = is_single ? float_to_bits(strtof(text, &suffix)) : double_to_bits(strtod(text, &suffix));

    if (*suffix && (suffix[1] || !strchr("fFlL", *suffix))) reject_number(checker, token);
    return constant(checker, basic_type(checker, is_single ? CTYPE_FLOAT : CTYPE_DOUBLE), bits, token->location);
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

/* Text in UTF-8, UTF-16 or UTF-32, as `unit` bytes says. */
typedef struct {
    Buffer bytes;
    unsigned unit;
} Text;

static void append_unit(Text *text, uint32_t value) {
    buffer_bytes(&text->bytes, &value, text->unit);
}

static void append_code_point(Text *text, uint32_t code) {
    static const uint8_t leads[] = {0, 0xc0, 0xe0, 0xf0};
    unsigned extra = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    if (text->unit == 1) {
        append_unit(text, leads[extra] | code >> 6 * extra);
        while (extra--) append_unit(text, 0x80 | (code >> 6 * extra & 0x3f));
    } else if (text->unit == 2 && code > UINT16_MAX) {
        append_unit(text, 0xd800 | (code - 0x10000) >> 10);
        append_unit(text, 0xdc00 | (code & 0x3ff));
    } else {
        append_unit(text, code);
    }
}

/* Returns what follows the source character at `at`. */
static const char *append_character(Text *text, const char *at, const char *end) {
    uint32_t code = (uint8_t)*at++;
    unsigned extra = text->unit == 1 ? 0 : (code >= 0xc0) + (code >= 0xe0) + (code >= 0xf0);
    if (!extra) {
        append_unit(text, code);
        return at;
    }
    for (code &= 0x3fU >> extra; extra-- && at < end; at++) code = code << 6 | (*at & 0x3f);
    append_code_point(text, code);
    return at;
}

/* `at` is after the backslash. Returns what follows the escape. */
static const char *append_escape(Text *text, const char *at, const char *end) {
    static const char letters[] = "abefnrtv", meanings[] = "\a\b\033\f\n\r\t\v";
    char letter = *at;
    bool is_octal = digit_value(letter) < 8, is_universal = letter == 'u' || letter == 'U';
    if (!is_octal && !is_universal && letter != 'x') {
        const char *known = strchr(letters, letter);
        append_unit(text, (uint8_t)(known ? meanings[known - letters] : letter));
        return at + 1;
    }
    unsigned base = is_octal ? 8 : 16, digits = is_octal ? 3 : letter == 'u' ? 4 : letter == 'U' ? 8 : UINT32_MAX;
    uint32_t value = 0;
    for (at += !is_octal; at < end && digits-- && digit_value(*at) < base; at++)
        value = value * base + digit_value(*at);
    (is_universal ? append_code_point : append_unit)(text, value);
    return at;
}

static void append_quoted(Checker *checker, Text *text, const Token *token) {
    const char *at = token->text, *end = at + token->length - 1;
    if (*end != '"' && *end != '\'') refuse(checker, token->location, "a user-defined literal of several strings");
    while (*at != *end) at++;
    bool is_raw = at > token->text && at[-1] == 'R';
    size_t opening = is_raw ? (const char *)memchr(at, '(', end - at) - at + 1 : 1;
    end -= opening - 1;
    for (at += opening; at < end;)
        at = *at == '\\' && !is_raw ? append_escape(text, at + 1, end) : append_character(text, at, end);
}

static CType *character_type(Checker *checker, TokenRange tokens) {
    for (const Token *token = tokens.begin; token < tokens.end; token++) {
        char prefix = token->text[0];
        if (prefix == 'L' || prefix == 'U' || (prefix == 'u' && token->text[1] != '8'))
            return basic_type(checker, prefix == 'L' ? CTYPE_WCHAR : prefix == 'U' ? CTYPE_CHAR32 : CTYPE_CHAR16);
        if (prefix == 'u' && checker->has_cxx20) return basic_type(checker, CTYPE_UNSIGNED_CHAR); /* for char8_t */
    }
    return basic_type(checker, CTYPE_CHAR);
}

static Buffer read_text(Checker *checker, TokenRange tokens, const CType *character) {
    Text text = {{.arena = checker->arena}, size_of(character)};
    for (const Token *token = tokens.begin; token < tokens.end; token++) append_quoted(checker, &text, token);
    return text.bytes;
}

Buffer read_string(Checker *checker, TokenRange tokens) {
    for (const Token *token = tokens.begin; token < tokens.end; token++)
        if (token->kind != TOKEN_STRING) reject(checker, token->location, "expected a string");
    return read_text(checker, tokens, basic_type(checker, CTYPE_CHAR));
}

static Expression *character_literal(Checker *checker, TokenRange tokens) {
    CType *type = character_type(checker, tokens);
    Buffer text = read_text(checker, tokens, type);
    Location location = tokens.begin->location;
    if (text.count == size_of(type)) return constant_from_bytes(checker, type, (uint8_t *)text.items, location);
    if (!text.count || type->kind != CTYPE_CHAR)
        reject(checker, location, "a character constant must hold one character");
    uint32_t value = 0;
    FOR_EACH (char, byte, &text) value = value << 8 | (uint8_t)byte;
    return constant(checker, basic_type(checker, CTYPE_INT), sign_extend(value, 32), location);
}

static Expression *string_of(Checker *checker, CType *character, Buffer text, Location location) {
    buffer_zeros(&text, size_of(character));
    CType *type = array_of(checker, qualified(checker, character, QUALIFIER_CONST), text.count / size_of(character));
    Object *object = new_constant_data(checker, "string", type, location);
    object->constant = (uint8_t *)text.items;
    object->evaluated = DONE;
    Expression *string = object_expression(checker, object, location);
    string->is_string_literal = true;
    return string;
}

Expression *string_expression(Checker *checker, const char *text, Location location) {
    Buffer bytes = {.arena = checker->arena};
    buffer_text(&bytes, text);
    return string_of(checker, basic_type(checker, CTYPE_CHAR), bytes, location);
}

/* Whether the literal operator is the one for this suffix, whether or not a space comes before that. */
static bool has_suffix(const Routine *routine, const char *suffix, size_t length) {
    const Token *quotes = routine->token + 1;
    bool is_apart = quotes->length == 2;
    return (is_apart ? quotes[1].length : quotes->length - 2) == length &&
           memcmp(is_apart ? token_text(quotes + 1) : quotes->text + 2, suffix, length) == 0;
}

/* The operator for the token's suffix that has this many parameters, of which the first has this type; or NULL. */
static const Entity *find_literal_operator(Checker *checker, Scope *scope, const Token *token, const char *suffix,
                                           uint32_t count, const CType *first) {
    Entities found =
        look_up(checker, scope, (Query){.name = intern_string(checker->context, "operator\"\""), .from = token});
    FOR_EACH (Entity *, entity, &found) {
        const Routine *routine = declared_routine(entity);
        if (!routine || !has_suffix(routine, suffix, token->text + token->length - suffix)) continue;
        const CTypes *parameters = &routine->type->prototype->parameters;
        if (parameters->count == count && (!count || parameters->items[0] == first)) return entity;
    }
    return NULL;
}

static Expression *call_literal_template(Checker *checker, Template *generic, const Token *digits) {
    Arguments arguments = undeduced_arguments(checker, 1);
    arguments.items[0].kind = ARGUMENT_PACK;
    for (uint32_t i = 0; i < digits->length; i++)
        vector_push(checker->arena, &arguments.items[0].pack,
                    ((Argument){.kind = ARGUMENT_VALUE,
                                .type = basic_type(checker, CTYPE_CHAR),
                                .value = (uint8_t)digits->text[i]}));
    Routine *routine =
        generic->parameters.count == 1 ? instantiate_routine(checker, generic, arguments, digits->location) : NULL;
    if (!routine) reject(checker, digits->location, "the literal operator does not take these characters");
    return call_routine(checker, routine, NULL, (Expressions){0}, digits->location);
}

static Expression *user_literal(Checker *checker, Scope *scope, const Token *token, const char *suffix) {
    Token plain = *token;
    plain.length = suffix - token->text;
    Expression *operands[2] = {check_literal(checker, scope, (TokenRange){&plain, &plain + 1})};
    CType *type = decayed(checker, operands[0]->type);
    uint32_t count = token->kind == TOKEN_STRING ? 2 : 1;
    if (count == 2) operands[1] = constant(checker, size_type(checker), operands[0]->type->length - 1, token->location);
    if (token->kind == TOKEN_NUMBER)
        type = basic_type(checker, is_floating(type) ? CTYPE_LONG_DOUBLE : CTYPE_UNSIGNED_LONG_LONG);
    const Entity *entity = find_literal_operator(checker, scope, token, suffix, count, type);
    if (entity && entity->kind == ENTITY_ROUTINE)
        return call_routine(checker, entity->routine, NULL, (Expressions){.items = operands, .count = count},
                            token->location);
    entity = token->kind == TOKEN_NUMBER ? find_literal_operator(checker, scope, token, suffix, 0, NULL) : NULL;
    if (!entity || entity->kind != ENTITY_TEMPLATE)
        refuse(checker, token->location, "a user-defined literal without an operator that takes '%s'",
               spell_type(checker, type));
    return call_literal_template(checker, entity->generic, &plain);
}

/* NULL if the token has none. */
static const char *user_suffix(const Token *token) {
    if (token->kind == TOKEN_NUMBER) return memchr(token->text, '_', token->length);
    if (token->kind != TOKEN_STRING && token->kind != TOKEN_CHARACTER) return NULL;
    const char *end = token->text + token->length, *suffix = end;
    while (suffix[-1] != '"' && suffix[-1] != '\'') suffix--;
    return suffix < end ? suffix : NULL;
}

Expression *check_literal(Checker *checker, Scope *scope, TokenRange tokens) {
    const Token *token = tokens.begin;
    const char *suffix = tokens.end == token + 1 ? user_suffix(token) : NULL;
    if (suffix) return user_literal(checker, scope, token, suffix);
    switch (token->kind) {
    case TOKEN_NUMBER: return number_literal(checker, token);
    case TOKEN_CHARACTER: return character_literal(checker, tokens);
    case TOKEN_STRING:
        return string_of(checker, character_type(checker, tokens),
                         read_text(checker, tokens, character_type(checker, tokens)), token->location);
    case TOKEN_THIS: return check_this(checker, scope, token->location);
    default:
        return constant(checker, basic_type(checker, token->kind == TOKEN_NULLPTR ? CTYPE_NULLPTR : CTYPE_BOOL),
                        token->kind == TOKEN_TRUE, token->location);
    }
}
