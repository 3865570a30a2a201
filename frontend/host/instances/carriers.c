/* Which names are those of carriers. This goes by spelling, and so lists a name too many where one is hidden. */
#include "frontend/host/instances/finder.h"

/* These bound the time. A round is added only by a template that uses one defined after it. */
enum { ROUND_LIMIT = 16, NAMESPACE_LIMIT = 4096 };

void give_up(const Finder *finder, const Token *token) {
    refuse(finder->checker, token->location, "a use of a kernel template that only the host compiler can follow");
}

Scope *namespace_around(const Finder *finder, const Token *token) {
    Scope *scope = finder->checker->global;
    if (finder->checker->namespace_bodies.count > NAMESPACE_LIMIT) give_up(finder, token);
    FOR_EACH (Deferred, body, &finder->checker->namespace_bodies)
        if (body.tokens.begin < token && token < body.tokens.end) scope = body.scope;
    return scope;
}

const Token *member_access_before(const Token *name) {
    const Token *access = name - 1 - (name[-1].kind == TOKEN_TEMPLATE);
    return access->kind == TOKEN_DOT || access->kind == TOKEN_ARROW ? access : NULL;
}

Carrier *carrier_at(const Finder *finder, const Token *token) {
    Carrier *carrier = token->kind == TOKEN_IDENTIFIER ? map_get_pointer(&finder->carriers, token->name) : NULL;
    if (!carrier || token < finder->checker->unit->tokens.begin + 2) return NULL;
    return member_access_before(token) && !carrier->has_member ? NULL : carrier;
}

bool range_names_carrier(const Finder *finder, TokenRange tokens) {
    for (const Token *token = tokens.begin; token < tokens.end; token++)
        if (carrier_at(finder, token)) return true;
    return false;
}

/* Among parameters, only a default argument could use one. */
static bool parameters_name_carrier(const Finder *finder, TokenRange parameters) {
    while (parameters.begin < parameters.end && parameters.begin->kind != TOKEN_ASSIGN) parameters.begin++;
    return range_names_carrier(finder, parameters);
}

bool names_carrier(const Finder *finder, const Declaration *declaration) {
    if (declaration->flags & DECLARED_GLOBAL || (declared_function(declaration) && is_device_only(declaration)))
        return false;
    for (const DeclaredName *name = declaration->names; name < declaration->names + declaration->name_count; name++) {
        if (range_names_carrier(finder, name->initializer)) return true;
        if (parameters_name_carrier(finder, name->parameters)) give_up(finder, name->token);
        /* `Table table(kernel<1>);` passes for a function. */
        if (declaration->kind == DECLARATION_SIMPLE &&
            !(declaration->flags & (DECLARED_TEMPLATE | DECLARED_INSTANTIATION)))
            for (const Token *token = name->parameters.begin; token < name->parameters.end; token++)
                if (carrier_at(finder, token) && token[1].kind == TOKEN_LESS) give_up(finder, token);
    }
    if (range_names_carrier(finder, declaration->initializers)) give_up(finder, declaration->initializers.begin);
    return range_names_carrier(finder, declaration->body);
}

/* Returns whether its name is new. */
static bool add_carrier(Finder *finder, const Declaration *declaration) {
    Arena *arena = finder->checker->arena;
    const Name *name = declared_function(declaration)->name;
    Carrier *carrier = map_get_pointer(&finder->carriers, name);
    if (!carrier) map_put_pointer(arena, &finder->carriers, name, carrier = NEW(arena, Carrier));
    if (!carrier->definition) carrier->definition = declaration;
    carrier->has_host_template |= !(declaration->flags & DECLARED_GLOBAL);
    return carrier->definition == declaration;
}

static bool is_free_template(ListedDeclaration listed) {
    const DeclaredName *function = declared_function(listed.declaration);
    return listed.declaration->kind == DECLARATION_FUNCTION && listed.declaration->flags & DECLARED_TEMPLATE &&
           !listed.class && function && range_is_empty(function->qualifier) &&
           function->token->kind == TOKEN_IDENTIFIER;
}

