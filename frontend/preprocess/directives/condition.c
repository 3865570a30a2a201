/* The expression of an #if, evaluated in 64 bits by precedence climbing as its tokens are expanded. */
#include <stdlib.h>

#include "frontend/preprocess/preprocessor.h"

enum { CONDITION_DEPTH_LIMIT = 512 };

typedef struct {
    uint64_t bits;
    bool is_unsigned;
} Number;

typedef struct {
    Preprocessor *preprocessor;
    Token token;
    Location directive;
    uint32_t depth;
    uint32_t unevaluated; /* inside an operand that a short circuit skips */
} Condition;

static Number parse_expression(Condition *condition, int least_precedence);

bool is_defined(Preprocessor *preprocessor, Name *name) {
    if (find_macro(preprocessor, name)) return true;
    if (name->keyword >= TOKEN_GLOBAL && name->keyword <= TOKEN_ALIGN) return true;
    return import_system_macro(preprocessor, name) != NULL;
}

static void advance(Condition *condition) {
    next_expanded(condition->preprocessor, &condition->token);
}

static _Noreturn void fail_expecting(const Condition *condition, const char *what) {
    Location location = condition->token.kind == TOKEN_END ? condition->directive : condition->token.location;
    fail(condition->preprocessor->context, location, "expected %s in this condition", what);
}

static void expect(Condition *condition, TokenKind kind, const char *what) {
    if (condition->token.kind != kind) fail_expecting(condition, what);
}

static Number parse_number(const Condition *condition) {
    char digits[80];
    size_t length = 0;
    for (uint32_t i = 0; i < condition->token.length && length + 1 < sizeof digits; i++)
        if (condition->token.text[i] != '\'') digits[length++] = condition->token.text[i];
    digits[length] = 0;
    char *suffix;
    bool is_binary = digits[0] == '0' && (digits[1] | ' ') == 'b';
    uint64_t bits = strtoull(digits + (is_binary ? 2 : 0), &suffix, is_binary ? 2 : 0);
    if (suffix[strspn(suffix, "uUlL")]) fail_expecting(condition, "an integer");
    return (Number){bits, bits > INT64_MAX || strpbrk(suffix, "uU")};
}

static Number parse_character(const Token *token) {
    static const char letters[] = "abefnrtv", codes[] = "\a\b\033\f\n\r\t\v";
    const char *at = strchr(token->text, '\'') + 1, *letter;
    long value = (unsigned char)at[0];
    if (at[0] == '\\') {
        if (at[1] == 'x')
            value = strtol(at + 2, NULL, 16);
        else if (is_digit(at[1]))
            value = strtol(at + 1, NULL, 8);
        else
            value = (letter = strchr(letters, at[1])) ? codes[letter - letters] : at[1];
    }
    return (Number){(uint64_t)(token->text[0] == '\'' ? (signed char)value : value), false};
}

static bool parse_defined(Condition *condition) {
    Preprocessor *preprocessor = condition->preprocessor;
    next_unexpanded(preprocessor, &condition->token);
    bool bracketed = condition->token.kind == TOKEN_LEFT_PAREN;
    if (bracketed) next_unexpanded(preprocessor, &condition->token);
    if (!(condition->token.flags & TOKEN_IS_WORD)) fail_expecting(condition, "the name of a macro");
    bool defined = !condition->unevaluated && is_defined(preprocessor, condition->token.name);
    if (bracketed) {
        next_unexpanded(preprocessor, &condition->token);
        expect(condition, TOKEN_RIGHT_PAREN, "')'");
    }
    return defined;
}

/* Every attribute and builtin is reported as absent: code that asks has a plain way to do without. */
static bool parse_query(Condition *condition) {
    const Name *query = condition->token.name;
    bool is_next = name_is(query, "__has_include_next"), answer = false;
    next_unexpanded(condition->preprocessor, &condition->token);
    expect(condition, TOKEN_LEFT_PAREN, "'('");
    if (is_next || name_is(query, "__has_include")) answer = has_include(condition->preprocessor, is_next);
    do next_unexpanded(condition->preprocessor, &condition->token);
    while (condition->token.kind != TOKEN_RIGHT_PAREN && condition->token.kind != TOKEN_END);
    expect(condition, TOKEN_RIGHT_PAREN, "')'");
    return answer;
}

static Number parse_word(Condition *condition) {
    const Token *token = &condition->token;
    if (!(token->flags & TOKEN_IS_WORD)) fail_expecting(condition, "a value");
    if (token->name == condition->preprocessor->defined) return (Number){parse_defined(condition), false};
    if (token->name->macro && token->name->macro->kind == MACRO_CONDITION_OPERATOR)
        return (Number){parse_query(condition), false};
    return (Number){token->kind == TOKEN_TRUE, false};
}

static Number parse_operand(Condition *condition) {
    TokenKind kind = condition->token.kind;
    Number value;
    if (kind == TOKEN_PLUS || kind == TOKEN_MINUS || kind == TOKEN_TILDE || kind == TOKEN_NOT) {
        advance(condition);
        value = parse_expression(condition, INT8_MAX);
        if (kind == TOKEN_NOT) return (Number){!value.bits, false};
        value.bits = kind == TOKEN_MINUS ? -value.bits : kind == TOKEN_TILDE ? ~value.bits : value.bits;
        return value;
    }
    if (kind == TOKEN_LEFT_PAREN) {
        advance(condition);
        value = parse_expression(condition, 1);
        expect(condition, TOKEN_RIGHT_PAREN, "')'");
    } else {
        value = kind == TOKEN_NUMBER      ? parse_number(condition)
                : kind == TOKEN_CHARACTER ? parse_character(&condition->token)
                                          : parse_word(condition);
    }
    advance(condition);
    return value;
}

