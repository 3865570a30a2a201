/* The scanner that the readers of PTX and of IR text share. */
#include "support/text/scanner.h"

#include <errno.h>
#include <stdlib.h>

Scanner scanner_of_source(Context *context, const Source *source) {
    const char *stray = memchr(source->text, '\0', source->length);
    if (stray && stray + 1 < source->text + source->length)
        fail(context, source->start + (Location)(stray - source->text), "a text file may not contain a NUL byte");
    size_t mark = strncmp(source->text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    return (Scanner){context, source->text, source->text + mark, source->start, false};
}

static Location location_here(const Scanner *scanner) {
    return scanner->is_excerpt ? scanner->start : scanner->start + (Location)(scanner->at - scanner->text);
}

char scanner_peek(Scanner *scanner) {
    for (;;) {
        const char *at = scanner->at;
        while (*at == ' ' || (*at >= '\t' && *at <= '\r')) at++;
        scanner->at = at;
        if (at[0] != '/' || (at[1] != '/' && at[1] != '*')) return *at;
        const char *end = at[1] == '/' ? strchrnul(at, '\n') : strstr(at + 2, "*/");
        if (!end) fail(scanner->context, location_here(scanner), "this comment is never closed");
        scanner->at = at[1] == '/' ? end : end + 2;
    }
}

Location scanner_location(Scanner *scanner) {
    scanner_peek(scanner);
    return location_here(scanner);
}

void scanner_expected(Scanner *scanner, const char *what) {
    Location location = scanner_location(scanner);
    if (!*scanner->at) fail(scanner->context, location, "expected %s at the end of the text", what);
    const char *found = scanner->at;
    Word word = scanner_word(scanner);
    fail(scanner->context, location, "expected %s before '%.*s'", what, word.length ? (int)word.length : 1, found);
}

bool scanner_accept(Scanner *scanner, char punctuation) {
    if (scanner_peek(scanner) != punctuation) return false;
    scanner->at++;
    return true;
}

void scanner_expect(Scanner *scanner, char punctuation) {
    if (!scanner_accept(scanner, punctuation)) scanner_expected(scanner, (const char[]){'\'', punctuation, '\'', '\0'});
}

Word scanner_word(Scanner *scanner) {
    bool has_sigil = scanner_peek(scanner) == '%';
    const char *start = scanner->at, *at = start + has_sigil;
    for (;; at++) {
        if (at[0] == ':' && at[1] == ':')
            at++;
        else if (!is_name_character(*at) && *at != '.')
            break;
    }
    scanner->at = at;
    return (Word){start, (uint32_t)(at - start)};
}

Word scanner_expect_word(Scanner *scanner, const char *what) {
    Word word = scanner_word(scanner);
    if (!word.length) scanner_expected(scanner, what);
    return word;
}

bool scanner_accept_word(Scanner *scanner, const char *word) {
    if (scanner_peek(scanner) != word[0]) return false;
    const char *start = scanner->at;
    if (word_is(scanner_word(scanner), word)) return true;
    scanner->at = start;
    return false;
}

uint64_t scanner_integer(Scanner *scanner) {
    bool negative = scanner_accept(scanner, '-');
    if (!is_digit(scanner_peek(scanner))) scanner_expected(scanner, "a number");
    bool binary = scanner->at[0] == '0' && (scanner->at[1] | 32) == 'b';
    char *end;
    errno = 0;
    uint64_t number = strtoull(scanner->at + 2 * binary, &end, binary ? 2 : 0);
    if (errno) fail(scanner->context, location_here(scanner), "this number does not fit 64 bits");
    scanner->at = end + (*end == 'U');
    return negative ? -number : number;
}

static char escaped_character(Scanner *scanner) {
    if (*scanner->at == 'n' || *scanner->at == 't') return *scanner->at++ == 'n' ? '\n' : '\t';
    if (!is_digit(*scanner->at)) return *scanner->at ? *scanner->at++ : '\\';
    unsigned code = 0;
    for (int digits = 0; digits < 3 && is_digit(*scanner->at); digits++)
        code = code * 8 + (unsigned)(*scanner->at++ - '0');
    return (char)code;
}

Buffer scanner_string(Scanner *scanner, Arena *arena) {
    Location location = scanner_location(scanner);
    scanner_expect(scanner, '"');
    Buffer text = {.arena = arena};
    for (char character; (character = *scanner->at++) != '"';) {
        if (!character || character == '\n') fail(scanner->context, location, "this string is never closed");
        buffer_char(&text, character == '\\' ? escaped_character(scanner) : character);
    }
    buffer_string(&text);
    return text;
}
