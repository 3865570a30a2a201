/* What the two halves of the assembler share. */
#pragma once

#include "codegen/sm90/machine.h"
#include "support/map.h"
#include "support/text/scanner.h"

typedef struct Label {
    const Name *name;
    uint32_t number;
    Location first_use;
    bool placed;
} Label;

/* The labels of the kernel being read. */
typedef struct Labels {
    Map by_name;
    VECTOR(Label *) list;
} Labels;

Name *listing_read_name(Scanner *scanner, const char *what);
int64_t listing_read_integer(Scanner *scanner, int64_t least, int64_t most);
Label *listing_read_label(Scanner *scanner, Labels *labels);

/* An instruction, up to its semicolon. */
MachineInstruction listing_read_instruction(Scanner *scanner, Labels *labels);
