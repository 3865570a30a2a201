/* A declaration has one type, so the first name met before any type is that type, and a name met after one is what is
 * declared. Constructors, destructors and conversion functions, which have no type, show by their form. */
#include "frontend/split/declarator.h"

/* The last two keep a long run of comparisons from being searched again for each of them. */
enum { DECLARATOR_DEPTH_LIMIT = 256, DEEPEST_ANGLES = 512, LONGEST_AROUND_COMPARISON = 1024 };

static bool is_type_keyword(TokenKind kind) {
    return kind >= TOKEN_VOID && kind <= TOKEN_INT128;
}

static bool may_name_template(const Token *token) {
    return token->kind == TOKEN_IDENTIFIER || token->kind == TOKEN_TEMPLATE || token->kind == TOKEN_STATIC_CAST ||
           token->kind == TOKEN_REINTERPRET_CAST || token->kind == TOKEN_CONST_CAST ||
           token->kind == TOKEN_DYNAMIC_CAST;
}

/* Whether the template header that `less` opens declares this name as a value, as in `template <int N, bool = N < M>`.
 */
static bool is_value_parameter(const Token *less, const Token *name) {
    if (less[-1].kind != TOKEN_TEMPLATE || name->kind != TOKEN_IDENTIFIER || name[-1].kind == TOKEN_SCOPE) return false;
    for (const Token *at = less + 2; at < name && at - less < LONGEST_AROUND_COMPARISON; at = token_skip(at)) {
        bool follows_type =
            at[-1].kind == TOKEN_IDENTIFIER || at[-1].kind == TOKEN_AUTO || is_type_keyword(at[-1].kind);
        if (at->kind == TOKEN_IDENTIFIER && at->name == name->name && follows_type &&
            (at[1].kind == TOKEN_COMMA || at[1].kind == TOKEN_ASSIGN))
            return true;
    }
    return false;
}

/* `N < 3` and `N < M ?` are comparisons unless the brackets only close the other way. */
static const Token *match_angles(const Token *less, const Token *end, bool numbers_nest) {
    int depth = 1;
    for (const Token *at = less + 1; at < end && at->kind != TOKEN_SEMICOLON; at = token_skip(at)) {
        if (at->kind == TOKEN_LESS && may_name_template(at - 1) && (numbers_nest || at[1].kind != TOKEN_NUMBER) &&
            !is_value_parameter(less, at - 1))
            depth++;
        if (at->kind == TOKEN_GREATER && --depth == 0) return at + 1;
        bool ends_function = at->kind == TOKEN_LEFT_BRACE && at[-1].kind == TOKEN_RIGHT_PAREN;
        bool is_too_far = depth > DEEPEST_ANGLES || (!numbers_nest && at - less > LONGEST_AROUND_COMPARISON);
        if (ends_function || is_too_far || at->kind == TOKEN_LAUNCH) break;
    }
    return NULL;
}

const Token *skip_template_brackets(const Token *less, const Token *end) {
    const Token *after = match_angles(less, end, true);
    return after ? after : match_angles(less, end, false);
}

static bool accept(Scanner *scanner, TokenKind kind) {
    if (scanner_kind(scanner) != kind) return false;
    scanner->at = token_skip(scanner->at);
    return true;
}

static void skip_template_arguments(Scanner *scanner) {
    if (scanner_kind(scanner) != TOKEN_LESS) return;
    const Token *after = skip_template_brackets(scanner->at, scanner->end);
    if (after) scanner->at = after;
}

bool scan_attributes(Scanner *scanner) {
    const Token *start = scanner->at;
    while (scanner->at < scanner->end) {
        if (accept(scanner, TOKEN_ASM)) /* a label, which says nothing of what is declared either */
            accept(scanner, TOKEN_LEFT_PAREN);
        else if (token_skip_attribute(scanner->at) != scanner->at)
            scanner->at = token_skip_attribute(scanner->at);
        else
            break;
    }
    return scanner->at != start;
}

void scan_to_separator(Scanner *scanner) {
    const Token *plain_until = scanner->at; /* no `<` before this has a match, so none is searched for twice */
    for (TokenKind kind; (kind = scanner_kind(scanner)) && kind != TOKEN_COMMA && kind != TOKEN_SEMICOLON;) {
        const Token *after = NULL;
        if (kind == TOKEN_LESS && scanner->at >= plain_until && may_name_template(scanner->at - 1)) {
            after = skip_template_brackets(scanner->at, scanner->end);
            if (!after) plain_until = scanner->at + 64 < scanner->end ? scanner->at + 64 : scanner->end;
            for (const Token *at = scanner->at; after && at < after; at = token_skip(at))
                if (at->kind == TOKEN_ASSIGN) after = NULL; /* a = b < c, d = e > f */
        }
        scanner->at = after ? after : token_skip(scanner->at);
    }
}

