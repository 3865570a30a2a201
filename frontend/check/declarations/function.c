/* Function declarations, and finding and checking the body when a function is first needed. */
#include "frontend/check/statements/statements.h"
#include "frontend/check/templates/templates.h"

static bool is_allocation_name(const Name *name) {
    return name_is(name, "operatornew") || name_is(name, "operatornew[]") || name_is(name, "operatordelete") ||
           name_is(name, "operatordelete[]");
}

Routine *new_routine(Checker *checker, Scope *owner, Name *name, const Token *token, const Declarator *declarator) {
    uint32_t flags = declarator->flags;
    Routine *routine = NEW(checker->arena, Routine);
    *routine = (Routine){
        .name = name,
        .type = declarator->type,
        .scope = owner,
        .token = token,
        .record = owner->record,
        .kind = name == checker->constructor_name  ? ROUTINE_CONSTRUCTOR
                : name == checker->destructor_name ? ROUTINE_DESTRUCTOR
                : name == checker->conversion_name ? ROUTINE_CONVERSION
                                                   : ROUTINE_ORDINARY,
        .attributes = declarator->attributes,
        .order = checker->unnamed_count++,
        .has_self = owner->record && !(flags & DECLARED_STATIC) && !is_allocation_name(name),
        .is_kernel = flags & DECLARED_GLOBAL,
        .is_host_only = !(flags & (DECLARED_GLOBAL | DECLARED_DEVICE | DECLARED_CONSTEXPR)) &&
                        !implies_device(checker, owner, token),
        .is_also_host = flags & DECLARED_HOST || is_system_token(checker, token),
        .is_constexpr = flags & DECLARED_CONSTEXPR,
        .is_static = flags & DECLARED_STATIC && !owner->record,
        .is_inline = flags & (DECLARED_INLINE | DECLARED_CONSTEXPR),
        .is_extern_c = flags & DECLARED_EXTERN_C,
        .is_explicit = flags & DECLARED_EXPLICIT,
        .is_virtual = flags & DECLARED_VIRTUAL,
        .parameter_scope = declarator->parameter_scope,
        .parameters = declarator->parameters,
    };
    FOR_EACH (Object *, parameter, &routine->parameters)
        vector_push(checker->arena, &routine->default_arguments,
                    ((Deferred){parameter->default_argument, routine->parameter_scope->parent}));
    if (routine->has_self) {
        CType *object = qualified(checker, routine->record->type, routine->type->prototype->qualifiers);
        routine->self = routine->parameter_scope->self =
            new_object(checker, intern_string(checker->context, "this"), pointer_to(checker, object), token->location);
    }
    return routine;
}

static void read_ending(Checker *checker, Routine *routine, const Syntax *item) {
    FOR_EACH_CHILD(part, item) {
        const Token *token = part->begin;
        if (part->kind == SYNTAX_MEMBER_INITIALIZERS) routine->member_initializers = (TokenRange){token + 1, part->end};
        if (part->kind == SYNTAX_BRACES) routine->body_brace = token;
        if (part->kind != SYNTAX_DEFERRED) continue;
        routine->is_defaulted = token->kind == TOKEN_DEFAULT;
        routine->is_deleted = token->kind == TOKEN_DELETE;
        routine->is_pure = token->kind == TOKEN_NUMBER && routine->has_self;
        if (!routine->is_defaulted && !routine->is_deleted && !routine->is_pure)
            reject(checker, token->location, "a function cannot have an initializer");
        if (routine->is_defaulted) routine->is_constexpr = true;
        if (!routine->is_pure) routine->is_host_only = false;
    }
}

/* For a function that is declared through a typedef. */
static void add_unnamed_parameters(Checker *checker, Scope *scope, Declarator *declarator, Location location) {
    declarator->parameter_scope = new_scope(checker, SCOPE_BLOCK, scope);
    FOR_EACH (CType *, type, &declarator->type->prototype->parameters)
        vector_push(checker->arena, &declarator->parameters, new_object(checker, NULL, type, location));
}

