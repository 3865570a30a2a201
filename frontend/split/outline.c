/* Splits tokens into declarations. One ends at a semicolon, or at the brace that closes a function or a namespace. */
#include "frontend/split/outline.h"

#include "frontend/split/declarator.h"

enum { NAMESPACE_DEPTH_LIMIT = 256 };

typedef VECTOR(Declaration) Declarations;

typedef struct {
    const Name *class_name;
    uint32_t flags; /* that every declaration here inherits */
    uint32_t depth;
} Enclosure;

static void split(Context *context, TokenRange tokens, Enclosure enclosure, Declarations *declarations);

static TokenRange inside(const Token *brace) {
    return (TokenRange){brace + 1, brace + brace->partner};
}

static void add_name(Scanner *scanner, DeclaredName name) {
    if (!name.name) return;
    vector_reserve(&scanner->context->arena, &scanner->names, 1);
    vector_push(&scanner->context->arena, &scanner->names, name);
}

static void add_other_name(Scanner *scanner, DeclaredName name) {
    name.role = ROLE_OTHER;
    add_name(scanner, name);
}

static void skip_to_semicolon(Scanner *scanner) {
    while (scanner_kind(scanner) && scanner->at->kind != TOKEN_SEMICOLON) scanner->at = token_skip(scanner->at);
    if (scanner->at < scanner->end) scanner->at++;
}

static TokenRange take_group(Scanner *scanner) {
    TokenRange group = {scanner->at, token_skip(scanner->at)};
    scanner->at = group.end;
    return group;
}

static void scan_namespace(Scanner *scanner, Declaration *declaration, Enclosure enclosure) {
    Context *context = scanner->context;
    if (++enclosure.depth > NAMESPACE_DEPTH_LIMIT)
        fail(context, scanner->at->location, "namespaces nest deeper than the limit of %d", NAMESPACE_DEPTH_LIMIT);
    scanner->at++; /* `namespace`, or the `::` before a nested one */
    scan_attributes(scanner);
    if (scanner_kind(scanner) == TOKEN_IDENTIFIER) {
        add_other_name(scanner, (DeclaredName){.name = scanner->at->name, .token = scanner->at});
        scanner->at++;
    }
    scan_attributes(scanner);
    declaration->kind = DECLARATION_NAMESPACE;
    if (scanner_kind(scanner) == TOKEN_SCOPE) {
        Scanner inner = {.context = context, .at = scanner->at, .end = scanner->end};
        Declaration *member = NEW(&context->arena, Declaration);
        scan_namespace(&inner, member, enclosure);
        member->tokens = (TokenRange){scanner->at, inner.at};
        member->names = inner.names.items;
        member->name_count = inner.names.count;
        declaration->members = (Outline){member, 1};
        declaration->body = member->body;
        scanner->at = inner.at;
    } else if (scanner_kind(scanner) == TOKEN_LEFT_BRACE) {
        Declarations members = {0};
        declaration->body = take_group(scanner);
        split(context, inside(declaration->body.begin), enclosure, &members);
        declaration->members = (Outline){members.items, members.count};
    } else {
        declaration->kind = DECLARATION_NAMESPACE_ALIAS;
        skip_to_semicolon(scanner);
    }
}

static void scan_using(Scanner *scanner, Declaration *declaration) {
    scanner->at++;
    declaration->kind = DECLARATION_USING_DIRECTIVE;
    while (scanner_kind(scanner) && scanner->at->kind != TOKEN_NAMESPACE) {
        if (scanner->at->kind == TOKEN_TYPENAME) scanner->at++;
        add_other_name(scanner, scan_name(scanner));
        scan_attributes(scanner);
        declaration->kind = scanner_kind(scanner) == TOKEN_ASSIGN ? DECLARATION_ALIAS : DECLARATION_USING;
        if (scanner_kind(scanner) != TOKEN_COMMA) break;
        scanner->at++;
    }
    skip_to_semicolon(scanner);
}

static void scan_template_headers(Scanner *scanner, Declaration *declaration) {
    const Token *start = scanner->at;
    if (start->kind == TOKEN_EXTERN && start[1].kind == TOKEN_TEMPLATE) {
        scanner->flags |= DECLARED_EXTERN;
        scanner->at++;
    }
    while (scanner_kind(scanner) == TOKEN_TEMPLATE) {
        const Token *less = ++scanner->at;
        const Token *after = less->kind == TOKEN_LESS ? skip_template_brackets(less, scanner->end) : NULL;
        if (!after) {
            scanner->flags |= DECLARED_INSTANTIATION;
            return;
        }
        scanner->flags |= after == less + 2 ? DECLARED_SPECIALIZATION : DECLARED_TEMPLATE;
        if (token_is(after, "requires")) after = skip_requires_clause(after, scanner->end);
        scanner->at = after;
        declaration->template_header = (TokenRange){start, after};
    }
}

