/* Scopes, and what they hold under each name: entities, and declarations that have not been parsed yet. */
#include "frontend/check/declarations/declarations.h"
#include "frontend/check/expressions/expressions.h"
#include "frontend/check/templates/templates.h"

typedef struct Binding {
    Entities entities;
    Pendings pendings;
    bool has_consulted_library;
} Binding;

static Binding *binding_for(Checker *checker, Map *names, const Name *name) {
    Binding *binding = map_get_pointer(names, name);
    if (!binding) map_put_pointer(checker->arena, names, name, binding = NEW(checker->arena, Binding));
    return binding;
}

Scope *new_scope(Checker *checker, ScopeKind kind, Scope *parent) {
    Scope *scope = NEW(checker->arena, Scope);
    scope->kind = kind;
    scope->parent = parent;
    return scope;
}

Scope *owning_scope(Scope *scope) {
    while (scope->kind == SCOPE_TEMPLATE) scope = scope->parent;
    return scope;
}

Scope *enclosing_namespace(Scope *scope) {
    while (scope->kind != SCOPE_NAMESPACE) scope = scope->parent;
    return scope;
}

Scope *inline_parent(const Scope *scope) {
    if (scope->kind != SCOPE_NAMESPACE || !scope->parent) return NULL;
    FOR_EACH (Directive, directive, &scope->parent->directives)
        if (directive.members == scope && directive.is_inline) return scope->parent;
    return NULL;
}

Entity *declare_entity(Checker *checker, Scope *scope, EntityKind kind, Name *name, const Token *token, void *meaning) {
    return declare_again(checker, scope, &(Entity){.kind = kind, .meaning = meaning}, name, token);
}

Entity *declare_again(Checker *checker, Scope *scope, const Entity *entity, Name *name, const Token *token) {
    Entity *copy = arena_copy(checker->arena, entity, sizeof *entity);
    copy->name = name;
    copy->token = token;
    copy->is_library = is_library_token(checker, token);
    copy->owner = scope ? scope->record : NULL;
    copy->access = checker->body->access;
    if (!scope || !name) return copy;
    Entities *entities = &binding_for(checker, &scope->names, name)->entities;
    if (!entities->capacity) *entities = (Entities){.items = NEW(checker->arena, Entity *), .capacity = 1};
    vector_push(checker->arena, entities, copy);
    return copy;
}

Entities declared_in(const Scope *scope, const Name *name) {
    const Binding *binding = map_get_pointer(&scope->names, name);
    return binding ? (Entities){.items = binding->entities.items, .count = binding->entities.count} : (Entities){0};
}

static Pendings pendings_of(const Map *names, const Name *name) {
    const Binding *binding = map_get_pointer(names, name);
    return binding ? binding->pendings : (Pendings){0};
}

Pendings pending_in(const Scope *scope, const Name *name) {
    return pendings_of(&scope->names, name);
}

Pendings qualified_declarations(const Checker *checker, const Name *name) {
    return pendings_of(&checker->qualified, name);
}

Name *member_name(Checker *checker, const Scope *scope, const DeclaredName *name) {
    if (name->name->text[0] == '~') return checker->destructor_name;
    bool is_constructor = scope->record && name->name == scope->record->tag.name && name->role == ROLE_FUNCTION;
    return is_constructor ? checker->constructor_name : name->name;
}

static void add_pending(Checker *checker, Map *names, const Name *name, Pending *pending) {
    Pendings *pendings = &binding_for(checker, names, name)->pendings;
    if (!pendings->capacity) *pendings = (Pendings){.items = NEW(checker->arena, Pending *), .capacity = 1};
    if (!pendings->count || vector_last(pendings) != pending) vector_push(checker->arena, pendings, pending);
}

