/* Finding the declared name among specifiers and declarators, without knowing which names are types. */
#pragma once

#include "frontend/split/outline.h"

typedef struct {
    Context *context;
    const Token *at, *end;
    const Name *class_name; /* of the class whose members these are */
    uint32_t flags;         /* DECLARED_... */
    bool has_type;
    VECTOR(DeclaredName) names; /* the tags and enumerators that the specifiers declare */
    TokenRange class_body;
} Scanner;

/* The token at the cursor, or one of kind TOKEN_END. */
static inline TokenKind scanner_kind(const Scanner *scanner) {
    return scanner->at < scanner->end ? scanner->at->kind : TOKEN_END;
}

/* Moves past attributes, alignas and CUDA's annotations. Returns whether there were any. */
bool scan_attributes(Scanner *scanner);

/* Moves past specifiers and one declarator, up to what follows its parameters or array bounds. If the declarator is
 * abstract, the result has no name and its `token` is where one would go. */
DeclaredName scan_declarator(Scanner *scanner);

/* Moves to the comma or semicolon that ends an expression or a type, or to the end. */
void scan_to_separator(Scanner *scanner);

/* Reads a possibly qualified name, with its template arguments. */
DeclaredName scan_name(Scanner *scanner);
