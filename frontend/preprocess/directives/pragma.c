/* The pragmas that bear on device code. The others are the host compiler's business. */
#include <stdlib.h>

#include "frontend/preprocess/preprocessor.h"

static Tokens read_operands(Preprocessor *preprocessor, Lexer *lexer, Location location) {
    Tokens operands = {0};
    for (Token token; lexer_next(lexer, &token), token.kind != TOKEN_END;) {
        token.location = location;
        token.flags |= TOKEN_FROM_MACRO;
        vector_push(&preprocessor->context->scratch, &operands, token);
    }
    count_expansion(preprocessor, 1, location);
    return operands;
}

/* Among a macro's arguments the hint has no place to go, and is dropped. */
static void run_unroll(Preprocessor *preprocessor, Tokens count, Location location) {
    if (preprocessor->options->for_host || preprocessor->nesting > 1) return;
    count = expand_tokens(preprocessor, count.items, count.count);
    Token marks[] = {make_token(TOKEN_PRAGMA_UNROLL, token_kind_text(TOKEN_PRAGMA_UNROLL), location),
                     make_token(TOKEN_LEFT_PAREN, "(", location), make_token(TOKEN_RIGHT_PAREN, ")", location)};
    emit_token(preprocessor, &marks[0]);
    emit_token(preprocessor, &marks[1]);
    for (uint32_t i = 0; i < count.count; i++) emit_token(preprocessor, &count.items[i]);
    emit_token(preprocessor, &marks[2]);
}

/* pack(), pack(N), pack(push), pack(push, N) and pack(pop). */
static void run_pack(Preprocessor *preprocessor, Tokens operands, Location location) {
    if (operands.count == 2) preprocessor->pack = 0;
    for (const Token *token = operands.items; token < operands.items + operands.count; token++) {
        if (token_is(token, "push")) {
            vector_push(&preprocessor->context->arena, &preprocessor->pack_stack, preprocessor->pack);
        } else if (token_is(token, "pop")) {
            if (preprocessor->pack_stack.count) preprocessor->pack = vector_pop(&preprocessor->pack_stack);
        } else if (token->kind == TOKEN_NUMBER) {
            unsigned long alignment = strtoul(token->text, NULL, 0);
            if (alignment > 16 || alignment & (alignment - 1))
                fail(preprocessor->context, location, "#pragma pack takes an alignment of 1, 2, 4, 8 or 16");
            preprocessor->pack = (uint8_t)alignment;
        }
    }
}

static void save_or_restore_macro(Preprocessor *preprocessor, Tokens operands, bool saves, Location location) {
    Context *context = preprocessor->context;
    if (operands.count != 3 || operands.items[1].kind != TOKEN_STRING)
        fail(context, location, "expected the name of a macro, as a string in parentheses");
    Name *name = intern(context, operands.items[1].text + 1, operands.items[1].length - 2);
    if (saves) {
        if (preprocessor->saved_macros.count == SAVED_MACRO_LIMIT)
            fail(context, location, "more than the limit of %d macros are pushed at once", SAVED_MACRO_LIMIT);
        vector_push(&context->arena, &preprocessor->saved_macros, (SavedMacro){name, name->macro});
        return;
    }
    for (uint32_t i = preprocessor->saved_macros.count; i--;) {
        SavedMacro *saved = &preprocessor->saved_macros.items[i];
        if (saved->name != name) continue;
        name->macro = saved->macro;
        memmove(saved, saved + 1, (--preprocessor->saved_macros.count - i) * sizeof *saved);
        return;
    }
}

bool run_pragma(Preprocessor *preprocessor, Lexer *lexer, Location location) {
    Token word;
    lexer_next(lexer, &word);
    if (!(word.flags & TOKEN_IS_WORD)) return true;
    Tokens operands = read_operands(preprocessor, lexer, location);
    if (token_is(&word, "once")) {
        mark_once_only(preprocessor);
    } else if (token_is(&word, "unroll")) {
        run_unroll(preprocessor, operands, location);
    } else if (token_is(&word, "nounroll")) {
        Token one = make_token(TOKEN_NUMBER, "1", location);
        run_unroll(preprocessor, (Tokens){&one, 1, 1}, location);
    } else if (token_is(&word, "pack")) {
        run_pack(preprocessor, operands, location);
        return true;
    } else if (token_is(&word, "push_macro") || token_is(&word, "pop_macro")) {
        save_or_restore_macro(preprocessor, operands, token_is(&word, "push_macro"), location);
        return true;
    } else if (token_is(&word, "GCC")) { /* a hint may not outlive its loop, which may be device code */
        return !operands.count || !(token_is(operands.items, "unroll") || token_is(operands.items, "ivdep"));
    } else {
        const char *text = word.name->text;
        return strncmp(text, "nv_", 3) != 0 && strncmp(text, "diag_", 5) != 0 && !token_is(&word, "hd_warning_disable");
    }
    return false;
}
