/* Records edits beside the tokens, and writes out the edited text. */
#include "frontend/host/rewrite/edits.h"

Edits edits_new(Context *context, const TranslationUnit *unit) {
    return (Edits){context, unit, NEW_ARRAY(&context->arena, Edit, unit->tokens.end - unit->tokens.begin + 1)};
}

static const char *join(Edits *edits, const char *first, const char *second) {
    return !first ? second : !second ? first : arena_format(&edits->context->arena, "%s%s", first, second);
}

void insert_before(Edits *edits, const Token *token, const char *text) {
    Edit *edit = edit_of(edits, token);
    edit->before = join(edits, edit->before, text);
}

void insert_after(Edits *edits, const Token *token, const char *text) {
    Edit *edit = edit_of(edits, token);
    edit->after = join(edits, edit->after, text);
}

void replace_token(Edits *edits, const Token *token, const char *text) {
    insert_before(edits, token, text);
    edit_of(edits, token)->is_deleted = true;
}

void delete_tokens(Edits *edits, TokenRange tokens) {
    for (const Token *token = tokens.begin; token < tokens.end; token++)
        *edit_of(edits, token) = (Edit){.is_deleted = true};
}

static bool is_edited(const Edit *edit) {
    return edit->before || edit->after || edit->is_deleted;
}

static void write_edited(const Edits *edits, const Token *token, Buffer *out) {
    const Edit *edit = edit_of(edits, token);
    if (edit->before) buffer_format(out, " %s ", edit->before);
    if (!edit->is_deleted) token_spell(out, token);
    if (edit->after) buffer_format(out, " %s ", edit->after);
}

/* Blanks stand in for what was deleted, so that the host compiler's columns mostly hold too. */
static void write_replaced_text(const char *text, Span span, uint32_t written, Buffer *out) {
    for (uint32_t i = span.begin; i < span.end; i++)
        if (text[i] == '\n' || i - span.begin >= written) buffer_char(out, text[i] == '\n' ? '\n' : ' ');
}

void edits_apply(const Edits *edits, Buffer *out) {
    const HostText *host = &edits->unit->host;
    const Token *tokens = edits->unit->tokens.begin;
    uint32_t copied = 0;
    for (uint32_t first = 0, next; first < host->spans.count; first = next) {
        Span span = host->spans.items[first];
        bool edited = false;
        for (next = first; next < host->spans.count && host->spans.items[next].begin == span.begin; next++) {
            edited |= is_edited(&edits->items[next]);
            span.end = host->spans.items[next].end;
        }
        if (!edited) continue;
        buffer_bytes(out, host->text.items + copied, span.begin - copied);
        uint32_t start = out->count;
        for (uint32_t i = first; i < next; i++) write_edited(edits, &tokens[i], out);
        if (tokens[first].flags & TOKEN_FROM_MACRO) buffer_char(out, ' ');
        write_replaced_text(host->text.items, span, out->count - start, out);
        copied = span.end;
    }
    buffer_bytes(out, host->text.items + copied, host->text.count - copied);
    buffer_char(out, '\n');
}