/* In `: a(1), b{2} { ... }` the body is the first brace that does not follow a name. */
static void scan_member_initializers(Scanner *scanner, Declaration *declaration) {
    const Token *start = scanner->at;
    for (TokenKind kind; (kind = scanner_kind(scanner)) && kind != TOKEN_SEMICOLON;
         scanner->at = token_skip(scanner->at)) {
        TokenKind before = scanner->at[-1].kind;
        if (kind == TOKEN_LEFT_BRACE &&
            (before == TOKEN_RIGHT_PAREN || before == TOKEN_RIGHT_BRACE || before == TOKEN_ELLIPSIS))
            break;
    }
    declaration->initializers = (TokenRange){start, scanner->at};
}

static void scan_body(Scanner *scanner, Declaration *declaration) {
    declaration->kind = DECLARATION_FUNCTION;
    declaration->body = take_group(scanner);
    while (scanner_kind(scanner) == TOKEN_CATCH && scanner->at[1].kind == TOKEN_LEFT_PAREN) {
        scanner->at = token_skip(scanner->at + 1);
        if (scanner_kind(scanner) == TOKEN_LEFT_BRACE) take_group(scanner);
    }
}

/* A macro from a header that was not read may stand for a whole declaration, with no semicolon after it. */
static bool starts_next_declaration(const Token *token) {
    switch (token->kind) {
    case TOKEN_TEMPLATE: return token[-1].kind != TOKEN_SCOPE;
    case TOKEN_GLOBAL:
    case TOKEN_CONSTANT:
    case TOKEN_NAMESPACE:
    case TOKEN_USING:
    case TOKEN_TYPEDEF:
    case TOKEN_STATIC:
    case TOKEN_EXTERN:
    case TOKEN_PUBLIC:
    case TOKEN_PRIVATE: return true;
    case TOKEN_DEVICE:
    case TOKEN_HOST:
    case TOKEN_STRUCT:
    case TOKEN_CLASS:
    case TOKEN_VOID:
    case TOKEN_INT: return token->flags & TOKEN_STARTS_LINE && token[-1].kind == TOKEN_RIGHT_PAREN;
    default: return false;
    }
}

/* Reads what follows a declarator. Returns whether another declarator comes next. */
static bool scan_declarator_tail(Scanner *scanner, Declaration *declaration, DeclaredName *name) {
    bool takes_body = name->role == ROLE_FUNCTION || (!name->name && scanner->at[-1].kind == TOKEN_RIGHT_PAREN);
    for (TokenKind kind; (kind = scanner_kind(scanner));) {
        const Token *start = scanner->at;
        if (kind == TOKEN_SEMICOLON || kind == TOKEN_COMMA) return scanner->at++->kind == TOKEN_COMMA;
        if (kind == TOKEN_LEFT_BRACE && (takes_body || start[-1].kind == TOKEN_RIGHT_PAREN)) {
            scan_body(scanner, declaration);
            return false;
        }
        if (kind == TOKEN_COLON && takes_body) {
            scan_member_initializers(scanner, declaration);
        } else if (kind == TOKEN_ASSIGN || kind == TOKEN_LEFT_BRACE) {
            scan_to_separator(scanner);
            name->initializer = (TokenRange){start, scanner->at};
        } else if (start > declaration->tokens.begin && starts_next_declaration(start)) {
            return false;
        } else if (token_is(start, "requires")) {
            scanner->at = skip_requires_clause(start, scanner->end);
        } else if (kind == TOKEN_IDENTIFIER) {
            scan_name(scanner);
        } else {
            if (kind == TOKEN_DEVICE || kind == TOKEN_HOST)
                scanner->flags |= kind == TOKEN_HOST ? DECLARED_HOST : DECLARED_DEVICE;
            scanner->at = token_skip(start);
        }
    }
    return false;
}

static void scan_declarators(Scanner *scanner, Declaration *declaration) {
    for (bool more = true; more;) {
        DeclaredName name = scan_declarator(scanner);
        more = scanner->at > declaration->tokens.begin ? scan_declarator_tail(scanner, declaration, &name)
                                                       : (skip_to_semicolon(scanner), false);
        add_name(scanner, name);
    }
    declaration->class_body = scanner->class_body;
}