Pending *defer_declaration(Checker *checker, Scope *scope, const Declaration *declaration) {
    Pending *pending = NEW(checker->arena, Pending);
    *pending = (Pending){.declaration = declaration, .scope = scope};
    if (guide_name(declaration)) vector_push(checker->arena, &checker->guides, pending);
    if (declaration->flags & DECLARED_INSTANTIATION || guide_name(declaration)) return pending;
    for (const DeclaredName *name = declaration->names; name < declaration->names + declaration->name_count; name++) {
        bool is_using = declaration->kind == DECLARATION_USING;
        bool inherits_constructors = is_using && scope->record && name_repeats_qualifier(name);
        Map *names = range_is_empty(name->qualifier) || is_using ? &scope->names : &checker->qualified;
        add_pending(checker, names,
                    inherits_constructors ? checker->constructor_name : member_name(checker, scope, name), pending);
        /* A defaulted `<=>` declares `==` too. */
        if (name->token[1].kind == TOKEN_THREE_WAY && !range_is_empty(name->initializer))
            add_pending(checker, names, operator_name(checker, TOKEN_EQUAL), pending);
    }
    return pending;
}

bool name_repeats_qualifier(const DeclaredName *name) {
    for (const Token *token = name->qualifier.begin; token < name->qualifier.end; token++)
        if (token->kind == TOKEN_IDENTIFIER && token->name == name->name) return true;
    return false;
}

/* `name` is NULL for the unnamed namespace. */
static Scope *open_namespace(Checker *checker, Scope *parent, Name *name, const Token *token, bool is_inline) {
    Entities known = declared_in(parent, name);
    FOR_EACH (Entity *, entity, &known) {
        if (entity->kind != ENTITY_NAMESPACE) continue;
        if (!token) entity->token = NULL; /* the device headers come before everything */
        return entity->members;
    }
    FOR_EACH (Directive, directive, &parent->directives)
        if (!name && !directive.members->name && directive.is_inline) return directive.members;

    Scope *scope = new_scope(checker, SCOPE_NAMESPACE, parent);
    scope->name = name;
    if (name && parent->library_path && library_declares(checker->unit->library, parent->library_path, name))
        scope->library_path =
            parent->parent ? arena_format(checker->arena, "%s::%s", parent->library_path, name->text) : name->text;
    declare_entity(checker, parent, ENTITY_NAMESPACE, name, token, scope);
    if (is_inline || !name) vector_push(checker->arena, &parent->directives, ((Directive){scope, token, true}));
    if (scope->library_path && strcmp(scope->library_path, "cuda::std") == 0 &&
        library_declares(checker->unit->library, "cuda", name))
        vector_push(checker->arena, &scope->directives,
                    ((Directive){open_namespace(checker, checker->global, name, NULL, false), NULL, false}));
    return scope;
}

static bool is_root(const Declaration *declaration) {
    const uint32_t kinds =
        DECLARED_GLOBAL | DECLARED_DEVICE | DECLARED_CONSTANT | DECLARED_MANAGED | DECLARED_INSTANTIATION;
    return declaration->flags & kinds && !(declaration->flags & DECLARED_TEMPLATE);
}

static void elaborate_pending(Checker *checker, void *pending) {
    elaborate(checker, pending);
}

/* Outside namespaces, the device library's declarations and threadIdx's kin replace the system's. The primary
 * std::complex replaces its specializations, which have its layout but are made of GNU's complex types. */
static bool is_replaced(const Checker *checker, const Scope *scope, const Declaration *declaration) {
    if (!is_system_token(checker, declaration->tokens.begin)) return false;
    for (const Token *at = declaration->class_body.begin; at < declaration->class_body.end; at++)
        if (declaration->flags & DECLARED_SPECIALIZATION && token_is(at, "__complex__")) return true;
    if (scope->parent) return false;
    for (uint32_t i = 0; i < declaration->name_count; i++)
        if (library_declares(checker->unit->library, "", declaration->names[i].name) ||
            is_coordinate(declaration->names[i].name))
            return true;
    return false;
}

