/* What stands on the host for kernels, device functions and device variables. The macros are those of
 * prelude/launch.hpp. */
#include "frontend/host/rewrite/rewriter.h"
#include "frontend/split/declarator.h"

static const Token *find_token(TokenRange tokens, TokenKind kind) {
    for (const Token *token = tokens.begin; token < tokens.end; token = token_skip(token))
        if (token->kind == kind) return token;
    return NULL;
}

static TokenRange specifiers_of(const Declaration *declaration, const DeclaredName *name) {
    const Token *header_end = declaration->template_header.end;
    return (TokenRange){header_end ? header_end : declaration->tokens.begin, name->token};
}

/* Constant evaluation and a deduced return type both need the real body. */
bool keeps_body(const Declaration *declaration) {
    if (declaration->flags & DECLARED_GLOBAL) return false;
    if (declaration->flags & DECLARED_CONSTEXPR) return true;
    const DeclaredName *function = declared_function(declaration);
    TokenRange specifiers = specifiers_of(declaration, function);
    const Token *query = find_token(specifiers, TOKEN_DECLTYPE);
    bool says_auto = find_token(specifiers, TOKEN_AUTO) || (query && query[2].kind == TOKEN_AUTO);
    return says_auto && !find_token((TokenRange){function->parameters.end, declaration->body.begin}, TOKEN_ARROW);
}

typedef struct {
    Buffer declarations, addresses, sizes;
} Parameters;

/* Also names the parameters that have no name. */
static Parameters list_parameters(Rewriter *rewriter, const DeclaredName *function) {
    Arena *arena = &rewriter->context->arena;
    Parameters list = {.declarations.arena = arena, .addresses.arena = arena, .sizes.arena = arena};
    const Token *end = function->parameters.end - 1;
    for (const Token *start = function->parameters.begin + 1; start < end;) {
        Scanner scanner = {.context = rewriter->context, .at = start, .end = end};
        DeclaredName parameter = scan_declarator(&scanner);
        scan_to_separator(&scanner);
        bool is_nothing = scanner.at == start + 1 && (start->kind == TOKEN_VOID || start->kind == TOKEN_ELLIPSIS);
        unsigned number = (unsigned)(start - function->parameters.begin);
        start = scanner.at + 1;
        if (is_nothing) continue;
        const char *name = parameter.name ? parameter.name->text : arena_format(arena, "__kcc_parameter%u", number);
        if (!parameter.name) insert_before(&rewriter->edits, parameter.token, name);
        TokenKind before = parameter.token[parameter.token[-1].kind == TOKEN_RESTRICT ? -2 : -1].kind;
        if (before == TOKEN_AMPERSAND || before == TOKEN_AND) { /* a reference is passed as a pointer */
            buffer_format(&list.declarations, "const volatile void *__kcc_pointer%u = __builtin_addressof(%s); ",
                          number, name);
            name = arena_format(arena, "__kcc_pointer%u", number);
        }
        const char *expansion = before == TOKEN_ELLIPSIS ? "..." : "";
        buffer_format(&list.addresses, "__builtin_addressof(%s)%s, ", name, expansion);
        buffer_format(&list.sizes, ", sizeof(decltype(%s))%s", name, expansion);
    }
    return list;
}

/* The new body has the array `__kcc_arguments`, which also keeps the parameters from being called unused. It ends in
 * the statement, or if there is a placeholder for the kernel's address, in a launch. */
static void replace_body(Rewriter *rewriter, const Declaration *declaration, const char *statement,
                         const char *placeholder) {
    Parameters list = list_parameters(rewriter, declared_function(declaration));
    Buffer *body = &list.declarations;
    buffer_format(body, "const volatile void *__kcc_arguments[] __attribute__((unused)) = {%s__null}; %s",
                  buffer_string(&list.addresses), statement);
    if (placeholder) buffer_format(body, "__kcc_launch(%s, 0%s);", placeholder, buffer_string(&list.sizes));
    delete_tokens(&rewriter->edits, (TokenRange){declaration->body.begin + 1, declaration->body.end - 1});
    insert_after(&rewriter->edits, declaration->body.begin, buffer_string(body));
}

/* Puts attributes that keep a function out of line in the place of its CUDA qualifier. */
static void replace_qualifier(Rewriter *rewriter, const Declaration *declaration, TokenKind kind,
                              const char *attributes) {
    TokenRange specifiers = specifiers_of(declaration, declared_function(declaration));
    const Token *qualifier = find_token(specifiers, kind), *forced = find_token(specifiers, TOKEN_FORCEINLINE);
    if (qualifier) replace_token(&rewriter->edits, qualifier, attributes);
    if (forced) replace_token(&rewriter->edits, forced, find_token(specifiers, TOKEN_INLINE) ? "" : "inline");
}

void write_kernel_stub(Rewriter *rewriter, const Declaration *declaration) {
    bool is_instance = declaration->flags & (DECLARED_TEMPLATE | DECLARED_SPECIALIZATION);
    replace_qualifier(rewriter, declaration, TOKEN_GLOBAL, "__kcc_opaque");
    replace_body(rewriter, declaration, "", is_instance ? "__kcc_this_instance" : "__kcc_this_kernel");
}

