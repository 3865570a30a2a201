/* PTX: the printer, and the one reader that serves .ptx inputs, inline assembly and the emulator. */
#pragma once

#include "ir/ir.h"

typedef struct PtxPrintOptions {
    uint32_t version;      /* 85 for PTX ISA 8.5; 0 for an early one that knows the architecture */
    bool line_information; /* .file and .loc directives */
    bool debug;            /* for -G */
    OriginList origins;    /* filled in, so that a message of ptxas can point at the source */
} PtxPrintOptions;

void ptx_print(Buffer *out, Module *module, PtxPrintOptions *options);

/* Adds the text's functions and globals to the module, and sets its architecture if that is 0. Values get their
 * locations from .loc directives, if there are any. An instruction that the IR does not model becomes an ASSEMBLY
 * value. */
void ptx_read(Module *module, const Source *source);

/* Replaces the inline assembly that the reader understands with IR, and reports mistakes in it.
 * What ptxas would compile better as it stands, carry chains for instance, is expanded only if `everything` is set.
 * Where a statement must not be reordered with memory accesses, assembly with no text and no operands stays as a fence
 * for the optimizer; it needs no code. */
void ptx_expand_assembly(Module *module, bool everything);
