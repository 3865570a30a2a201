/* Directives: conditionals, definitions, #line and messages. Includes and pragmas have files of their own. */
#include <stdlib.h>

#include "frontend/preprocess/preprocessor.h"

typedef enum {
    DIRECTIVE_DEFINE,
    DIRECTIVE_INCLUDE,
    DIRECTIVE_ENDIF,
    DIRECTIVE_IF,
    DIRECTIVE_IFDEF,
    DIRECTIVE_IFNDEF,
    DIRECTIVE_ELSE,
    DIRECTIVE_ELIF,
    DIRECTIVE_ELIFDEF,
    DIRECTIVE_ELIFNDEF,
    DIRECTIVE_PRAGMA,
    DIRECTIVE_UNDEF,
    DIRECTIVE_INCLUDE_NEXT,
    DIRECTIVE_LINE,
    DIRECTIVE_ERROR,
    DIRECTIVE_WARNING,
    DIRECTIVE_IDENT,
    DIRECTIVE_UNKNOWN,
} Directive;

static Directive classify(const Token *word) {
    static const char names[DIRECTIVE_UNKNOWN][13] = {
        "define",   "include", "endif", "if",           "ifdef", "ifndef", "else",    "elif",  "elifdef",
        "elifndef", "pragma",  "undef", "include_next", "line",  "error",  "warning", "ident",
    };
    Directive directive = word->flags & TOKEN_IS_WORD ? 0 : DIRECTIVE_UNKNOWN;
    while (directive < DIRECTIVE_UNKNOWN && !name_is(word->name, names[directive])) directive++;
    return directive;
}

static bool opens_conditional(Directive directive) {
    return directive >= DIRECTIVE_IF && directive <= DIRECTIVE_IFNDEF;
}
static bool starts_branch(Directive directive) {
    return directive >= DIRECTIVE_ELSE && directive <= DIRECTIVE_ELIFNDEF;
}

Tokens expand_line(Preprocessor *preprocessor) {
    Tokens line = {0};
    for (Token token; next_expanded(preprocessor, &token), token.kind != TOKEN_END;)
        vector_push(&preprocessor->context->scratch, &line, token);
    return line;
}

static Name *read_macro_name(Preprocessor *preprocessor) {
    Token token;
    lexer_next(&preprocessor->current->lexer, &token);
    if (!(token.flags & TOKEN_IS_WORD)) fail(preprocessor->context, token.location, "expected the name of a macro");
    return token.name;
}

static bool test_branch(Preprocessor *preprocessor, Directive directive, Location location) {
    if (directive == DIRECTIVE_ELSE) return true;
    if (directive == DIRECTIVE_IF || directive == DIRECTIVE_ELIF) return evaluate_condition(preprocessor, location);
    Inclusion *inclusion = preprocessor->current;
    Name *name = read_macro_name(preprocessor);
    if (directive == DIRECTIVE_IFNDEF && preprocessor->directive_start == inclusion->first_token) {
        inclusion->guard = name;
        return !find_macro(preprocessor, name); /* an include guard is not worth asking the host compiler about */
    }
    return is_defined(preprocessor, name) == (directive == DIRECTIVE_IFDEF || directive == DIRECTIVE_ELIFDEF);
}

static Conditional *innermost_conditional(Preprocessor *preprocessor, const Token *word) {
    if (preprocessor->conditionals.count == preprocessor->current->condition_floor)
        fail(preprocessor->context, word->location, "#%s without #if", word->name->text);
    return &vector_last(&preprocessor->conditionals);
}

static void close_conditional(Preprocessor *preprocessor) {
    Inclusion *inclusion = preprocessor->current;
    if (--preprocessor->conditionals.count > inclusion->condition_floor || !inclusion->guard) return;
    lexer_skip_line(&inclusion->lexer);
    inclusion->lexer.in_directive = false;
    if (!lexer_peek(&inclusion->lexer) && inclusion->file) inclusion->file->guard = inclusion->guard;
    inclusion->guard = NULL;
}

