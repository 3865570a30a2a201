/* Pointers to members. One to a field is its offset plus one, so that null is zero; one to a function is the
 * function's address. That is not the host's format, so they cannot be fields or kernel parameters. */
#include "frontend/check/expressions/expressions.h"

Expression *check_member_address(Checker *checker, Scope *scope, const Syntax *name) {
    if (name->kind != SYNTAX_IDENTIFIER || name->end == name->begin + 1) return NULL;
    NameUse use = read_qualified_name(checker, scope, syntax_tokens(name), NAME_USED);
    const Record *record = use.qualifier ? instance_member_of(use.found) : NULL;
    if (!record) return NULL;
    Location location = use.token->location;
    const Entity *entity = use.found.items[0];
    require_complete(checker, record->type, location);
    if (entity->kind == ENTITY_FIELD) {
        const Field *field = entity->field;
        if (field->is_bit_field || is_reference(field->type))
            reject(checker, location, "no pointer can be made to a bit-field or a reference");
        uint64_t offset = 1;
        for (const Field *part = field; part; part = part->holder) offset += part->offset;
        return constant(checker, member_pointer_to(checker, field->type, record->type), offset, location);
    }
    if (use.found.count > 1 || entity->kind != ENTITY_ROUTINE ||
        (entity->routine->is_virtual && !checker->body->unevaluated))
        refuse(checker, location, "a pointer to a member function that is overloaded, a template or virtual");
    Expression *function = routine_expression(checker, entity->routine, location);
    return scalar_cast(checker, address_of(checker, function),
                       member_pointer_to(checker, function->type, record->type));
}

Expression *apply_member_pointer(Checker *checker, const Token *at, Expression *object, Expression *member) {
    if (at->kind == TOKEN_ARROW_STAR && is_pointer((object = rvalue(checker, object))->type))
        object = dereference(checker, object);
    member = rvalue(checker, member);
    CType *owner = member->type->kind == CTYPE_MEMBER_POINTER ? member->type->arguments->items[0].type : NULL;
    if (!owner || !is_record(object->type) ||
        (object->type->bare != owner && !find_base(checker, object->type, owner, NULL)))
        reject(checker, at->location, "'%s' is not a pointer to a member of '%s'", spell_type(checker, member->type),
               spell_type(checker, object->type));
    CType *type = member->type->target;
    Expression *self = address_of(checker, base_of(checker, materialize(checker, object), owner));
    if (is_function(type)) {
        Expression *bound =
            new_expression(checker, EXPRESSION_BOUND, basic_type(checker, CTYPE_UNTYPED), self, at->location);
        bound->right = scalar_cast(checker, member, pointer_to(checker, type));
        return bound;
    }
    Expression *one = constant(checker, size_type(checker), 1, at->location);
    Expression *offset =
        binary_expression(checker, TOKEN_MINUS, one->type, scalar_cast(checker, member, one->type), one);
    return dereference(checker, scalar_cast(checker, offset_pointer(checker, self, offset, 1),
                                            pointer_to(checker, qualified(checker, type, object->type->qualifiers))));
}
