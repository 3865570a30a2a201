/* In a rule, a space or `#` in a name has a backslash before it, and `$` is doubled. */
#include "driver/files/rules.h"

static const char *skip_blanks(const char *at) {
    while (*at == ' ' || (at[0] == '\\' && at[1] == '\n')) at += *at == ' ' ? 1 : 2;
    return at;
}

Strings read_prerequisites(Arena *arena, const char *text) {
    Strings names = {0};
    const char *at = strchr(text, ':');
    for (at = at ? skip_blanks(at + 1) : ""; *at && *at != '\n'; at = skip_blanks(at)) {
        Buffer name = {.arena = arena};
        for (; *at && *at != ' ' && *at != '\n'; at++) {
            if ((at[0] == '\\' && (at[1] == ' ' || at[1] == '#')) || (at[0] == '$' && at[1] == '$')) at++;
            buffer_char(&name, *at);
        }
        vector_push(arena, &names, buffer_string(&name));
    }
    return names;
}

/* make has no way to spell a newline in a name; a wildcard matches it. */
static void write_name(Buffer *out, const char *name) {
    for (; *name; name++) {
        if (strchr(" \t#:", *name)) buffer_char(out, '\\');
        if (*name == '$') buffer_char(out, '$');
        buffer_char(out, *name == '\n' ? '?' : *name);
    }
}

void write_rule(Buffer *out, const char *target, bool is_target_quoted, Strings prerequisites, bool adds_empty_rules) {
    if (is_target_quoted)
        buffer_text(out, target);
    else
        write_name(out, target);
    buffer_text(out, " :");
    for (uint32_t i = 0; i < prerequisites.count; i++) {
        buffer_text(out, i ? " \\\n    " : " ");
        write_name(out, prerequisites.items[i]);
    }
    buffer_char(out, '\n');
    for (uint32_t i = 1; adds_empty_rules && i < prerequisites.count; i++) {
        buffer_char(out, '\n');
        write_name(out, prerequisites.items[i]);
        buffer_text(out, ":\n");
    }
}