/* A constructor, an operator or the bounds of a range-for are called without being named. */
static bool is_templated_member(ListedDeclaration listed) {
    const Declaration *declaration = listed.declaration;
    const DeclaredName *function = declared_function(declaration);
    if (declaration->kind != DECLARATION_FUNCTION || !function || function->token->kind != TOKEN_IDENTIFIER ||
        declaration->flags & DECLARED_FRIEND || name_is(function->name, "begin") || name_is(function->name, "end"))
        return false;
    if (!listed.class)
        return declaration->flags & DECLARED_TEMPLATE && !range_is_empty(function->qualifier) &&
               !name_repeats_qualifier(function);
    bool is_templated =
        (declaration->flags | listed.class->flags) & DECLARED_TEMPLATE || listed.class->flags & DECLARED_SPECIALIZATION;
    return is_templated && listed.class->name_count && listed.class->names->name != function->name;
}

/* Returns whether it added a name. */
static bool add_host_carriers(Finder *finder, DeclarationList declarations) {
    bool has_added = false;
    FOR_EACH (ListedDeclaration, listed, &declarations) {
        const Declaration *declaration = listed.declaration;
        bool is_member = is_templated_member(listed);
        if (!(is_member || is_free_template(listed)) ||
            map_get_pointer(&finder->host_bodies, declaration->body.begin) || !names_carrier(finder, declaration))
            continue;
        map_put_pointer(finder->checker->arena, &finder->host_bodies, declaration->body.begin, declaration);
        has_added |= add_carrier(finder, declaration);
        Carrier *carrier = map_get_pointer(&finder->carriers, declared_function(declaration)->name);
        has_added |= is_member && !carrier->has_member;
        carrier->has_member |= is_member;
        finder->has_member_carriers |= is_member;
    }
    return has_added;
}

static bool is_prototype_of(const Finder *finder, const Declaration *prototype, const Declaration *definition) {
    Context *context = finder->checker->context;
    const DeclaredName *one = declared_function(prototype), *other = declared_function(definition);
    return prototype->kind == DECLARATION_SIMPLE &&
           namespace_around(finder, one->token) == namespace_around(finder, other->token) &&
           strcmp(spell_tokens(context, prototype->template_header),
                  spell_tokens(context, definition->template_header)) == 0 &&
           strcmp(spell_tokens(context, one->parameters), spell_tokens(context, other->parameters)) == 0;
}

static void note_namesake(Finder *finder, ListedDeclaration listed) {
    const Declaration *declaration = listed.declaration;
    const DeclaredName *function = declared_function(declaration);
    Carrier *carrier = function ? map_get_pointer(&finder->carriers, function->name) : NULL;
    const TranslationUnit *unit = finder->checker->unit;
    if (!carrier || (listed.class && !carrier->has_member)) return;
    if (declaration->flags & DECLARED_VIRTUAL) give_up(finder, function->token);
    if (carrier->definition == declaration) return;
    if (declaration->tokens.end < unit->tokens.begin + unit->last_skipped)
        give_up(finder, function->token); /* it may be used there */
    if (declaration->flags & DECLARED_INSTANTIATION) {
        if (declaration->flags & DECLARED_EXTERN) give_up(finder, function->token);
    } else if (declaration->flags & DECLARED_SPECIALIZATION) {
        carrier->is_specialized = true;
    } else if (!listed.class && range_is_empty(function->qualifier)) {
        carrier->is_overloaded |= !is_prototype_of(finder, declaration, carrier->definition);
    }
}

void find_carriers(Finder *finder, DeclarationList declarations) {
    FOR_EACH (ListedDeclaration, listed, &declarations) {
        const Declaration *declaration = listed.declaration;
        if (!(declaration->flags & DECLARED_GLOBAL) ||
            !(declaration->flags & (DECLARED_TEMPLATE | DECLARED_SPECIALIZATION)) ||
            declaration->kind != DECLARATION_FUNCTION)
            continue;
        if (!declared_function(declaration) || (declaration->flags & DECLARED_TEMPLATE && !is_free_template(listed)))
            give_up(finder, declaration->tokens.begin);
        if (declaration->flags & DECLARED_TEMPLATE) add_carrier(finder, declaration);
    }
    for (uint32_t round = 0; add_host_carriers(finder, declarations); round++)
        if (round == ROUND_LIMIT) give_up(finder, finder->checker->unit->tokens.begin);
    FOR_EACH (ListedDeclaration, listed, &declarations) {
        note_namesake(finder, listed);
        bool instantiates_class =
            listed.declaration->flags & DECLARED_INSTANTIATION && !declared_function(listed.declaration);
        if (instantiates_class && finder->has_member_carriers) give_up(finder, listed.declaration->tokens.begin);
    }
}
