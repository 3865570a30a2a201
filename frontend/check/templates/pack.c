/* Pack expansion, and what depends on template parameters. Both are decided from the names among the tokens, so no
 * expression is ever checked with a parameter unknown. An expansion checks its pattern once for each element, in a
 * scope where the packs' names mean that element. */
#include "frontend/check/templates/templates.h"

/* Only blocks and templates declare what is looked for here, so nothing needs elaborating. */
static Entity *local_meaning(Checker *checker, const Scope *scope, const Token *token) {
    TokenKind before = token[-1].kind;
    if (token->kind != TOKEN_AUTO &&
        (token->kind != TOKEN_IDENTIFIER || before == TOKEN_DOT || before == TOKEN_ARROW || before == TOKEN_SCOPE))
        return NULL;
    const Name *name = token->kind == TOKEN_AUTO ? invented_name(checker, token) : token->name;
    for (; scope->kind != SCOPE_NAMESPACE; scope = scope->parent) {
        Entity *entity = first_entity(declared_in(scope, name));
        if (entity) return entity;
    }
    return NULL;
}

Entity *find_pack(Checker *checker, Scope *scope, const Token *token) {
    Entity *entity = local_meaning(checker, scope, token);
    return !entity ? NULL : entity->kind == ENTITY_PACK ? entity : entity->pack;
}

bool is_fold(const Token *open) {
    for (const Token *at = open + 1; open->kind == TOKEN_LEFT_PAREN && at < open + open->partner; at = token_skip(at)) {
        TokenKind before = at[-1].kind;
        bool follows_operator = before == TOKEN_LEFT_PAREN || before == TOKEN_COMMA ||
                                (before >= TOKEN_PLUS && before < TOKEN_LAUNCH && before != TOKEN_GREATER);
        if (at->kind == TOKEN_ELLIPSIS && follows_operator && at[1].kind != TOKEN_IDENTIFIER) return true;
    }
    return false;
}

/* Adds the packs, or the elements standing for them, that no `...` within the tokens expands. */
static void collect_unexpanded(Checker *checker, Scope *scope, TokenRange tokens, Entities *found) {
    enum { DEEPEST = 32 };
    uint32_t item_starts[DEEPEST] = {found->count}, depth = 0;
    descend(checker, tokens.begin->location);
    for (const Token *at = tokens.begin; at < tokens.end; at = token_skip(at)) {
        if (at->kind == TOKEN_SIZEOF && at[1].kind == TOKEN_ELLIPSIS)
            at += 2;
        else if (token_opens(at) && at + at->partner < tokens.end && !is_fold(at))
            collect_unexpanded(checker, scope, inside_brackets(at), found);
        else if (at->kind == TOKEN_ELLIPSIS)
            found->count = item_starts[depth];
        else if (at->kind == TOKEN_GREATER && depth)
            depth--;
        else if (at->kind == TOKEN_LESS && depth + 1 < DEEPEST)
            item_starts[++depth] = found->count;
        else if (at->kind == TOKEN_COMMA || at->kind == TOKEN_SEMICOLON)
            item_starts[depth] = found->count;
        else if (find_pack(checker, scope, at))
            vector_push(checker->arena, found, local_meaning(checker, scope, at));
    }
    ascend(checker);
}

static bool is_dependent_entity(const Entity *entity) {
    if (entity->kind == ENTITY_TYPE) return entity->type->is_dependent;
    if (entity->kind == ENTITY_OBJECT) return entity->object->type->is_dependent;
    if (entity->kind != ENTITY_PACK) return entity->kind == ENTITY_PLACEHOLDER;
    FOR_EACH (Entity *, element, entity->elements)
        if (is_dependent_entity(element)) return true;
    return entity->is_placeholder_pack;
}