void write_device_function_stub(Rewriter *rewriter, ListedDeclaration listed) {
    const Declaration *declaration = listed.declaration;
    const DeclaredName *function = declared_function(declaration);
    uint32_t uses = name_uses(rewriter, function->name);
    bool is_free = !listed.class && range_is_empty(function->qualifier) && function->token->kind == TOKEN_IDENTIFIER &&
                   declaration->name_count == 1;
    bool is_constexpr = declaration->flags & DECLARED_CONSTEXPR;
    if (is_free && !(uses & NAME_ON_HOST)) {
        const Token *begin = declaration->tokens.begin;
        bool has_linkage_prefix = begin - rewriter->unit->tokens.begin >= 2 && begin[-1].kind == TOKEN_STRING;
        delete_tokens(&rewriter->edits, (TokenRange){has_linkage_prefix ? begin - 2 : begin, declaration->tokens.end});
        return;
    }
    /* The file that defines it may have no use for it on the host, and so drop it. */
    if (is_free && !(uses & NAME_WITH_BODY) && !(declaration->flags & (DECLARED_STATIC | DECLARED_INLINE)))
        insert_before(&rewriter->edits, specifiers_of(declaration, function).begin, "__attribute__((weak))");
    if (is_free && !(uses & NAME_IN_DUAL_CODE) && !is_constexpr)
        replace_qualifier(rewriter, declaration, TOKEN_DEVICE, "__kcc_device_only");
    if (declaration->kind != DECLARATION_FUNCTION || keeps_body(declaration)) return;
    /* The shadow of a device variable runs an empty constructor and destructor. */
    bool is_empty = declaration->body.begin->partner == 1;
    replace_body(rewriter, declaration, is_empty ? "" : "__builtin_trap();", NULL);
}

/* The host sees a managed variable as a reference, which the runtime binds. Its shadow only lends it a type. */
static void write_managed_references(Rewriter *rewriter, const Declaration *declaration) {
    Arena *arena = &rewriter->context->arena;
    if (declaration->flags & DECLARED_TEMPLATE)
        fail_unsupported(rewriter->context, declaration->tokens.begin->location,
                         "a __managed__ variable template is not supported");
    for (const DeclaredName *name = declaration->names; name < declaration->names + declaration->name_count; name++) {
        if (name->role != ROLE_OBJECT) continue;
        const char *shadow =
            arena_format(arena, "__kcc_managed%zu", (size_t)(name->token - rewriter->unit->tokens.begin));
        replace_token(&rewriter->edits, name->token, shadow);
        insert_after(&rewriter->edits, declaration->tokens.end - 1,
                     arena_format(arena, "extern decltype(%s) &%s; ", shadow, name->name->text));
    }
}

/* Only the address matters of a shadow that no host code names, and g++ is slow to read a long table. */
static void shorten_table(Rewriter *rewriter, const DeclaredName *name) {
    enum { LONG_TABLE = 1024 }; /* tokens */
    TokenRange value = name->initializer;
    const Token *bound = name->token + 1;
    if (value.end - value.begin < LONG_TABLE || bound->kind != TOKEN_LEFT_BRACKET ||
        name_uses(rewriter, name->name) & NAME_REPEATED)
        return;
    const Token *open = value.begin + (value.begin->kind == TOKEN_ASSIGN);
    if (open->kind != TOKEN_LEFT_BRACE) return;
    Scanner first = {.context = rewriter->context, .at = open + 1, .end = open + open->partner};
    scan_to_separator(&first);
    for (const Token *token = first.at; token < first.end; token++)
        if (token->kind == TOKEN_IDENTIFIER)
            return; /* it may be the only use of a kernel's instance, or of a static function */
    delete_tokens(&rewriter->edits, (TokenRange){bound + 1, bound + bound->partner});
    delete_tokens(&rewriter->edits, (TokenRange){first.at, first.end});
}

void write_shadow_variables(Rewriter *rewriter, const Declaration *declaration) {
    uint32_t flags = declaration->flags;
    const Token *qualifier = declaration->tokens.begin;
    while (qualifier < declaration->tokens.end && (qualifier->kind < TOKEN_DEVICE || qualifier->kind > TOKEN_MANAGED))
        qualifier = token_skip(qualifier);
    if (qualifier >= declaration->tokens.end || !declaration->name_count) return;
    const DeclaredName *last = &declaration->names[declaration->name_count - 1];
    if (last->role != ROLE_OBJECT) return;
    if (flags & DECLARED_MANAGED) write_managed_references(rewriter, declaration);
    if (flags & DECLARED_EXTERN && range_is_empty(last->initializer)) return;

    if (!(flags & DECLARED_MANAGED)) shorten_table(rewriter, last);
    bool is_registered = !(flags & (DECLARED_SHARED | DECLARED_MANAGED));
    bool has_storage_class = flags & (DECLARED_STATIC | DECLARED_EXTERN);
    replace_token(&rewriter->edits, qualifier,
                  is_registered       ? "__attribute__((used))"
                  : has_storage_class ? "__attribute__((unused))"
                                      : "static __attribute__((unused))");
}
