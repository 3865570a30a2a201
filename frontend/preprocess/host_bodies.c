/* Most of a CUDA file is the bodies of host functions, which the device side has no use for. They are passed over
 * without making tokens. One undeclared name is left in each, so that if it was needed after all, compiling it fails.
 */
#include "frontend/preprocess/preprocessor.h"

enum { DEEPEST_SKIPPED = 8 }; /* bounds how often the same text is searched for a closing brace */

/* `name(parameters) {` or `name(parameters) const {`, with nothing before it that device code could call it by. */
static bool opens_host_function(const Token *brace, const Token *first) {
    const Token *token = brace - 1;
    if (token > first && token->kind == TOKEN_CONST) token--;
    if (token <= first || token->kind != TOKEN_RIGHT_PAREN || (token += token->partner - 1) < first) return false;
    if (token->kind != TOKEN_IDENTIFIER || token_is(token, "requires")) return false;
    for (; token >= first; token += token->partner - 1) {
        switch (token->kind) {
        case TOKEN_SEMICOLON:
        case TOKEN_LEFT_BRACE:
        case TOKEN_RIGHT_BRACE: return token[1].kind != TOKEN_COMMA;
        case TOKEN_DEVICE:
        case TOKEN_GLOBAL:
        case TOKEN_CONSTEXPR:
        case TOKEN_LEFT_PAREN:
        case TOKEN_LEFT_BRACKET: return false;
        default: break;
        }
    }
    return true;
}

static bool is_intrusive(const char *text, size_t length) {
    return memmem(text, length, "__COUNTER__", 11) || memmem(text, length, "_Pragma", 7);
}

void note_macro_for_skipping(Preprocessor *preprocessor, const Macro *macro) {
    int depth = 0;
    for (const Token *token = macro->body; token < macro->body + macro->body_count && depth >= 0; token++)
        depth += (token->kind == TOKEN_LEFT_BRACE) - (token->kind == TOKEN_RIGHT_BRACE);
    if (depth || is_intrusive(macro->text, macro->length)) preprocessor->skips_host_bodies = false;
}

void note_kernel_for_skipping(Preprocessor *preprocessor) {
    const Token *first = preprocessor->output.items;
    for (const Token *token = &vector_last(&preprocessor->output); token >= first; token--) {
        if (token->kind == TOKEN_SEMICOLON || token->kind == TOKEN_RIGHT_BRACE) return;
        if (token->kind == TOKEN_TEMPLATE)
            preprocessor->skips_host_bodies = false; /* they say which instances there are */
    }
}

void skip_host_body(Preprocessor *preprocessor) {
    const Token *brace = &vector_last(&preprocessor->output);
    if (brace->flags & TOKEN_FROM_MACRO || omits_cccl(preprocessor) ||
        preprocessor->open_brackets.count > DEEPEST_SKIPPED)
        return;
    if (!opens_host_function(brace, preprocessor->output.items)) return;
    Lexer *lexer = &preprocessor->current->lexer;
    const char *end = lexer_find_closing_brace(lexer);
    if (!end) return;
    size_t length = (size_t)(end - lexer->cursor);
    /* A kernel in there, as after a missing brace, has to be reported. */
    if (is_intrusive(lexer->cursor, length) || memmem(lexer->cursor, length, "__global__", 10)) return;
    lexer->cursor = end;
    preprocessor->unit.last_skipped = preprocessor->output.count - 1;
    static const char skipped[] = "__kcc_host_code";
    Token name = {.name = intern_string(preprocessor->context, skipped),
                  .location = brace->location,
                  .length = sizeof skipped - 1,
                  .kind = TOKEN_IDENTIFIER,
                  .flags = TOKEN_IS_WORD};
    emit_token(preprocessor, &name);
}
