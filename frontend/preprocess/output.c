/* The preprocessor's output: collects the expanded tokens and pairs their brackets. */
#include "frontend/preprocess/preprocessor.h"

enum { LONG_TOKEN = 64 };

static _Noreturn void refuse_stray_token(Context *context, const Token *token) {
    char last = token->text[token->length - 1];
    if (last == '"' || last == '\'') fail(context, token->location, "expected a closing %c for this literal", last);
    if (last == 0x7f) fail(context, token->location, "stray byte 0x7f in the program");
    fail(context, token->location, "stray '%c' in the program", last);
}

void count_expansion(Preprocessor *preprocessor, uint32_t tokens, Location use) {
    preprocessor->expansion_size += tokens;
    preprocessor->expansion_work += tokens;
    if (preprocessor->expansion_size > EXPANSION_TOKEN_LIMIT)
        fail(preprocessor->context, use, "this macro's expansion is over the limit of %d tokens",
             EXPANSION_TOKEN_LIMIT);
    if (preprocessor->expansion_work > EXPANSION_WORK_LIMIT)
        fail(preprocessor->context, use, "macro expansion in this file is over the limit of %d tokens",
             EXPANSION_WORK_LIMIT);
}

static void close_bracket(Preprocessor *preprocessor, Token *closer) {
    Context *context = preprocessor->context;
    if (!preprocessor->open_brackets.count)
        fail(context, closer->location, "this '%s' closes nothing", token_kind_text(closer->kind));
    Token *opener = &preprocessor->output.items[vector_pop(&preprocessor->open_brackets)];
    if (opener->kind + 1 != closer->kind) {
        report(context, SEVERITY_ERROR, closer->location, "expected '%s' before '%s'",
               token_kind_text(opener->kind + 1), token_kind_text(closer->kind));
        report(context, SEVERITY_NOTE, opener->location, "to match this '%s'", token_kind_text(opener->kind));
        unwind(context);
    }
    opener->partner = (int32_t)(closer - opener);
    closer->partner = -opener->partner;
}

/* `operator<<<T>` names a specialization of operator<<. */
static void split_launch_bracket(Preprocessor *preprocessor, const Token *token) {
    Token shift = make_token(TOKEN_SHIFT_LEFT, "<<", token->location),
          less = make_token(TOKEN_LESS, "<", token->location);
    emit_token(preprocessor, &shift);
    emit_token(preprocessor, &less);
}

/* Editors that do not know CUDA write `<< <`, and nvcc accepts it. */
static bool join_launch_bracket(Preprocessor *preprocessor) {
    if (preprocessor->output.count < 2 || preprocessor->current->host_form != TEXT_AS_WRITTEN) return false;
    Token *last = &vector_last(&preprocessor->output);
    if (last->kind != TOKEN_SHIFT_LEFT || last[-1].kind == TOKEN_OPERATOR) return false;
    *last = (Token){.text = "<<<", .length = 3, .location = last->location, .kind = TOKEN_LAUNCH, .flags = last->flags};
    if (preprocessor->options->for_host)
        vector_last(&preprocessor->unit.host.spans).end =
            host_offset(preprocessor, preprocessor->current->lexer.cursor);
    return true;
}

/* Either half may close a template's arguments. */
static void split_shift(Preprocessor *preprocessor, const Token *token) {
    Token half = *token;
    half.kind = TOKEN_GREATER;
    half.length = 1;
    emit_token(preprocessor, &half);
    vector_last(&preprocessor->output).flags |= TOKEN_JOINED;
    half.flags &= TOKEN_FROM_MACRO;
    emit_token(preprocessor, &half);
}

void emit_token(Preprocessor *preprocessor, const Token *token) {
    Context *context = preprocessor->context;
    Tokens *output = &preprocessor->output;
    if (token->kind == TOKEN_LAUNCH && output->count && vector_last(output).kind == TOKEN_OPERATOR) {
        split_launch_bracket(preprocessor, token);
        return;
    }
    if (token->kind == TOKEN_LESS && join_launch_bracket(preprocessor)) return;
    if (token->kind == TOKEN_SHIFT_RIGHT) {
        split_shift(preprocessor, token);
        return;
    }
    if (output->count == output->capacity) {
        if (output->count >= UNIT_TOKEN_LIMIT)
            fail(context, token->location, "the file is over the limit of %d tokens", UNIT_TOKEN_LIMIT);
        size_t room = output->count < UNIT_TOKEN_LIMIT / 16 ? (size_t)output->count * 4 + 1 : UNIT_TOKEN_LIMIT;
        vector_reserve(&context->arena, output, room);
    }
    /* Or a macro could make gigabytes of a few tokens. */
    if (token->length > LONG_TOKEN && token->flags & TOKEN_FROM_MACRO)
        count_expansion(preprocessor, token->length / 4, token->location);
    Token *copy = &output->items[output->count++];
    *copy = *token;
    if (preprocessor->options->for_host) host_place_token(preprocessor, token);
    switch (token->kind) {
    case TOKEN_LEFT_BRACE: copy->pack = preprocessor->pack; /* fall through */
    case TOKEN_LEFT_PAREN:
    case TOKEN_LEFT_BRACKET: vector_push(&context->arena, &preprocessor->open_brackets, output->count - 1); break;
    case TOKEN_RIGHT_PAREN:
    case TOKEN_RIGHT_BRACKET:
    case TOKEN_RIGHT_BRACE: close_bracket(preprocessor, copy); break;
    case TOKEN_HASH:
    case TOKEN_PASTE: fail(context, token->location, "stray '#' in the program");
    case TOKEN_STRAY:
        if (token->text[0] != '#') refuse_stray_token(context, token); /* or it is a deferred directive */
        break;
    default: break;
    }
}

void finish_output(Preprocessor *preprocessor, Location end) {
    if (preprocessor->open_brackets.count) {
        const Token *opener = &preprocessor->output.items[vector_last(&preprocessor->open_brackets)];
        fail(preprocessor->context, opener->location, "expected a '%s' to close this '%s' before the end of the file",
             token_kind_text(opener->kind + 1), token_kind_text(opener->kind));
    }
    vector_push(&preprocessor->context->arena, &preprocessor->output, make_token(TOKEN_END, "", end));
}
