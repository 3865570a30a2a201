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
    TagDefinition tag;

    const Pending *pending;
    const DeclaredName *name;
    const Token *cursor;
    Scope *root;  /* its parent is the owner, or for what precedes the declared name the scope around the definition */
    Scope *scope; /* binds the headers, within `root` */
    uint32_t empty_headers; /* the more `template <>`, the more specialized */
    const Template *header; /* the last one read */
    bool is_last_header_empty;
    Routine *definition;
    bool repeats_constraints; /* of the declaration, token for token */
} Search;

static bool bind_header(Checker *checker, Search *search, Arguments arguments) {
    if (search->cursor->kind != TOKEN_TEMPLATE) return false;
    const Template *header = search->header =
        read_template_header(checker, search->scope, &search->cursor, search->pending->declaration->tokens.end);
    search->is_last_header_empty = !header->parameters.count;
    search->empty_headers += search->is_last_header_empty;
    if (search->is_last_header_empty) return true;
    if (header->parameters.count != arguments.count) return false;
    FOR_EACH (TemplateParameter, parameter, &header->parameters)
        if (arguments.items[parameter_index].kind != (parameter.is_pack ? ARGUMENT_PACK : parameter.kind)) return false;
    /* Overloads may differ only in the type of a value parameter, as they do with enable_if. */
    search->scope = complete_arguments(checker, header, &arguments, search->name->token->location);
    return true;
}

/* One header for each enclosing instance of a class template, from the outermost in. */
static bool bind_class_headers(Checker *checker, Search *search, const Record *record) {
    if (!record) return true;
    return bind_class_headers(checker, search, record->tag.scope->record) &&
           (!record->bound.count || bind_header(checker, search, record->bound));
}

/* Binds the headers of the enclosing classes, and returns whether the qualifier then names the owner. */
static bool enter_owner(Checker *checker, Search *search) {
    TokenRange qualifier = search->name->qualifier;
    search->root = search->scope = new_scope(checker, SCOPE_TEMPLATE, search->pending->scope);
    search->cursor = search->pending->declaration->tokens.begin;
    search->empty_headers = 0;
    if (range_is_empty(qualifier)) return true;
    if (!bind_class_headers(checker, search, search->owner->record)) return false;
    TokenRange name = {qualifier.begin, search->pending->declaration->tokens.end};
    const Scope *named = read_qualified_name(checker, search->scope, name, NAME_DECLARED).qualifier;
    const Scope *owner = search->root->parent = search->owner;
    while (owner && owner != named) owner = inline_parent(owner);
    return owner;
}

static bool enter_definition(Checker *checker, Search *search) {
    if (!enter_owner(checker, search)) return false;
    if (search->routine && search->routine->generic && !bind_header(checker, search, search->routine->arguments))
        return false;
    return search->cursor->kind != TOKEN_TEMPLATE;
}

static const Syntax *parse_definition(Checker *checker, const Search *search) {
    return parse(checker, search->scope, declaration_proper(search->pending->declaration), READ_DECLARATION);
}

static Specifiers begin_definition(Checker *checker, const Search *search, const Syntax **item) {
    const Syntax *syntax = parse_definition(checker, search);
    Scope *inside = search->root->parent;
    search->root->parent = search->pending->scope;
    Specifiers specifiers = begin_declaration(checker, search->scope, syntax, item);
    search->root->parent = inside;
    return specifiers;
}

static Arguments written_arguments(Checker *checker, const Search *search) {
    TokenRange tokens = {search->name->token, search->pending->declaration->tokens.end};
    NameUse use = read_qualified_name(checker, search->scope, tokens, NAME_DECLARED);
    if (!use.less || !search->routine->generic) return (Arguments){0};
    bool is_outside = search->is_last_header_empty && !search->owner->record;
    return read_arguments(checker, is_outside ? search->pending->scope : search->scope, use.less, use.end - 1);
}

