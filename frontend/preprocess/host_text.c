/* The text for the host compiler: each file is copied as the preprocessor passes it, with the user's headers in place
 * of their #include lines. Line markers keep every line under its own name and number. */
#include "frontend/preprocess/preprocessor.h"

uint32_t host_offset(const Preprocessor *preprocessor, const char *at) {
    return preprocessor->unit.host.text.count + (uint32_t)(at - preprocessor->current->copied);
}

void host_copy_up_to(Preprocessor *preprocessor, const char *end) {
    if (!preprocessor->options->for_host) return;
    Inclusion *inclusion = preprocessor->current;
    buffer_bytes(&preprocessor->unit.host.text, inclusion->copied, (size_t)(end - inclusion->copied));
    inclusion->copied = end;
}

void host_drop_directive(Preprocessor *preprocessor) {
    if (!preprocessor->options->for_host) return;
    Inclusion *inclusion = preprocessor->current;
    host_copy_up_to(preprocessor, preprocessor->directive_start);
    for (; inclusion->copied < inclusion->lexer.cursor; inclusion->copied++)
        if (*inclusion->copied == '\n') buffer_char(&preprocessor->unit.host.text, '\n');
}

void host_mark_line(Preprocessor *preprocessor, LineMarkKind kind) {
    if (!preprocessor->options->for_host) return;
    Buffer *text = &preprocessor->unit.host.text;
    const Lexer *lexer = &preprocessor->current->lexer;
    Position position = source_position(preprocessor->context, lexer_location(lexer, lexer->cursor));
    bool plain = preprocessor->options->plain_line_marks;
    /* The first newline may be spliced away by a backslash that ends a file. */
    buffer_format(text, "%s#%s %u ", text->count && kind != MARK_ENTER ? "\n\n" : "", plain ? "line" : "",
                  position.line);
    buffer_quoted(text, position.path, strlen(position.path));
    buffer_text(text, plain || kind == MARK_PLAIN ? "\n" : kind == MARK_ENTER ? " 1\n" : " 2\n");
}

/* The toolkit's headers must not see __CUDACC__, which would have them use what only nvcc can compile. */
void host_replace_with_system_include(Preprocessor *preprocessor, const char *name) {
    if (!preprocessor->options->for_host) return;
    host_drop_directive(preprocessor);
    Buffer *text = &preprocessor->unit.host.text;
    if (is_standard_header(name)) {
        buffer_format(text, "#include <%s>", name);
        return;
    }
    buffer_text(text, "#undef __CUDACC__");
    host_mark_line(preprocessor, MARK_PLAIN);
    buffer_format(text, "#include <%s>\n#define __CUDACC__ 1", name);
    host_mark_line(preprocessor, MARK_PLAIN);
}
