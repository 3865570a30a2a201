/* Mutations for libFuzzer that mostly keep a text's syntax, and so get past the parsers: a word takes the place of
 * another, or a statement is removed or repeated elsewhere. */
#include <ctype.h>

#include "tests/fuzz/random.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

typedef struct Stretch {
    size_t start, end;
} Stretch;

static bool is_in_word(uint8_t character) {
    return isalnum(character) || character == '_';
}

static bool is_in_statement(uint8_t character) {
    return !strchr(";{}\n", character);
}

/* A run of characters that are inside, around a random place. */
static Stretch choose_stretch(Random *random, const uint8_t *data, size_t size, bool (*is_inside)(uint8_t)) {
    size_t start = random_below(random, size);
    while (start < size && !is_inside(data[start])) start++;
    size_t end = start;
    while (start && is_inside(data[start - 1])) start--;
    while (end < size && is_inside(data[end])) end++;
    return (Stretch){start, end};
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed) {
    static const char *const words[] = {
        "0",       "-1",     "4294967296", "1.5f",    "void",     "auto",       "bool",         "char",       "double",
        "const",   "static", "constexpr",  "struct",  "union",    "enum",       "typename",     "template",   "this",
        "nullptr", "sizeof", "extern",     "virtual", "operator", "__shared__", "__constant__", "__global__", "float4",
        "int&",    "int*",   "{}",         "()",      "[]",       "...",        "[&]{}",        "\"\""};
    Random random = {seed};
    if (!size || one_in(&random, 4)) return LLVMFuzzerMutate(data, size, max_size);
    bool (*is_inside)(uint8_t) = one_in(&random, 4) ? is_in_statement : is_in_word;
    Stretch to = choose_stretch(&random, data, size, is_inside), from = choose_stretch(&random, data, size, is_inside);
    char text[200];
    size_t length = one_in(&random, 6) || from.end - from.start > sizeof text ? 0 : from.end - from.start;
    memcpy(text, data + from.start, length);
    if (is_inside == is_in_word && one_in(&random, 4)) length = stpcpy(text, PICK(&random, words)) - text;

    size_t new_size = size - (to.end - to.start) + length;
    if (new_size > max_size) return size;
    memmove(data + to.start + length, data + to.end, size - to.end);
    memcpy(data + to.start, text, length);
    return new_size;
}
