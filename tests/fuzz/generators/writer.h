/* Writes random text from templates. In a template,
 *
 *     $x        is one of the grammar's rules for the symbol x, itself a template,
 *     @x        is whatever the generator's own function writes for x, and
 *     `a b c`   is one of the words, where a ~ stands for a space.
 *
 * Choices are made from left to right, so a seed gives the same text with every C compiler. */
#pragma once

#include "support/buffer.h"
#include "tests/fuzz/random.h"

enum { MAX_WEIGHT = 9 };

typedef struct Rule {
    uint8_t weight; /* 1 to MAX_WEIGHT */
    uint16_t needs; /* the writer must allow each of these bits */
    const char *text;
} Rule;

/* One that may occur deep in a text needs a rule that is always allowed and has no $. */
typedef struct Symbol {
    const Rule *rules;
    uint32_t count;
} Symbol;

#define SYMBOL(rules)                                                                                                  \
    { rules, COUNT_OF(rules) }

/* A generator embeds this as its first member. */
typedef struct Writer {
    Random random;
    Buffer text;
    const Symbol *grammar; /* indexed by character */
    void (*write_special)(struct Writer *writer, char symbol);
    uint16_t allowed;
    uint32_t depth, max_depth;
} Writer;

static inline Writer writer_new(Arena *arena, uint64_t seed, const Symbol *grammar,
                                void (*write_special)(Writer *, char)) {
    return (Writer){.random = {seed}, .text.arena = arena, .grammar = grammar, .write_special = write_special};
}

void write_template(Writer *writer, const char *template);
void write_symbol(Writer *writer, char symbol);

/* Formats a template, and writes it as a line. */
void write_line(Writer *writer, const char *format, ...) PRINTF_LIKE(2, 3);

/* The text, indented by the braces that start and end its lines. */
char *writer_finish(Writer *writer);
