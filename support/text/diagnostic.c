/* Renders errors, warnings and notes in the form that editors understand, with the line and a caret. */
#include "support/context.h"

/* Of a longer line, only this many bytes on either side of the caret are shown. */
enum { EXCERPT_REACH = 120 };

static void set_style(Context *context, const char *style) {
    if (context->colour) buffer_format(&context->diagnostics, "\033[%sm", style);
}

static bool continues_character(char byte) {
    return (byte & 0xc0) == 0x80;
}

static void show_excerpt(Context *context, Position position) {
    Buffer *out = &context->diagnostics;
    const char *line = position.line_text;
    uint32_t caret = position.column - 1 < position.line_length ? position.column - 1 : position.line_length;
    uint32_t begin = caret > EXCERPT_REACH ? caret - EXCERPT_REACH : 0;
    uint32_t end = position.line_length - caret > EXCERPT_REACH ? caret + EXCERPT_REACH : position.line_length;
    buffer_format(out, "%5u | ", position.line);
    for (uint32_t i = begin; i < end; i++) {
        bool controls_terminal = ((unsigned char)line[i] < ' ' && line[i] != '\t') || line[i] == 127;
        buffer_char(out, controls_terminal ? '?' : line[i]);
    }
    buffer_format(out, "\n%*s | ",
                  position.line < 100000 ? 5 : (int)strlen(arena_format(out->arena, "%u", position.line)), "");
    for (uint32_t i = begin; i < caret; i++)
        if (!continues_character(line[i])) buffer_char(out, line[i] == '\t' ? '\t' : ' ');
    set_style(context, "1;32");
    buffer_char(out, '^');
    set_style(context, "0");
    buffer_char(out, '\n');
}

void report_list(Context *context, Severity severity, Location location, const char *format, va_list arguments) {
    static const char *const labels[] = {"note", "warning", "error"}, *const styles[] = {"1;36", "1;35", "1;31"};
    if (severity != SEVERITY_NOTE) context->hiding_notes = severity == SEVERITY_WARNING && context->hide_warnings;
    if (context->hiding_notes) return;
    if (severity == SEVERITY_WARNING && context->warnings_are_errors) severity = SEVERITY_ERROR;
    context->error_count += severity == SEVERITY_ERROR;
    context->warning_count += severity == SEVERITY_WARNING;

    Buffer *out = &context->diagnostics;
    Position position = source_position(context, location);
    set_style(context, "1");
    if (position.source)
        buffer_format(out, "%s:%u:%u: ", position.path, position.line, position.column);
    else
        buffer_text(out, "kcc: ");
    set_style(context, styles[severity]);
    buffer_format(out, "%s: ", labels[severity]);
    set_style(context, "0");
    buffer_format_list(out, format, arguments);
    buffer_char(out, '\n');
    if (position.source && position.source->length) show_excerpt(context, position);
}

#define REPORT_ARGUMENTS(severity, text)                                                                               \
    va_list arguments;                                                                                                 \
    va_start(arguments, format);                                                                                       \
    report_list(context, severity, location, text, arguments);                                                         \
    va_end(arguments)

void report(Context *context, Severity severity, Location location, const char *format, ...) {
    REPORT_ARGUMENTS(severity, format);
}

void fail(Context *context, Location location, const char *format, ...) {
    REPORT_ARGUMENTS(SEVERITY_ERROR, format);
    unwind(context);
}

void fail_unsupported(Context *context, Location location, const char *format, ...) {
    REPORT_ARGUMENTS(SEVERITY_ERROR, format);
    context->unsupported = true;
    unwind(context);
}

void fail_internal(Context *context, Location location, const char *format, ...) {
    REPORT_ARGUMENTS(SEVERITY_ERROR, arena_format(&context->arena, "internal error in %s: %s", context->phase, format));
    report(context, SEVERITY_NOTE, 0, "this is a fault in kcc: please report it with the command and the input file");
    context->internal_error = true;
    unwind(context);
}
