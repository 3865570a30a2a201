/* Declaration specifiers: the base type, storage classes, qualifiers and attributes. */
#include "frontend/check/constants/constants.h"
#include "frontend/check/declarations/declarations.h"
#include "frontend/check/expressions/expressions.h"
#include "frontend/check/templates/templates.h"

enum { LARGEST_ALIGNMENT = 1 << 28, DEFAULT_ALIGNMENT = 16 };

static void read_alignment(Checker *checker, Scope *scope, const Token *open, Attributes *attributes) {
    TokenRange tokens = inside_brackets(open);
    if (tokens_are_dependent(checker, scope, tokens)) return;
    Argument argument = read_argument(checker, scope, tokens);
    if (argument.kind == ARGUMENT_TYPE) {
        require_complete(checker, argument.type, open->location);
        argument.value = alignment_of(argument.type);
    }
    if (argument.value && (!is_power_of_two(argument.value) || argument.value > LARGEST_ALIGNMENT))
        reject(checker, open->location, "an alignment must be a power of two, up to %d", LARGEST_ALIGNMENT);
    if (argument.value > attributes->alignment) attributes->alignment = argument.value;
}

static bool is_attribute_named(const Token *token, const char *name) {
    const char *text = token->name->text;
    size_t length = strlen(name);
    bool is_wrapped = token->name->length == length + 4 && text[0] == '_' && text[1] == '_';
    return is_wrapped ? strncmp(text + 2, name, length) == 0 : strcmp(text, name) == 0;
}

static bool is_space_attribute(const Token *token) {
    return token->flags & TOKEN_IS_WORD &&
           (is_attribute_named(token, "device") || is_attribute_named(token, "global") ||
            is_attribute_named(token, "shared") || is_attribute_named(token, "constant") ||
            is_attribute_named(token, "managed"));
}

void refuse_space_attributes(Checker *checker, TokenRange tokens) {
    for (const Token *at = tokens.begin; at < tokens.end; at++) {
        if (at->kind != TOKEN_ATTRIBUTE) continue;
        for (const Token *end = token_skip_attribute(at); at + 1 < end;)
            if (is_space_attribute(++at)) refuse(checker, at->location, "the attribute '%s'", at->name->text);
    }
}

/* Attributes that are not listed here change nothing in device code. */
static void read_attribute_list(Checker *checker, Scope *scope, TokenRange list, Attributes *attributes) {
    for (const Token *at = list.begin; at < list.end; at = token_skip(at)) {
        if (!(at->flags & TOKEN_IS_WORD)) continue;
        attributes->is_packed |= is_attribute_named(at, "packed");
        attributes->may_overlap |= is_attribute_named(at, "no_unique_address");
        attributes->is_noinline |= is_attribute_named(at, "noinline");
        attributes->is_always_inline |= is_attribute_named(at, "always_inline");
        if (is_attribute_named(at, "aligned")) {
            if (at[1].kind == TOKEN_LEFT_PAREN)
                read_alignment(checker, scope, at + 1, attributes);
            else
                attributes->alignment = DEFAULT_ALIGNMENT;
        }
        if (is_space_attribute(at) || is_attribute_named(at, "vector_size") || is_attribute_named(at, "mode") ||
            is_attribute_named(at, "cleanup"))
            refuse(checker, at->location, "the attribute '%s'", at->name->text);
    }
}

static void read_attribute(Checker *checker, Scope *scope, const Token *token, Attributes *attributes) {
    switch (token->kind) {
    case TOKEN_ALIGN:
    case TOKEN_ALIGNAS: read_alignment(checker, scope, token + 1, attributes); break;
    case TOKEN_LAUNCH_BOUNDS: attributes->launch_bounds = inside_brackets(token + 1); break;
    case TOKEN_MAXNREG: attributes->register_limit = inside_brackets(token + 1); break;
    case TOKEN_CLUSTER_DIMS: attributes->cluster_size = inside_brackets(token + 1); break;

    case TOKEN_OPERATION: attributes->operation = token + 1; break;
    case TOKEN_LEFT_BRACKET: read_attribute_list(checker, scope, inside_brackets(token + 1), attributes); break;
    case TOKEN_ATTRIBUTE:
        expect(checker, token + 2, TOKEN_LEFT_PAREN);
        read_attribute_list(checker, scope, inside_brackets(token + 2), attributes);
        break;
    default: break;
    }
}

static uint32_t storage_flag(TokenKind kind) {
    switch (kind) {
    case TOKEN_EXPLICIT: return DECLARED_EXPLICIT;
    case TOKEN_MUTABLE: return DECLARED_MUTABLE;
    case TOKEN_REGISTER: return DECLARED_REGISTER;
    case TOKEN_GRID_CONSTANT: return DECLARED_GRID_CONSTANT;
    case TOKEN_RESTRICT: return DECLARED_RESTRICT;
    default: return specifier_flag(kind);
    }
}

static bool is_explicit_here(Checker *checker, Scope *scope, const Syntax *syntax) {
    if (syntax->end == syntax->begin + 1) return true;
    TokenRange condition = inside_brackets(syntax->begin + 1);
    return !tokens_are_dependent(checker, scope, condition) &&
           require_truth(checker, read_expression(checker, scope, condition), "the condition of 'explicit'");
}

