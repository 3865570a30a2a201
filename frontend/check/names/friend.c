/* Whom a friend declaration means. It is read only when something of that name asks for access. */
#include "frontend/check/declarations/declarations.h"
#include "frontend/check/templates/templates.h"
#include "frontend/check/types/types.h"

typedef struct {
    const Record *record;
    const Declaration *declaration;
    const Routine *routine; /* that asks; for a template, its pattern or an instance */
    const Template *generic;
    bool is_meant;
} Claim;

/* An unqualified friend belongs to the namespace around the class. */
static bool is_in_named_scope(Checker *checker, const Claim *claim, const DeclaredName *name) {
    Scope *members = claim->record->tag.members, *home = claim->routine->scope;
    if (range_is_empty(name->qualifier))
        return !claim->routine->record && enclosing_namespace(home) == enclosing_namespace(members);
    TokenRange tokens = {name->qualifier.begin, claim->declaration->tokens.end};
    const Scope *qualifier = read_qualified_name(checker, members, tokens, NAME_DECLARED).qualifier;
    while (home != qualifier && inline_parent(home)) home = inline_parent(home);
    return !qualifier || home == qualifier;
}

/* Parameters stand in patterns by their numbers, so two declarations of one template have the same types. */
static void compare_signatures(Checker *checker, void *data) {
    Claim *claim = data;
    const Declaration *declaration = claim->declaration;
    Scope *scope = claim->record->tag.members;
    const Routine *asking = claim->routine;
    bool is_template = declaration->flags & DECLARED_TEMPLATE;
    if (is_template) {
        const Token *header = declaration->template_header.begin;
        const Template *generic = read_template_header(checker, scope, &header, declaration->tokens.end);
        if (!claim->generic || claim->generic->parameters.count != generic->parameters.count) return;
        scope = bind_placeholders(checker, generic);
        asking = claim->generic->pattern;
    }
    const Syntax *item, *syntax = parse(checker, scope, declaration_proper(declaration), READ_DECLARATION);
    Specifiers specifiers = begin_declaration(checker, scope, syntax, &item);
    specifiers.flags &= ~DECLARED_FRIEND;
    CType *declared = read_routine(checker, scope, &specifiers, item)->type;
    claim->is_meant = prototypes_equal(declared->prototype, asking->type->prototype) &&
                      (!is_template || declared->target == asking->type->target);
}

static bool means_function(Checker *checker, Claim claim, const DeclaredName *name) {
    const Declaration *declaration = claim.declaration;
    if (claim.routine->name != name->name) return false;
    if (claim.routine->token == name->token) return true; /* it is defined there */
    if (!is_in_named_scope(checker, &claim, name)) return false;
    bool is_template = declaration->flags & DECLARED_TEMPLATE || has_auto_parameters(declaration);
    bool names_instance = name->parameters.begin[-1].kind == TOKEN_GREATER && name->token[1].kind != TOKEN_GREATER;
    if (claim.generic && !is_template && !names_instance && range_is_empty(name->qualifier)) return false;
    /* These have no signatures to compare. */
    if (has_auto_parameters(declaration) || (is_template && !range_is_empty(name->qualifier)) ||
        (!is_template && claim.routine->type->is_dependent))
        return true;
    Body body = {0};
    enter_frame(checker, &(Frame){0}, &body);
    bool is_read = attempt(checker, ATTEMPT_HOST_CODE, compare_signatures, &claim);
    leave_frame(checker);
    return is_read && claim.is_meant;
}

static bool befriends_function(Checker *checker, const Scope *scope, Claim claim, const DeclaredName *name) {
    claim.generic = checker->frame ? checker->frame->substituted : NULL;
    claim.routine = claim.generic ? claim.generic->pattern : NULL;
    if (claim.routine && means_function(checker, claim, name)) return true;
    for (; scope; scope = scope->parent) {
        claim.routine = scope->routine;
        claim.generic = scope->routine ? scope->routine->generic : NULL;
        if (claim.routine && means_function(checker, claim, name)) return true;
    }
    return false;
}

/* A name that is not declared yet stands for a class of the namespace around the one that befriends it. */
static bool is_class_named(const Record *asking, const Record *befriender, const NameUse *use) {
    const Entity *entity = first_entity(use->found);
    if (entity) return asking->generic && asking->generic == template_of(entity);
    return asking->tag.name == use->name &&
           owning_scope(asking->tag.scope) == enclosing_namespace(befriender->tag.scope);
}

static bool befriends_class(Checker *checker, const Scope *scope, const Record *record,
                            const Declaration *declaration) {
    TokenRange name = {declaration_proper(declaration).begin, declaration->tokens.end - 1};
    while (name.begin < name.end && !starts_name(name.begin)) name.begin = token_skip(name.begin);
    if (range_is_empty(name)) return false;
    bool is_template = declaration->flags & DECLARED_TEMPLATE;
    Scope *members = record->tag.members;
    if (is_template) {
        const Token *header = declaration->template_header.begin;
        members = bind_placeholders(checker, read_template_header(checker, members, &header, name.end));
    }
    NameUse use = read_qualified_name(checker, members, name, NAME_TAG);
    const Entity *entity = first_entity(use.found);
    bool names_one = !is_template && entity && (use.less || entity->kind == ENTITY_TYPE);
    const Record *named = names_one ? named_type(checker, members, &use)->record : NULL;
    for (; scope; scope = scope->parent) {
        const Record *asking = scope->record;
        if (asking && (names_one          ? asking == named
                       : use.is_dependent ? asking->tag.name == use.name
                                          : is_class_named(asking, record, &use)))
            return true;
    }
    return false;
}

bool is_in_friend(Checker *checker, const Scope *scope, const Record *record) {
    FOR_EACH (const Declaration *, declaration, &record->friend_declarations) {
        const DeclaredName *last = declaration->name_count ? &declaration->names[declaration->name_count - 1] : NULL;
        Claim claim = {.record = record, .declaration = declaration};
        if (last && last->role == ROLE_FUNCTION ? befriends_function(checker, scope, claim, last)
                                                : befriends_class(checker, scope, record, declaration))
            return true;
    }
    return false;
}