static Name *scan_operator_name(Scanner *scanner) {
    Buffer text = {.arena = &scanner->context->arena};
    const Token *first = ++scanner->at;
    buffer_text(&text, "operator");
    TokenKind kind = scanner_kind(scanner);
    if (kind == TOKEN_NEW || kind == TOKEN_DELETE) {
        scanner->at++;
        accept(scanner, TOKEN_LEFT_BRACKET);
    } else if (kind == TOKEN_STRING) {
        scanner->at++;
        accept(scanner, TOKEN_IDENTIFIER);
        return intern_string(scanner->context, "operator\"\"");
    } else if (kind >= TOKEN_LEFT_PAREN && kind <= TOKEN_PASTE && kind != TOKEN_SCOPE) {
        scanner->at = first + (first->partner == 1 || first->flags & TOKEN_JOINED ? 2 : !token_opens(first));
    } else {
        while ((kind = scanner_kind(scanner)) && kind != TOKEN_LEFT_PAREN && kind != TOKEN_SEMICOLON) {
            scanner->at = token_skip(scanner->at);
            if (kind == TOKEN_DECLTYPE) accept(scanner, TOKEN_LEFT_PAREN);
            skip_template_arguments(scanner);
        }
        first = scanner->at;
    }
    for (; first < scanner->at; first++) buffer_text(&text, token_kind_text(first->kind));
    return intern(scanner->context, text.items, text.count);
}

DeclaredName scan_name(Scanner *scanner) {
    DeclaredName found = {.qualifier = {scanner->at, scanner->at}};
    accept(scanner, TOKEN_SCOPE);
    do {
        found.qualifier.end = scanner->at;
        accept(scanner, TOKEN_TEMPLATE);
        found.token = scanner->at;
        found.name = NULL;
        if (scanner_kind(scanner) == TOKEN_OPERATOR) {
            found.name = scan_operator_name(scanner);
            skip_template_arguments(scanner);
            break;
        }
        bool is_destructor = accept(scanner, TOKEN_TILDE);
        if (scanner_kind(scanner) != TOKEN_IDENTIFIER) break; /* the `*` of a pointer to member */
        found.name = scanner->at++->name;
        if (is_destructor)
            found.name =
                intern_string(scanner->context, arena_format(&scanner->context->arena, "~%s", found.name->text));
        skip_template_arguments(scanner);
    } while (accept(scanner, TOKEN_SCOPE));
    return found;
}

const Token *skip_requires_expression(const Token *keyword) {
    const Token *brace = keyword[1].kind == TOKEN_LEFT_PAREN ? token_skip(keyword + 1) : keyword + 1;
    return brace->kind == TOKEN_LEFT_BRACE ? token_skip(brace) : keyword + 1;
}

const Token *skip_requires_clause(const Token *keyword, const Token *end) {
    Scanner scanner = {.at = keyword + 1, .end = end};
    do {
        if (scanner_kind(&scanner) && token_is(scanner.at, "requires")) {
            scanner.at = skip_requires_expression(scanner.at);
        } else if (!accept(&scanner, TOKEN_LEFT_PAREN) && !accept(&scanner, TOKEN_TRUE) &&
                   !accept(&scanner, TOKEN_FALSE)) {
            do {
                accept(&scanner, TOKEN_TEMPLATE);
                if (accept(&scanner, TOKEN_IDENTIFIER)) skip_template_arguments(&scanner);
            } while (accept(&scanner, TOKEN_SCOPE));
        }
    } while (accept(&scanner, TOKEN_AND) || accept(&scanner, TOKEN_OR));
    return scanner.at;
}

static void add_name(Scanner *scanner, DeclaredName name, NameRole role) {
    name.role = role;
    vector_push(&scanner->context->arena, &scanner->names, name);
}

static void scan_enumerators(Scanner *scanner, const Token *brace) {
    Scanner list = {.context = scanner->context, .at = brace + 1, .end = brace + brace->partner};
    for (; list.at < list.end; list.at++) {
        if (list.at->kind == TOKEN_IDENTIFIER)
            add_name(scanner, (DeclaredName){.name = list.at->name, .token = list.at}, ROLE_ENUMERATOR);
        while (list.at < list.end && list.at->kind != TOKEN_COMMA) list.at = token_skip(list.at);
    }
}

