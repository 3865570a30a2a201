/* The outline: a run of tokens split into declarations by bracket matching alone.
 *
 * It knows no types, so it works on host C++ that kcc cannot parse, and it reports no errors but those that would hide
 * a kernel: what it cannot make sense of becomes a declaration without names. Where it must guess, it lists a name too
 * many. */
#pragma once

#include "frontend/preprocess/token.h"

typedef enum {
    DECLARATION_SIMPLE,          /* variables, typedefs, classes, enumerations and function prototypes */
    DECLARATION_FUNCTION,        /* a function with a body */
    DECLARATION_NAMESPACE,       /* `namespace a::b {}` is two nested ones; an unnamed one has no names */
    DECLARATION_NAMESPACE_ALIAS, /* namespace a = b; */
    DECLARATION_USING_DIRECTIVE, /* using namespace a; */
    DECLARATION_USING,           /* using a::b; */
    DECLARATION_ALIAS,           /* using a = type; */
    DECLARATION_STATIC_ASSERT,
    DECLARATION_ACCESS, /* public: */
} DeclarationKind;

/* What is written among a declaration's specifiers. */
enum {
    DECLARED_GLOBAL = 1 << 0,
    DECLARED_DEVICE = 1 << 1,
    DECLARED_HOST = 1 << 2,
    DECLARED_SHARED = 1 << 3,
    DECLARED_CONSTANT = 1 << 4,
    DECLARED_MANAGED = 1 << 5,
    DECLARED_STATIC = 1 << 6,
    DECLARED_EXTERN = 1 << 7,   /* also `extern "C" int x;` and `extern template` */
    DECLARED_EXTERN_C = 1 << 8, /* directly, or through an enclosing extern "C" { } */
    DECLARED_INLINE = 1 << 9,   /* also an inline namespace */
    DECLARED_CONSTEXPR = 1 << 10,
    DECLARED_TYPEDEF = 1 << 11,
    DECLARED_FRIEND = 1 << 12,
    DECLARED_VIRTUAL = 1 << 13,
    DECLARED_TEMPLATE = 1 << 14,       /* has a template header with parameters */
    DECLARED_SPECIALIZATION = 1 << 15, /* template <> */
    DECLARED_INSTANTIATION = 1 << 16,  /* template void f<int>(int); */
};

typedef enum {
    ROLE_OBJECT,   /* a declarator without a parameter list: a variable, or the name of a typedef */
    ROLE_FUNCTION, /* a declarator with one. `T x(y);` lands here unless the parentheses plainly hold values */
    ROLE_TAG, /* a class or enumeration that is defined here, or declared as in `struct S;` and `typedef struct S T;` */
    ROLE_ENUMERATOR, /* of an unscoped enumeration */
    ROLE_OTHER,      /* a namespace, an alias or a using-declaration */
} NameRole;

/* Operators are named without spaces, as "operator+=", "operator()", "operatornew[]"; every conversion
 * function is named "operator"; a constructor has its class's name and a destructor is "~Name". */
typedef struct {
    Name *name;
    const Token *token; /* the name's first token, after any qualifier */
    NameRole role;
    TokenRange qualifier;   /* `a::b<T>::`, with its last `::` */
    TokenRange parameters;  /* with the parentheses */
    TokenRange initializer; /* from its `=`, `(` or `{`; also `= default`, `= delete` and `= 0` */
} DeclaredName;

typedef struct Declaration Declaration;

typedef struct {
    Declaration *items;
    uint32_t count;
} Outline;

struct Declaration {
    DeclarationKind kind;
    uint32_t flags;
    TokenRange tokens;          /* all of it, with the closing `;` or `}`; without a leading `extern "C"` */
    TokenRange template_header; /* every leading `template <...>` */
    TokenRange class_body;      /* of the class or enumeration that its specifiers define, with the braces */
    TokenRange initializers;    /* a constructor's member initializers, from the `:` */
    TokenRange body;            /* of a function or namespace, with the braces */
    DeclaredName *names;        /* a tag and its enumerators first, then the declarators */
    uint32_t name_count;
    Outline members; /* of a namespace. Classes are split on demand, by outline_class */
};

/* The DECLARED_ flag that a keyword sets, or 0. */
uint32_t specifier_flag(TokenKind kind);

/* The declaration's tokens after its template headers, without the semicolon. */
TokenRange declaration_proper(const Declaration *declaration);
/* The template's name, if the declaration is a deduction guide; else NULL. */
const Token *guide_name(const Declaration *declaration);

/* Splits tokens at namespace level. The contents of extern "C" { } are listed in place. */
Outline outline_namespace(Context *context, TokenRange tokens);

/* Splits a class body, given with its braces. `class_name` tells constructors, and may be NULL. */
Outline outline_class(Context *context, TokenRange body, const Name *class_name);

/* The token after the clause or the expression that `requires` begins. */
const Token *skip_requires_clause(const Token *keyword, const Token *end);
const Token *skip_requires_expression(const Token *keyword);

/* The token after the `>` that closes the template bracket at `less`, or NULL if none does before `end`. */
const Token *skip_template_brackets(const Token *less, const Token *end);
