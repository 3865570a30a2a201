/* Macro expansion. An expansion is a frame on a stack, rescanned token by token. While its frame is there a macro is
 * active; its name, if met then, is painted and stays unexpanded for good. Frames live in the scratch arena. */
#include <time.h>

#include "frontend/preprocess/preprocessor.h"

static void next_from_file(Preprocessor *preprocessor, Token *token) {
    if (preprocessor->expansion_size && !preprocessor->nesting) { /* the last use of a macro is over */
        arena_rewind(&preprocessor->context->scratch, preprocessor->scratch_mark);
        preprocessor->expansion_size = 0;
    }
    for (;;) {
        Lexer *lexer = &preprocessor->current->lexer;
        lexer_next(lexer, token);
        if (token->kind != TOKEN_HASH || !(token->flags & TOKEN_STARTS_LINE) || lexer->in_directive) return;
        run_directive(preprocessor, token);
    }
}

/* The innermost frame that has tokens left, or NULL. Finished ones are dropped on the way. */
static Frame *live_frame(Preprocessor *preprocessor) {
    while (preprocessor->frames.count > preprocessor->frame_floor) {
        Frame *frame = &vector_last(&preprocessor->frames);
        if (frame->next < frame->end) return frame;
        if (frame->macro) frame->macro->active = false;
        preprocessor->frames.count--;
    }
    return NULL;
}

void next_unexpanded(Preprocessor *preprocessor, Token *token) {
    Frame *frame = live_frame(preprocessor);
    if (frame) {
        *token = *frame->next++;
        if (frame->use) token->location = frame->use;
        if (token->flags & TOKEN_IS_WORD && token->name->macro && token->name->macro->active)
            token->flags |= TOKEN_PAINTED;
    } else if (preprocessor->reading_argument) {
        *token = make_token(TOKEN_END, "", 0);
    } else {
        next_from_file(preprocessor, token);
    }
}

static bool paren_follows(Preprocessor *preprocessor) {
    const Frame *frame = live_frame(preprocessor);
    if (frame) return frame->next->kind == TOKEN_LEFT_PAREN;
    return !preprocessor->reading_argument && lexer_peek(&preprocessor->current->lexer) == '(';
}

static void check_argument_count(Context *context, const Macro *macro, const Token *name, uint32_t given) {
    uint32_t least = macro->parameter_count - macro->variadic;
    if (given == macro->parameter_count || (macro->variadic && given >= least)) return;
    fail(context, name->location, "the macro '%s' takes %s%u argument%s, not %u", macro->name->text,
         macro->variadic ? "at least " : "", least, least == 1 ? "" : "s", given);
}

static Tokens *read_arguments(Preprocessor *preprocessor, const Macro *macro, const Token *name) {
    Context *context = preprocessor->context;
    Tokens *arguments = NEW_ARRAY(&context->scratch, Tokens, macro->parameter_count + 1);
    uint32_t index = 0, depth = 0;
    Token token;
    preprocessor->nesting++;
    next_unexpanded(preprocessor, &token);
    for (;;) {
        next_unexpanded(preprocessor, &token);
        if (token.kind == TOKEN_END)
            fail(context, name->location, "expected ')' to end the arguments of the macro '%s'", macro->name->text);
        if (token.kind == TOKEN_LEFT_PAREN) depth++;
        if (token.kind == TOKEN_RIGHT_PAREN && depth-- == 0) break;
        if (token.kind == TOKEN_COMMA && !depth && !(macro->variadic && index + 1 == macro->parameter_count)) {
            index++;
        } else if (index <= macro->parameter_count) {
            count_expansion(preprocessor, 1, name->location);
            token.flags = (token.flags & ~TOKEN_STARTS_LINE) | TOKEN_FROM_MACRO;
            vector_push(&context->scratch, &arguments[index], token);
        }
    }
    preprocessor->nesting--;
    check_argument_count(context, macro, name, index || arguments[0].count || macro->parameter_count ? index + 1 : 0);
    return arguments;
}

Tokens expand_tokens(Preprocessor *preprocessor, const Token *tokens, uint32_t count) {
    Context *context = preprocessor->context;
    Tokens expanded = {0};
    if (!count) return expanded;
    if (++preprocessor->nesting > MACRO_NESTING_LIMIT)
        fail(context, tokens->location, "macro arguments nest deeper than the limit of %d", MACRO_NESTING_LIMIT);
    uint32_t floor = preprocessor->frame_floor;
    bool was_reading_argument = preprocessor->reading_argument;
    preprocessor->frame_floor = preprocessor->frames.count;
    preprocessor->reading_argument = true;
    vector_push(&context->arena, &preprocessor->frames, (Frame){.next = tokens, .end = tokens + count});
    vector_reserve(&context->scratch, &expanded, count);
    for (Token token; next_expanded(preprocessor, &token), token.kind != TOKEN_END;)
        vector_push(&context->scratch, &expanded, token);
    preprocessor->frame_floor = floor;
    preprocessor->reading_argument = was_reading_argument;
    preprocessor->nesting--;
    return expanded;
}

static void push_expansion(Preprocessor *preprocessor, Macro *macro, const Token *name) {
    const Tokens *arguments = macro->kind == MACRO_FUNCTION ? read_arguments(preprocessor, macro, name) : NULL;
    Frame frame = {macro->body, macro->body + macro->body_count, macro, name->location};
    if (macro->substitutes) {
        Tokens result = substitute(preprocessor, macro, arguments, name->location);
        frame = (Frame){result.items, result.items + result.count, macro, 0};
    }
    count_expansion(preprocessor, macro->body_count + 1, name->location);
    macro->active = true;
    vector_push(&preprocessor->context->arena, &preprocessor->frames, frame);
    preprocessor->pending_space |= name->flags & TOKEN_AFTER_SPACE;
}

