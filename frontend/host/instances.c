/* Any doubt leaves the question to the host compiler. */
#include "frontend/host/instances.h"

#include "frontend/split/declaration_list.h"
#include "frontend/split/declarator.h"
#include "support/map.h"

static bool is_kernel_template(const Declaration *declaration) {
    return declaration->flags & DECLARED_GLOBAL && declaration->flags & DECLARED_TEMPLATE &&
           declared_function(declaration);
}

static bool defines_kernel_template(Outline outline, bool only_in_namespaces) {
    for (const Declaration *declaration = outline.items; declaration < outline.items + outline.count; declaration++) {
        bool is_template = declaration->flags & (DECLARED_TEMPLATE | DECLARED_SPECIALIZATION);
        if (is_template && declaration->flags & DECLARED_GLOBAL && declaration->kind == DECLARATION_FUNCTION &&
            !only_in_namespaces)
            return true;
        if (defines_kernel_template(declaration->members, false)) return true;
    }
    return false;
}

bool has_kernel_templates(Context *context, const TranslationUnit *unit) {
    for (const Token *token = unit->tokens.begin; token < unit->tokens.end; token++)
        if (token->kind == TOKEN_TEMPLATE)
            return defines_kernel_template(outline_namespace(context, unit->tokens), false);
    return false;
}

/* The number of items between the angle brackets, or -1 if one is a pack. */
static int count_items(Context *context, TokenRange brackets) {
    int count = 0;
    for (const Token *token = brackets.begin; token < brackets.end; token++)
        if (token->kind == TOKEN_ELLIPSIS) return -1;
    for (Scanner list = {.context = context, .at = brackets.begin + 1, .end = brackets.end - 1}; list.at < list.end;
         list.at++, count++)
        scan_to_separator(&list);
    return count;
}

/* `const int N = 4;`, `static constexpr ...`, `int const ...`, a typedef or an alias. */
static bool declares_constant_or_type(const Token *statement) {
    if (statement->kind == TOKEN_TYPEDEF || statement->kind == TOKEN_USING) return true;
    for (; statement->flags & TOKEN_IS_WORD; statement++)
        if (statement->kind == TOKEN_CONST || statement->kind == TOKEN_CONSTEXPR) return true;
    return false;
}

/* Copies those of the scopes that are open at the use. Returns NULL if a scope declares a class or an enumeration. */
static const char *copy_locals(Context *context, TokenRange body, const Token *use) {
    Buffer text = {.arena = &context->arena};
    for (const Token *token = body.begin, *statement = token; token && token < use;) {
        if (token->kind == TOKEN_ENUM ||
            ((token->kind == TOKEN_STRUCT || token->kind == TOKEN_CLASS) && token[2].kind == TOKEN_LEFT_BRACE))
            return NULL;
        if (token->kind == TOKEN_SEMICOLON && declares_constant_or_type(statement))
            buffer_text(&text, spell_tokens(context, (TokenRange){statement, token + 1}));
        bool is_open = token_skip(token) > use;
        bool ends_block = token->kind == TOKEN_LEFT_BRACE && !declares_constant_or_type(statement);
        if (token->kind == TOKEN_SEMICOLON || is_open || ends_block)
            statement = is_open ? token + 1 : token_skip(token);
        token = is_open ? token + 1 : token_skip(token);
    }
    return buffer_string(&text);
}

/* The mangled name of an instance spells such a computation out, which only the host compiler does. */
static bool may_compute_in_signature(const Declaration *kernel) {
    TokenRange parameters = declared_function(kernel)->parameters;
    for (const Token *token = kernel->template_header.end; token < parameters.end; token++) {
        if (token->kind == TOKEN_LAUNCH_BOUNDS) token = token_skip(token + 1);
        if (token->kind == TOKEN_LESS || token->kind == TOKEN_TYPENAME || token->kind == TOKEN_DECLTYPE) return true;
        if (token->kind == TOKEN_LEFT_BRACKET && token->partner > 2) return true;
    }
    return false;
}

static bool is_written_out(Context *context, const Declaration *user, const Declaration *kernel, TokenRange use) {
    const DeclaredName *function = declared_function(user);
    bool is_plain_function = function && range_is_empty(function->qualifier) && !(user->flags & DECLARED_TEMPLATE);
    if (!use.end || !is_plain_function || may_compute_in_signature(kernel)) return false;
    TokenRange arguments = {use.begin + 1, use.end},
               parameters = {kernel->template_header.begin + 1, kernel->template_header.end};
    int count = count_items(context, parameters);
    return count >= 0 && count == count_items(context, arguments);
}

bool find_written_instances(Context *context, const TranslationUnit *unit, Instances *instances) {
    Outline outline = outline_namespace(context, unit->tokens);
    if (defines_kernel_template(outline, true)) return false;
    const Declaration *end = outline.items + outline.count;
    Map kernels = {0};
    for (const Declaration *user = outline.items; user < end; user++) {
        const DeclaredName *own = is_kernel_template(user) ? declared_function(user) : NULL;
        if (own) map_put_pointer(&context->arena, &kernels, own->name, user);
        for (const Token *token = user->tokens.begin; token < user->tokens.end; token++) {
            const Declaration *kernel = token->kind == TOKEN_IDENTIFIER ? map_get_pointer(&kernels, token->name) : NULL;
            if (!kernel || (own && token == own->token)) continue;
            TokenRange use = {token,
                              token[1].kind == TOKEN_LESS ? skip_template_brackets(token + 1, user->tokens.end) : NULL};
            Instance instance = {
                is_written_out(context, user, kernel, use) ? copy_locals(context, user->body, token) : NULL, NULL};
            if (!instance.locals) return false;
            instance.expression = spell_tokens(context, use);
            if (!(user->flags & DECLARED_EXTERN && user->flags & DECLARED_INSTANTIATION))
                vector_push(&context->arena, instances, instance);
        }
    }
    return true;
}
