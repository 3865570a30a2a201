/* Turns tokens into the grammar's terminals. */
#pragma once

#include "frontend/parse/syntax.h"

typedef struct {
    VECTOR(char) terminals;       /* as the generated parser spells them */
    VECTOR(const Token *) starts; /* the first token of each, and the end of the last */
    const Token *undeclared;      /* the first name that means nothing, the likely cause of a syntax error */
} Marking;

enum { FIRST_TERMINAL_BYTE = '!' };

/* The marking is allocated in the context's scratch arena. */
Marking mark(Checker *checker, Scope *scope, TokenRange tokens, Reading reading);

/* The tree, or NULL if the input is wrong or needs more than one reading tried. Uses the scratch arena. */
Syntax *follow_tables(Checker *checker, const Marking *marking);
Syntax *new_syntax(Checker *checker, SyntaxKind kind, const Token *begin, const Token *end);