static int precedence_of(TokenKind kind) {
    static const uint8_t precedences[TOKEN_KIND_COUNT] = {
        [TOKEN_COMMA] = 1,         [TOKEN_QUESTION] = 2,    [TOKEN_OR] = 3,           [TOKEN_AND] = 4,
        [TOKEN_PIPE] = 5,          [TOKEN_CARET] = 6,       [TOKEN_AMPERSAND] = 7,    [TOKEN_EQUAL] = 8,
        [TOKEN_NOT_EQUAL] = 8,     [TOKEN_LESS] = 9,        [TOKEN_GREATER] = 9,      [TOKEN_LESS_EQUAL] = 9,
        [TOKEN_GREATER_EQUAL] = 9, [TOKEN_SHIFT_LEFT] = 10, [TOKEN_SHIFT_RIGHT] = 10, [TOKEN_PLUS] = 11,
        [TOKEN_MINUS] = 11,        [TOKEN_STAR] = 12,       [TOKEN_SLASH] = 12,       [TOKEN_PERCENT] = 12,
    };
    return precedences[kind];
}

static bool is_less(Number a, Number b) {
    return a.is_unsigned || b.is_unsigned ? a.bits < b.bits : (int64_t)a.bits < (int64_t)b.bits;
}

static uint64_t divide(const Condition *condition, TokenKind kind, Number a, Number b) {
    if (!b.bits && !condition->unevaluated)
        fail(condition->preprocessor->context, condition->directive, "division by zero in this condition");
    if (!b.bits) return 0;
    if (a.is_unsigned || b.is_unsigned) return kind == TOKEN_SLASH ? a.bits / b.bits : a.bits % b.bits;
    if (b.bits == UINT64_MAX) return kind == TOKEN_SLASH ? -a.bits : 0;
    return (uint64_t)(kind == TOKEN_SLASH ? (int64_t)a.bits / (int64_t)b.bits : (int64_t)a.bits % (int64_t)b.bits);
}

static uint64_t shift_right(Number a, uint64_t count) {
    if (a.is_unsigned) return count < 64 ? a.bits >> count : 0;
    return (uint64_t)((int64_t)a.bits >> (count < 64 ? count : 63));
}

static Number apply(const Condition *condition, TokenKind kind, Number a, Number b) {
    bool is_unsigned = a.is_unsigned || b.is_unsigned;
    switch (kind) {
    case TOKEN_OR: return (Number){a.bits || b.bits, false};
    case TOKEN_AND: return (Number){a.bits && b.bits, false};
    case TOKEN_EQUAL: return (Number){a.bits == b.bits, false};
    case TOKEN_NOT_EQUAL: return (Number){a.bits != b.bits, false};
    case TOKEN_LESS: return (Number){is_less(a, b), false};
    case TOKEN_GREATER: return (Number){is_less(b, a), false};
    case TOKEN_LESS_EQUAL: return (Number){!is_less(b, a), false};
    case TOKEN_GREATER_EQUAL: return (Number){!is_less(a, b), false};
    case TOKEN_SHIFT_LEFT: return (Number){b.bits < 64 ? a.bits << b.bits : 0, a.is_unsigned};
    case TOKEN_SHIFT_RIGHT: return (Number){shift_right(a, b.bits), a.is_unsigned};
    case TOKEN_PIPE: return (Number){a.bits | b.bits, is_unsigned};
    case TOKEN_CARET: return (Number){a.bits ^ b.bits, is_unsigned};
    case TOKEN_AMPERSAND: return (Number){a.bits & b.bits, is_unsigned};
    case TOKEN_PLUS: return (Number){a.bits + b.bits, is_unsigned};
    case TOKEN_MINUS: return (Number){a.bits - b.bits, is_unsigned};
    case TOKEN_STAR: return (Number){a.bits * b.bits, is_unsigned};
    case TOKEN_COMMA: return b;
    default: return (Number){divide(condition, kind, a, b), is_unsigned};
    }
}

static Number parse_right_operand(Condition *condition, int least_precedence, bool skipped) {
    condition->unevaluated += skipped;
    advance(condition);
    Number value = parse_expression(condition, least_precedence);
    condition->unevaluated -= skipped;
    return value;
}

static Number parse_expression(Condition *condition, int least_precedence) {
    if (++condition->depth > CONDITION_DEPTH_LIMIT)
        fail(condition->preprocessor->context, condition->directive, "this condition nests deeper than the limit of %d",
             CONDITION_DEPTH_LIMIT);
    Number left = parse_operand(condition);
    for (int precedence; (precedence = precedence_of(condition->token.kind)) >= least_precedence;) {
        TokenKind kind = condition->token.kind;
        if (kind == TOKEN_QUESTION) {
            Number chosen = parse_right_operand(condition, 1, !left.bits);
            expect(condition, TOKEN_COLON, "':'");
            Number other = parse_right_operand(condition, precedence, left.bits);
            left = (Number){left.bits ? chosen.bits : other.bits, chosen.is_unsigned || other.is_unsigned};
        } else {
            bool skipped = kind == TOKEN_AND ? !left.bits : kind == TOKEN_OR && left.bits;
            left = apply(condition, kind, left, parse_right_operand(condition, precedence + 1, skipped));
        }
    }
    condition->depth--;
    return left;
}

bool evaluate_condition(Preprocessor *preprocessor, Location location) {
    Condition condition = {.preprocessor = preprocessor, .directive = location};
    preprocessor->in_condition = true;
    Number value = parse_right_operand(&condition, 1, false);
    expect(&condition, TOKEN_END, "an operator");
    preprocessor->in_condition = false;
    return value.bits;
}