static Declaration scan_declaration(Scanner *scanner, Enclosure enclosure) {
    Declaration declaration = {.tokens.begin = scanner->at};
    scan_template_headers(scanner, &declaration);
    if (scanner_kind(scanner) == TOKEN_INLINE && scanner->at[1].kind == TOKEN_NAMESPACE) {
        scanner->flags |= DECLARED_INLINE;
        scanner->at++;
    }
    switch (scanner_kind(scanner)) {
    case TOKEN_NAMESPACE: scan_namespace(scanner, &declaration, enclosure); break;
    case TOKEN_USING: scan_using(scanner, &declaration); break;
    case TOKEN_STATIC_ASSERT:
        declaration.kind = DECLARATION_STATIC_ASSERT;
        skip_to_semicolon(scanner);
        break;
    case TOKEN_PUBLIC:
    case TOKEN_PROTECTED:
    case TOKEN_PRIVATE:
        declaration.kind = DECLARATION_ACCESS;
        scanner->at += scanner->at[1].kind == TOKEN_COLON ? 2 : 1;
        break;
    default: scan_declarators(scanner, &declaration);
    }
    declaration.tokens.end = scanner->at;
    declaration.flags = scanner->flags;
    declaration.names = scanner->names.items;
    declaration.name_count = scanner->names.count;
    return declaration;
}

/* Host code is never parsed, so a mistake that makes a kernel look like some would silently drop it. */
static void check_for_lost_kernel(Context *context, const Declaration *declaration, const Token *limit) {
    TokenRange tokens = declaration->tokens;
    bool has_body = tokens.end[-1].kind == TOKEN_RIGHT_BRACE;
    if (!(declaration->flags & DECLARED_GLOBAL) || (has_body && declaration->flags & DECLARED_TYPEDEF)) {
        for (const Token *token = tokens.begin; token < tokens.end; token = token_skip(token))
            if (token->kind == TOKEN_GLOBAL && token > tokens.begin && token[-1].kind != TOKEN_ASSIGN)
                fail(context, token->location, "expected ';' before '__global__'");
        return;
    }
    if (has_body && (!declaration->name_count || declaration->names[declaration->name_count - 1].role != ROLE_FUNCTION))
        fail(context, tokens.begin->location, "expected a kernel of the form '__global__ void name(parameters)'");
    if (!has_body && tokens.end < limit && tokens.end->kind == TOKEN_LEFT_BRACE)
        fail(context, tokens.end[-1].location, "this ';' parts the kernel from its body");
}

static void split(Context *context, TokenRange tokens, Enclosure enclosure, Declarations *declarations) {
    for (const Token *at = tokens.begin; at < tokens.end;) {
        Enclosure here = enclosure;
        if (at->kind == TOKEN_SEMICOLON) {
            at++;
            continue;
        }
        if (at->kind == TOKEN_EXTERN && at[1].kind == TOKEN_STRING && at + 2 < tokens.end) {
            here.flags = at[1].length == 3 ? DECLARED_EXTERN_C : 0;
            at += 2;
            if (at->kind == TOKEN_LEFT_BRACE) {
                if (++here.depth > NAMESPACE_DEPTH_LIMIT)
                    fail(context, at->location, "linkage blocks nest deeper than the limit of %d",
                         NAMESPACE_DEPTH_LIMIT);
                split(context, inside(at), here, declarations);
                at = token_skip(at);
                continue;
            }
            here.flags |= DECLARED_EXTERN;
        }
        Scanner scanner = {
            .context = context, .at = at, .end = tokens.end, .class_name = here.class_name, .flags = here.flags};
        vector_push(&context->arena, declarations, scan_declaration(&scanner, enclosure));
        check_for_lost_kernel(context, &vector_last(declarations), tokens.end);
        at = scanner.at;
    }
}

Outline outline_namespace(Context *context, TokenRange tokens) {
    Declarations declarations = {0};
    split(context, tokens, (Enclosure){0}, &declarations);
    return (Outline){declarations.items, declarations.count};
}

Outline outline_class(Context *context, TokenRange body, const Name *class_name) {
    Declarations declarations = {0};
    split(context, inside(body.begin), (Enclosure){.class_name = class_name}, &declarations);
    return (Outline){declarations.items, declarations.count};
}

TokenRange declaration_proper(const Declaration *declaration) {
    TokenRange tokens = declaration->tokens;
    if (!range_is_empty(declaration->template_header)) tokens.begin = declaration->template_header.end;
    if (tokens.end[-1].kind == TOKEN_SEMICOLON) tokens.end--;
    return tokens;
}

const Token *guide_name(const Declaration *declaration) {
    if (declaration->kind != DECLARATION_SIMPLE) return NULL;
    const Token *name = declaration_proper(declaration).begin;
    while (name->kind == TOKEN_HOST || name->kind == TOKEN_DEVICE || name->kind == TOKEN_EXPLICIT) name++;
    return name->kind == TOKEN_IDENTIFIER && name[1].kind == TOKEN_LEFT_PAREN &&
                   token_skip(name + 1)->kind == TOKEN_ARROW
               ? name
               : NULL;
}
