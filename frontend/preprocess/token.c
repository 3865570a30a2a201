/* How tokens are spelled. */
#include "frontend/preprocess/token.h"

#include "frontend/preprocess/lexer.h"

const char *token_kind_text(TokenKind kind) {
    static const char texts[TOKEN_KIND_COUNT][20] = {
        [TOKEN_END] = "the end of the file", [TOKEN_IDENTIFIER] = "a name", [TOKEN_NUMBER] = "a number",
        [TOKEN_CHARACTER] = "a character",   [TOKEN_STRING] = "a string",   [TOKEN_STRAY] = "a stray character",
#define PUNCTUATOR(kind, text) [TOKEN_##kind] = text,
#define KEYWORD(kind, text) [TOKEN_##kind] = text,
#include "frontend/preprocess/tokens.def"
    };
    return texts[kind];
}

static bool may_merge(char last, char first) {
    static const char operators[] = "+-*/%&|^!<>=:.#";
    if (is_word_character(last) || last == '"' || last == '\'')
        return is_word_character(first) || first == '"' || first == '\'' || first == '.' ||
               ((first == '+' || first == '-') && strchr("eEpP", last));
    if (last == '.' && is_word_character(first)) return true;
    return last && first && strchr(operators, last) && strchr(operators, first);
}

void token_spell(Buffer *out, const Token *token) {
    const char *text = token_text(token);
    char last = out->count ? out->items[out->count - 1] : '\0';
    bool ends_shift = last == '>' && token->kind == TOKEN_GREATER && !(token->flags & TOKEN_AFTER_SPACE);
    if (!ends_shift && may_merge(last, text[0])) buffer_char(out, ' ');
    buffer_bytes(out, text, token->length);
}
