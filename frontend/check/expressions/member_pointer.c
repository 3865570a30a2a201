/* Pointers to members. One to a field is its offset plus one, so that null is zero; one to a function is the
 * function's address. That is not the host's format, so they cannot be fields or kernel parameters. */
#include "frontend/check/conversions/conversions.h"
#include "frontend/check/declarations/declarations.h"
#include "frontend/check/expressions/expressions.h"

Expression *check_member_address(Checker *checker, Scope *scope, const Syntax *name) {
    if (name->kind != SYNTAX_IDENTIFIER || name->end == name->begin + 1) return NULL;
    NameUse use = read_qualified_name(checker, scope, syntax_tokens(name), NAME_USED);
    const Record *record = use.qualifier ? instance_member_of(use.found) : NULL;
    if (use.qualifier && use.qualifier->record && checker->body->unevaluated && use.found.count &&
        use.found.items[0]->owner) {
        Query query = {.name = use.name, .from = use.token};
        use.found = look_up_with_host_functions(checker, use.found.items[0]->owner->tag.members, query);
        record = instance_member_of(use.found);
    }
    if (!record) return NULL;
    Location location = use.token->location;
    const Entity *entity = use.found.items[0];
    if (use.found.count == 1) require_access(checker, scope, use.qualifier->record, entity, location);
    require_complete(checker, record->type, location);
    if (entity->kind == ENTITY_FIELD) {
        const Field *field = entity->field;
        if (field->is_bit_field || is_reference(field->type))
            reject(checker, location, "no pointer can be made to a bit-field or a reference");
        uint64_t offset = 1;
        for (const Field *part = field; part; part = part->holder) offset += part->offset;
        return constant(checker, member_pointer_to(checker, field->type, record->type), offset, location);
    }
    Expression *functions = overloads_expression(checker, scope, &use, NULL);
    functions->overloads->is_member_address = true;
    return select_overload(checker, functions, NULL) ? only_overload(checker, functions) : functions;
}

Expression *member_function_pointer(Checker *checker, Expression *function) {
    const Routine *routine = function->routine;
    if (routine->is_virtual && !checker->body->unevaluated)
        refuse(checker, function->location, "a pointer to a virtual member function");
    return scalar_cast(checker, address_of(checker, function),
                       member_pointer_to(checker, function->type, routine->record->type));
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
        if (!suits_object(type->prototype, object))
            reject(checker, at->location, "'%s' cannot be called on this '%s'", spell_type(checker, member->type),
                   spell_type(checker, object->type));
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
