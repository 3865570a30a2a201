/* Lambdas that a host function passes to a kernel. The host's class for one carries, as template arguments, the types
 * of what it captures; frontend/host/lambda.h has the scheme. */
#include "frontend/check/declarations/declarations.h"
#include "frontend/check/expressions/expressions.h"
#include "frontend/host/lambda.h"

/* The namespace, or the class if that is no template, that the host function is written in. */
static Scope *surrounding_scope(Checker *checker, const DeviceLambda *lambda) {
    const Token *open = lambda->tokens.begin;
    Scope *scope = checker->global;
    FOR_EACH (Deferred, body, &checker->namespace_bodies)
        if (body.tokens.begin < open && open < body.tokens.end) scope = body.scope;
    const Declaration *class = lambda->function.class;
    const Entity *entity =
        class && class->name_count
            ? first_entity(
                  look_up(checker, scope, (Query){.name = class->names[0].name, .from = open, .types_only = true}))
            : NULL;
    return entity && entity->kind == ENTITY_TYPE && is_record(entity->type) ? entity->type->tag->members : scope;
}

static CType *make_closure(Checker *checker, const DeviceLambda *lambda, const Argument *types) {
    const Token *open = lambda->tokens.begin;
    Scope *outer = surrounding_scope(checker, lambda);
    FOR_EACH (LambdaCapture, capture, &lambda->captures)
        if (capture.name->keyword == TOKEN_THIS) outer = types[lambda->types.count + capture_index].type->tag->members;
    Record *record = new_closure(checker, outer, open);
    Scope *scope = record->tag.scope;
    FOR_EACH (Name *, name, &lambda->types) declare_entity(checker, scope, ENTITY_TYPE, name, open, types++->type);
    FOR_EACH (LambdaCapture, capture, &lambda->captures) {
        bool is_self = capture.name->keyword == TOKEN_THIS;
        CType *type = types++->type;
        Object *object = new_object(checker, capture.name, is_self ? pointer_to(checker, type) : type, open->location);
        if (is_self) scope->self = object;
        declare_entity(checker, scope, ENTITY_OBJECT, capture.name, open, object);
        add_capture(checker, record, object, type, is_self);
    }
    record->closure->is_extended = true;
    finish_closure(checker, record, lambda->tokens);
    return record->type;
}

CType *host_closure(Checker *checker, Arguments arguments) {
    if (!checker->host_lambdas) {
        DeviceLambdas found =
            find_device_lambdas(checker->context, list_declarations(checker->context, checker->unit->tokens));
        checker->host_lambdas = arena_copy(checker->arena, &found, sizeof found);
    }
    const DeviceLambdas *lambdas = checker->host_lambdas;
    for (const DeviceLambda *lambda = lambdas->items; lambda < lambdas->items + lambdas->count; lambda++)
        if (arguments.count == 1 + lambda->types.count + lambda->captures.count &&
            arguments.items[0].value == lambda->id)
            return make_closure(checker, lambda, arguments.items + 1);
    return NULL;
}