Routine *read_routine(Checker *checker, Scope *scope, const Specifiers *specifiers, const Syntax *item) {
    bool is_special = item->kind == SYNTAX_SPECIAL_DECLARATOR;
    NameUse use = read_qualified_name(
        checker, scope, syntax_tokens(is_special ? item->child : declarator_name(item->child)), NAME_DECLARED);
    Declarator declarator;
    if (is_special) {
        bool converts = use.name == checker->conversion_name;
        if (!converts && use.name != checker->destructor_name) use.name = checker->constructor_name;
        declarator = (Declarator){.type = converts ? use.type : basic_type(checker, CTYPE_VOID),
                                  .flags = specifiers->flags,
                                  .attributes = specifiers->attributes};
        apply_parameters(checker, scope, &declarator, item->child->next);
        if (use.name != checker->constructor_name && declarator.parameters.count)
            reject(checker, use.token->location, "a destructor or a conversion function takes no parameters");
    } else {
        Specifiers of_routine = *specifiers;
        of_routine.flags |= DECLARED_ROUTINE;
        declarator = read_declarator(checker, scope, &of_routine, item->child);
        declarator.type = with_promise(checker, declarator.type, false);
        if (!declarator.parameter_scope) add_unnamed_parameters(checker, scope, &declarator, use.token->location);
    }

    Scope *owner = owning_scope(scope);
    if (declarator.flags & DECLARED_FRIEND && owner->record) owner = owner->record->friends;
    if (owner->kind == SCOPE_BLOCK) owner = enclosing_namespace(owner);
    Routine *routine = new_routine(checker, owner, use.name, use.token, &declarator);
    read_ending(checker, routine, item);
    /* nvcc lets a device variable have a host constructor, if that is empty. */
    if (routine->kind == ROUTINE_CONSTRUCTOR && routine->body_brace && routine->body_brace->partner == 1 &&
        !routine->member_initializers.begin)
        routine->is_host_only = false;

    routine->is_inline |=
        owner->kind == SCOPE_CLASS && !use.qualifier && (routine->body_brace || routine->is_defaulted);
    CType *result = routine->type->target;
    if (routine->is_kernel && !is_void(result) && !result->is_dependent)
        reject(checker, use.token->location, "a kernel must return void");
    return routine;
}

static void merge_attributes(Attributes *into, const Attributes *from) {
    into->is_noinline |= from->is_noinline;
    into->is_always_inline |= from->is_always_inline;
    if (from->launch_bounds.begin) into->launch_bounds = from->launch_bounds;
    if (from->register_limit.begin) into->register_limit = from->register_limit;
    if (from->cluster_size.begin) into->cluster_size = from->cluster_size;
    if (from->operation) into->operation = from->operation;
}

static void adopt_definition(Routine *routine, const Routine *definition) {
    merge_attributes(&routine->attributes, &definition->attributes);
    routine->is_inline |= definition->is_inline;
    routine->is_defaulted |= definition->is_defaulted;
    routine->is_host_only &= definition->is_host_only;
    routine->token = definition->token;
    routine->parameter_scope = definition->parameter_scope;
    routine->parameters = definition->parameters;
    routine->member_initializers = definition->member_initializers;
    routine->body_brace = definition->body_brace;
    routine->self = routine->parameter_scope->self = routine->has_self ? definition->self : NULL;
    FOR_EACH (Deferred, argument, &definition->default_arguments)
        if (!range_is_empty(argument.tokens)) routine->default_arguments.items[argument_index] = argument;
}