Routine *find_instance_declared_as(Checker *checker, const Routine *declared, Arguments written) {
    Routine *best = NULL;
    Entities found = look_up_member(checker, declared->scope, (Query){.name = declared->name, .from = declared->token});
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
    Specifiers specifiers = begin_definition(checker, search, &item);
    Routine *definition = read_routine(checker, search->scope, &specifiers, item);
    if (definition->type != search->routine->type ||
        !is_satisfied(checker, definition->parameter_scope, definition->attributes.constraint))
        return;
    search->repeats_constraints =
        search->empty_headers ||
        have_same_constraints(checker, (Constrained){search->routine->generic, search->routine},
                              (Constrained){search->header, definition});
    if (!search->routine->generic || !search->is_last_header_empty ||
        is_same_instance(find_instance_declared_as(checker, definition, written), search->routine))
        search->definition = definition;
}

/* Overloads may have one type for some arguments, as `f(T &&)` and `f(const T &)` do when T is a reference. */
static void require_same_pattern(Checker *checker, void *data) {
    Search search = *(Search *)data;
    search.scope = bind_placeholders(checker, search.header);
    const Syntax *item;
    Specifiers specifiers = begin_definition(checker, &search, &item);
    const Routine *pattern = read_routine(checker, search.scope, &specifiers, item);
    if (pattern->type != search.routine->generic->pattern->type)
        reject(checker, pattern->token->location, "this defines another template");
}

static void try_object(Checker *checker, void *data) {
    Search *search = data;
    if (!enter_definition(checker, search)) return;
    const Syntax *item;
    Specifiers specifiers = begin_definition(checker, search, &item);
    while (item->next && item->next->begin <= search->name->token) item = item->next;
    const Object *definition = read_object(checker, search->scope, &specifiers, item);
    if (search->object->initializer_syntax && !search->empty_headers) return;
    if (is_array(definition->type) && definition->type->length != UNKNOWN_LENGTH)
        search->object->type = definition->type;
    search->object->is_extern = false;
    search->object->initializer_syntax = definition->initializer_syntax;
    search->object->initializer_scope = search->scope;
}

static void try_tag(Checker *checker, void *data) {
    Search *search = data;
    if (enter_definition(checker, search))
        search->tag = (TagDefinition){find_child(parse_definition(checker, search)->child, SYNTAX_STRUCT_SPECIFIER),
                                      search->scope};
}

static void try_template(Checker *checker, void *data) {
    Search *search = data;
    if (!enter_owner(checker, search) || search->cursor->kind != TOKEN_TEMPLATE) return;
    Template *generic = declare_template(checker, search->scope, search->pending->declaration, search->cursor);
    if (!search->owner->record) generic->argument_scope = search->pending->scope;
}

bool attempt_specialization(Checker *checker, void (*work)(Checker *, void *), void *data, const Token *at) {
    checker->missing_name = NULL;
    if (attempt(checker, ATTEMPT_HOST_CODE, work, data)) return true;
    const Name *missing = checker->missing_name;
    if (missing && !is_system_token(checker, at))
        refuse(checker, at->location, "a specialization that depends on '%s', which only the host knows",
               missing->text);
    return false;
}

static void try_pending(Checker *checker, Search *search, const Pending *pending, NameRole role,
                        void (*trial)(Checker *, void *)) {
    const Declaration *declaration = pending->declaration;
    search->pending = pending;
    search->name = &declaration->names[role == ROLE_TAG ? 0 : declaration->name_count - 1];
    while (search->object && search->name > declaration->names && search->name->name != search->object->name)
        search->name--;
    if (search->name->role != role) return;
    if (declaration->flags & DECLARED_SPECIALIZATION && declaration->flags & (DECLARED_DEVICE | DECLARED_GLOBAL))
        attempt_specialization(checker, trial, search, search->name->token);
    else
        attempt(checker, ATTEMPT_HOST_CODE, trial, search);
}