unsigned read_modifier(Checker *checker, Scope *scope, const Syntax *syntax, uint32_t *flags, Attributes *attributes) {
    TokenKind kind = syntax->begin->kind;
    if (kind == TOKEN_THREAD_LOCAL)
        reject(checker, syntax->begin->location, "device code has no thread_local variables");
    if (kind == TOKEN_NOEXCEPT || kind == TOKEN_THROW) attributes->exceptions = syntax->begin;
    if (token_is(syntax->begin, "requires")) attributes->constraint = (TokenRange){syntax->begin + 1, syntax->end};
    if (syntax->kind == SYNTAX_ATTRIBUTE_SPECIFIER) read_attribute(checker, scope, syntax->begin, attributes);
    if (kind != TOKEN_EXPLICIT || is_explicit_here(checker, scope, syntax)) *flags |= storage_flag(kind);
    attributes->is_noinline |= kind == TOKEN_NOINLINE;
    attributes->is_always_inline |= kind == TOKEN_FORCEINLINE;
    return kind == TOKEN_CONST ? QUALIFIER_CONST : kind == TOKEN_VOLATILE ? QUALIFIER_VOLATILE : 0;
}

typedef struct {
    const Token *first;
    TokenKind base, sign;
    uint8_t shorts, longs;
} Primitives;

static void add_primitive(Checker *checker, Primitives *words, const Token *token) {
    if (!words->first) words->first = token;
    TokenKind *slot = token->kind == TOKEN_SIGNED || token->kind == TOKEN_UNSIGNED ? &words->sign : &words->base;
    if (token->kind == TOKEN_SHORT)
        words->shorts++;
    else if (token->kind == TOKEN_LONG)
        words->longs++;
    else if (!*slot)
        *slot = token->kind;
    else
        reject(checker, token->location, "'%s' cannot be combined with '%s'", token->name->text,
               token_kind_text(*slot));
}

static CTypeKind primitive_kind(Checker *checker, const Primitives *words) {
    static const uint8_t plain[] = {
        [TOKEN_VOID] = CTYPE_VOID,     [TOKEN_BOOL] = CTYPE_BOOL,       [TOKEN_CHAR] = CTYPE_CHAR,
        [TOKEN_WCHAR_T] = CTYPE_WCHAR, [TOKEN_CHAR16_T] = CTYPE_CHAR16, [TOKEN_CHAR32_T] = CTYPE_CHAR32,
        [TOKEN_FLOAT] = CTYPE_FLOAT,   [TOKEN_DOUBLE] = CTYPE_DOUBLE,   [TOKEN_AUTO] = CTYPE_AUTO,
    };
    Location location = words->first->location;
    bool is_unsigned = words->sign == TOKEN_UNSIGNED, is_sized = words->shorts || words->longs;
    if (words->base == TOKEN_DOUBLE && words->longs == 1) return CTYPE_LONG_DOUBLE;
    if ((!words->base || words->base == TOKEN_INT) && words->shorts * 2 + words->longs <= 2)
        return (words->shorts ? CTYPE_SHORT : CTYPE_INT + 2 * words->longs) + is_unsigned;
    if (words->base == TOKEN_CHAR && words->sign && !is_sized) return CTYPE_SIGNED_CHAR + is_unsigned;
    if (words->sign || is_sized) reject(checker, location, "these words do not combine into a type");
    return plain[words->base];
}

/* In the parameters of a generic lambda, each `auto` stands for a template parameter that its token names. */
static CType *invented_type(Checker *checker, Scope *scope, const Token *token) {
    for (; scope->kind != SCOPE_NAMESPACE; scope = scope->parent) {
        const Entity *entity = first_entity(declared_in(scope, invented_name(checker, token)));
        if (entity) return entity->kind == ENTITY_TYPE ? entity->type : basic_type(checker, CTYPE_DEPENDENT);
    }
    return basic_type(checker, CTYPE_AUTO);
}

static bool follows_definition(const Specifiers *specifiers, const Syntax *syntax) {
    return syntax->kind == SYNTAX_ATTRIBUTE_SPECIFIER && specifiers->tag && syntax->begin[-1].kind == TOKEN_RIGHT_BRACE;
}

Specifiers read_specifiers(Checker *checker, Scope *scope, const Syntax *syntax) {
    Specifiers specifiers = {.begin = syntax ? syntax->begin : NULL};
    Primitives words = {0};
    unsigned qualifiers = 0;
    for (const Syntax *item = syntax ? syntax->child : NULL; item; item = item->next) {
        if (item->kind == SYNTAX_PRIMITIVE_TYPE) {
            add_primitive(checker, &words, item->begin);
        } else if (item->kind == SYNTAX_TYPE_NAME) {
            NameUse use = read_qualified_name(checker, scope, syntax_tokens(item), NAME_USED);
            specifiers.type = named_type(checker, scope, &use);
            specifiers.type_alignment = use.found.count ? use.found.items[0]->alignment : 0;
        } else if (item->kind == SYNTAX_STRUCT_SPECIFIER) {
            specifiers.tag = item;
            specifiers.type =
                read_tag(checker, scope, item, item == syntax->child && item->end->kind == TOKEN_SEMICOLON);
        } else if (!follows_definition(&specifiers, item)) {
            qualifiers |= read_modifier(checker, scope, item, &specifiers.flags, &specifiers.attributes);
        }
    }
    if (words.base == TOKEN_INT128)
        specifiers.type = int128_type(checker, words.sign != TOKEN_UNSIGNED, words.first->location);
    else if (words.first)
        specifiers.type = basic_type(checker, primitive_kind(checker, &words));
    if (words.base == TOKEN_AUTO) specifiers.type = invented_type(checker, scope, words.first);
    if (specifiers.type) specifiers.type = qualified(checker, specifiers.type, qualifiers);
    return specifiers;
}