bool tokens_are_dependent(Checker *checker, Scope *scope, TokenRange tokens) {
    bool has_packs = false;
    for (const Token *at = tokens.begin; at < tokens.end; at++) {
        const Entity *entity = local_meaning(checker, scope, at);
        if (entity && is_dependent_entity(entity)) return true;
        has_packs |= entity && entity->kind == ENTITY_PACK;
    }
    Entities unexpanded = {0};
    if (has_packs) collect_unexpanded(checker, scope, tokens, &unexpanded);
    FOR_EACH (Entity *, entity, &unexpanded)
        if (entity->kind == ENTITY_PACK) return true;
    return false;
}

bool mentions_template_parameter(Checker *checker, Scope *scope, TokenRange tokens) {
    for (const Token *at = tokens.begin; at < tokens.end; at++) {
        const Entity *entity = local_meaning(checker, scope, at);
        if (entity && entity->is_template_parameter) return true;
    }
    return false;
}

static bool has_fixed_type(Checker *checker, Scope *scope, const Entity *entity) {
    if (entity->kind != ENTITY_OBJECT || entity->owner || range_is_empty(entity->object->written)) return false;
    TokenRange written = entity->object->written;
    for (const Token *at = written.begin; at < written.end; at++)
        if (at->kind == TOKEN_AUTO || (at != entity->token && local_meaning(checker, scope, at))) return false;
    return true;
}

bool has_fixed_meaning(Checker *checker, Scope *scope, TokenRange tokens) {
    for (const Token *at = tokens.begin; at < tokens.end; at++) {
        const Entity *entity = local_meaning(checker, scope, at);
        if (at->kind == TOKEN_THIS || (entity && !has_fixed_type(checker, scope, entity))) return false;
    }
    return true;
}

bool has_unexpanded_pack(Checker *checker, Scope *scope, TokenRange tokens) {
    Entities packs = {0};
    collect_unexpanded(checker, scope, tokens, &packs);
    return packs.count;
}

Expansion begin_expansion(Checker *checker, Scope *scope, TokenRange pattern) {
    Expansion expansion = {0};
    collect_unexpanded(checker, scope, pattern, &expansion.packs);
    if (!expansion.packs.count) reject(checker, pattern.end->location, "there is no pack here for '...' to expand");
    for (uint32_t i = 0; i < expansion.packs.count; i++) {
        Entity **pack = &expansion.packs.items[i];
        if ((*pack)->kind != ENTITY_PACK) *pack = (*pack)->pack;
        expansion.is_dependent |= (*pack)->is_placeholder_pack;
    }
    expansion.count = expansion.packs.items[0]->elements->count;
    bool is_uniform = true;
    FOR_EACH (Entity *, pack, &expansion.packs)
        is_uniform &= pack->elements->count == expansion.count && pack->is_placeholder_pack == expansion.is_dependent;
    if (!is_uniform && !expansion.is_dependent)
        reject(checker, pattern.begin->location, "packs that are expanded together must have the same length");
    if (!is_uniform) expansion.count = 1;
    return expansion;
}

bool stands_for_many(const Expansion *expansion, uint32_t index) {
    return expansion->is_dependent &&
           (expansion->count == 1 || expansion->packs.items[0]->elements->items[index]->stands_for_many);
}

ItemExpansion take_expansion(Checker *checker, Scope *scope, TokenRange *list) {
    TokenRange pattern = take_item(checker, scope, list);
    if (range_is_empty(pattern) || pattern.end[-1].kind != TOKEN_ELLIPSIS)
        return (ItemExpansion){pattern, {.count = 1}};
    pattern.end--;
    return (ItemExpansion){pattern, begin_expansion(checker, scope, pattern)};
}

Scope *expansion_scope(Checker *checker, Scope *scope, const Expansion *expansion, uint32_t index) {
    if (!expansion->packs.count) return scope;
    scope = new_scope(checker, SCOPE_TEMPLATE, scope);
    FOR_EACH (Entity *, pack, &expansion->packs)
        if (pack->is_placeholder_pack == expansion->is_dependent && !declared_in(scope, pack->name).count)
            declare_again(checker, scope, pack->elements->items[index], pack->name, pack->token)->pack = pack;
    return scope;
}
