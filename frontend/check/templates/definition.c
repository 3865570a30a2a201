/* Definitions that stand apart from their declarations: out-of-class members, explicit specializations, and a template
 * that is defined after it is declared.
 *
 * Such a definition is found from the thing that needs it. Its template headers are bound to the arguments which that
 * thing already has, and it is the right one if it then names the same scope and declares the same type. */
#include "frontend/check/declarations/declarations.h"
#include "frontend/check/templates/templates.h"
#include "frontend/check/types/types.h"

typedef struct {
    Scope *owner; /* of what is to be defined */
    const Routine *routine;
    Object *object;
    Record *record;

    const Pending *pending;
    const DeclaredName *name;
    const Token *cursor;
    Scope *scope;
    bool is_specialization;
    Routine *definition;
} Search;

static bool bind_header(Checker *checker, Search *search, Arguments arguments) {
    if (search->cursor->kind != TOKEN_TEMPLATE) return false;
    const Template *header =
        read_template_header(checker, search->scope, &search->cursor, search->pending->declaration->tokens.end);
    search->is_specialization |= !header->parameters.count;
    if (!header->parameters.count) return true;
    if (header->parameters.count != arguments.count) return false;
    FOR_EACH (TemplateParameter, parameter, &header->parameters)
        if (arguments.items[parameter_index].kind != (parameter.is_pack ? ARGUMENT_PACK : parameter.kind)) return false;
    search->scope = bind_arguments(checker, header, search->scope, arguments);
    return true;
}

/* One header for each enclosing instance of a class template, from the outermost in. */
static bool bind_class_headers(Checker *checker, Search *search, const Record *record) {
    if (!record) return true;
    return bind_class_headers(checker, search, record->tag.scope->record) &&
           (!record->bound.count || bind_header(checker, search, record->bound));
}

static bool enter_definition(Checker *checker, Search *search) {
    TokenRange qualifier = search->name->qualifier;
    Scope *root = search->scope = new_scope(checker, SCOPE_TEMPLATE, search->pending->scope);
    search->cursor = search->pending->declaration->tokens.begin;
    search->is_specialization = false;
    if (!range_is_empty(qualifier)) {
        if (!bind_class_headers(checker, search, search->owner->record)) return false;
        TokenRange name = {qualifier.begin, search->pending->declaration->tokens.end};
        if (read_qualified_name(checker, search->scope, name, NAME_DECLARED).qualifier != search->owner) return false;
        root->parent = search->owner;
    }
    if (search->routine && search->routine->generic && !bind_header(checker, search, search->routine->arguments))
        return false;
    return search->cursor->kind != TOKEN_TEMPLATE;
}

static const Syntax *parse_definition(Checker *checker, const Search *search) {
    return parse(checker, search->scope, declaration_proper(search->pending->declaration), READ_DECLARATION);
}

static Arguments written_arguments(Checker *checker, const Search *search) {
    TokenRange tokens = {search->name->token, search->pending->declaration->tokens.end};
    NameUse use = read_qualified_name(checker, search->scope, tokens, NAME_DECLARED);
    return use.less && search->routine->generic ? read_arguments(checker, search->scope, use.less, use.end - 1)
                                                : (Arguments){0};
}

Routine *find_instance_declared_as(Checker *checker, const Routine *declared, Arguments written) {
    Routine *best = NULL;
    Entities found = look_up_here(checker, declared->scope, (Query){.name = declared->name, .from = declared->token});
    FOR_EACH (Entity *, entity, &found) {
        if (entity->kind != ENTITY_TEMPLATE || entity->generic->kind != TEMPLATE_FUNCTION) continue;
        Routine *instance =
            instantiate_routine_as(checker, entity->generic, written, declared->type, declared->token->location);
        if (!instance || !prototypes_equal(instance->type->prototype, declared->type->prototype)) continue;
        if (!best || is_more_specialized_function(checker, instance->generic, best->generic, UINT32_MAX))
            best = instance;
    }
    return best;
}

/* The two may come from different declarations of one template. */
static bool is_same_instance(const Routine *one, const Routine *other) {
    return one && one->generic->pattern->type == other->generic->pattern->type &&
           arguments_equal(one->arguments, other->arguments);
}

