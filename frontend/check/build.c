/* Makes expression trees. The few rules here are those of value categories: decay, loads and temporaries. */
#include "frontend/check/constants/constants.h"
#include "frontend/check/declarations/declarations.h"
#include "frontend/check/expressions/expressions.h"

Expression *new_expression(Checker *checker, ExpressionKind kind, CType *type, Expression *left, Location location) {
    Expression *expression = arena_reserve(checker->arena, sizeof *expression);
    *expression = (Expression){.kind = kind, .type = type, .left = left, .location = location};
    return expression;
}

static Expression *new_place(Checker *checker, ExpressionKind kind, CType *type, Expression *left, Location location) {
    Expression *place = new_expression(checker, kind, type, left, location);
    place->category = LVALUE;
    return place;
}

Expression *with_category(Checker *checker, const Expression *expression, Category category) {
    Expression *copy = arena_copy(checker->arena, expression, sizeof *expression);
    copy->category = category;
    return copy;
}

Expressions one_expression(Checker *checker, Expression *expression) {
    return (Expressions){.items = arena_copy(checker->arena, &expression, sizeof expression), .count = 1};
}

Expression *constant(Checker *checker, CType *type, uint64_t bits, Location location) {
    Expression *value = new_expression(checker, EXPRESSION_CONSTANT, type->bare, NULL, location);
    value->bits = bits;
    return value;
}

static Expression *object_storage(Checker *checker, Object *object, Location location) {
    Expression *place = new_place(checker, EXPRESSION_OBJECT, held_as(checker, object->type), NULL, location);
    place->object = object;
    return place;
}

Expression *object_expression(Checker *checker, Object *object, Location location) {
    Expression *place = object_storage(checker, object, location);
    return is_reference(object->type) ? dereference(checker, rvalue(checker, place)) : place;
}

Expression *routine_expression(Checker *checker, Routine *routine, Location location) {
    if (routine->is_deleted && !has_definition(checker, routine))
        reject(checker, location, "'%s' is deleted", spell_routine(checker, routine));
    if (!checker->body->unevaluated && is_host_only(checker, routine))
        reject_host_call(checker, routine->token, spell_routine(checker, routine), location);
    if (!routine->is_used && !checker->body->unevaluated) {
        routine->is_used = true;
        vector_push(checker->arena, &checker->used, routine);
    }
    if (!routine->first_use) {
        routine->first_use = location;
        routine->first_user = checker->body->routine == routine ? NULL : checker->body->routine;
    }
    if (mentions_auto(routine->type->target)) define_routine(checker, routine);
    if (routine->has_unknown_result) pass_over_if_distrusted(checker, routine->name);
    if (mentions_auto(routine->type->target))
        reject(checker, location, "'%s' is used before its return type is deduced", spell_routine(checker, routine));
    Expression *function = new_place(checker, EXPRESSION_ROUTINE, routine->type, NULL, location);
    function->routine = routine;
    return function;
}

Expression *dereference(Checker *checker, Expression *pointer) {
    return new_place(checker, EXPRESSION_DEREFERENCE, pointer->type->target, pointer, pointer->location);
}

Expression *referent(Checker *checker, Expression *pointer, const CType *reference) {
    Expression *place = dereference(checker, pointer);
    if (reference->kind == CTYPE_RVALUE_REFERENCE && !is_function(place->type)) place->category = XVALUE;
    return place;
}

const Expression *indexed_array(const Expression *pointer) {
    if (pointer->kind != EXPRESSION_OFFSET || pointer->left->kind != EXPRESSION_CONVERT) return NULL;
    const Expression *address = pointer->left->left;
    bool decays = address->kind == EXPRESSION_ADDRESS && is_array(address->left->type) &&
                  address->left->type->target == pointer->type->target;
    return decays ? address->left : NULL;
}

