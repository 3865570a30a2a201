/* The host side of a CUDA file: its text made into plain C++, and the host compiler's assembly joined to the device
 * code. docs/usage.md describes the scheme. */
#pragma once

#include "frontend/preprocess/preprocess.h"

typedef struct {
    bool is_emulated;         /* the emulator's headers stand in for the toolkit's */
    bool extended_lambdas;    /* --extended-lambda */
    bool plain_line_marks;    /* as for the preprocessor */
    bool has_deduced_returns; /* C++14 or later */
} HostOptions;

/* In this order, with the macros of the command line before the last. The first two are fit to be precompiled. */
typedef struct {
    Buffer standard_headers; /* those that nvcc includes implicitly, and the file's own */
    Buffer runtime;          /* CUDA's headers, and what the stubs need */
    Buffer text;
    bool needs_leniency; /* g++ takes it only with -fpermissive */
} HostSource;

/* The unit must have been preprocessed for the host. */
HostSource host_rewrite(Context *context, const TranslationUnit *unit, const HostOptions *options);

/* The parenthesis that opens the arguments of the launch whose `<<<` this is. */
const Token *launch_arguments(Context *context, const Token *open);

/* The first token of the postfix expression that ends before `end`, by its form alone. The file begins at `first`. */
const Token *postfix_expression_start(const Token *end, const Token *first);