/* Returns whether the branch that starts here is the one to compile. */
static bool start_branch(Preprocessor *preprocessor, Directive directive, const Token *word) {
    Conditional *conditional = innermost_conditional(preprocessor, word);
    if (conditional->has_else) fail(preprocessor->context, word->location, "#%s after #else", word->name->text);
    conditional->has_else = directive == DIRECTIVE_ELSE;
    if (preprocessor->conditionals.count == preprocessor->current->condition_floor + 1)
        preprocessor->current->guard = NULL;
    return !conditional->taken && (conditional->taken = test_branch(preprocessor, directive, word->location));
}

/* Moves to the end of the directive that starts a branch to compile, or that ends the conditional. */
static void skip_branches(Preprocessor *preprocessor) {
    Lexer *lexer = &preprocessor->current->lexer;
    for (uint32_t depth = 0;;) {
        Token word;
        lexer_skip_to_directive(lexer);
        lexer_next(lexer, &word);
        if (word.kind == TOKEN_END) return;
        lexer->in_directive = true;
        lexer_next(lexer, &word);
        Directive directive = classify(&word);
        if (opens_conditional(directive)) {
            depth++;
        } else if (directive == DIRECTIVE_ENDIF && depth-- == 0) {
            close_conditional(preprocessor);
            return;
        } else if (!depth && starts_branch(directive) && start_branch(preprocessor, directive, &word)) {
            return;
        }
    }
}

/* The library keeps the conditionals that depend on the options. Returns whether this is part of one. */
static bool defer_conditional(Preprocessor *preprocessor, Directive directive, const Token *word) {
    Lexer line = preprocessor->current->lexer;
    lexer_skip_line(&line);
    const char *start = preprocessor->directive_start;
    const char *text = arena_string(&preprocessor->context->arena, start, (size_t)(line.cursor - start));
    if (opens_conditional(directive)) {
        if (!strstr(text, "__KCC_") && !strstr(text, "__CUDA_ARCH") && !strstr(text, "NDEBUG")) return false;
        if (!preprocessor->open_brackets.count)
            fail(preprocessor->context, word->location, "a conditional on the options must lie inside a declaration");
        vector_push(&preprocessor->context->arena, &preprocessor->conditionals,
                    (Conditional){.location = word->location, .deferred = true});
    } else if (!innermost_conditional(preprocessor, word)->deferred) {
        return false;
    } else if (directive == DIRECTIVE_ENDIF) {
        preprocessor->conditionals.count--;
    }
    Token token = make_token(TOKEN_STRAY, text, word->location);
    emit_token(preprocessor, &token);
    return true;
}

static void run_conditional(Preprocessor *preprocessor, Directive directive, const Token *word) {
    if (preprocessor->indexing && defer_conditional(preprocessor, directive, word)) return;
    if (opens_conditional(directive)) {
        bool taken = test_branch(preprocessor, directive, word->location);
        vector_push(&preprocessor->context->arena, &preprocessor->conditionals,
                    (Conditional){.location = word->location, .taken = taken});
        if (!taken) skip_branches(preprocessor);
    } else if (directive == DIRECTIVE_ENDIF) {
        innermost_conditional(preprocessor, word);
        close_conditional(preprocessor);
    } else if (!start_branch(preprocessor, directive, word)) {
        skip_branches(preprocessor);
    }
}

