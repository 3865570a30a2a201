/* Which special members a class has and which of them are trivial. */
#include "frontend/check/declarations/declarations.h"
#include "frontend/check/expressions/expressions.h"
#include "frontend/check/templates/templates.h"

TokenKind copy_kind(const Routine *routine) {
    const CTypes *parameters = &routine->type->prototype->parameters;
    if (routine->generic || !parameters->count) return TOKEN_END;
    if (parameters->count > 1 && range_is_empty(routine->default_arguments.items[1].tokens)) return TOKEN_END;
    if (without_reference(parameters->items[0])->record != routine->record) return TOKEN_END;
    return parameters->items[0]->kind == CTYPE_RVALUE_REFERENCE ? TOKEN_AND : TOKEN_AMPERSAND;
}

static const DeclaredName *last_name(const Pending *pending) {
    return &pending->declaration->names[pending->declaration->name_count - 1];
}

static bool is_user_provided(const Pending *pending) {
    return range_is_empty(last_name(pending)->initializer);
}

static bool is_explicit(const Pending *pending) {
    for (const Token *token = pending->declaration->tokens.begin; token < last_name(pending)->token; token++)
        if (token->kind == TOKEN_EXPLICIT) return true;
    return false;
}

/* One that has not been read is the host's, and counts. */
static bool declares_eligible(Checker *checker, const Pending *pending, const Name *name) {
    Entities entities = declared_in(pending->scope, name);
    FOR_EACH (const Entity *, entity, &entities)
        if (entity->kind == ENTITY_ROUTINE && entity->token == last_name(pending)->token &&
            !is_eligible(checker, entity->routine))
            return false;
    return true;
}

/* How a constructor or an assignment that the user provides takes its own class: TOKEN_AMPERSAND to copy, TOKEN_AND to
 * move, or TOKEN_END. Told from the tokens, since one that only the host can call counts too. */
static TokenKind written_copy_kind(const Record *record, const Pending *pending) {
    const Declaration *declaration = pending->declaration;
    if (declaration->kind == DECLARATION_USING || declaration->flags & DECLARED_TEMPLATE || !is_user_provided(pending))
        return TOKEN_END;
    TokenRange parameters = last_name(pending)->parameters;
    if (range_is_empty(parameters)) return TOKEN_END;
    const Token *type = parameters.begin + 1;
    while (type->kind == TOKEN_CONST || type->kind == TOKEN_VOLATILE) type++;
    if (type->name != record->tag.name) return TOKEN_END;
    const Token *after = type[1].kind == TOKEN_LESS ? skip_template_brackets(type + 1, parameters.end) : type + 1;
    if (!after || after->kind == TOKEN_STAR || after->kind == TOKEN_SCOPE) return TOKEN_END;
    for (const Token *at = after; at < parameters.end - 1; at = token_skip(at))
        if (at->kind == TOKEN_COMMA) return TOKEN_END;
    return after->kind == TOKEN_AND ? TOKEN_AND : TOKEN_AMPERSAND;
}

static bool provides_copier(Checker *checker, const Record *record, const Name *name, bool or_mover) {
    Pendings pendings = pending_in(record->tag.members, name);
    FOR_EACH (Pending *, pending, &pendings) {
        TokenKind kind = written_copy_kind(record, pending);
        if ((kind == TOKEN_AMPERSAND || (kind && or_mover)) && declares_eligible(checker, pending, name)) return true;
    }
    return false;
}

/* Spares parsing the many constructors that plainly take no object of the class. */
static bool may_copy(const Pending *pending) {
    TokenRange parameters = last_name(pending)->parameters;
    for (const Token *token = parameters.begin; token < parameters.end; token++)
        if (token->kind == TOKEN_AMPERSAND || token->kind == TOKEN_AND ||
            token->name == pending->scope->record->tag.name)
            return true;
    return false;
}

typedef struct {
    bool copies, moves, is_provided, has_template;
} Copiers;

static Copiers find_copiers(Checker *checker, const Record *record, const Name *name) {
    Copiers found = {0};
    Pendings pendings = pending_in(record->tag.members, name);
    FOR_EACH (Pending *, pending, &pendings) {
        if (!may_copy(pending)) continue;
        if (pending->declaration->flags & DECLARED_TEMPLATE)
            found.has_template = true;
        else
            elaborate(checker, pending);
    }
    Entities entities = declared_in(record->tag.members, name);
    FOR_EACH (Entity *, entity, &entities) {
        if (entity->kind != ENTITY_ROUTINE || entity->routine->record != record) continue;
        TokenKind kind = copy_kind(entity->routine);
        found.copies |= kind == TOKEN_AMPERSAND;
        found.moves |= kind == TOKEN_AND;
        found.is_provided |= kind && !entity->routine->is_defaulted && is_eligible(checker, entity->routine);
    }
    return found;
}

