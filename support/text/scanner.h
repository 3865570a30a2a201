/* Reads assembly-like text by words, numbers, strings and punctuation, skipping white space and C comments.
 * The text must be followed by a NUL. Whatever is expected and missing is an error at its place. */
#pragma once

#include "support/context.h"

typedef struct Word {
    const char *text;
    uint32_t length;
} Word;

typedef struct Scanner {
    Context *context;
    const char *text, *at;
    Location start;
    bool is_excerpt; /* the text is not in a source, and all of it counts as being at `start` */
} Scanner;

Scanner scanner_of_source(Context *context, const Source *source);

/* The next character that matters, or NUL at the end. */
char scanner_peek(Scanner *scanner);
Location scanner_location(Scanner *scanner);
_Noreturn void scanner_expected(Scanner *scanner, const char *what);

bool scanner_accept(Scanner *scanner, char punctuation);
void scanner_expect(Scanner *scanner, char punctuation);

/* Letters, digits, `_`, `$`, `.`, `::` and a leading `%`; empty if there is none. */
Word scanner_word(Scanner *scanner);
Word scanner_expect_word(Scanner *scanner, const char *what);
bool scanner_accept_word(Scanner *scanner, const char *word);

/* As C writes it, with an optional sign; it wraps to 64 bits. */
uint64_t scanner_integer(Scanner *scanner);

/* The bytes of a quoted string. */
Buffer scanner_string(Scanner *scanner, Arena *arena);

static inline bool word_is(Word word, const char *text) {
    return strlen(text) == word.length && memcmp(word.text, text, word.length) == 0;
}
static inline bool word_starts_with(Word word, const char *prefix) {
    return word.length >= strlen(prefix) && memcmp(word.text, prefix, strlen(prefix)) == 0;
}
static inline bool is_digit(char character) {
    return character >= '0' && character <= '9';
}
static inline bool is_name_character(char character) {
    return ((character | 32) >= 'a' && (character | 32) <= 'z') || is_digit(character) || character == '_' ||
           character == '$';
}