static void merge_declarations(Checker *checker, Routine *earlier, const Routine *routine) {
    Location location = routine->token->location;
    if (earlier->type != routine->type && !mentions_auto(routine->type->target))
        reject(checker, location, "'%s' was declared before with another return type", routine->name->text);
    if (earlier->body_brace && routine->body_brace && earlier->body_brace != routine->body_brace)
        reject(checker, location, "'%s' is already defined", spell_routine(checker, routine));
    earlier->is_static |= routine->is_static;
    earlier->is_extern_c |= routine->is_extern_c;
    earlier->is_kernel |= routine->is_kernel;
    merge_attributes(&earlier->attributes, &routine->attributes);
    FOR_EACH (Deferred, argument, &routine->default_arguments)
        if (!range_is_empty(argument.tokens)) earlier->default_arguments.items[argument_index] = argument;
    if (routine->body_brace && !earlier->body_brace) adopt_definition(earlier, routine);
}

Routine *declare_routine(Checker *checker, Routine *routine) {
    const Token *token = routine->token;
    Entities known = declared_in(routine->scope, routine->name);
    FOR_EACH (Entity *, entity, &known) {
        Routine *earlier = entity->routine;
        if (entity->kind != ENTITY_ROUTINE || earlier->scope != routine->scope ||
            entity->is_library != is_library_token(checker, token))
            continue;
        bool is_literal_operator = token[1].kind == TOKEN_STRING; /* these share a name, whatever their suffixes */
        bool is_constrained = routine->attributes.constraint.begin || earlier->attributes.constraint.begin;
        if (!have_same_signature(routine, earlier) || is_literal_operator || is_constrained) continue;
        if (!entity->is_library && token < entity->token) entity->token = token;
        merge_declarations(checker, earlier, routine);
        return earlier;
    }
    declare_entity(checker, routine->scope, ENTITY_ROUTINE, routine->name, token, routine);
    if (routine->is_defaulted && routine->scope->kind == SCOPE_CLASS && token[1].kind == TOKEN_THREE_WAY)
        declare_implied_equality(checker, routine);
    return routine;
}

bool has_definition(Checker *checker, Routine *routine) {
    if (!routine->has_searched && !routine->is_implicit && !routine->attributes.operation) {
        routine->has_searched = true;
        if (!routine->body_brace && routine->scope->kind == SCOPE_NAMESPACE)
            look_up_here(checker, routine->scope,
                         (Query){.name = routine->name,
                                 .from = routine->token,
                                 .sees_all = !is_library_token(checker, routine->token)});
        const Routine *definition = find_routine_definition(checker, routine);
        if (definition) adopt_definition(routine, definition);
    }
    return routine->body_brace || routine->is_defaulted;
}

bool is_host_only(Checker *checker, Routine *routine) {
    if (routine->is_host_only) has_definition(checker, routine);
    return routine->is_host_only;
}

bool define_routine(Checker *checker, Routine *routine) {
    if (!has_definition(checker, routine)) return false;
    if (routine->defined != NOT_STARTED) return true;
    enum { BODY_LIMIT = 15000 };
    if (routine->generic && ++checker->instantiated_bodies > BODY_LIMIT)
        refuse(checker, routine->first_use, "more than the limit of %d instantiated functions", BODY_LIMIT);
    Body body = {.routine = routine};
    Frame frame = {.progress = &routine->defined, .location = routine->first_use, .routine = routine};
    enter_frame(checker, &frame, &body);
    check_body(checker, routine);
    leave_frame(checker);
    return true;
}

const char *spell_routine(Checker *checker, const Routine *routine) {
    Buffer text = {.arena = checker->arena};
    const Record *record = routine->record;
    if (record) buffer_format(&text, "%s::", spell_type(checker, record->type));
    if (routine->kind == ROUTINE_CONVERSION)
        buffer_format(&text, "operator %s", spell_type(checker, routine->type->target));
    else if (routine->kind == ROUTINE_ORDINARY)
        buffer_text(&text, routine->name->text);
    else
        buffer_format(&text, "%s%s", routine->kind == ROUTINE_DESTRUCTOR ? "~" : "",
                      record && record->tag.name ? record->tag.name->text : "");
    if (routine->arguments.count) buffer_text(&text, spell_arguments(checker, routine->arguments));
    return buffer_string(&text);
}
