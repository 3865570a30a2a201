/* Access control. Its one effect on a valid program is to make a substitution fail, so that is where all of it is
 * applied. Elsewhere only the commonest mistake is reported: naming a private member of a class without friends. */
#include "frontend/check/names/names.h"
#include "frontend/check/types/types.h"

static bool is_within(const Scope *scope, const Record *record) {
    while (scope && scope->record != record) scope = scope->parent;
    return scope;
}

static bool is_member_or_friend(Checker *checker, const Scope *scope, const Record *record) {
    return is_within(scope, record) || is_in_friend(checker, scope, record);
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
