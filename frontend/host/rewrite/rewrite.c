/* Makes a CUDA file into plain C++: kernels become stubs that launch them, device variables become shadows whose
 * addresses name them, and device functions go, or lose their bodies if the host text names them. */
#include "frontend/host/rewrite/rewriter.h"

static void note_name(Rewriter *rewriter, const Name *name, uint32_t use) {
    map_put_pointer(&rewriter->context->arena, &rewriter->names, name,
                    (void *)(uintptr_t)(name_uses(rewriter, name) | use));
}

static void note_declared_names(Rewriter *rewriter, const Declaration *declaration) {
    uint32_t use = declaration->flags & DECLARED_GLOBAL ? NAME_OF_KERNEL : NAME_OF_OTHER;
    if (declaration->kind == DECLARATION_FUNCTION) use |= NAME_WITH_BODY;
    for (uint32_t i = 0; i < declaration->name_count; i++) note_name(rewriter, declaration->names[i].name, use);
}

static void note_mentions(Rewriter *rewriter, TokenRange tokens, uint32_t use) {
    for (const Token *token = tokens.begin; token < tokens.end; token++) {
        if (token->kind == TOKEN_RIGHT_BRACKET && token[1].kind == TOKEN_DEVICE)
            use |= NAME_IN_DUAL_CODE; /* a lambda */
        if (token->kind == TOKEN_IDENTIFIER)
            note_name(rewriter, token->name,
                      use | (name_uses(rewriter, token->name) & NAME_ON_HOST ? NAME_REPEATED : 0));
    }
}

static void note_mentions_in(Rewriter *rewriter, ListedDeclaration listed) {
    const Declaration *declaration = listed.declaration;
    const DeclaredName *function = declared_function(declaration);
    bool is_dual = declaration->flags & (DECLARED_DEVICE | DECLARED_CONSTEXPR | DECLARED_TEMPLATE) || listed.class;
    uint32_t use = NAME_ON_HOST | (is_dual ? NAME_IN_DUAL_CODE : 0);
    TokenRange tokens = declaration->tokens;
    if (function && (declaration->flags & DECLARED_GLOBAL || is_device_only(declaration))) {
        tokens.begin = function->token + range_is_empty(function->qualifier); /* or it names an earlier declaration */
        if (declaration->kind == DECLARATION_FUNCTION && !keeps_body(declaration)) tokens.end = declaration->body.begin;
        note_mentions(rewriter, (TokenRange){declaration->tokens.begin, function->token}, use);
    } else if (!range_is_empty(declaration->class_body)) { /* its members are declarations of their own */
        note_mentions(rewriter, (TokenRange){tokens.begin, declaration->class_body.begin}, use);
        tokens.begin = declaration->class_body.end;
    }
    note_mentions(rewriter, tokens, use);
}

static bool is_deduction_guide(const Declaration *declaration) {
    const Token *token =
        declaration->template_header.end ? declaration->template_header.end : declaration->tokens.begin;
    while (token->kind == TOKEN_HOST || token->kind == TOKEN_DEVICE || token->kind == TOKEN_EXPLICIT) token++;
    return token->kind == TOKEN_IDENTIFIER && token[1].kind == TOKEN_LEFT_PAREN &&
           token_skip(token + 1)->kind == TOKEN_ARROW;
}

static void rewrite_declaration(Rewriter *rewriter, ListedDeclaration listed) {
    const Declaration *declaration = listed.declaration;
    if (is_deduction_guide(declaration)) return;
    if (declaration->flags & DECLARED_GLOBAL) {
        if (declaration->kind == DECLARATION_FUNCTION && declared_function(declaration))
            write_kernel_stub(rewriter, declaration);
    } else if (declared_function(declaration)) {
        if (is_device_only(declaration))
            write_device_function_stub(rewriter, listed);
        else if (!listed.class)
            check_kernel_calls(rewriter, declaration->body);
    } else if (declaration->flags & (DECLARED_DEVICE | DECLARED_CONSTANT | DECLARED_SHARED | DECLARED_MANAGED)) {
        if (!listed.class && !(declaration->flags & DECLARED_TYPEDEF)) write_shadow_variables(rewriter, declaration);
    }
}

/* nvcc lets a class have attributes of both syntaxes, and g++ before version 13 does not. */
static void drop_mixed_deprecations(Rewriter *rewriter) {
    for (const Token *token = rewriter->unit->tokens.begin + 1; token < rewriter->unit->tokens.end; token++) {
        if (token->kind != TOKEN_LEFT_BRACKET || token[1].kind != TOKEN_LEFT_BRACKET ||
            !token_is(token + 2, "deprecated"))
            continue;
        if (token[-1].kind == TOKEN_RIGHT_PAREN || token_skip(token)->kind == TOKEN_ATTRIBUTE)
            delete_tokens(&rewriter->edits, (TokenRange){token, token_skip(token)});
    }
}

/* `using Scan = Scan<T>;` in a class, which nvcc allows. */
static bool redeclares_template(ListedDeclaration listed) {
    const Declaration *declaration = listed.declaration;
    const Token *first = declaration->tokens.begin;
    if (!listed.class || declaration->name_count != 1 || (first->kind != TOKEN_USING && first->kind != TOKEN_TYPEDEF))
        return false;
    const Token *type = first + (declaration->kind == DECLARATION_ALIAS ? 3 : 1);
    return type->kind == TOKEN_IDENTIFIER && type->name == declaration->names->name && type[1].kind == TOKEN_LESS;
}

HostSource host_rewrite(Context *context, const TranslationUnit *unit, const HostOptions *options) {
    Rewriter rewriter = {.context = context, .unit = unit, .options = options, .edits = edits_new(context, unit)};
    rewriter.declarations = list_declarations(context, unit->tokens);
    drop_mixed_deprecations(&rewriter);
    FOR_EACH (ListedDeclaration, listed, &rewriter.declarations) note_declared_names(&rewriter, listed.declaration);
    FOR_EACH (ListedDeclaration, listed, &rewriter.declarations) note_mentions_in(&rewriter, listed);
    FOR_EACH (ListedDeclaration, listed, &rewriter.declarations) rewrite_declaration(&rewriter, listed);

    HostSource source = {
        .standard_headers.arena = &context->arena, .runtime.arena = &context->arena, .text.arena = &context->arena};
    FOR_EACH (ListedDeclaration, listed, &rewriter.declarations) source.needs_leniency |= redeclares_template(listed);
    write_standard_headers(&rewriter, &source.standard_headers);
    write_runtime(&rewriter, &source.runtime);
    mark_as_system_header(&rewriter, &source.text);
    write_closures(&rewriter, &source.text);
    rewrite_launches(&rewriter);
    write_device_declarations(&rewriter, &source.text);
    edits_apply(&rewriter.edits, &source.text);
    return source;
}
