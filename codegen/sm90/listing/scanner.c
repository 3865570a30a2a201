/* The tokens of a listing. */
#include "codegen/sm90/listing/scanner.h"

#include <ctype.h>

static bool starts_with(const Scanner *scanner, const char *text) {
    size_t length = strlen(text);
    return (size_t)(scanner->end - scanner->at) >= length && !memcmp(scanner->at, text, length);
}

static Location here(const Scanner *scanner) {
    return scanner->source->start + (scanner->at - scanner->source->text);
}

char scan_peek(Scanner *scanner) {
    while (scanner->at < scanner->end) {
        size_t left = scanner->end - scanner->at;
        if (*scanner->at == ' ' || *scanner->at == '\t' || *scanner->at == '\r') {
            scanner->at++;
        } else if (starts_with(scanner, "//")) {
            const char *newline = memchr(scanner->at, '\n', left);
            scanner->at = newline ? newline : scanner->end;
        } else if (starts_with(scanner, "/*")) {
            const char *close = memmem(scanner->at + 2, left - 2, "*/", 2);
            if (!close) fail(scanner->context, here(scanner), "unterminated comment");
            scanner->at = close + 2;
        } else {
            return *scanner->at;
        }
    }
    return '\n';
}

Location scan_location(Scanner *scanner) {
    scan_peek(scanner);
    return here(scanner);
}

bool scan_accept(Scanner *scanner, const char *text) {
    scan_peek(scanner);
    if (!starts_with(scanner, text)) return false;
    scanner->at += strlen(text);
    return true;
}

void scan_expect(Scanner *scanner, const char *text) {
    if (!scan_accept(scanner, text)) fail(scanner->context, here(scanner), "expected '%s'", text);
}

static bool is_word_character(unsigned char character) {
    return character >= 0x80 || isalnum(character) || character == '_' || character == '$' || character == '.';
}

Name *scan_word(Scanner *scanner, const char *expected) {
    scan_peek(scanner);
    const char *start = scanner->at;
    while (scanner->at < scanner->end && is_word_character(*scanner->at)) scanner->at++;
    if (scanner->at == start) fail(scanner->context, here(scanner), "expected %s", expected);
    return intern(scanner->context, start, scanner->at - start);
}

int64_t scan_integer(Scanner *scanner, int64_t least, int64_t most) {
    Location location = scan_location(scanner);
    bool negative = scan_accept(scanner, "-");
    int base = scan_accept(scanner, "0x") ? 16 : 10;
    const char *start = scanner->at;
    int64_t value = 0;
    bool overflows = false;
    for (; scanner->at < scanner->end; scanner->at++) {
        unsigned char character = *scanner->at;
        if (base == 16 ? !isxdigit(character) : !isdigit(character)) break;
        int digit = isdigit(character) ? character - '0' : tolower(character) - 'a' + 10;
        overflows |= __builtin_mul_overflow(value, base, &value);
        overflows |= __builtin_add_overflow(value, negative ? -digit : digit, &value);
    }
    if (scanner->at == start) fail(scanner->context, location, "expected a number");
    if (overflows || value < least || value > most)
        fail(scanner->context, location, "this number must be from %lld to %lld", (long long)least, (long long)most);
    return value;
}

Label *scan_label(Scanner *scanner) {
    Location location = scan_location(scanner);
    const Name *name = scan_word(scanner, "a label");
    Label *label = map_get_pointer(&scanner->labels, name);
    if (label) return label;
    Arena *arena = &scanner->context->arena;
    label = NEW(arena, Label);
    *label = (Label){.name = name, .number = scanner->label_list.count, .first_use = location};
    map_put_pointer(arena, &scanner->labels, name, label);
    vector_push(arena, &scanner->label_list, label);
    return label;
}
