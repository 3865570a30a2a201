/* Large tables of plain numbers go straight to bytes. As trees they would take some 150 bytes for each number. */
#include "frontend/check/build.h"
#include "frontend/check/constants/constants.h"
#include "frontend/check/expressions/expressions.h"
#include "frontend/check/types/types.h"

enum { FEWEST_TOKENS = 256 };

static bool read_number(Checker *checker, const CType *type, TokenRange item, uint8_t *bytes) {
    const Token *number = item.begin + (item.begin->kind == TOKEN_MINUS);
    if (number->kind != TOKEN_NUMBER || number + 1 != item.end || memchr(number->text, '_', number->length))
        return false;
    ArenaMark start = arena_mark(checker->arena);
    Expression value = *check_literal(checker, NULL, (TokenRange){number, item.end});
    arena_rewind(checker->arena, start);
    if (number > item.begin) value.bits = fold_unary(TOKEN_MINUS, value.type, value.bits);
    if (value.type != type->bare && !fold_cast(value.type, type, &value.bits)) return false;
    write_scalar(type, NULL, bytes, value.bits);
    return true;
}

static const Token *item_end(const Token *at, const Token *close) {
    while (at < close && at->kind != TOKEN_COMMA) at = token_skip(at);
    return at;
}

/* Returns false at the first thing that is neither a number nor the braces of a whole row. */
static bool read_rows(Checker *checker, const CType *type, TokenRange tokens, uint8_t *bytes) {
    if (!is_array(type)) return read_number(checker, type, tokens, bytes);
    if (tokens.begin->kind != TOKEN_LEFT_BRACE || token_skip(tokens.begin) != tokens.end) return false;
    const Token *close = tokens.end - 1;
    uint64_t index = 0, stride = size_of(type->target);
    for (const Token *at = tokens.begin + 1, *end; at < close; at = end + 1, index++) {
        end = item_end(at, close);
        if (index == type->length || !read_rows(checker, type->target, (TokenRange){at, end}, bytes + index * stride))
            return false;
    }
    return true;
}

bool read_table(Checker *checker, Object *object) {
    TokenRange tokens = syntax_tokens(object->initializer_syntax);
    CType *type = object->type, *element = innermost_element(type);
    if (tokens.end - tokens.begin < FEWEST_TOKENS || tokens.begin->kind != TOKEN_LEFT_BRACE || !is_array(type) ||
        !(is_integer(element) || is_floating(element)))
        return false;
    if (type->length == UNKNOWN_LENGTH) {
        uint64_t count = 0;
        for (const Token *at = tokens.begin + 1; at < tokens.end - 1; at = item_end(at, tokens.end - 1) + 1) count++;
        type = array_of(checker, type->target, count);
    }
    if (size_of(type) > LARGEST_INITIALIZED) return false;
    uint8_t *bytes = arena_allocate(checker->arena, size_of(type));
    if (!read_rows(checker, type, tokens, bytes)) return false;
    object->type = type;
    object->constant = bytes;
    object->evaluated = DONE;
    return true;
}
