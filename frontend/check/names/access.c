/* Access control. Its one effect on a valid program is to make a substitution fail, so that is where all of it is
 * applied. Elsewhere only the commonest mistake is reported: naming a private member of a class without friends. */
#include "frontend/check/names/names.h"
#include "frontend/check/types/types.h"

static bool is_within(const Scope *scope, const Record *record) {
    while (scope && scope->record != record) scope = scope->parent;
    return scope;
}

/* Functions and templates are told by their names, so the overloads of a friend count too. */
static bool befriends_name(const Checker *checker, const Scope *scope, const Name *name) {
    for (; scope; scope = scope->parent)
        if ((scope->routine && scope->routine->name == name) || (scope->record && scope->record->tag.name == name))
            return true;
    return checker->frame && name && checker->frame->instantiated == name->text;
}

static bool befriends_class(Checker *checker, const Scope *scope, const Record *record,
                            const Declaration *declaration) {
    const Token *name = declaration->tokens.begin, *end = declaration->tokens.end - 1;
    if (declaration->flags & DECLARED_TEMPLATE)
        return befriends_name(checker, scope, end[-1].kind == TOKEN_IDENTIFIER ? end[-1].name : record->tag.name);
    while (name < end && !starts_name(name)) name = token_skip(name);
    if (name == end) return false;
    NameUse use = read_qualified_name(checker, record->tag.members, (TokenRange){name, end}, NAME_TAG);
    const Entity *entity = first_entity(use.found);
    const Record *named = entity && (use.less || entity->kind == ENTITY_TYPE)
                              ? named_type(checker, record->tag.members, &use)->record
                              : NULL;
    for (; scope; scope = scope->parent)
        if (scope->record && (named ? scope->record == named : scope->record->tag.name == use.name)) return true;
    return false;
}

static bool is_member_or_friend(Checker *checker, const Scope *scope, const Record *record) {
    if (is_within(scope, record)) return true;
    FOR_EACH (const Declaration *, declaration, &record->friend_declarations) {
        const DeclaredName *last = declaration->name_count ? &declaration->names[declaration->name_count - 1] : NULL;
        bool is_function = last && last->role == ROLE_FUNCTION;
        if (is_function ? befriends_name(checker, scope, last->name)
                        : befriends_class(checker, scope, record, declaration))
            return true;
    }
    return false;
}

static bool is_in_derived_class(Checker *checker, const Scope *scope, const Record *base) {
    for (; scope; scope = scope->parent)
        if (scope->record && find_base(checker, scope->record->type, base->type, NULL)) return true;
    return false;
}

static bool has_access(Checker *checker, const Scope *scope, const Record *record, TokenKind access) {
    return (access != TOKEN_PRIVATE && access != TOKEN_PROTECTED) || is_member_or_friend(checker, scope, record) ||
           (access == TOKEN_PROTECTED && is_in_derived_class(checker, scope, record));
}

bool is_accessible_base(Checker *checker, const Scope *scope, const Record *derived, const Record *base) {
    FOR_EACH (Base, direct, &derived->bases)
        if (has_access(checker, scope, derived, direct.access) &&
            is_accessible_base(checker, scope, direct.type->record, base))
            return true;
    return derived == base;
}

static bool is_accessible(Checker *checker, const Scope *scope, const Record *naming, const Entity *member) {
    if (!checker->body->substitutes)
        return member->access != TOKEN_PRIVATE || member->kind >= ENTITY_VALUE ||
               member->owner->friend_declarations.count || is_within(scope, member->owner);
    if (!naming || !find_base(checker, naming->type, member->owner->type, NULL)) naming = member->owner;
    bool is_friend_of_heir = member->access == TOKEN_PROTECTED && is_member_or_friend(checker, scope, naming);
    return (is_friend_of_heir || has_access(checker, scope, member->owner, member->access)) &&
           is_accessible_base(checker, scope, naming, member->owner);
}

void require_access(Checker *checker, const Scope *scope, const Record *naming, const Entity *member,
                    Location location) {
    if (member->owner && !is_accessible(checker, scope, naming, member))
        reject(checker, location, "'%s' is a private member of '%s'", member->name->text,
               spell_type(checker, member->owner->type));
}

const Entity *entity_of_routine(Entities candidates, const Routine *routine) {
    FOR_EACH (Entity *, entity, &candidates)
        if (entity->meaning == routine || entity->meaning == routine->generic) return entity;
    return NULL;
}