static void try_routine(Checker *checker, void *data) {
    Search *search = data;
    if (!enter_definition(checker, search)) return;
    Arguments written = written_arguments(checker, search);
    if (!begins_with_arguments(flatten_arguments(checker, search->routine->arguments), written)) return;
    const Syntax *item;
    Specifiers specifiers = begin_declaration(checker, search->scope, parse_definition(checker, search), &item);
    Routine *definition = read_routine(checker, search->scope, &specifiers, item);
    if (definition->type != search->routine->type) return;
    if (!search->routine->generic || !search->is_specialization ||
        is_same_instance(find_instance_declared_as(checker, definition, written), search->routine))
        search->definition = definition;
}

static void try_object(Checker *checker, void *data) {
    Search *search = data;
    if (!enter_definition(checker, search)) return;
    const Syntax *item;
    Specifiers specifiers = begin_declaration(checker, search->scope, parse_definition(checker, search), &item);
    const Object *definition = read_object(checker, search->scope, &specifiers, item);
    if (search->object->initializer_syntax && !search->is_specialization) return;
    if (is_array(definition->type) && definition->type->length != UNKNOWN_LENGTH)
        search->object->type = definition->type;
    search->object->is_extern = false;
    search->object->initializer_syntax = definition->initializer_syntax;
    search->object->initializer_scope = search->scope;
}

static void try_class(Checker *checker, void *data) {
    Search *search = data;
    if (!enter_definition(checker, search)) return;
    search->record->definition = find_child(parse_definition(checker, search)->child, SYNTAX_STRUCT_SPECIFIER);
    search->record->definition_scope = search->scope;
}

static void try_pending(Checker *checker, Search *search, const Pending *pending, NameRole role,
                        void (*trial)(Checker *, void *)) {
    const Declaration *declaration = pending->declaration;
    search->pending = pending;
    search->name = &declaration->names[role == ROLE_TAG ? 0 : declaration->name_count - 1];
    if (search->name->role == role) attempt(checker, ATTEMPT_HOST_CODE, trial, search);
}

static bool may_define(const Routine *routine, const Declaration *declaration) {
    const DeclaredName *name = &declaration->names[declaration->name_count - 1];
    if (declaration->kind != DECLARATION_FUNCTION && range_is_empty(name->initializer)) return false;
    return declaration->flags & DECLARED_SPECIALIZATION || (!routine->body_brace && !routine->is_defaulted);
}

Routine *find_routine_definition(Checker *checker, const Routine *routine) {
    Search search = {.owner = routine->scope, .routine = routine};
    const Name *name = routine->kind == ROUTINE_CONSTRUCTOR ? routine->record->tag.name : routine->name;
    Pendings lists[] = {qualified_declarations(checker, name),
                        routine->generic ? pending_in(routine->scope, name) : (Pendings){0}};
    Routine *general = NULL;
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        FOR_EACH (Pending *, pending, &lists[i]) {
            search.definition = NULL;
            if (may_define(routine, pending->declaration))
                try_pending(checker, &search, pending, ROLE_FUNCTION, try_routine);
            if (search.definition && search.is_specialization) return search.definition;
            if (search.definition) general = search.definition;
        }
    }
    return general;
}

void find_object_definition(Checker *checker, Object *object) {
    if (object->is_extern)
        look_up_here(checker, object->scope, (Query){.name = object->name, .from = object->token, .sees_all = true});
    Search search = {.owner = object->scope, .object = object};
    Pendings candidates = qualified_declarations(checker, object->name);
    FOR_EACH (Pending *, pending, &candidates) try_pending(checker, &search, pending, ROLE_OBJECT, try_object);
}

void find_class_definition(Checker *checker, Record *record) {
    const Tag *tag = &record->tag;
    if (!tag->name) return;
    look_up_here(checker, tag->scope,
                 (Query){.name = tag->name, .from = tag->token, .sees_all = true, .types_only = true});
    Search search = {.owner = tag->scope, .record = record};
    Pendings candidates = qualified_declarations(checker, tag->name);
    FOR_EACH (Pending *, pending, &candidates)
        if (!record->definition && !range_is_empty(pending->declaration->class_body))
            try_pending(checker, &search, pending, ROLE_TAG, try_class);
}