static Entities declared_destructors(Checker *checker, const Record *record) {
    Entities all = look_up_here(checker, record->tag.members, (Query){.name = checker->destructor_name});
    FOR_EACH (const Entity *, entity, &all)
        if (all.count > 1 && entity->kind == ENTITY_ROUTINE && is_eligible(checker, entity->routine))
            return (Entities){.items = all.items + entity_index, .count = 1};
    return all;
}

static Routine *declared_destructor(Checker *checker, const Record *record) {
    const Entity *entity = first_entity(declared_destructors(checker, record));
    return entity && entity->kind == ENTITY_ROUTINE ? entity->routine : NULL;
}

/* `takes` is the kind of reference to the class that it takes, or void. */
static Routine *declare_implicit(Checker *checker, Record *record, Name *name, CTypeKind takes) {
    Declarator declarator = {.parameter_scope = new_scope(checker, SCOPE_BLOCK, record->tag.members),
                             .flags = DECLARED_DEVICE | DECLARED_CONSTEXPR};
    Prototype prototype = {0};
    if (takes != CTYPE_VOID) {
        CType *source = reference_to(
            checker, qualified(checker, record->type, takes == CTYPE_REFERENCE ? QUALIFIER_CONST : 0), takes);
        vector_push(checker->arena, &prototype.parameters, source);
        vector_push(checker->arena, &declarator.parameters,
                    new_object(checker, NULL, source, record->tag.token->location));
    }
    CType *result = name == checker->assignment_name ? reference_to(checker, record->type, CTYPE_REFERENCE)
                                                     : basic_type(checker, CTYPE_VOID);
    declarator.type = function_returning(checker, result, prototype);
    Routine *routine = new_routine(checker, record->tag.members, name, record->tag.token, &declarator);
    routine->is_defaulted = routine->is_implicit = true;
    declare_entity(checker, record->tag.members, ENTITY_ROUTINE, name, record->tag.token, routine)->access =
        TOKEN_PUBLIC;
    return routine;
}

static void declare_implicit_members(Checker *checker, Record *record) {
    Copiers constructors = find_copiers(checker, record, checker->constructor_name);
    Copiers assignments = find_copiers(checker, record, checker->assignment_name);
    const Routine *destructor = declared_destructor(checker, record);
    bool moves = constructors.moves || assignments.moves;
    bool gets_moves = !moves && !constructors.copies && !assignments.copies && (!destructor || destructor->is_implicit);
    if (!record->has_constructors) declare_implicit(checker, record, checker->constructor_name, CTYPE_VOID);
    if (!constructors.copies && !moves) declare_implicit(checker, record, checker->constructor_name, CTYPE_REFERENCE);
    if (!assignments.copies && !moves) declare_implicit(checker, record, checker->assignment_name, CTYPE_REFERENCE);
    if (gets_moves && !record->copies_trivially)
        declare_implicit(checker, record, checker->constructor_name, CTYPE_RVALUE_REFERENCE);
    if (gets_moves && !record->assigns_trivially)
        declare_implicit(checker, record, checker->assignment_name, CTYPE_RVALUE_REFERENCE);
}

static bool declares_name(const Declaration *declaration, const Name *name) {
    return declaration->name_count && declaration->names[declaration->name_count - 1].name == name;
}

void declare_implied_equality(Checker *checker, const Routine *ordering) {
    const Record *record = ordering->record ? ordering->record : ordering->scope->parent->record;
    Name *name = operator_name(checker, TOKEN_EQUAL);
    FOR_EACH (const Pending *, member, &record->members)
        if (declares_name(member->declaration, name)) return;
    FOR_EACH (const Declaration *, declaration, &record->friend_declarations)
        if (declares_name(declaration, name)) return;
    Declarator declarator = {
        .type = function_returning(checker, basic_type(checker, CTYPE_BOOL), *ordering->type->prototype),
        .parameter_scope = new_scope(checker, SCOPE_BLOCK, record->tag.members),
        .flags = DECLARED_DEVICE | DECLARED_CONSTEXPR};
    FOR_EACH (const Object *, parameter, &ordering->parameters)
        vector_push(checker->arena, &declarator.parameters,
                    new_object(checker, NULL, parameter->type, parameter->location));
    Routine *routine = new_routine(checker, ordering->scope, name, ordering->token, &declarator);
    routine->is_defaulted = routine->is_implicit = true;
    declare_entity(checker, ordering->scope, ENTITY_ROUTINE, name, ordering->token, routine);
}