/* `#line 12 "path"`, or a GNU line marker, whose number has been read already. */
static void run_line(Preprocessor *preprocessor, const Token *word) {
    Context *context = preprocessor->context;
    Tokens line = expand_line(preprocessor);
    uint32_t path_index = word->kind != TOKEN_NUMBER;
    const Token *number = path_index ? line.items : word;
    if (!number || number->kind != TOKEN_NUMBER) fail(context, word->location, "expected a line number after #line");
    Buffer path = {.arena = &context->arena};
    if (path_index < line.count && line.items[path_index].kind == TOKEN_STRING) {
        const Token *string = &line.items[path_index];
        for (uint32_t i = 1; i + 1 < string->length; i++)
            buffer_char(&path, string->text[i += string->text[i] == '\\']);
    } else {
        buffer_text(&path, source_position(context, word->location).path);
    }
    Source *source = preprocessor->current->source;
    uint32_t next_line = (uint32_t)(preprocessor->current->lexer.cursor - source->text) + 1;
    if (next_line <= source->length)
        source_mark_line(context, source, next_line, (uint32_t)strtoul(number->text, NULL, 10), buffer_string(&path));
}

static void run_message(Preprocessor *preprocessor, Directive directive, const Token *word) {
    Lexer *lexer = &preprocessor->current->lexer;
    const char *start = lexer->cursor;
    lexer_skip_line(lexer);
    int length = (int)(lexer->cursor - start) - (lexer->cursor[-1] == '\r');
    if (directive == DIRECTIVE_ERROR) fail(preprocessor->context, word->location, "#error%.*s", length, start);
    report(preprocessor->context, SEVERITY_WARNING, word->location, "#warning%.*s", length, start);
}

static void run_definition(Preprocessor *preprocessor, Directive directive) {
    Name *name;
    if (directive == DIRECTIVE_DEFINE) {
        Macro *macro = parse_macro(preprocessor, &preprocessor->current->lexer);
        define_macro(preprocessor, macro);
        name = macro->name;
    } else {
        name = read_macro_name(preprocessor);
        name->macro = NEW(&preprocessor->context->arena, Macro); /* unlike `no_macro`, this hides a system macro */
    }
    const File *file = preprocessor->current->file;
    preprocessor->system.configured |= file && configures_system_headers(name->text);
    if (!file) /* the host compiler gets those of the command line from the driver, ahead of every header */
        host_drop_directive(preprocessor);
    else if (stands_for_pragma(name->macro))
        host_define_as_nothing(preprocessor, name);
    else
        host_pass_directive(preprocessor);
}

void run_directive(Preprocessor *preprocessor, const Token *hash) {
    Lexer *lexer = &preprocessor->current->lexer;
    preprocessor->directive_start = lexer->token_start;
    preprocessor->nesting++;
    lexer->in_directive = true;
    Token word;
    lexer_next(lexer, &word);
    Directive directive = word.kind == TOKEN_NUMBER ? DIRECTIVE_LINE : classify(&word);
    switch (directive) {
    case DIRECTIVE_INCLUDE:
    case DIRECTIVE_INCLUDE_NEXT:
        if (preprocessor->nesting > 1)
            fail(preprocessor->context, hash->location, "#include among a macro's arguments");
        run_include(preprocessor, directive == DIRECTIVE_INCLUDE_NEXT);
        preprocessor->nesting--;
        return;
    case DIRECTIVE_DEFINE:
    case DIRECTIVE_UNDEF: run_definition(preprocessor, directive); break;
    case DIRECTIVE_PRAGMA:
        (run_pragma(preprocessor, lexer, word.location) ? host_pass_directive : host_drop_directive)(preprocessor);
        break;
    case DIRECTIVE_LINE: run_line(preprocessor, &word); break;
    case DIRECTIVE_ERROR:
    case DIRECTIVE_WARNING: run_message(preprocessor, directive, &word); break;
    case DIRECTIVE_IDENT: break;
    case DIRECTIVE_UNKNOWN:
        if (word.kind == TOKEN_END) break;
        fail(preprocessor->context, word.location, "there is no directive #%.*s", (int)word.length, token_text(&word));
    default: run_conditional(preprocessor, directive, &word);
    }
    lexer_skip_line(lexer);
    lexer->in_directive = false;
    preprocessor->nesting--;
}
