/* Edits a translation unit's own text, so that whatever is not edited stays as it was written. A header with an edit in
 * it takes the place of its #include, and a use of a macro with an edit in it gives way to its expansion. */
#pragma once

#include "frontend/preprocess/preprocess.h"
#include "support/map.h"

typedef struct Splices {
    Context *context;
    const TranslationUnit *unit;
    VECTOR(struct Splice) items;
    Map opened;      /* the headers and the uses of macros that have an item */
    Map token_edits; /* within those uses */
} Splices;

/* Whether what lies between the two tokens can be edited. They may be the same. */
bool can_splice(const Splices *splices, const Token *first, const Token *last);

void splice_before(Splices *splices, const Token *token, const char *text);
void splice_after(Splices *splices, const Token *token, const char *text);
void splice_between(Splices *splices, const Token *first, const Token *last, const char *text);

/* Goes before the line comments that lead up to the token. */
void splice_before_comments(Splices *splices, const Token *token, const char *text);

void splices_write(Splices *splices, Buffer *out);
