/* Tokens, as the preprocessor hands them on: in one array, with brackets paired, ending in TOKEN_END. */
#pragma once

#include "support/context.h"
#include "support/strings.h"

typedef enum {
    TOKEN_END,
    TOKEN_IDENTIFIER,
    TOKEN_NUMBER,    /* a preprocessing number, with its suffix and digit separators */
    TOKEN_CHARACTER, /* with its prefix and quotes */
    TOKEN_STRING,    /* with its prefix and quotes; adjacent strings stay separate tokens */
    TOKEN_STRAY,     /* any other character; never handed on */
#define PUNCTUATOR(kind, text) TOKEN_##kind,
#define KEYWORD(kind, text) TOKEN_##kind,
#include "frontend/preprocess/tokens.def"
    TOKEN_KIND_COUNT
} TokenKind;

enum {
    TOKEN_AFTER_SPACE = 1 << 0,
    TOKEN_STARTS_LINE = 1 << 1,
    TOKEN_IS_WORD = 1 << 2,    /* an identifier or keyword: `name` is set, not `text` */
    TOKEN_FROM_MACRO = 1 << 3, /* part of an expansion */
    TOKEN_PAINTED = 1 << 4,    /* met inside its own expansion, so never expanded again */
    TOKEN_JOINED = 1 << 5,     /* `>>` is handed on as two `>`, of which the first is marked so */
};

typedef struct Token {
    union {
        Name *name;
        const char *text; /* `length` bytes, not terminated */
    };
    Location location; /* a macro's own tokens lie at its use; its arguments, where they were written */
    uint32_t length;
    int32_t partner; /* for ( [ { and their closers: the distance to the matching token */
    uint8_t kind;    /* TokenKind */
    uint8_t flags;
    uint8_t pack; /* on `{`: the alignment limit that `#pragma pack` sets there, or 0 */
} Token;

/* From `begin` up to, and without, `end`. An absent range is empty. */
typedef struct {
    const Token *begin, *end;
} TokenRange;

static inline bool range_is_empty(TokenRange range) {
    return range.begin == range.end;
}

static inline bool token_opens(const Token *token) {
    return token->partner > 0;
}

/* The token after this one, or after the whole bracketed group that it opens. */
static inline const Token *token_skip(const Token *token) {
    return token + (token_opens(token) ? token->partner : 0) + 1;
}

/* The token after the attribute or CUDA annotation that starts here, or this token if none does. */
const Token *token_skip_attribute(const Token *token);

/* The token's `length` bytes. Print it with "%.*s". */
static inline const char *token_text(const Token *token) {
    return token->flags & TOKEN_IS_WORD ? token->name->text : token->text;
}

static inline bool token_is(const Token *token, const char *word) {
    return token->kind == TOKEN_IDENTIFIER && name_is(token->name, word);
}

/* Appends the token's text, after a space if it would otherwise merge with what the buffer ends in. */
void token_spell(Buffer *out, const Token *token);

/* The tokens on one line, as they were written. */
const char *spell_tokens(Context *context, TokenRange tokens);

/* A token that stands in no source, as if a macro had made it. */
Token make_token(TokenKind kind, const char *text, Location location);

/* The text of a punctuator or keyword, or a description such as "a number". */
const char *token_kind_text(TokenKind kind);