/* Nothing would come upon a kernel within these braces, and so it would be left out in silence. */
static void reject_inner_kernels(Checker *checker, TokenRange braces, bool is_class) {
    for (const Token *at = braces.begin; at < braces.end; at++) {
        if (at->kind != TOKEN_GLOBAL) continue;
        const Token *first = at, *last = at;
        while (first[-1].kind != TOKEN_SEMICOLON && first[-1].kind != TOKEN_LEFT_BRACE &&
               first[-1].kind != TOKEN_RIGHT_BRACE)
            first--;
        while (last->kind != TOKEN_SEMICOLON && last->kind != TOKEN_LEFT_BRACE && last->partner >= 0)
            last = token_skip(last);
        while (first < last && first->kind != TOKEN_FRIEND) first++;
        bool is_friend = first < last, is_definition = last->kind == TOKEN_LEFT_BRACE;
        if (is_friend && is_definition) refuse(checker, at->location, "a kernel that is defined within a class");
        if (!is_friend && (is_class || is_definition))
            reject(checker, at->location, "a kernel cannot be %s",
                   is_class ? "a member function" : "defined within a function");
    }
}

void defer_namespace(Checker *checker, Scope *scope, Outline outline) {
    for (const Declaration *item = outline.items; item < outline.items + outline.count; item++) {
        if (item->kind == DECLARATION_NAMESPACE) {
            Name *name = item->name_count ? item->names[0].name : NULL;
            Scope *inner = open_namespace(checker, scope, name, item->tokens.begin, item->flags & DECLARED_INLINE);
            if (!is_library_token(checker, item->tokens.begin))
                vector_push(checker->arena, &checker->namespace_bodies, ((Deferred){item->body, inner}));
            defer_namespace(checker, inner, item->members);
            continue;
        }
        if (is_replaced(checker, scope, item)) continue;
        if (item->kind == DECLARATION_FUNCTION && item->name_count)
            refuse_space_attributes(checker, (TokenRange){item->tokens.begin, item->names[0].token});
        if (!is_library_token(checker, item->tokens.begin)) {
            reject_inner_kernels(checker, item->class_body, true);
            reject_inner_kernels(checker, item->body, false);
        }
        Pending *pending = defer_declaration(checker, scope, item);
        /* The namespace may be one that only the host has. */
        if (item->kind == DECLARATION_USING_DIRECTIVE) attempt(checker, ATTEMPT_HOST_CODE, elaborate_pending, pending);
        if (is_root(item) && !is_library_token(checker, item->tokens.begin))
            vector_push(checker->arena, &checker->roots, pending);
    }
}

Template *standard_template(Checker *checker, const char *name) {
    const Entity *std = first_entity(look_up_here(
        checker, checker->global, (Query){.name = intern_string(checker->context, "std"), .sees_all = true}));
    if (!std || std->kind != ENTITY_NAMESPACE) return NULL;
    const Entity *entity = first_entity(
        look_up_here(checker, std->members, (Query){.name = intern_string(checker->context, name), .sees_all = true}));
    return entity && entity->kind == ENTITY_TEMPLATE ? entity->generic : NULL;
}

void consult_library(Checker *checker, Scope *scope, Name *name) {
    const Binding *binding = map_get_pointer(&scope->names, name);
    if (binding && binding->has_consulted_library) return;
    /* The parts of the system's standard library fit only one another. */
    if (checker->system.begin && binding && strcmp(scope->library_path, "std") == 0) return;
    LibraryFinding finding = library_lookup(checker->unit->library, scope->library_path, name);
    if (!finding.is_namespace && range_is_empty(finding.tokens)) return;
    binding_for(checker, &scope->names, name)->has_consulted_library = true;
    if (finding.is_namespace) open_namespace(checker, scope, name, NULL, false);
    if (!range_is_empty(finding.tokens))
        defer_namespace(checker, scope, outline_namespace(checker->context, finding.tokens));
}
