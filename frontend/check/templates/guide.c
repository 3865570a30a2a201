/* Class template argument deduction. Each constructor of the primary template, and each deduction guide, becomes a
 * function template, and overload resolution among those gives the arguments. */
#include "frontend/check/declarations/declarations.h"
#include "frontend/check/expressions/expressions.h"
#include "frontend/check/templates/templates.h"

static void elaborate_member_type(Checker *checker, void *pending) {
    elaborate(checker, pending);
}

/* The class is not instantiated yet, so its typedefs are declared anew, in a scope of their own. */
static Scope *with_member_types(Checker *checker, const Template *guide, Scope *scope) {
    const Outline *members = &guide->class_members;
    scope = new_scope(checker, SCOPE_BLOCK, scope);
    for (const Declaration *member = members->items; member < members->items + members->count; member++)
        if (member->flags == DECLARED_TYPEDEF ? range_is_empty(member->class_body)
                                              : !member->flags && member->kind == DECLARATION_ALIAS)
            attempt(checker, ATTEMPT_HOST_CODE, elaborate_member_type,
                    &(Pending){.declaration = member, .scope = scope});
    return scope;
}

Routine *read_guide(Checker *checker, const Template *guide, Scope *scope) {
    scope = with_member_types(checker, guide, scope);
    Declarator declarator = {.type = basic_type(checker, CTYPE_VOID), .flags = DECLARED_DEVICE};
    apply_parameters(checker, scope, &declarator, guide->syntax->child);
    return new_routine(checker, enclosing_namespace(scope), guide->entity->name, guide->syntax->begin, &declarator);
}

typedef struct {
    Template *primary;
    const Declaration *declaration;
    Scope *scope; /* of a deduction guide; NULL for a constructor */
    Entities *guides;
    Outline members;
} GuideSource;

/* The class's parameters, and then the constructor's own. */
static void add_constructor_parameters(Checker *checker, Template *guide, const Template *class,
                                       const Declaration *constructor) {
    FOR_EACH (TemplateParameter, parameter, &class->parameters)
        vector_push(checker->arena, &guide->parameters, parameter);
    const Token *cursor = constructor->tokens.begin;
    if (cursor->kind != TOKEN_TEMPLATE) return;
    const Template *own =
        read_template_header(checker, with_member_types(checker, guide, bind_placeholders(checker, guide)), &cursor,
                             constructor->tokens.end);
    guide->constraint = own->constraint;
    FOR_EACH (TemplateParameter, parameter, &own->parameters) {
        parameter.default_owner = guide;
        vector_push(checker->arena, &guide->parameters, parameter);
    }
}

static void add_guide(Checker *checker, void *data) {
    const GuideSource *source = data;
    const Declaration *declaration = source->declaration;
    const Template *definition = source->primary->definition;
    const Token *cursor = declaration->tokens.begin;
    TokenRange tokens = source->scope ? (TokenRange){guide_name(declaration) + 1, declaration_proper(declaration).end}
                                      : declaration->names[0].parameters;
    Template *guide = NEW(checker->arena, Template);
    guide->scope = source->scope ? source->scope : definition->scope;
    guide->class_members = source->members;
    if (!source->scope)
        add_constructor_parameters(checker, guide, definition, declaration);
    else if (cursor->kind == TOKEN_TEMPLATE)
        guide = read_template_header(checker, source->scope, &cursor, declaration->tokens.end);

    Scope *scope = bind_placeholders(checker, guide);
    guide->kind = TEMPLATE_FUNCTION;
    guide->is_guide = true;
    guide->entity = declare_entity(checker, NULL, ENTITY_TEMPLATE, source->primary->entity->name, tokens.begin, guide);
    guide->syntax = parse(checker, with_member_types(checker, guide, scope), tokens, READ_LAMBDA);
    guide->pattern = read_guide(checker, guide, scope);
    vector_push(checker->arena, source->guides, guide->entity);
}

static Entities written_guides(Checker *checker, Template *primary) {
    Entities guides = {0};
    FOR_EACH (Pending *, pending, &checker->guides)
        if (pending->scope == primary->scope && guide_name(pending->declaration)->name == primary->entity->name)
            attempt(checker, ATTEMPT_HOST_CODE, add_guide,
                    &(GuideSource){primary, pending->declaration, pending->scope, &guides, {0}});
    return guides;
}

static Entities constructor_guides(Checker *checker, Template *primary) {
    Entities guides = {0};
    if (!primary->definition) return guides;
    Name *name = primary->entity->name;
    Outline members =
        outline_class(checker->context, syntax_tokens(find_child(primary->definition->syntax, SYNTAX_BRACES)), name);
    for (const Declaration *member = members.items; member < members.items + members.count; member++)
        if (member->name_count == 1 && member->names[0].name == name && member->names[0].role == ROLE_FUNCTION)
            attempt(checker, ATTEMPT_HOST_CODE, add_guide, &(GuideSource){primary, member, NULL, &guides, members});
    return guides;
}

CType *deduce_class(Checker *checker, CType *placeholder, Expressions arguments, Location location) {
    Template *primary = placeholder->arguments->items[0].generic;
    const Record *copied = arguments.count == 1 ? arguments.items[0]->type->record : NULL;
    if (copied && copied->generic == primary) return qualified(checker, copied->type, placeholder->qualifiers);

    Call call = {.candidates = written_guides(checker, primary), .arguments = arguments, .location = location};
    Entities implicit = constructor_guides(checker, primary);
    FOR_EACH (Entity *, guide, &implicit) vector_push(checker->arena, &call.candidates, guide);
    /* Of two that fit equally well, the earlier is taken, so a written guide wins. */
    const Routine *best = resolve(checker, &call).best;
    if (!best && arguments.count)
        refuse(checker, location, "deducing the arguments of '%s' from this initializer", primary->entity->name->text);
    Arguments deduced =
        best ? (Arguments){.items = best->arguments.items, .count = primary->parameters.count} : (Arguments){0};
    CType *type = best && !is_void(best->type->target)
                      ? best->type->target
                      : instantiate_type(checker, primary, flatten_arguments(checker, deduced), location);
    return qualified(checker, type, placeholder->qualifiers);
}
