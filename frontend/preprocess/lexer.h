/* The lexer: from characters to preprocessing tokens. */
#pragma once

#include "frontend/preprocess/token.h"

typedef struct Lexer {
    Context *context;
    const char *cursor, *end; /* the text ends in a NUL or a newline at `end` */
    const char *token_start;
    const char *origin; /* the character whose location is `origin_location` */
    Location origin_location;
    bool at_line_start;
    bool in_directive; /* the end of the line is the end of the input */
} Lexer;

/* Marks the keywords among the context's names. */
void lexer_intern_keywords(Context *context);

Lexer lexer_open(Context *context, const Source *source, uint32_t begin, uint32_t end);

/* Over text that lies in no source, and whose tokens' locations mean nothing. */
Lexer lexer_open_text(Context *context, const char *text, size_t length);

void lexer_next(Lexer *lexer, Token *token);

/* Fails if the word holds a blank or a mark that text from a web page or a word processor has in the place of ASCII. */
void lexer_check_word(Context *context, const Token *word);

/* The first character of the next token, or 0 at the end. Nothing is consumed. */
char lexer_peek(const Lexer *lexer);

/* Reads `<name>` as one string token, if that is what comes next. */
bool lexer_header_name(Lexer *lexer, Token *token);

/* Moves to the end of the logical line, or on to the `#` that starts the next directive, making no tokens. */
void lexer_skip_line(Lexer *lexer);
void lexer_skip_to_directive(Lexer *lexer);

/* The brace that closes the one just read, or NULL if a directive or the end comes first. Nothing is consumed. */
const char *lexer_find_closing_brace(const Lexer *lexer);

static inline Location lexer_location(const Lexer *lexer, const char *at) {
    return lexer->origin_location + (Location)(at - lexer->origin);
}

static inline bool is_digit(char character) {
    return character >= '0' && character <= '9';
}

extern const bool word_characters[256];
static inline bool is_word_character(char character) {
    return word_characters[(unsigned char)character];
}
