/* The text for the host compiler: each file is copied as the preprocessor passes it, with the user's headers in place
 * of their #include lines. Line markers keep every line under its own name and number. Of CCCL's files, only the
 * expanded tokens and the directives that were obeyed are copied. */
#include "frontend/preprocess/preprocessor.h"

uint32_t host_offset(const Preprocessor *preprocessor, const char *at) {
    return preprocessor->unit.host.text.count + (uint32_t)(at - preprocessor->current->copied);
}

static void copy_newlines(Preprocessor *preprocessor, const char *end) {
    Inclusion *inclusion = preprocessor->current;
    for (; inclusion->copied < end; inclusion->copied++)
        if (*inclusion->copied == '\n') buffer_char(&preprocessor->unit.host.text, '\n');
}

static void copy_text(Preprocessor *preprocessor, const char *end) {
    Inclusion *inclusion = preprocessor->current;
    buffer_bytes(&preprocessor->unit.host.text, inclusion->copied, (size_t)(end - inclusion->copied));
    inclusion->copied = end;
}

void host_copy_up_to(Preprocessor *preprocessor, const char *end) {
    if (preprocessor->options->for_host)
        (preprocessor->current->host_form == TEXT_AS_WRITTEN ? copy_text : copy_newlines)(preprocessor, end);
}

void host_place_token(Preprocessor *preprocessor, const Token *token) {
    HostText *host = &preprocessor->unit.host;
    const Inclusion *inclusion = preprocessor->current;
    Span span = {preprocessor->use_begin, host_offset(preprocessor, inclusion->lexer.cursor)};
    if (inclusion->host_form != TEXT_AS_WRITTEN) {
        copy_newlines(preprocessor, inclusion->lexer.cursor);
        span.begin = host->text.count;
        if (inclusion->host_form == TEXT_EXPANDED)
            token_spell(&host->text, token);
        else
            buffer_char(&host->text, ' ');
        span.end = host->text.count;
    }
    vector_push(&preprocessor->context->arena, &host->spans, span);
}

void host_drop_directive(Preprocessor *preprocessor) {
    if (!preprocessor->options->for_host) return;
    host_copy_up_to(preprocessor, preprocessor->directive_start);
    copy_newlines(preprocessor, preprocessor->current->lexer.cursor);
}

void host_pass_directive(Preprocessor *preprocessor) {
    if (!preprocessor->options->for_host || preprocessor->current->host_form == TEXT_WITHHELD) return;
    host_copy_up_to(preprocessor, preprocessor->directive_start);
    copy_text(preprocessor, preprocessor->current->lexer.cursor);
}

void host_define_as_nothing(Preprocessor *preprocessor, const Name *name) {
    if (!preprocessor->options->for_host) return;
    host_copy_up_to(preprocessor, preprocessor->directive_start);
    buffer_format(&preprocessor->unit.host.text, "#define %s", name->text);
    copy_newlines(preprocessor, preprocessor->current->lexer.cursor);
}

void host_drop_use(Preprocessor *preprocessor) {
    HostText *host = &preprocessor->unit.host;
    if (!preprocessor->options->for_host || preprocessor->current->host_form != TEXT_AS_WRITTEN ||
        (host->spans.count && vector_last(&host->spans).begin == preprocessor->use_begin))
        return;
    copy_text(preprocessor, preprocessor->current->lexer.cursor);
    for (uint32_t i = preprocessor->use_begin; i < host->text.count; i++)
        if (host->text.items[i] != '\n') host->text.items[i] = ' ';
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
    if (!plain && kind != MARK_PLAIN) buffer_text(text, kind == MARK_ENTER ? " 1" : " 2");
    bool is_system_header = !plain && preprocessor->current->host_form != TEXT_AS_WRITTEN;
    buffer_text(text, is_system_header ? " 3\n" : "\n");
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