Object *root_object(const Expression *place) {
    while (place) {
        switch (place->kind) {
        case EXPRESSION_OBJECT:
        case EXPRESSION_TEMPORARY: return place->object;
        case EXPRESSION_MEMBER:
        case EXPRESSION_ASSIGN:
        case EXPRESSION_MODIFY: place = place->left; break;
        case EXPRESSION_COMMA: place = place->right; break;
        case EXPRESSION_DEREFERENCE: place = indexed_array(place->left); break;
        default: return NULL;
        }
    }
    return NULL;
}

void note_address_taken(const Expression *place) {
    Object *root = root_object(place);
    if (root) root->is_address_taken = true;
    while (place->kind == EXPRESSION_MEMBER || place->kind == EXPRESSION_COMMA)
        place = place->kind == EXPRESSION_COMMA ? place->right : place->left;
    if (place->kind != EXPRESSION_CONDITIONAL) return;
    note_address_taken(place->left);
    note_address_taken(place->right);
}

const Field *bit_field_of(const Expression *expression) {
    while (expression->kind == EXPRESSION_LOAD || expression->kind == EXPRESSION_ASSIGN ||
           expression->kind == EXPRESSION_COMMA || expression->kind == EXPRESSION_MODIFY)
        expression = expression->kind == EXPRESSION_COMMA ? expression->right : expression->left;
    return expression->kind == EXPRESSION_MEMBER && expression->field && expression->field->is_bit_field
               ? expression->field
               : NULL;
}

Expression *address_of(Checker *checker, Expression *place) {
    CType *type = pointer_to(checker, place->type);
    note_address_taken(place);
    if (place->kind == EXPRESSION_DEREFERENCE) return scalar_cast(checker, place->left, type);
    return new_expression(checker, EXPRESSION_ADDRESS, type, place, place->location);
}

Expression *part_of(Checker *checker, Expression *object, CType *type, uint64_t offset) {
    Expression *part = new_place(checker, EXPRESSION_MEMBER, qualified(checker, type, object->type->qualifiers), object,
                                 object->location);
    part->category = object->category;
    part->bits = offset;
    return part;
}

Expression *base_of(Checker *checker, Expression *object, CType *base) {
    uint64_t offset = 0;
    return find_base(checker, object->type, base, &offset) ? part_of(checker, object, base->bare, offset) : object;
}

Expression *field_storage(Checker *checker, Expression *object, const Field *field) {
    Expression *part = part_of(checker, object, held_as(checker, field->type), field->offset);
    if (field->is_mutable) part->type = field->type;
    part->field = field;
    return part;
}

Expression *field_of(Checker *checker, Expression *object, const Field *field) {
    object = field->holder ? field_of(checker, object, field->holder) : base_of(checker, object, field->record->type);
    Expression *part = field_storage(checker, object, field);
    return is_reference(field->type) ? dereference(checker, rvalue(checker, part)) : part;
}

Expression *scalar_cast(Checker *checker, Expression *value, CType *type) {
    type = held_as(checker, type)->bare;
    if (value->type == type) return value;
    uint64_t bits = value->bits;
    if (value->kind == EXPRESSION_CONSTANT && fold_cast(value->type, type, &bits))
        return constant(checker, type, bits, value->location);
    return new_expression(checker, EXPRESSION_CONVERT, type, value, value->location);
}

Expression *offset_pointer(Checker *checker, Expression *pointer, Expression *index, int64_t scale) {
    Expression *sum = new_expression(checker, EXPRESSION_OFFSET, pointer->type, pointer, pointer->location);
    sum->right = index;
    sum->bits = scale;
    return sum;
}

Expression *element_of(Checker *checker, Expression *pointer, Expression *index) {
    return dereference(checker, offset_pointer(checker, pointer, index, (int64_t)size_of(pointer->type->target)));
}

