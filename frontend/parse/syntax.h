/* Syntax trees for one declaration, statement or expression at a time.
 *
 * Parsing and checking call each other: what a name means decides how it parses, and a stretch that may depend on
 * what precedes it, such as an initializer, stays a leaf until the checker comes to it. */
#pragma once

#include "frontend/preprocess/token.h"
#include "grammar/src/symbols.h"

typedef struct Checker Checker;
typedef struct Scope Scope;

typedef enum {
#define TERMINAL(name, spelling) TERMINAL_##name,
#include "grammar/terminals.def"
#undef TERMINAL
} Terminal;

/* Punctuation makes no nodes: an operator is found among the tokens, beside its operands. */
typedef struct Syntax {
    SyntaxKind kind;
    const Token *begin, *end;
    struct Syntax *child, *next;
} Syntax;

#define FOR_EACH_CHILD(node, parent) for (const Syntax *node = (parent)->child; node; node = node->next)

/* One entry of the parse tables. */
typedef struct {
    uint16_t key, entry;
} TableMemory;

typedef enum {
    READ_STATEMENT,   /* a declaration, an expression or an asm statement, without its semicolon */
    READ_DECLARATION, /* at namespace or class level */
    READ_EXPRESSION,  /* or a braced list */
    READ_TYPE,
    READ_ARGUMENT, /* of a template: a type if it can be one, else an expression */
    READ_PARAMETER,
    READ_LAMBDA, /* a lambda's parameters and what follows them, up to the body */
} Reading;

/* Rejects tokens that do not parse. */
Syntax *parse(Checker *checker, Scope *scope, TokenRange tokens, Reading reading);
void parser_release(Checker *checker);

/* The first token of either kind, or closing bracket, outside all brackets, those of templates included. */
const Token *find_either(Checker *checker, Scope *scope, TokenRange tokens, TokenKind one, TokenKind other);
static inline const Token *find_separator(Checker *checker, Scope *scope, TokenRange tokens, TokenKind kind) {
    return find_either(checker, scope, tokens, kind, kind);
}

/* Takes the next comma-separated item off `list`. */
TokenRange take_item(Checker *checker, Scope *scope, TokenRange *list);

/* The `>` that closes the template arguments at `less`. */
const Token *find_closing_angle(Checker *checker, Scope *scope, const Token *less, const Token *limit);

/* The token after a type as `new` and a conversion function write it: specifiers and stars, but no brackets. */
const Token *skip_simple_type(Checker *checker, Scope *scope, TokenRange tokens);

/* Whether what follows a member's name has the shape of template arguments and a call. */
bool looks_like_template_call(const Token *less, const Token *limit);

static inline bool is_primitive_word(TokenKind kind) {
    return kind >= TOKEN_VOID && kind <= TOKEN_INT128;
}

static inline TokenRange syntax_tokens(const Syntax *syntax) {
    return (TokenRange){syntax->begin, syntax->end};
}
static inline TokenRange inside_brackets(const Token *open) {
    return (TokenRange){open + 1, open + open->partner};
}
static inline const Syntax *find_child(const Syntax *parent, SyntaxKind kind) {
    FOR_EACH_CHILD(child, parent)
    if (child->kind == kind) return child;
    return NULL;
}
