/* The search starts from the host code that is no template, and goes on through the instances that it leads to. */
#include "frontend/host/instances/instances.h"

#include "frontend/check/declarations/declarations.h"
#include "frontend/check/types/types.h"
#include "frontend/host/instances/finder.h"

enum { VISIT_LIMIT = 2048 }; /* ends a recursion of host templates that would not */

static bool defines_kernel_template(Outline outline) {
    for (const Declaration *declaration = outline.items; declaration < outline.items + outline.count; declaration++) {
        bool is_template = declaration->flags & (DECLARED_TEMPLATE | DECLARED_SPECIALIZATION);
        if (is_template && declaration->flags & DECLARED_GLOBAL && declaration->kind == DECLARATION_FUNCTION)
            return true;
        if (defines_kernel_template(declaration->members)) return true;
    }
    return false;
}

bool has_kernel_templates(Context *context, const TranslationUnit *unit) {
    for (const Token *token = unit->tokens.begin; token < unit->tokens.end; token++)
        if (token->kind == TOKEN_TEMPLATE) return defines_kernel_template(outline_namespace(context, unit->tokens));
    return false;
}

/* The scope of the class, if it is a plain one at namespace level. */
static Scope *class_scope(Finder *finder, Scope *outer, const Declaration *class) {
    Checker *checker = finder->checker;
    if (!class->name_count || class->flags & (DECLARED_TEMPLATE | DECLARED_SPECIALIZATION))
        give_up(finder, class->tokens.begin);
    const DeclaredName *name = class->names;
    const Entity *entity =
        first_entity(look_up(checker, outer, (Query){.name = name->name, .from = name->token, .types_only = true}));
    if (!entity || entity->kind != ENTITY_TYPE || !is_record(entity->type) ||
        !declare_members(checker, entity->type->record) ||
        entity->type->record->definition->end != class->class_body.end)
        give_up(finder, name->token);
    return entity->type->tag->members;
}

/* A member function has `this`. A static one would not use it. */
static Scope *function_scope(Finder *finder, Scope *scope, const Declaration *declaration) {
    Checker *checker = finder->checker;
    const DeclaredName *name = declared_function(declaration);
    if (!range_is_empty(name->qualifier))
        scope = read_qualified_name(checker, scope, (TokenRange){name->qualifier.begin, declaration->tokens.end},
                                    NAME_DECLARED)
                    .qualifier;
    if (!scope->record) return scope;
    CType *object =
        qualified(checker, scope->record->type, name->parameters.end->kind == TOKEN_CONST ? QUALIFIER_CONST : 0);
    scope = new_scope(checker, SCOPE_BLOCK, scope);
    scope->self = new_object(checker, NULL, pointer_to(checker, object), name->token->location);
    return scope;
}

static bool declares_instance(const Finder *finder, const Declaration *declaration) {
    const DeclaredName *function = declared_function(declaration);
    if (declaration->flags & DECLARED_SPECIALIZATION)
        return declaration->flags & DECLARED_GLOBAL && declaration->kind == DECLARATION_FUNCTION;
    return declaration->flags & DECLARED_INSTANTIATION && function && carrier_at(finder, function->token);
}

static void start_from(Finder *finder, ListedDeclaration listed) {
    const Declaration *declaration = listed.declaration;
    bool is_instance = declares_instance(finder, declaration);
    if (!is_instance &&
        (map_get_pointer(&finder->host_bodies, declaration->body.begin) || !names_carrier(finder, declaration)))
        return;
    if (declaration->flags & DECLARED_TEMPLATE) give_up(finder, declaration->tokens.begin);
    Scope *scope = namespace_around(finder, declaration->tokens.begin);
    if (listed.class) scope = class_scope(finder, scope, listed.class);
    if (is_instance) {
        note_declared_instance(finder, scope, declaration);
    } else if (declaration->kind != DECLARATION_FUNCTION) {
        for (uint32_t i = 0; i < declaration->name_count; i++)
            walk_initializer(finder, scope, declaration->names[i].initializer);
    } else {
        if (!declared_function(declaration)) give_up(finder, declaration->tokens.begin);
        walk_function(finder, (Visit){declaration, function_scope(finder, scope, declaration), false});
    }
}

Routines find_kernel_instances(Checker *checker) {
    Finder finder = {.checker = checker};
    DeclarationList declarations = list_declarations(checker->context, checker->unit->tokens);
    find_carriers(&finder, declarations);
    uint32_t root_count = checker->roots.count, visited = 0;
    Body body = {.unevaluated = 1};
    enter_frame(checker, &(Frame){0}, &body);
    FOR_EACH (ListedDeclaration, listed, &declarations) {
        start_from(&finder, listed);
        for (; visited < finder.visits.count; visited++) {
            if (finder.visits.count > VISIT_LIMIT) give_up(&finder, listed.declaration->tokens.begin);
            walk_function(&finder, finder.visits.items[visited]);
        }
    }
    leave_frame(checker);
    checker->roots.count = root_count; /* those of a block are no device variables of the file */
    return finder.kernels;
}
