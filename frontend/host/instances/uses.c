/* Which instance a use of a carrier means. As little as possible is checked, since the other arguments of a call, and
 * the signature of a host template, may have types that only the host compiler knows. */
#include "frontend/check/declarations/declarations.h"
#include "frontend/check/expressions/expressions.h"
#include "frontend/check/templates/templates.h"
#include "frontend/check/types/types.h"
#include "frontend/host/host.h"
#include "frontend/host/instances/finder.h"

typedef struct {
    NameUse name;
    Carrier *carrier;
    Expression *object; /* of which it is a member, if it follows `.` or `->` */
    bool is_member;
    Arguments written;
    const Token *arguments; /* the parenthesis of its call or launch, or NULL */
} Mention;

/* Whether kcc's name for the instance is the one that g++ gives it. */
static bool has_portable_name(const Routine *kernel) {
    FOR_EACH (Argument, argument, &kernel->arguments)
        if (argument.kind == ARGUMENT_VALUE && !is_integer(argument.type) && argument.type->kind != CTYPE_ENUM)
            return false;
    return can_mangle(kernel->generic->pattern->type);
}

static void add_routine(Finder *finder, Routine *routine, const Token *use) {
    Checker *checker = finder->checker;
    if (!routine) give_up(finder, use);
    if ((routine->is_kernel && !routine->generic) || map_get_pointer(&finder->seen, routine)) return;
    map_put_pointer(checker->arena, &finder->seen, routine, routine);
    if (!has_definition(checker, routine)) return;
    const Declaration *definition = map_get_pointer(&finder->host_bodies, routine->body_brace);
    if (definition) vector_push(checker->arena, &finder->visits, ((Visit){definition, routine->parameter_scope, true}));
    if (!routine->is_kernel) return;
    if (!has_portable_name(routine)) give_up(finder, use);
    vector_push(checker->arena, &finder->kernels, routine);
}

static bool has_pack(const Template *generic) {
    FOR_EACH (TemplateParameter, parameter, &generic->parameters)
        if (parameter.is_pack) return true;
    return false;
}

/* Returns false unless the use spells out all the arguments of the only host template of its name. */
static bool visit_as_written(Finder *finder, const Mention *use) {
    Checker *checker = finder->checker;
    const Declaration *definition = use->carrier->definition;
    if (use->carrier->is_overloaded || use->carrier->is_specialized || use->carrier->has_member ||
        definition->flags & DECLARED_GLOBAL)
        return false;
    const Token *header = definition->template_header.begin;
    const Template *generic =
        read_template_header(checker, namespace_around(finder, header), &header, definition->tokens.end);
    Arguments arguments;
    if (has_pack(generic) || use->written.count != generic->parameters.count) return false;
    distribute_arguments(checker, generic, use->written, &arguments);
    FOR_EACH (Arguments, visited, &use->carrier->visited)
        if (arguments_equal(visited, use->written)) return true;
    vector_push(checker->arena, &use->carrier->visited, use->written);
    Scope *scope = complete_arguments(checker, generic, &arguments, use->name.token->location);
    vector_push(checker->arena, &finder->visits, ((Visit){definition, scope, false}));
    return true;
}

static NameUse read_name(Checker *checker, Scope *scope, const Expression *object, TokenRange tokens) {
    return object ? read_member_name(checker, scope, tokens, object->type->record)
                  : read_qualified_name(checker, scope, tokens, NAME_USED);
}

/* A host function that cannot be read might be the best of them. */
static Entities read_candidates(Finder *finder, const Mention *use) {
    Checker *checker = finder->checker;
    FOR_EACH (Entity *, entity, &use->name.found) {
        if (entity->kind != ENTITY_HOST_ROUTINE) continue;
        parse_host_function(checker, entity);
        bool is_read = false;
        Entities siblings = declared_in(entity->pending->scope, entity->name);
        FOR_EACH (Entity *, sibling, &siblings) is_read |= declared_routine(sibling) && sibling->token == entity->token;
        if (!is_read) give_up(finder, use->name.token);
    }
    NameUse again = read_name(checker, use->name.scope, use->object, (TokenRange){use->name.begin, use->name.end});
    Entities candidates = {0};
    FOR_EACH (Entity *, entity, &again.found)
        if (declared_routine(entity)) vector_push(checker->arena, &candidates, entity);
    return candidates;
}

/* With no rival, the arguments that nothing is deduced from need no checking. */
static Routine *deduce_instance(Finder *finder, const Mention *use, Template *generic) {
    Checker *checker = finder->checker;
    Arguments deduced;
    if (!begin_deduction(checker, generic, use->written, &deduced)) return NULL;
    bool deduces = use->written.count < generic->parameters.count && generic->pattern->type->is_dependent;
    if (deduces && (!use->arguments || finder->is_in_copying_lambda)) return NULL;
    TokenRange list = deduces ? inside_brackets(use->arguments) : (TokenRange){0};
    CTypes patterns = {0};
    Expressions values = {0};
    FOR_EACH (CType *, pattern, &generic->pattern->type->prototype->parameters) {
        if (range_is_empty(list)) break;
        TokenRange item = take_item(checker, use->name.scope, &list);
        if (item.end[-1].kind == TOKEN_ELLIPSIS) return NULL;
        if (!pattern->is_dependent) continue;
        vector_push(checker->arena, &patterns, pattern);
        vector_push(checker->arena, &values, read_expression(checker, use->name.scope, item));
    }
    if (!deduce_from_call(checker, patterns, values, &deduced)) return NULL;
    return instantiate_routine(checker, generic, deduced, use->name.token->location);
}

