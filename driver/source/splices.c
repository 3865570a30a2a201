/* A splice replaces a stretch of a source with text, with an edited header or with the tokens of an expansion. */
#include "driver/source/splices.h"

#include <stdlib.h>
#include <unistd.h>

#include "support/text/scanner.h"

typedef struct Splice {
    Location begin, end;
    const char *text;
    const Source *header;
    TokenRange expansion;
    uint32_t order;
} Splice;

typedef struct TokenEdit {
    Buffer before, after;
    const Token *next; /* where to go on, if the tokens that follow are dropped */
} TokenEdit;

/* Uses of macros. */

static const char *skip_literal(const char *at) {
    char quote = *at++;
    for (; *at && *at != quote && *at != '\n'; at++) at += *at == '\\' && at[1];
    return at;
}

/* The end of the parentheses that start here, or NULL. */
static const char *skip_arguments(const char *at) {
    for (int depth = 0; at && *at; at++) {
        if (*at == '"' || (*at == '\'' && !is_digit(at[-1]))) at = skip_literal(at);
        if (at[0] == '/' && (at[1] == '/' || at[1] == '*')) at = strstr(at + 2, at[1] == '/' ? "\n" : "*/");
        if (!at || !*at) break;
        depth += (*at == '(') - (*at == ')');
        if (!depth) return at + 1;
    }
    return NULL;
}

/* The use that starts with this token, unless the token came from an argument and so does not lie at the macro's name.
 */
static Splice use_from(const Splices *splices, const Token *first) {
    const Source *source = source_at(splices->context, first->location);
    const char *name = source->text + (first->location - source->start), *end = name;
    while (is_name_character(*end)) end++;
    if (end == name || (first->length == end - name && memcmp(token_text(first), name, first->length) == 0))
        return (Splice){0};
    const char *next = end + strspn(end, " \t\r\n");
    if (*next == '(' && !(end = skip_arguments(next))) return (Splice){0};
    Splice use = {
        .begin = first->location, .end = first->location + (uint32_t)(end - name), .expansion = {first, first}};
    while (use.expansion.end->kind != TOKEN_END && use.expansion.end->location - use.begin < use.end - use.begin)
        use.expansion.end++;
    return use;
}

/* The use that made the token, or one that begins nowhere. */
static Splice use_of(const Splices *splices, const Token *token) {
    const Token *first = token;
    while (first > splices->unit->tokens.begin && first[-1].flags & TOKEN_FROM_MACRO) first--;
    for (;;) {
        Splice use = use_from(splices, first);
        if (!use.begin || use.expansion.end > token) return use;
        first = use.expansion.end;
    }
}

static bool is_main_file(const Splices *splices, const Source *source) {
    return strcmp(source->path, splices->unit->files.items[0]) == 0;
}

bool can_splice(const Splices *splices, const Token *first, const Token *last) {
    const Source *source = source_at(splices->context, first->location);
    if (source != source_at(splices->context, last->location)) return false;
    for (; source->included_from; source = source_at(splices->context, source->included_from))
        FOR_EACH (const Source *, header, &splices->unit->kept_out)
            if (header == source) return false; /* once moved, it would not keep the later #include out */
    if (!is_main_file(splices, source)) return false;
    if (!((first->flags | last->flags) & TOKEN_FROM_MACRO)) return true;
    return first->flags & TOKEN_FROM_MACRO && use_of(splices, first).expansion.end > last;
}

/* Editing. */

static void add_splice(Splices *splices, Splice splice) {
    Arena *arena = &splices->context->arena;
    splice.order = splices->items.count;
    vector_push(arena, &splices->items, splice);
    const Source *source = source_at(splices->context, splice.begin);
    if (!source->included_from || map_get_pointer(&splices->opened, source)) return;
    map_put_pointer(arena, &splices->opened, source, source);
    Position directive = source_position(splices->context, source->included_from);
    Location start = source->included_from - (directive.column - 1);
    add_splice(splices, (Splice){start, start + directive.line_length, .header = source});
}

static TokenEdit *edit_in_expansion(Splices *splices, const Token *token) {
    Arena *arena = &splices->context->arena;
    Splice use = use_of(splices, token);
    if (!map_get_pointer(&splices->opened, use.expansion.begin)) add_splice(splices, use);
    map_put_pointer(arena, &splices->opened, use.expansion.begin, token);
    if (!map_get_pointer(&splices->token_edits, token))
        map_put_pointer(
            arena, &splices->token_edits, token,
            arena_copy(arena, &(TokenEdit){.before.arena = arena, .after.arena = arena}, sizeof(TokenEdit)));
    return map_get_pointer(&splices->token_edits, token);
}

void splice_before(Splices *splices, const Token *token, const char *text) {
    if (token->flags & TOKEN_FROM_MACRO)
        buffer_text(&edit_in_expansion(splices, token)->before, text);
    else
        add_splice(splices, (Splice){token->location, token->location, .text = text});
}

void splice_after(Splices *splices, const Token *token, const char *text) {
    splice_between(splices, token, NULL, text);
}

