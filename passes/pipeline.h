/* The optimizer's public face: runs the table of passes over a module. docs/optimizer.md describes each pass. */
#pragma once

#include "ir/ir.h"

typedef struct PassNames {
    const char *const *items;
    uint32_t count;
} PassNames;

typedef struct PassOptions {
    unsigned level;         /* 0 to 3 */
    uint32_t max_registers; /* -maxrregcount, or 0 */
    PassNames disabled;     /* a pass that code generation depends on still does that part of its work */
    PassNames print_after;  /* "all" stands for every pass */
    Buffer *printed;        /* receives the IR that `print_after` asks for */
    bool verify_each;       /* run the verifier after every pass */
} PassOptions;

/* At every level, what comes out has no copy or fill, no call of an INLINE_ALWAYS function that can be inlined, and
 * nothing unused. A kernel's parameter has a generic address only for a called function to read through. */
void passes_run(Module *module, const PassOptions *options);

/* The passes' names, each once, for checking and listing them; NULL past the last. */
const char *pass_name(uint32_t index);