static bool may_define(const Routine *routine, const Declaration *declaration) {
    const DeclaredName *name = &declaration->names[declaration->name_count - 1];
    bool defines = declaration->kind == DECLARATION_FUNCTION || !range_is_empty(name->initializer);
    /* A specialization that is only declared still displaces the template: another file defines it. */
    return declaration->flags & DECLARED_SPECIALIZATION || (defines && !routine->body_brace && !routine->is_defaulted);
}

static bool is_better_definition(Checker *checker, Search *search, const Search *earlier) {
    const Routine *best = earlier->definition;
    if (!best || search->empty_headers != earlier->empty_headers)
        return search->empty_headers >= earlier->empty_headers;
    if (search->repeats_constraints != earlier->repeats_constraints) return search->repeats_constraints;
    if (!search->definition->body_brace && !search->definition->is_defaulted) return false;
    return !search->routine->generic || search->is_last_header_empty || !best->body_brace ||
           attempt(checker, ATTEMPT_HOST_CODE, require_same_pattern, search);
}

Routine *find_routine_definition(Checker *checker, const Routine *routine) {
    Search search = {.owner = routine->scope, .routine = routine};
    const Name *name = routine->kind == ROUTINE_CONSTRUCTOR ? routine->record->tag.name : routine->name;
    Search best = {0};
    /* First the qualified declarations, then those of the template's own namespace and the ones it is inline in. */
    const Scope *scope = NULL;
    do {
        Pendings candidates = scope ? pending_in(scope, name) : qualified_declarations(checker, name);
        FOR_EACH (Pending *, pending, &candidates) {
            if (scope && scope != routine->scope && !(pending->declaration->flags & DECLARED_SPECIALIZATION)) continue;
            search.definition = NULL;
            if (may_define(routine, pending->declaration))
                try_pending(checker, &search, pending, ROLE_FUNCTION, try_routine);
            if (search.definition && is_better_definition(checker, &search, &best)) best = search;
        }
        scope = scope ? inline_parent(scope) : routine->scope;
    } while (scope && routine->generic);
    return best.definition;
}

void find_object_definition(Checker *checker, Object *object) {
    if (object->is_extern)
        look_up_here(checker, object->scope, (Query){.name = object->name, .from = object->token, .sees_all = true});
    Search search = {.owner = object->scope, .object = object};
    Pendings candidates = qualified_declarations(checker, object->name);
    FOR_EACH (Pending *, pending, &candidates) try_pending(checker, &search, pending, ROLE_OBJECT, try_object);
}

TagDefinition find_tag_definition(Checker *checker, const Tag *tag, bool is_defined) {
    Search search = {.owner = tag->scope};
    Pendings candidates = qualified_declarations(checker, tag->name);
    FOR_EACH (Pending *, pending, &candidates) {
        bool is_wanted = (!is_defined && !search.tag.syntax) || pending->declaration->flags & DECLARED_SPECIALIZATION;
        if (is_wanted && !range_is_empty(pending->declaration->class_body))
            try_pending(checker, &search, pending, ROLE_TAG, try_tag);
    }
    return search.tag;
}

static void elaborate_pending(Checker *checker, void *pending) {
    elaborate(checker, pending);
}

/* A specialization for types that only the host knows is never wanted, so its errors are absorbed. */
void find_specializations(Checker *checker, Template *primary) {
    const Name *name = primary->entity->name;
    Search search = {.owner = owning_scope(primary->scope)};
    for (const Scope *scope = search.owner; scope; scope = inline_parent(scope)) {
        Pendings candidates = pending_in(scope, name);
        FOR_EACH (Pending *, pending, &candidates)
            if (pending->progress == NOT_STARTED) attempt(checker, ATTEMPT_HOST_CODE, elaborate_pending, pending);
    }
    if (primary->has_searched) return;
    primary->has_searched = true;
    Pendings candidates = qualified_declarations(checker, name);
    FOR_EACH (Pending *, pending, &candidates)
        try_pending(checker, &search, pending, primary->kind == TEMPLATE_CLASS ? ROLE_TAG : ROLE_OBJECT, try_template);
}
