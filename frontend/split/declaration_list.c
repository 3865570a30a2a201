/* Flattens the outline, splitting every class on the way. */
#include "frontend/split/declaration_list.h"

enum { CLASS_DEPTH_LIMIT = 256 };

const DeclaredName *declared_function(const Declaration *declaration) {
    if (declaration->flags & DECLARED_TYPEDEF) return NULL;
    for (uint32_t i = 0; i < declaration->name_count; i++)
        if (declaration->names[i].role == ROLE_FUNCTION) return &declaration->names[i];
    return NULL;
}

static void collect(Context *context, Outline outline, const Declaration *class, uint32_t depth,
                    DeclarationList *declarations) {
    for (const Declaration *declaration = outline.items; declaration < outline.items + outline.count; declaration++) {
        if (declaration->kind == DECLARATION_NAMESPACE) {
            collect(context, declaration->members, class, depth, declarations);
            continue;
        }
        vector_push(&context->arena, declarations, (ListedDeclaration){declaration, class});
        if (range_is_empty(declaration->class_body)) continue;
        if (depth == CLASS_DEPTH_LIMIT)
            fail(context, declaration->tokens.begin->location, "classes nest deeper than the limit of %d",
                 CLASS_DEPTH_LIMIT);
        const Name *tag =
            declaration->name_count && declaration->names->role == ROLE_TAG ? declaration->names->name : NULL;
        collect(context, outline_class(context, declaration->class_body, tag), declaration, depth + 1, declarations);
    }
}

DeclarationList list_declarations(Context *context, TokenRange tokens) {
    DeclarationList declarations = {0};
    collect(context, outline_namespace(context, tokens), NULL, 0, &declarations);
    return declarations;
}