void splice_between(Splices *splices, const Token *first, const Token *last, const char *text) {
    Location start = first->location + first->length;
    if (!(first->flags & TOKEN_FROM_MACRO)) {
        add_splice(splices, (Splice){start, last ? last->location : start, .text = text});
        return;
    }
    TokenEdit *edit = edit_in_expansion(splices, first);
    buffer_text(&edit->after, text);
    edit->next = last;
}

void splice_before_comments(Splices *splices, const Token *token, const char *text) {
    const Source *source = source_at(splices->context, token->location);
    uint32_t offset = token->location - source->start;
    while (offset && source->text[offset - 1] == '\n') {
        const char *newline = memrchr(source->text, '\n', offset - 1);
        if (!newline || !starts_with(newline + 1, "//")) break;
        offset = (uint32_t)(newline + 1 - source->text);
    }
    add_splice(splices, (Splice){source->start + offset, source->start + offset, .text = text});
}

/* Writing. */

static void write_expansion(const Splices *splices, Buffer *out, TokenRange tokens) {
    for (const Token *token = tokens.begin; token < tokens.end;) {
        TokenEdit *edit = map_get_pointer(&splices->token_edits, token);
        bool is_spaced = token->flags & TOKEN_AFTER_SPACE && token > tokens.begin && !strchr(" \n", vector_last(out));
        if (is_spaced) buffer_char(out, token[-1].kind == TOKEN_RIGHT_BRACE ? '\n' : ' ');
        if (edit) buffer_text(out, buffer_string(&edit->before));
        token_spell(out, token);
        if (edit) buffer_text(out, buffer_string(&edit->after));
        token = edit && edit->next ? edit->next : token + 1;
    }
}

/* What follows the name of the directive that starts the line, or NULL. */
static const char *after_directive(const char *line, const char *name) {
    line += strspn(line, " \t");
    if (*line != '#') return NULL;
    line += 1 + strspn(line + 1, " \t");
    return starts_with(line, name) ? line + strlen(name) + strspn(line + strlen(name), " \t") : NULL;
}

static int folder_length(const char *path, size_t length) {
    const char *slash = memrchr(path, '/', length);
    return slash ? (int)(slash + 1 - path) : 0;
}

/* A header's text moves to the main file. There `#pragma once` means nothing, and its neighbours are in `folder`. */
static void write_moved_text(Arena *arena, Buffer *out, const Source *header, const char *text, const char *end,
                             const char *folder) {
    for (const char *next; text < end; text = next) {
        next = memchr(text, '\n', (size_t)(end - text));
        next = next ? next + 1 : end;
        const char *pragma = after_directive(text, "pragma"), *name = after_directive(text, "include");
        if (pragma && pragma < next && starts_with(pragma, "once")) continue;
        if (name && name < next && *name++ == '"' && *name != '/') {
            int length = folder_length(header->path, strlen(header->path));
            if (access(arena_format(arena, "%.*s%.*s", length, header->path, (int)strcspn(name, "\"\n"), name), F_OK) ==
                0) {
                buffer_format(out, "%.*s%s", (int)(name - text), text, folder);
                text = name;
            }
        }
        buffer_bytes(out, text, (size_t)(next - text));
    }
}

/* `folder` is NULL for the main file. */
static void write_text(Arena *arena, Buffer *out, const Source *source, uint32_t begin, uint32_t end,
                       const char *folder) {
    if (folder)
        write_moved_text(arena, out, source, source->text + begin, source->text + end, folder);
    else
        buffer_bytes(out, source->text + begin, end - begin);
}

static void write_source(const Splices *splices, Buffer *out, const Source *source, const char *folder) {
    Arena *arena = &splices->context->arena;
    uint32_t copied = 0;
    FOR_EACH (Splice, splice, &splices->items) {
        if (splice.begin < source->start + copied || splice.begin > source->start + source->length) continue;
        write_text(arena, out, source, copied, splice.begin - source->start, folder);
        if (splice.text) buffer_text(out, splice.text);
        if (splice.header) {
            const char *line = source->text + (splice.begin - source->start), *name = line + strcspn(line, "\"<\n") + 1;
            int length = folder_length(name, strcspn(name, "\">\n"));
            write_source(splices, out, splice.header,
                         arena_format(arena, "%s%.*s", folder ? folder : "", length, name));
        }
        write_expansion(splices, out, splice.expansion);
        copied = splice.end - source->start;
    }
    write_text(arena, out, source, copied, source->length, folder);
}

static int compare_splices(const void *left, const void *right) {
    const Splice *a = left, *b = right;
    if (a->begin != b->begin) return a->begin < b->begin ? -1 : 1;
    return a->end != b->end ? (a->end < b->end ? -1 : 1) : (int)(a->order - b->order);
}

void splices_write(Splices *splices, Buffer *out) {
    if (splices->items.count) qsort(splices->items.items, splices->items.count, sizeof(Splice), compare_splices);
    uint32_t index = 0;
    while (!is_main_file(splices, splices->context->sources.items[index])) index++;
    write_source(splices, out, splices->context->sources.items[index], NULL);
}