static void scan_tag(Scanner *scanner) {
    bool is_enumeration = scanner->at++->kind == TOKEN_ENUM;
    bool is_scoped = is_enumeration && (accept(scanner, TOKEN_CLASS) || accept(scanner, TOKEN_STRUCT));
    scan_attributes(scanner);
    accept(scanner, TOKEN_DEVICE);
    DeclaredName tag = scan_name(scanner);
    /* An export macro from a header that was not read: `class API Name {`. */
    if (scanner->at + 1 < scanner->end && scanner->at->kind == TOKEN_IDENTIFIER && !token_is(scanner->at, "final") &&
        scanner->at[1].kind == TOKEN_COLON && !is_enumeration)
        tag = scan_name(scanner);
    if (scanner->at < scanner->end && token_is(scanner->at, "final")) scanner->at++;
    if (accept(scanner, TOKEN_COLON)) {
        for (TokenKind kind; (kind = scanner_kind(scanner)) && kind != TOKEN_LEFT_BRACE && kind != TOKEN_SEMICOLON;) {
            scanner->at = token_skip(scanner->at);
            skip_template_arguments(scanner);
        }
    }
    TokenKind next = scanner_kind(scanner);
    bool introduces = next == TOKEN_LEFT_BRACE || next == TOKEN_SEMICOLON || scanner->flags & DECLARED_TYPEDEF;
    if (tag.name && introduces) add_name(scanner, tag, ROLE_TAG);
    if (next != TOKEN_LEFT_BRACE) return;
    if (is_enumeration && !is_scoped) scan_enumerators(scanner, scanner->at);
    scanner->class_body = (TokenRange){scanner->at, token_skip(scanner->at)};
    scanner->at = scanner->class_body.end;
}

uint32_t specifier_flag(TokenKind kind) {
    switch (kind) {
    case TOKEN_GLOBAL: return DECLARED_GLOBAL;
    case TOKEN_DEVICE: return DECLARED_DEVICE;
    case TOKEN_HOST: return DECLARED_HOST;
    case TOKEN_SHARED: return DECLARED_SHARED;
    case TOKEN_CONSTANT: return DECLARED_CONSTANT;
    case TOKEN_MANAGED: return DECLARED_MANAGED;
    case TOKEN_STATIC: return DECLARED_STATIC;
    case TOKEN_EXTERN: return DECLARED_EXTERN;
    case TOKEN_INLINE:
    case TOKEN_FORCEINLINE: return DECLARED_INLINE;
    case TOKEN_CONSTEXPR: return DECLARED_CONSTEXPR;
    case TOKEN_TYPEDEF: return DECLARED_TYPEDEF;
    case TOKEN_FRIEND: return DECLARED_FRIEND;
    case TOKEN_VIRTUAL: return DECLARED_VIRTUAL;
    default: return 0;
    }
}

static bool is_pointer_operator(TokenKind kind) {
    return kind == TOKEN_STAR || kind == TOKEN_AMPERSAND || kind == TOKEN_AND;
}

/* Moves past one specifier or pointer operator that is not a name. */
static bool scan_specifier(Scanner *scanner) {
    TokenKind kind = scanner_kind(scanner);
    switch (kind) {
    case TOKEN_STRUCT:
    case TOKEN_CLASS:
    case TOKEN_UNION:
    case TOKEN_ENUM: scan_tag(scanner); return scanner->has_type = true;
    case TOKEN_EXPLICIT:
        scanner->at++;
        accept(scanner, TOKEN_LEFT_PAREN);
        return true;
    case TOKEN_DECLTYPE:
    case TOKEN_TYPEOF:
        scanner->at++;
        accept(scanner, TOKEN_LEFT_PAREN);
        if (scanner_kind(scanner) == TOKEN_SCOPE) scan_name(scanner);
        return scanner->has_type = true;
    case TOKEN_CONST:
    case TOKEN_VOLATILE:
    case TOKEN_RESTRICT:
    case TOKEN_MUTABLE:
    case TOKEN_REGISTER:
    case TOKEN_THREAD_LOCAL:
    case TOKEN_TYPENAME:
    case TOKEN_EXTENSION:
    case TOKEN_NOINLINE:
    case TOKEN_GRID_CONSTANT:
    case TOKEN_STRING:
    case TOKEN_ELLIPSIS: break;
    default:
        if (!specifier_flag(kind) && !is_type_keyword(kind) && !is_pointer_operator(kind))
            return scan_attributes(scanner);
        scanner->flags |= specifier_flag(kind);
        scanner->has_type |= is_type_keyword(kind);
    }
    scanner->at++;
    return true;
}