Expression *binary_expression(Checker *checker, TokenKind punctuator, CType *type, Expression *left,
                              Expression *right) {
    Expression *result = new_expression(checker, EXPRESSION_BINARY, type, left, left->location);
    result->punctuator = punctuator;
    result->right = right;
    return result;
}

Expression *conditional(Checker *checker, Expression *condition, Expression *left, Expression *right) {
    Expression *choice = new_expression(checker, EXPRESSION_CONDITIONAL, left->type, left, condition->location);
    choice->category = left->category;
    choice->condition = condition;
    choice->right = right;
    return choice;
}

Expression *sequence(Checker *checker, Expression *first, Expression *second) {
    if (!first) return second;
    Expression *both = new_expression(checker, EXPRESSION_COMMA, second->type, first, second->location);
    both->category = second->category;
    both->right = second;
    return both;
}

Expression *initialization(Checker *checker, Expression *place, Expression *value) {
    Expression *step =
        new_expression(checker, EXPRESSION_INITIALIZE, basic_type(checker, CTYPE_VOID), place, value->location);
    step->right = value;
    return step;
}

Expression *operation(Checker *checker, const char *mnemonic, CType *type, Location location) {
    Expression *result = new_expression(checker, EXPRESSION_OPERATION, type, NULL, location);
    result->mnemonic = mnemonic;
    return result;
}

Expression *new_aggregate(Checker *checker, CType *type, bool clears, Location location) {
    Expression *result = new_expression(checker, EXPRESSION_AGGREGATE, type->bare, NULL, location);
    result->aggregate = NEW(checker->arena, Aggregate);
    result->aggregate->clears = clears;
    return result;
}

void add_element(Checker *checker, Expression *aggregate, uint64_t offset, const Field *field, Expression *value) {
    const Field *bit_field = field && field->is_bit_field ? field : NULL;
    vector_push(checker->arena, &aggregate->aggregate->elements, ((Element){offset, bit_field, value}));
}

Object *aggregate_self(Checker *checker, Expression *aggregate) {
    Object **self = &aggregate->aggregate->self;
    if (!*self) *self = new_temporary(checker, pointer_to(checker, aggregate->type), aggregate->location);
    return *self;
}

Object *captured_original(const Expression *place) {
    if (place->kind == EXPRESSION_DEREFERENCE && place->left->kind == EXPRESSION_LOAD) place = place->left;
    bool is_loaded = place->kind == EXPRESSION_LOAD;
    const Expression *member = is_loaded ? place->left : place;
    const Field *field = member->kind == EXPRESSION_MEMBER ? member->field : NULL;
    return field && is_reference(field->type) == is_loaded ? field->original : NULL;
}

static Expression *load(Checker *checker, Expression *place) {
    if (place->kind == EXPRESSION_CONDITIONAL)
        return conditional(checker, place->condition, rvalue(checker, place->left), rvalue(checker, place->right));
    if (place->kind == EXPRESSION_COMMA) return sequence(checker, place->left, rvalue(checker, place->right));
    if (place->kind == EXPRESSION_TEMPORARY) return place->left;
    Expression *value = new_expression(checker, EXPRESSION_LOAD, place->type->bare, place, place->location);
    /* A constant would forget that a bit-field is promoted by its width. */
    const Object *original = captured_original(place);
    const Object *root = original ? original : bit_field_of(place) ? NULL : root_object(place);
    uint64_t bits;
    if (root && (original || root->storage != STORAGE_AUTOMATIC) && is_const(root->type) &&
        evaluate_scalar(checker, value, &bits))
        return constant(checker, value->type, bits, place->location);
    return value;
}

