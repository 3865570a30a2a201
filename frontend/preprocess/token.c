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

const char *spell_tokens(Context *context, TokenRange tokens) {
    Buffer text = {.arena = &context->arena};
    for (const Token *token = tokens.begin; token < tokens.end; token++) token_spell(&text, token);
    return buffer_string(&text);
}

Token make_token(TokenKind kind, const char *text, Location location) {
    return (Token){
        .text = text, .length = (uint32_t)strlen(text), .location = location, .kind = kind, .flags = TOKEN_FROM_MACRO};
}

const Token *token_skip_attribute(const Token *token) {
    switch (token->kind) {
    case TOKEN_ATTRIBUTE:
    case TOKEN_ALIGNAS:
    case TOKEN_ALIGN:
    case TOKEN_LAUNCH_BOUNDS:
    case TOKEN_MAXNREG:
    case TOKEN_CLUSTER_DIMS:
    case TOKEN_OPERATION: return token[1].kind == TOKEN_LEFT_PAREN ? token_skip(token + 1) : token;
    case TOKEN_LEFT_BRACKET:
        return token[1].kind == TOKEN_LEFT_BRACKET && token[1].partner == token->partner - 2 ? token_skip(token)
                                                                                             : token;
    default: return token;
    }
}