/* `(*name)`, `(&name)` or `(Class::*name)`, as against a parameter list. */
static bool groups_pointer(const Scanner *scanner) {
    const Token *first = scanner->at + 1;
    if (first->kind == TOKEN_IDENTIFIER && first[1].kind == TOKEN_STAR && first[2].kind == TOKEN_IDENTIFIER &&
        first[3].kind == TOKEN_RIGHT_PAREN && first[4].kind == TOKEN_LEFT_PAREN)
        return true; /* with a calling convention's macro */
    while (first->kind == TOKEN_IDENTIFIER && first[1].kind == TOKEN_SCOPE) first += 2;
    return is_pointer_operator(first->kind);
}

static bool names_function_without_type(const Scanner *scanner, const DeclaredName *found) {
    if (found->token->kind != TOKEN_IDENTIFIER) return true;
    if (scanner_kind(scanner) != TOKEN_LEFT_PAREN || groups_pointer(scanner)) return false;
    if (found->name == scanner->class_name) return true;
    for (const Token *at = found->qualifier.begin; at < found->qualifier.end; at++)
        if (at->kind == TOKEN_IDENTIFIER && at->name == found->name) return true;
    return false;
}

static bool holds_values(const Token *paren) {
    TokenKind first = paren[1].kind, second = paren[2].kind;
    if (first == TOKEN_IDENTIFIER)
        return second == TOKEN_PLUS || second == TOKEN_MINUS || second == TOKEN_SLASH || second == TOKEN_DOT ||
               second == TOKEN_ARROW;
    return first == TOKEN_NUMBER || first == TOKEN_STRING || first == TOKEN_CHARACTER || first == TOKEN_TRUE ||
           first == TOKEN_FALSE || first == TOKEN_NULLPTR || first == TOKEN_SIZEOF || first == TOKEN_NEW ||
           first == TOKEN_MINUS || first == TOKEN_LEFT_PAREN || first == TOKEN_LEFT_BRACE || is_pointer_operator(first);
}

/* `binds_name`: nothing stands between the name and a parameter list here, which would make it a function's. */
static void scan_suffixes(Scanner *scanner, DeclaredName *found, bool binds_name) {
    for (TokenKind kind; (kind = scanner_kind(scanner)) == TOKEN_LEFT_PAREN || kind == TOKEN_LEFT_BRACKET;
         binds_name = false) {
        TokenRange group = {scanner->at, token_skip(scanner->at)};
        scanner->at = group.end;
        if (kind != TOKEN_LEFT_PAREN || !binds_name || !found->name) continue;
        if (holds_values(group.begin)) {
            found->initializer = group;
        } else {
            found->role = ROLE_FUNCTION;
            found->parameters = group;
        }
    }
}

static DeclaredName scan_nested_declarator(Scanner *scanner, uint32_t depth) {
    DeclaredName found = {0};
    for (TokenKind kind; (kind = scanner_kind(scanner));) {
        if (scan_specifier(scanner)) continue;
        if (kind != TOKEN_IDENTIFIER && kind != TOKEN_SCOPE && kind != TOKEN_OPERATOR && kind != TOKEN_TILDE) break;
        DeclaredName name = scan_name(scanner);
        if (!name.name) continue;
        if (!scanner->has_type && !names_function_without_type(scanner, &name)) {
            scanner->has_type = true;
            continue;
        }
        /* If more of the declaration follows, the earlier of two names was a macro from a header that was not read. */
        kind = scanner_kind(scanner);
        if (kind == TOKEN_IDENTIFIER || is_pointer_operator(kind) || is_type_keyword(kind) || specifier_flag(kind) ||
            kind == TOKEN_CONST)
            continue;
        found = name;
        scan_suffixes(scanner, &found, true);
        return found;
    }
    found.token = scanner->at;
    bool binds_name = false;
    if (scanner_kind(scanner) == TOKEN_LEFT_PAREN && depth < DECLARATOR_DEPTH_LIMIT) {
        const Token *open = scanner->at, *end = scanner->end;
        binds_name = open->partner == 2 && open[1].kind == TOKEN_IDENTIFIER;
        if (binds_name || open[1].kind == TOKEN_LEFT_PAREN || groups_pointer(scanner)) {
            scanner->at++;
            scanner->end = open + open->partner;
            found = scan_nested_declarator(scanner, depth + 1);
            scanner->at = scanner->end + 1;
            scanner->end = end;
        }
    }
    scan_suffixes(scanner, &found, binds_name);
    return found;
}

DeclaredName scan_declarator(Scanner *scanner) {
    return scan_nested_declarator(scanner, 0);
}
