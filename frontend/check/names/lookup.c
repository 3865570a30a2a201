/* Name lookup. Looking a name up is also what makes its declarations be parsed, so a scope may hold entities that come
 * later in the file than the use; these are told by their tokens and passed over. */
#include "frontend/check/declarations/declarations.h"
#include "frontend/check/types/types.h"

/* A set that keeps its order. */
typedef struct {
    VECTOR(Scope *) list;
    Map index; /* once the list is long */
} Scopes;

bool is_callable_entity(const Entity *entity) {
    return entity->kind == ENTITY_ROUTINE || entity->kind == ENTITY_HOST_ROUTINE ||
           (entity->kind == ENTITY_TEMPLATE && entity->generic->kind == TEMPLATE_FUNCTION);
}

static bool is_type_like(const Entity *entity) {
    return entity->kind >= ENTITY_TYPE && !is_callable_entity(entity) &&
           !(entity->kind == ENTITY_TEMPLATE && entity->generic->kind >= TEMPLATE_VARIABLE);
}

static bool is_in_sight(const Checker *checker, const Scope *scope, const Token *declared, Query query) {
    if (query.sees_all || (scope->kind != SCOPE_NAMESPACE && scope->kind != SCOPE_BLOCK)) return true;
    return is_library_token(checker, declared) || (!is_library_token(checker, query.from) && declared <= query.from);
}

static bool is_visible(const Checker *checker, const Scope *scope, const Entity *entity, Query query) {
    if (query.types_only && !is_type_like(entity)) return false;
    return is_in_sight(checker, scope, entity->token, query);
}

static bool may_declare_type(const Declaration *declaration, const Name *name) {
    for (uint32_t i = 0; i < declaration->name_count; i++)
        if (declaration->names[i].name == name &&
            (declaration->names[i].role == ROLE_TAG || declaration->names[i].role == ROLE_OTHER))
            return true;
    return declaration->flags & DECLARED_TYPEDEF;
}

static void elaborate_visible(Checker *checker, Scope *scope, Query query) {
    Pendings pendings = pending_in(scope, query.name);
    FOR_EACH (Pending *, pending, &pendings) {
        if (pending->progress != NOT_STARTED || !is_in_sight(checker, scope, pending->declaration->tokens.begin, query))
            continue;
        if (!query.types_only || may_declare_type(pending->declaration, query.name)) elaborate(checker, pending);
    }
}

/* Within one scope, anything else hides a class's name, and anything of the user's but a function hides the library's.
 */
static unsigned precedence(const Entity *entity, bool prefers_tags) {
    return (!entity->is_library && !is_callable_entity(entity) ? 2 : 0) + (entity->is_tag == prefers_tags);
}

static Entities visible_entities(Checker *checker, const Scope *scope, Query query) {
    Entities all = declared_in(scope, query.name), found = {0};
    if (all.count == 1) return is_visible(checker, scope, all.items[0], query) ? all : found;
    bool has_user_function = false;
    FOR_EACH (Entity *, entity, &all)
        has_user_function |=
            !entity->is_library && is_callable_entity(entity) && is_visible(checker, scope, entity, query);
    FOR_EACH (Entity *, entity, &all) {
        if (!is_visible(checker, scope, entity, query)) continue;
        if (has_user_function && !is_callable_entity(entity)) continue;
        if (found.count) {
            unsigned held = precedence(found.items[0], query.types_only),
                     offered = precedence(entity, query.types_only);
            if (offered < held || (offered == held && !is_callable_entity(entity))) continue;
            if (offered > held) found.count = 0;
        }
        vector_push(checker->arena, &found, entity);
    }
    return found;
}

Entities look_up_here(Checker *checker, Scope *scope, Query query) {
    if (scope->kind == SCOPE_NAMESPACE || scope->kind == SCOPE_CLASS) elaborate_visible(checker, scope, query);
    if (scope->library_path) {
        uint32_t known = pending_in(scope, query.name).count;
        consult_library(checker, scope, query.name);
        if (pending_in(scope, query.name).count != known) elaborate_visible(checker, scope, query);
    }
    return visible_entities(checker, scope, query);
}

static bool contains_meaning(const Entities *found, const Entity *entity) {
    FOR_EACH (Entity *, other, found)
        if (other->meaning == entity->meaning) return true;
    return false;
}

/* Many overloads are usually found again in the same order. */
static bool has_meaning_at(const Entities *found, const Entity *entity, uint32_t guess) {
    return (guess < found->count && found->items[guess]->meaning == entity->meaning) || contains_meaning(found, entity);
}

static void merge(Checker *checker, Entities *found, Entities more, Query query) {
    if (!found->count) {
        *found = more;
        return;
    }
    FOR_EACH (Entity *, entity, &more) {
        if (contains_meaning(found, entity)) continue;
        const Entity *held = found->items[0];
        if (template_of(entity) && template_of(entity) == template_of(held) && !is_callable_entity(entity)) continue;
        if (is_callable_entity(entity) && is_callable_entity(held))
            vector_push(checker->arena, found, entity);
        else if (held->is_library && !entity->is_library)
            *found = more;
        else if (!entity->is_library)
            reject(checker, query.from->location, "'%s' is ambiguous: it is declared in two scopes", query.name->text);
    }
}

