/* Edits of the host text, made token by token. Whatever lies between tokens (directives, comments, newlines) stays, so
 * line numbers hold. A use of a macro is replaced by its expansion only if one of its tokens is edited. */
#pragma once

#include "frontend/preprocess/preprocess.h"

typedef struct {
    const char *before, *after;
    bool is_deleted;
} Edit;

typedef struct {
    Context *context;
    const TranslationUnit *unit;
    Edit *items; /* for each token */
} Edits;

Edits edits_new(Context *context, const TranslationUnit *unit);

static inline Edit *edit_of(const Edits *edits, const Token *token) {
    return &edits->items[token - edits->unit->tokens.begin];
}

void insert_before(Edits *edits, const Token *token, const char *text);
void insert_after(Edits *edits, const Token *token, const char *text);
void replace_token(Edits *edits, const Token *token, const char *text);

/* Also drops what was inserted among them. */
void delete_tokens(Edits *edits, TokenRange tokens);

void edits_apply(const Edits *edits, Buffer *out);
