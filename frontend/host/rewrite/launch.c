/* Launches. `k<<<g, b>>>(x)` becomes `(__cudaPushCallConfiguration(g, b) ? (void)0 : k(x))`, so that the host compiler
 * resolves overloads, deduces template arguments and converts the arguments. */
#include "frontend/host/rewrite/rewriter.h"

/* The `<` that matches this `>`, or NULL. */
static const Token *template_bracket_before(const Token *greater, const Token *first) {
    int depth = 0;
    for (const Token *at = greater; at > first && at->kind != TOKEN_SEMICOLON && !token_opens(at);
         at += at->partner - 1) {
        if (at->kind == TOKEN_GREATER) depth++;
        if (at->kind == TOKEN_LESS && at[-1].flags & TOKEN_IS_WORD && --depth == 0) return at;
    }
    return NULL;
}

static bool is_cast(TokenKind kind) {
    return kind == TOKEN_STATIC_CAST || kind == TOKEN_REINTERPRET_CAST;
}

static bool ends_operand(const Token *token) {
    if (token->kind == TOKEN_RIGHT_PAREN) { /* unless it ends the head of a statement */
        TokenKind before = token[token->partner - 1].kind;
        return before != TOKEN_IF && before != TOKEN_FOR && before != TOKEN_WHILE && before != TOKEN_CONSTEXPR &&
               before != TOKEN_SWITCH;
    }
    return token->kind == TOKEN_IDENTIFIER || token->kind == TOKEN_RIGHT_BRACKET || token->kind == TOKEN_GREATER ||
           token->kind == TOKEN_THIS || is_cast(token->kind);
}

const Token *postfix_expression_start(const Token *end, const Token *first) {
    const Token *start = end;
    while (start > first + 1 && ends_operand(start - 1)) {
        const Token *last = start - 1;
        start = last->kind == TOKEN_GREATER ? template_bracket_before(last, first) : last + last->partner;
        if (!start) return end;
        if (!(last->flags & TOKEN_IS_WORD)) continue;
        if (start[-1].kind == TOKEN_TEMPLATE) start--;
        TokenKind before = start[-1].kind;
        if (before != TOKEN_SCOPE && before != TOKEN_DOT && before != TOKEN_ARROW) break;
        start--;
        if (before == TOKEN_SCOPE && start[-1].kind == TOKEN_RIGHT_PAREN) break;
    }
    return start;
}

const Token *launch_arguments(Context *context, const Token *open) {
    const Token *at = open + 1;
    for (; at->kind != TOKEN_END && at->kind != TOKEN_SEMICOLON && at->partner >= 0; at = token_skip(at)) {
        if (at[0].kind != TOKEN_GREATER || at[1].kind != TOKEN_GREATER || at[2].kind != TOKEN_GREATER) continue;
        if (at[3].kind == TOKEN_LEFT_PAREN) return at + 3;
        if (at[3].kind != TOKEN_GREATER) break;
    }
    fail(context, open->location, "expected '>>>' and the kernel's arguments after this launch configuration");
}

static void rewrite_launch(Rewriter *rewriter, const Token *open) {
    Context *context = rewriter->context;
    TokenRange callee = {postfix_expression_start(open, rewriter->unit->tokens.begin), open};
    if (range_is_empty(callee)) fail(context, open->location, "expected a kernel before '<<<'");
    const Token *arguments = launch_arguments(context, open), *close = arguments - 3;
    delete_tokens(&rewriter->edits, callee);
    replace_token(&rewriter->edits, open, "(__cudaPushCallConfiguration(");
    delete_tokens(&rewriter->edits, (TokenRange){close, arguments});
    insert_before(&rewriter->edits, arguments,
                  arena_format(&context->arena, ") ? (void)0 : %s", spell_tokens(context, callee)));
    insert_after(&rewriter->edits, arguments + arguments->partner, ")");
}

void rewrite_launches(Rewriter *rewriter) {
    for (const Token *token = rewriter->unit->tokens.begin; token < rewriter->unit->tokens.end; token++)
        if (token->kind == TOKEN_LAUNCH && !edit_of(&rewriter->edits, token)->is_deleted)
            rewrite_launch(rewriter, token);
}

static bool starts_statement(const Token *token) {
    TokenKind before = token[-1].kind;
    return before == TOKEN_SEMICOLON || before == TOKEN_LEFT_BRACE || before == TOKEN_RIGHT_BRACE ||
           before == TOKEN_RIGHT_PAREN || before == TOKEN_ELSE;
}

/* A local variable or a parameter could hide the kernel. */
static bool may_be_declared_before(const Token *use, const Token *first) {
    for (const Token *token = first + 1; token < use; token++) {
        if (token->kind != TOKEN_IDENTIFIER || token->name != use->name) continue;
        TokenKind before = token[-1].kind;
        bool follows_type = token[-1].flags & TOKEN_IS_WORD || before == TOKEN_STAR || before == TOKEN_AMPERSAND ||
                            before == TOKEN_AND || before == TOKEN_GREATER;
        if (follows_type && token[1].kind != TOKEN_LAUNCH) return true;
    }
    return false;
}

void check_kernel_calls(Rewriter *rewriter, TokenRange host_body) {
    for (const Token *token = host_body.begin; token < host_body.end; token++) {
        if (token->kind != TOKEN_IDENTIFIER || token[1].kind != TOKEN_LEFT_PAREN || !starts_statement(token)) continue;
        if ((name_uses(rewriter, token->name) & (NAME_OF_KERNEL | NAME_OF_OTHER)) != NAME_OF_KERNEL) continue;
        const Token *before = host_body.begin - 1;
        if (may_be_declared_before(token, before + before->partner)) continue;
        fail(rewriter->context, token->location,
             "'%s' is a kernel, so a call of it needs a launch configuration: %s<<<grid, block>>>(...)",
             token->name->text, token->name->text);
    }
}