static Routine *choose_instance(Finder *finder, const Mention *use) {
    Checker *checker = finder->checker;
    Entities candidates = read_candidates(finder, use);
    const Entity *first = first_entity(candidates);
    bool is_alone =
        first && (use->is_member ? candidates.count == 1 : !first->is_library && !use->carrier->is_overloaded);
    if (is_alone && first->kind == ENTITY_ROUTINE) return first->routine;
    if (is_alone && !has_pack(first->generic)) return deduce_instance(finder, use, first->generic);
    if (!use->arguments || finder->is_in_copying_lambda || (use->is_member && !use->object)) return NULL;
    Overloads overloads = {.name = use->name.name, .arguments = use->written, .has_arguments = use->name.less};
    Call call = {.candidates = candidates,
                 .overloads = &overloads,
                 .object = use->object,
                 .arguments = read_items(checker, use->name.scope, use->arguments),
                 .location = use->name.token->location};
    FOR_EACH (Expression *, argument, &call.arguments)
        if (!use->name.qualifier && !use->is_member && innermost_pointee(argument->type)->tag)
            look_up_associated(checker, argument->type, (Query){.name = use->name.name, .from = use->name.token},
                               &call.candidates);
    return resolve_or_reject(checker, &call, use->name.name->text);
}

static Expression *read_object_before(Finder *finder, Scope *scope, const Token *access) {
    Checker *checker = finder->checker;
    TokenRange tokens = {postfix_expression_start(access, checker->unit->tokens.begin), access};
    if (range_is_empty(tokens)) give_up(finder, access);
    Expression *object = read_expression(checker, scope, tokens);
    if (access->kind == TOKEN_ARROW) object = apply_unary(checker, scope, TOKEN_STAR, access, object, false);
    if (!is_record(object->type)) give_up(finder, access);
    return object;
}

/* The use has no carrier if the name means something else here. */
static Mention read_use(Finder *finder, Scope *scope, const Token *name, const Token *limit) {
    Checker *checker = finder->checker;
    const Token *access = member_access_before(name), *begin = name - (name[-1].kind == TOKEN_TEMPLATE);
    Mention use = {.object = access ? read_object_before(finder, scope, access) : NULL};
    if (!access)
        begin = begin[-1].kind == TOKEN_SCOPE ? postfix_expression_start(name + 1, checker->unit->tokens.begin) : name;
    if (begin > name) give_up(finder, name);
    use.name = read_name(checker, scope, use.object, (TokenRange){begin, limit});
    const Entity *entity = first_entity(use.name.found);
    if (!entity && !use.name.qualifier) give_up(finder, name);
    if (use.name.token < name) give_up(finder, name);
    if (!entity || !is_callable_entity(entity) || use.name.token != name) return use;
    const Scope *owner = entity->kind == ENTITY_HOST_ROUTINE ? entity->pending->scope : declared_routine(entity)->scope;
    use.is_member = owner->record;
    use.carrier = map_get_pointer(&finder->carriers, name->name);
    if (use.carrier && use.is_member && !use.carrier->has_member) use.carrier = NULL;
    if (use.name.less) use.written = read_arguments(checker, scope, use.name.less, use.name.end - 1);
    return use;
}

void note_use(Finder *finder, Scope *scope, const Token *name, const Token *limit) {
    Mention use = read_use(finder, scope, name, limit);
    if (!use.carrier || visit_as_written(finder, &use)) return;
    const Token *next = use.name.end;
    if (next->kind == TOKEN_LAUNCH) use.arguments = launch_arguments(finder->checker->context, next);
    if (next->kind == TOKEN_LEFT_PAREN && !use.carrier->has_host_template) return; /* a call of a namesake */
    if (next->kind == TOKEN_LEFT_PAREN) use.arguments = next;
    add_routine(finder, choose_instance(finder, &use), name);
}

void note_declared_instance(Finder *finder, Scope *scope, const Declaration *declaration) {
    Checker *checker = finder->checker;
    const Token *name = declared_function(declaration)->token;
    Mention use = read_use(finder, scope, name, declaration->tokens.end);
    if (use.carrier ? visit_as_written(finder, &use) : !use.name.name || !(declaration->flags & DECLARED_GLOBAL))
        return;
    read_candidates(finder, &use);
    if (use.name.qualifier) scope = use.name.qualifier;
    TokenRange tokens = declaration_proper(declaration);
    tokens.begin += tokens.begin->kind == TOKEN_TEMPLATE;
    const Syntax *item;
    Specifiers specifiers = begin_declaration(checker, scope, parse(checker, scope, tokens, READ_DECLARATION), &item);
    if (!item || item->kind == SYNTAX_SPECIAL_DECLARATOR || !declares_function(item->child)) give_up(finder, name);
    Arguments written =
        use.name.less ? read_arguments(checker, scope, use.name.less, use.name.end - 1) : (Arguments){0};
    add_routine(finder, find_instance_declared_as(checker, read_routine(checker, scope, &specifiers, item), written),
                name);
}
