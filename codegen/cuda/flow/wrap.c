/* Breaks long lines where an expression is least deeply nested: after a comma or a binary operator. */
#include "codegen/cuda/printer.h"

enum { LINE_WIDTH = 116, CONTINUATION_INDENT = 4, LEAST_WIDTH = 60 };

/* Returns the space to break at, or NULL. `*depth` goes from the nesting at the start to that at the break. */
static const char *find_break(const char *start, const char *limit, int *depth) {
    const char *best = NULL;
    int nesting = *depth, best_cost = 0;
    for (const char *at = start; at < limit; at++) {
        if (*at == '"')
            for (at++; *at != '"'; at++) at += *at == '\\';
        nesting += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
        if (*at != ' ' || at - start < LEAST_WIDTH / 2 || !strchr(",&|^+-*/<>=?:", at[-1])) continue;
        int cost = 2 * nesting + !(at[-1] == ',' || (at[-1] == at[-2] && strchr("&|", at[-1])));
        if (best && cost > best_cost) continue;
        best = at;
        best_cost = cost;
        *depth = nesting;
    }
    return best;
}

const char *wrap_lines(Arena *arena, const char *text) {
    Buffer out = {.arena = arena};
    for (const char *end; (end = strchr(text, '\n')); text = end + 1) {
        int indent = (int)strspn(text, " "), depth = 0;
        int width = LINE_WIDTH - indent > LEAST_WIDTH ? LINE_WIDTH - indent : LEAST_WIDTH;
        buffer_bytes(&out, text, (size_t)indent);
        text += indent;
        for (const char *space; *text != '/' && end - text > width && (space = find_break(text, text + width, &depth));
             text = space + 1)
            buffer_format(&out, "%.*s\n%*s", (int)(space - text), text, indent + CONTINUATION_INDENT, "");
        buffer_bytes(&out, text, (size_t)(end + 1 - text));
    }
    return buffer_string(&out);
}
