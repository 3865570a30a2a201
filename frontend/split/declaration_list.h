/* A file's declarations in one list, those of its namespaces and classes included. */
#pragma once

#include "frontend/split/outline.h"

typedef struct {
    const Declaration *declaration;
    const Declaration *class; /* of which it is a member, or NULL */
} ListedDeclaration;

typedef VECTOR(ListedDeclaration) DeclarationList;

DeclarationList list_declarations(Context *context, TokenRange tokens);

/* The function that the declaration declares first, or NULL. */
const DeclaredName *declared_function(const Declaration *declaration);

static inline bool is_device_only(const Declaration *declaration) {
    return (declaration->flags & (DECLARED_DEVICE | DECLARED_HOST | DECLARED_GLOBAL)) == DECLARED_DEVICE;
}
