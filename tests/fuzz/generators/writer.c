/* Template expansion. */
#include "tests/fuzz/generators/writer.h"

void write_symbol(Writer *writer, char symbol) {
    const Symbol *choices = &writer->grammar[(int)symbol];
    bool must_end = writer->depth >= writer->max_depth;
    const Rule *rule;
    do rule = &choices->rules[random_below(&writer->random, choices->count)];
    while (random_below(&writer->random, MAX_WEIGHT) >= rule->weight || rule->needs & ~writer->allowed ||
           (must_end && strchr(rule->text, '$')));
    writer->depth++;
    write_template(writer, rule->text);
    writer->depth--;
}

/* Returns the closing quote. */
static const char *write_choice(Writer *writer, const char *words) {
    const char *end = strchr(words, '`'), *chosen = words;
    uint32_t seen = 1;
    for (const char *at = words; at < end; at++)
        if (*at == ' ' && one_in(&writer->random, ++seen)) chosen = at + 1;
    for (; chosen < end && *chosen != ' '; chosen++) buffer_char(&writer->text, *chosen == '~' ? ' ' : *chosen);
    return end;
}

void write_template(Writer *writer, const char *template) {
    for (const char *at = template; *at; at++) {
        switch (*at) {
        case '$': write_symbol(writer, *++at); break;
        case '@': writer->write_special(writer, *++at); break;
        case '`': at = write_choice(writer, at + 1); break;
        default: buffer_char(&writer->text, *at);
        }
    }
}

void write_line(Writer *writer, const char *format, ...) {
    Buffer template = {.arena = writer->text.arena};
    va_list arguments;
    va_start(arguments, format);
    buffer_format_list(&template, format, arguments);
    va_end(arguments);
    write_template(writer, buffer_string(&template));
    buffer_char(&writer->text, '\n');
}

char *writer_finish(Writer *writer) {
    Buffer indented = {.arena = writer->text.arena};
    int level = 0;
    for (const char *line = buffer_string(&writer->text), *end; (end = strchr(line, '\n')); line = end + 1) {
        level -= *line == '}';
        buffer_format(&indented, "%*s%.*s\n", 2 * level, "", (int)(end - line), line);
        level += end > line && end[-1] == '{';
    }
    return buffer_string(&indented);
}
