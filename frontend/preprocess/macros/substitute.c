/* Puts a macro's arguments into its body, and applies #, ## and __VA_OPT__. */
#include "frontend/preprocess/preprocessor.h"

typedef struct {
    Preprocessor *preprocessor;
    const Macro *macro;
    const Tokens *arguments;
    Tokens *expanded; /* each argument after its own expansion; no `items` until it is needed */
    Location use;
    Tokens result;
    bool left_is_empty; /* the operand before a ## gave no tokens */
} Substitution;

static Token stringize(Substitution *substitution, const Tokens *argument) {
    Buffer text = {.arena = &substitution->preprocessor->context->arena};
    buffer_char(&text, '"');
    for (uint32_t i = 0; i < argument->count; i++) {
        const Token *token = &argument->items[i];
        bool escapes = token->kind == TOKEN_STRING || token->kind == TOKEN_CHARACTER;
        count_expansion(substitution->preprocessor, 1 + token->length / sizeof(Token), substitution->use);
        if (i && token->flags & TOKEN_AFTER_SPACE) buffer_char(&text, ' ');
        for (const char *at = token_text(token), *end = at + token->length; at < end; at++) {
            if (*at == '"' || *at == '\n' || (escapes && *at == '\\')) buffer_char(&text, '\\');
            buffer_char(&text, *at == '\n' ? 'n' : *at);
        }
    }
    buffer_char(&text, '"');
    return make_token(TOKEN_STRING, buffer_string(&text), substitution->use);
}

static void paste(Substitution *substitution, Token *left, const Token *right) {
    Context *context = substitution->preprocessor->context;
    size_t length = (size_t)left->length + right->length;
    count_expansion(substitution->preprocessor, (uint32_t)(length / sizeof(Token)), substitution->use);
    char *text = arena_allocate(&context->arena, length + 1);
    memcpy(text, token_text(left), left->length);
    memcpy(text + left->length, token_text(right), right->length);
    Lexer lexer = lexer_open_text(context, text, length);
    Token joined = {0};
    if (text[0] != '/' || text[1] == '=') lexer_next(&lexer, &joined);
    if (joined.length != length)
        fail(context, substitution->use, "pasting '%.*s' and '%s' does not give one token", (int)left->length, text,
             text + left->length);
    joined.flags = (joined.flags & TOKEN_IS_WORD) | (left->flags & TOKEN_AFTER_SPACE) | TOKEN_FROM_MACRO;
    joined.location = substitution->use;
    *left = joined;
}

/* Appends what one token of the body stands for. */
static void append(Substitution *substitution, const Token *written, const Token *tokens, uint32_t count, bool pastes) {
    Tokens *result = &substitution->result;
    if (!count) {
        substitution->left_is_empty |= !pastes;
        return;
    }
    count_expansion(substitution->preprocessor, count, substitution->use);
    vector_reserve(&substitution->preprocessor->context->scratch, result, result->count + count);
    if (pastes && !substitution->left_is_empty && result->count) {
        paste(substitution, &vector_last(result), tokens);
    } else {
        Token *first = &result->items[result->count++];
        *first = *tokens;
        first->flags = (first->flags & ~TOKEN_AFTER_SPACE) | (written->flags & TOKEN_AFTER_SPACE);
    }
    memcpy(result->items + result->count, tokens + 1, (count - 1) * sizeof(Token));
    result->count += count - 1;
    substitution->left_is_empty = false;
}

static const Tokens *expanded_argument(Substitution *substitution, uint32_t index) {
    const Tokens *argument = &substitution->arguments[index];
    if (!substitution->expanded[index].items)
        substitution->expanded[index] = expand_tokens(substitution->preprocessor, argument->items, argument->count);
    return &substitution->expanded[index];
}

static void append_argument(Substitution *substitution, const Token *parameter, bool pasted_left, bool pasted_right) {
    const Macro *macro = substitution->macro;
    uint32_t index = (uint32_t)parameter->partner - 1;
    const Tokens *argument = &substitution->arguments[index];
    /* GNU's `, ## __VA_ARGS__` pastes nothing, and drops the comma when there are no arguments. */
    if (pasted_left && macro->variadic && index + 1 == macro->parameter_count && parameter[-2].kind == TOKEN_COMMA) {
        if (!argument->count) substitution->result.count--;
        pasted_left = false;
    } else if (!pasted_left && !pasted_right) {
        argument = expanded_argument(substitution, index);
    }
    append(substitution, parameter, argument->items, argument->count, pasted_left);
}

static const Token *option_end(Substitution *substitution, const Token *option, const Token *end) {
    uint32_t depth = 0;
    for (const Token *token = option + 1; token < end && option[1].kind == TOKEN_LEFT_PAREN; token++) {
        if (token_is(token, "__VA_OPT__")) break;
        if (token->kind == TOKEN_LEFT_PAREN) depth++;
        if (token->kind == TOKEN_RIGHT_PAREN && --depth == 0) return token;
    }
    fail(substitution->preprocessor->context, substitution->use, "expected tokens in parentheses after __VA_OPT__");
}

static void append_body(Substitution *substitution, const Token *token, const Token *end, bool pastes) {
    const Macro *macro = substitution->macro;
    for (; token < end; token++) {
        if (token->kind == TOKEN_PASTE) {
            pastes = true;
            continue;
        }
        if (token->partner) {
            append_argument(substitution, token, pastes, token + 1 < end && token[1].kind == TOKEN_PASTE);
        } else if (token->kind == TOKEN_HASH && macro->kind == MACRO_FUNCTION) {
            Token string = stringize(substitution, &substitution->arguments[token[1].partner - 1]);
            append(substitution, token++, &string, 1, pastes);
        } else if (macro->variadic && token->name == substitution->preprocessor->variadic_option) {
            const Token *close = option_end(substitution, token, end);
            append(substitution, token, NULL, 0, pastes);
            if (expanded_argument(substitution, macro->parameter_count - 1)->count)
                append_body(substitution, token + 2, close, pastes);
            token = close;
        } else {
            Token copy = *token;
            copy.location = substitution->use;
            append(substitution, token, &copy, 1, pastes);
        }
        pastes = false;
    }
}

Tokens substitute(Preprocessor *preprocessor, const Macro *macro, const Tokens *arguments, Location use) {
    Arena *scratch = &preprocessor->context->scratch;
    Substitution substitution = {.preprocessor = preprocessor, .macro = macro, .arguments = arguments, .use = use};
    substitution.expanded = NEW_ARRAY(scratch, Tokens, macro->parameter_count);
    vector_reserve(scratch, &substitution.result, macro->body_count + 8);
    append_body(&substitution, macro->body, macro->body + macro->body_count, false);
    return substitution.result;
}