static void run_pragma_text(Preprocessor *preprocessor, const char *text, Location location) {
    Lexer lexer = lexer_open_text(preprocessor->context, text, strlen(text));
    lexer.in_directive = true;
    if (!run_pragma(preprocessor, &lexer, location) && !live_frame(preprocessor)) host_drop_use(preprocessor);
}

static void run_pragma_operator(Preprocessor *preprocessor, const Token *name) {
    Context *context = preprocessor->context;
    Macro shape = {.name = name->name, .parameter_count = 1};
    Tokens *argument = read_arguments(preprocessor, &shape, name);
    Tokens operand = expand_tokens(preprocessor, argument->items, argument->count);
    if (operand.count != 1 || operand.items->kind != TOKEN_STRING)
        fail(context, name->location, "expected a string in parentheses after _Pragma");
    Buffer text = {.arena = &context->arena};
    const char *end = operand.items->text + operand.items->length - 1;
    for (const char *at = strchr(operand.items->text, '"') + 1; at < end; at++) {
        if (at[0] == '\\' && (at[1] == '\\' || at[1] == '"')) at++;
        buffer_char(&text, *at);
    }
    run_pragma_text(preprocessor, buffer_string(&text), name->location);
}

static const char *format_now(Arena *arena, const char *format) {
    char text[32];
    time_t now = time(NULL);
    return arena_string(arena, text, strftime(text, sizeof text, format, localtime_r(&now, &(struct tm){0})));
}

static void replace_builtin(Preprocessor *preprocessor, MacroKind kind, Token *token) {
    Context *context = preprocessor->context;
    Buffer text = {.arena = &context->arena};
    if (kind == MACRO_LINE) {
        buffer_unsigned(&text, source_position(context, token->location).line);
    } else if (kind == MACRO_RUNTIME_VERSION) {
        HostOracle *oracle = preprocessor->options->oracle;
        buffer_unsigned(&text, oracle ? oracle->runtime_version(oracle) : DEFAULT_RUNTIME_VERSION);
    } else if (kind == MACRO_COUNTER) {
        buffer_unsigned(&text, preprocessor->counter++);
    } else {
        const char *string = kind == MACRO_FILE ? source_position(context, token->location).path
                                                : format_now(text.arena, kind == MACRO_DATE ? "%b %e %Y" : "%T");
        buffer_quoted(&text, string, strlen(string));
    }
    uint8_t flags = token->flags & ~TOKEN_IS_WORD;
    *token = make_token(text.items[0] == '"' ? TOKEN_STRING : TOKEN_NUMBER, buffer_string(&text), token->location);
    token->flags = flags;
}

/* NVRTC has no standard headers, so a source for it may say `constexpr int INT_MAX = ...`. */
static bool is_being_declared(Preprocessor *preprocessor, const Macro *macro) {
    Lexer ahead = preprocessor->current->lexer;
    if (!macro->of_system || preprocessor->frames.count || lexer_peek(&ahead) != '=') return false;
    Token next;
    lexer_next(&ahead, &next);
    return next.kind == TOKEN_ASSIGN &&
           find_macro(preprocessor, intern_string(preprocessor->context, "__CUDACC_RTC__"));
}

/* Returns whether the name is gone, with whatever replaces it still to be read. */
static bool begin_expansion(Preprocessor *preprocessor, Macro *macro, Token *name) {
    bool stays = preprocessor->in_library ? !name_is(macro->name, "__CUDA_ARCH__")
                                          : macro->of_system && preprocessor->options->for_host;
    if (stays && !preprocessor->in_condition) return false;
    if (is_being_declared(preprocessor, macro)) {
        macro->kind = MACRO_NONE;
        return false;
    }
    if (stands_for_pragma(macro)) {
        if (preprocessor->reading_argument) return false;
        TokenRange operands = {macro->body + 2, macro->body + macro->body_count};
        run_pragma_text(preprocessor, spell_tokens(preprocessor->context, operands), name->location);
        return true;
    }
    switch (macro->kind) {
    case MACRO_FUNCTION:
        if (!paren_follows(preprocessor)) return false;
        /* fall through */
    case MACRO_OBJECT: push_expansion(preprocessor, macro, name); return true;
    case MACRO_PRAGMA: /* in an argument it waits for the rescan, which puts it in its place */
        if (preprocessor->reading_argument || !paren_follows(preprocessor)) return false;
        run_pragma_operator(preprocessor, name);
        return true;
    case MACRO_CONDITION_OPERATOR: return false;
    default: replace_builtin(preprocessor, macro->kind, name); return false;
    }
}

void next_expanded(Preprocessor *preprocessor, Token *token) {
    for (;;) {
        next_unexpanded(preprocessor, token);
        if (preprocessor->options->for_host && !(token->flags & TOKEN_FROM_MACRO) && !preprocessor->nesting)
            preprocessor->use_begin = host_offset(preprocessor, preprocessor->current->lexer.token_start);
        token->flags |= preprocessor->pending_space;
        preprocessor->pending_space = 0;
        if ((token->flags & (TOKEN_IS_WORD | TOKEN_PAINTED)) != TOKEN_IS_WORD) return;
        if (!token->name->macro) lexer_check_word(preprocessor->context, token);
        Macro *macro = find_macro(preprocessor, token->name);
        if (!macro && preprocessor->in_condition) macro = import_system_macro(preprocessor, token->name);
        if (!macro || macro->active || !begin_expansion(preprocessor, macro, token)) return;
    }
}