/* `is_qualified` is false for a plain name within the class, which does not look into dependent bases. */
static Entities look_up_in_class(Checker *checker, Record *record, Query query, bool is_qualified) {
    declare_members(checker, record);
    Entities found = look_up_here(checker, record->tag.members, query);
    if (found.count || query.name == checker->constructor_name || query.name == checker->destructor_name) return found;
    FOR_EACH (Base, base, &record->bases)
        if (is_qualified || !base.is_dependent)
            merge(checker, &found, look_up_in_class(checker, base.type->record, query, true), query);
    return found;
}

/* Returns whether it is new. */
static bool add_scope(Checker *checker, Scopes *scopes, Scope *scope) {
    enum { SEARCHED_IN_TURN = 16 };
    for (uint32_t i = 0; i < scopes->list.count && i < SEARCHED_IN_TURN; i++)
        if (scopes->list.items[i] == scope) return false;
    if (map_get_pointer(&scopes->index, scope)) return false;
    if (scopes->list.count >= SEARCHED_IN_TURN) map_put_pointer(checker->arena, &scopes->index, scope, scope);
    vector_push(checker->arena, &scopes->list, scope);
    return true;
}

static bool is_barren(const Scope *scope, const Name *name) {
    return name && !map_get_pointer(&scope->names, name) && !scope->library_path;
}

/* Adds the namespaces that `scope` uses, and those that they use. */
static void add_nominated(Checker *checker, Scopes *scopes, const Scope *scope, Query query, bool inline_only) {
    FOR_EACH (Directive, directive, &scope->directives) {
        if (!directive.is_inline && (inline_only || !is_in_sight(checker, scope, directive.token, query))) continue;
        if (!directive.members->directives.count && is_barren(directive.members, query.name)) continue;
        if (add_scope(checker, scopes, directive.members))
            add_nominated(checker, scopes, directive.members, query, inline_only);
    }
}

static void look_up_nominated(Checker *checker, const Scope *scope, Query query, bool inline_only, Entities *found) {
    Scopes nominated = {0};
    add_nominated(checker, &nominated, scope, query, inline_only);
    FOR_EACH (Scope *, other, &nominated.list) merge(checker, found, look_up_here(checker, other, query), query);
}

Entities look_up_member(Checker *checker, Scope *scope, Query query) {
    if (scope->kind == SCOPE_CLASS) return look_up_in_class(checker, scope->record, query, true);
    Entities found = look_up_here(checker, scope, query);
    look_up_nominated(checker, scope, query, found.count, &found);
    return found;
}

static bool encloses(const Scope *outer, const Scope *inner) {
    while (inner && inner != outer) inner = inner->parent;
    return inner;
}

/* A using-directive's names appear in the nearest namespace that holds both it and them. */
Entities look_up(Checker *checker, Scope *scope, Query query) {
    Scopes nominated = {0};
    for (; scope; scope = scope->next_searched ? scope->next_searched : scope->parent) {
        if (!scope->names.count && !scope->directives.count && scope->kind > SCOPE_CLASS) continue;
        Entities found = scope->kind == SCOPE_CLASS ? look_up_in_class(checker, scope->record, query, false)
                                                    : look_up_here(checker, scope, query);
        add_nominated(checker, &nominated, scope, query, false);
        if (scope->kind == SCOPE_NAMESPACE)
            FOR_EACH (Scope *, other, &nominated.list)
                if (encloses(scope, other)) merge(checker, &found, look_up_here(checker, other, query), query);
        if (found.count) return found;
    }
    return (Entities){0};
}

typedef struct {
    Scopes scopes;
    Map visited; /* the classes whose arguments are done */
} Association;

static void add_home(Checker *checker, Scopes *scopes, Scope *holder) {
    Scope *home = enclosing_namespace(holder);
    add_scope(checker, scopes, home);
    add_nominated(checker, scopes, home, (Query){0}, true);
    if (inline_parent(home)) add_scope(checker, scopes, home->parent);
    if (holder->record && holder->record->friends) add_scope(checker, scopes, holder->record->friends);
}

/* A class that is merely a template's argument is not instantiated for this. */
static void add_associated(Checker *checker, Association *association, const CType *type, bool instantiates) {
    type = innermost_pointee(is_reference(type) ? type->target : type);
    if (is_function(type)) {
        add_associated(checker, association, type->target, false);
        FOR_EACH (CType *, parameter, &type->prototype->parameters)
            add_associated(checker, association, parameter, false);
    }
    if (!type->tag) return;
    add_home(checker, &association->scopes, type->tag->scope);
    Record *record = type->record;
    if (!record || (!instantiates && map_get_pointer(&association->visited, record))) return;
    if (record->arguments.count) map_put_pointer(checker->arena, &association->visited, record, record);
    if (instantiates) declare_members(checker, record);
    if (record->friends) add_scope(checker, &association->scopes, record->friends);
    FOR_EACH (Base, base, &record->bases) add_associated(checker, association, base.type, instantiates);
    FOR_EACH (Argument, argument, &record->arguments) {
        if (argument.kind == ARGUMENT_TYPE) add_associated(checker, association, argument.type, false);
        if (argument.kind == ARGUMENT_TEMPLATE) add_home(checker, &association->scopes, argument.generic->scope);
    }
}

void look_up_associated(Checker *checker, CType *type, Query query, Entities *found) {
    Association association = {0};
    add_associated(checker, &association, type, true);
    FOR_EACH (Scope *, scope, &association.scopes.list) {
        Entities more = look_up_here(checker, scope, query);
        FOR_EACH (Entity *, entity, &more)
            if (is_callable_entity(entity) && !has_meaning_at(found, entity, entity_index))
                vector_push(checker->arena, found, entity);
    }
}