Entities destructors(Checker *checker, const Record *record) {
    Scope *members = record->tag.members;
    Name *name = checker->destructor_name;
    if (!pending_in(members, name).count && !declared_in(members, name).count)
        declare_implicit(checker, members->record, name, CTYPE_VOID);
    return declared_destructors(checker, record);
}

Entities special_members(Checker *checker, Record *record, Name *name) {
    if (is_complete(checker, record->type) && !record->has_implicit_members) {
        record->has_implicit_members = true;
        declare_implicit_members(checker, record);
    }
    return name == checker->destructor_name
               ? destructors(checker, record)
               : look_up_with_host_functions(checker, record->tag.members, (Query){.name = name});
}

bool have_same_signature(const Routine *one, const Routine *other) {
    return one->kind == ROUTINE_CONVERSION ? one->type == other->type
                                           : prototypes_equal(one->type->prototype, other->type->prototype);
}

static void inherit_triviality(Record *record, CType *part) {
    const Record *inner = innermost_element(part)->record;
    if (is_reference(part)) record->is_plain = false;
    if (!inner) return;
    record->is_plain &= inner->is_plain || is_int128(inner->type);
    record->constructs_trivially &= inner->constructs_trivially;
    record->host_parts |= inner->host_parts;
    record->copies_trivially &= inner->copies_trivially;
    record->assigns_trivially &= inner->assigns_trivially;
    record->destroys_trivially &= inner->destroys_trivially || record->is_union;
}

static void classify_constructors(Checker *checker, Record *record) {
    Pendings constructors = pending_in(record->tag.members, checker->constructor_name);
    bool defaults_default = false;
    FOR_EACH (Pending *, pending, &constructors) {
        const DeclaredName *name = last_name(pending);
        record->has_constructors |= pending->declaration->kind != DECLARATION_USING;
        /* Since C++20, even a defaulted constructor keeps a class from being an aggregate. */
        bool is_newer = checker->has_cxx20 && !is_library_token(checker, name->token);
        record->is_aggregate &= !is_newer && !is_user_provided(pending) && !is_explicit(pending);
        if (is_newer && name->parameters.end == name->parameters.begin + 2)
            elaborate(checker, pending); /* for its constraint */
    }
    FOR_EACH (Pending *, pending, &constructors)
        defaults_default |= !is_user_provided(pending) &&
                            last_name(pending)->initializer.begin[1].kind == TOKEN_DEFAULT && !may_copy(pending) &&
                            declares_eligible(checker, pending, checker->constructor_name);
    record->constructs_trivially &= !constructors.count || defaults_default;
    Copiers copiers = find_copiers(checker, record, checker->constructor_name);
    record->copies_trivially &= !copiers.is_provided;
    record->has_template_constructors = copiers.has_template;
}

void classify_special_members(Checker *checker, Record *record) {
    assign_virtual_slots(checker, record);
    record->constructs_trivially = record->copies_trivially = record->assigns_trivially = !record->is_polymorphic;
    record->destroys_trivially = true;
    record->is_aggregate = !record->is_polymorphic && !record->has_private_fields && !record->closure;
    record->is_plain = !record->bases.count;
    FOR_EACH (Base, base, &record->bases) {
        inherit_triviality(record, base.type);
        record->is_aggregate &= base.access == TOKEN_PUBLIC;
    }
    FOR_EACH (Field *, field, &record->fields) {
        inherit_triviality(record, field->type);
        if (!range_is_empty(field->initializer.tokens)) record->constructs_trivially = record->is_plain = false;
    }
    classify_constructors(checker, record);

    Copiers assignments = find_copiers(checker, record, checker->assignment_name);
    record->assigns_trivially &= !assignments.is_provided;
    record->has_template_assignments = assignments.has_template;
    const Routine *destructor = declared_destructor(checker, record);
    if (destructor && (!destructor->is_defaulted || destructor->is_virtual)) record->destroys_trivially = false;

    Pendings destructors = pending_in(record->tag.members, checker->destructor_name);
    bool provides_destructor = false;
    FOR_EACH (const Pending *, pending, &destructors)
        provides_destructor |=
            is_user_provided(pending) && declares_eligible(checker, pending, checker->destructor_name);
    record->is_plain &= record->is_aggregate && !provides_destructor &&
                        !(assignments.copies && assignments.is_provided) &&
                        !provides_copier(checker, record, checker->assignment_name, false);
    if (provides_destructor && record->destroys_trivially) record->host_parts |= HOST_DESTROYS;
    if (record->copies_trivially && provides_copier(checker, record, checker->constructor_name, true))
        record->host_parts |= HOST_COPIES;
    if (record->assigns_trivially && provides_copier(checker, record, checker->assignment_name, true))
        record->host_parts |= HOST_ASSIGNS;
}