Expression *rvalue(Checker *checker, Expression *expression) {
    CType *type = expression->type;
    if (expression->kind == EXPRESSION_BRACES)
        reject(checker, expression->location, "a braced list has no value of its own here");
    if (expression->kind == EXPRESSION_BOUND)
        reject(checker, expression->location, "this member function must be called");
    if (expression->kind == EXPRESSION_OVERLOADS) return rvalue(checker, only_overload(checker, expression));
    if (is_long_double(type)) require_complete(checker, type, expression->location);
    if (is_function(type)) return address_of(checker, expression);
    if (is_array(type)) {
        Expression *array = materialize(checker, expression);
        note_address_taken(array);
        Expression *address =
            new_expression(checker, EXPRESSION_ADDRESS, pointer_to(checker, type), array, array->location);
        return scalar_cast(checker, address, pointer_to(checker, type->target));
    }
    return expression->category == PRVALUE || !is_scalar(type) ? expression : load(checker, expression);
}

Expression *trivial_copy(Checker *checker, Expression *place) {
    if (place->kind == EXPRESSION_CONDITIONAL)
        return conditional(checker, place->condition, trivial_copy(checker, place->left),
                           trivial_copy(checker, place->right));
    return new_expression(checker, EXPRESSION_LOAD, place->type->bare, place, place->location);
}

Object *new_temporary(Checker *checker, CType *type, Location location) {
    Object *object = new_object(checker, NULL, type, location);
    object->checked = DONE;
    return object;
}

Object *new_constant_data(Checker *checker, const char *name, CType *type, Location location) {
    Object *object = new_temporary(checker, type, location);
    object->name = intern_string(checker->context, name);
    object->storage = STORAGE_DEVICE;
    return object;
}

Expression *materialize(Checker *checker, Expression *expression) {
    if (expression->category != PRVALUE) return expression;
    require_concrete(checker, expression->type, expression->location);
    Object *object = new_temporary(checker, expression->type, expression->location);
    if ((!checker->body->unevaluated || checker->body->substitutes) && is_composite(object->type))
        object->destruction = destroy(checker, object_storage(checker, object, object->location));
    if (object->destruction && !checker->body->unevaluated)
        vector_push(checker->arena, &checker->body->temporaries, object);
    Expression *temporary =
        new_expression(checker, EXPRESSION_TEMPORARY, expression->type, expression, expression->location);
    temporary->category = XVALUE;
    temporary->object = object;
    return temporary;
}

Expression *evaluate_once(Checker *checker, Expression *value, Expression **setup) {
    Expression *holder = object_storage(checker, new_temporary(checker, value->type, value->location), value->location);
    *setup = sequence(checker, *setup, initialization(checker, holder, value));
    return rvalue(checker, holder);
}

Expression *repetition(Checker *checker, Object *index, Expression *count, Expression *body) {
    Expression *loop =
        new_expression(checker, EXPRESSION_REPEAT, basic_type(checker, CTYPE_VOID), count, body->location);
    loop->object = index;
    loop->right = body;
    return loop;
}

Expression *full_expression(Checker *checker, Expression *expression) {
    Objects *temporaries = &checker->body->temporaries;
    if (!temporaries->count) return expression;
    Expression *full = new_expression(checker, EXPRESSION_FULL, expression->type, expression, expression->location);
    full->temporaries = arena_copy(checker->arena, temporaries, sizeof *temporaries);
    *temporaries = (Objects){0};
    return full;
}

Expression *discarded(Checker *checker, Expression *expression) {
    if (expression->type->kind == CTYPE_UNTYPED) return rvalue(checker, expression);
    if (expression->category == PRVALUE && is_composite(expression->type)) return materialize(checker, expression);
    bool reads =
        is_volatile(expression->type) && expression->kind != EXPRESSION_ASSIGN && expression->kind != EXPRESSION_MODIFY;
    return reads && is_scalar(expression->type) ? rvalue(checker, expression) : expression;
}

bool has_effects(const Expression *place) {
    while (place->kind == EXPRESSION_MEMBER || place->kind == EXPRESSION_DEREFERENCE || place->kind == EXPRESSION_LOAD)
        place = place->left;
    return place->kind != EXPRESSION_OBJECT && place->kind != EXPRESSION_CONSTANT;
}
