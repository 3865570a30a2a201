/* Reads a listing a line at a time. Blanks and comments between tokens are skipped. */
#pragma once

#include "codegen/sm90/machine.h"
#include "support/map.h"

typedef struct Scanner {
    Context *context;
    const Source *source;
    const char *at, *end;
    Map labels; /* of the current kernel: from a Name to its Label */
    VECTOR(struct Label *) label_list;
} Scanner;

typedef struct Label {
    const Name *name;
    uint32_t number;
    Location first_use;
    bool placed;
} Label;

/* These look at the next token. The character at a line's end is '\n'. */
char scan_peek(Scanner *scanner);
Location scan_location(Scanner *scanner);
bool scan_accept(Scanner *scanner, const char *text);

void scan_expect(Scanner *scanner, const char *text);

/* Letters, digits, `_`, `$`, `.` and anything outside ASCII. Fails with `expected` if there are none. */
Name *scan_word(Scanner *scanner, const char *expected);

/* Decimal or hexadecimal, from `least` to `most`. */
int64_t scan_integer(Scanner *scanner, int64_t least, int64_t most);

Label *scan_label(Scanner *scanner);

/* An instruction, up to its semicolon. */
MachineInstruction scan_instruction(Scanner *scanner);
