/* Explicit instantiations and specializations of device functions. They matter only under separate compilation, where
 * another file may call the instance that this one makes. */
#include "frontend/check/declarations/declarations.h"
#include "frontend/check/templates/templates.h"
#include "frontend/check/types/types.h"

typedef struct {
    const Pending *pending;
    Routines instances;
} Request;

static void add_members(Checker *checker, Request *request, Record *record) {
    if (!declare_members(checker, record)) return;
    FOR_EACH (Pending *, member, &record->members) {
        const Declaration *declaration = member->declaration;
        if (!(declaration->flags & DECLARED_DEVICE) || !declaration->name_count) continue;
        Entities found = look_up_here(checker, member->scope,
                                      (Query){.name = member_name(checker, member->scope, &declaration->names[0])});
        FOR_EACH (Entity *, entity, &found)
            if (entity->kind == ENTITY_ROUTINE && !entity->routine->is_inline && !entity->routine->is_host_only)
                vector_push(checker->arena, &request->instances, entity->routine);
    }
}

static void add_function(Checker *checker, Request *request, TokenRange tokens) {
    const Declaration *declaration = request->pending->declaration;
    const DeclaredName *name = &declaration->names[declaration->name_count - 1];
    Scope *scope = request->pending->scope;
    NameUse use = read_qualified_name(
        checker, scope, (TokenRange){range_is_empty(name->qualifier) ? name->token : name->qualifier.begin, tokens.end},
        NAME_DECLARED);
    if (use.qualifier) scope = use.qualifier;
    const Syntax *item;
    Specifiers specifiers = begin_declaration(checker, scope, parse(checker, scope, tokens, READ_DECLARATION), &item);
    const Routine *written = read_routine(checker, scope, &specifiers, item);
    Arguments arguments = use.less ? read_arguments(checker, scope, use.less, use.end - 1) : (Arguments){0};
    Routine *instance = find_instance_declared_as(checker, written, arguments);
    Entities found =
        instance ? (Entities){0} : look_up_here(checker, scope, (Query){.name = written->name, .from = written->token});
    FOR_EACH (Entity *, entity, &found)
        if (entity->kind == ENTITY_ROUTINE && entity->routine->type == written->type) instance = entity->routine;
    if (instance && !instance->is_kernel && !instance->is_host_only)
        vector_push(checker->arena, &request->instances, instance);
}

static void add_instances(Checker *checker, void *data) {
    Request *request = data;
    const Declaration *declaration = request->pending->declaration;
    TokenRange tokens = declaration_proper(declaration);
    tokens.begin += tokens.begin->kind == TOKEN_TEMPLATE;
    if (declaration->name_count && declaration->names[declaration->name_count - 1].role == ROLE_FUNCTION) {
        add_function(checker, request, tokens);
    } else if (declaration->flags & DECLARED_INSTANTIATION) {
        const CType *type = read_type(checker, request->pending->scope,
                                      (TokenRange){tokens.begin + 1, tokens.end}); /* after `struct` */
        if (is_record(type)) add_members(checker, request, type->record);
    }
}

Routines explicit_instances(Checker *checker, const Pending *pending) {
    Request request = {pending, {0}};
    if (!(pending->declaration->flags & (DECLARED_EXTERN | DECLARED_GLOBAL)))
        attempt(checker, ATTEMPT_HOST_CODE, add_instances, &request);
    return request.instances;
}
