/* Expressions, lowered for what their user wants: a value, a place, an object built in a place, a branch, or only
 * their effects. */
#include "frontend/lower/lower.h"

typedef enum { WANTS_EFFECTS, WANTS_VALUE, WANTS_ADDRESS, WANTS_OBJECT } Want;

static Value *lower_as(Lowerer *lowerer, const Expression *expression, Want want, Lvalue destination) {
    switch (want) {
    case WANTS_VALUE: return lower_value(lowerer, expression);
    case WANTS_ADDRESS: return generic_address(lowerer, lower_place(lowerer, expression));
    case WANTS_OBJECT: lower_into(lowerer, expression, destination); return NULL;
    default: lower_effects(lowerer, expression); return NULL;
    }
}

/* Whether it is a little arithmetic on registers, which costs less than the branch that would avoid it. */
static bool is_cheap(const Expression *expression, int *budget) {
    if (--*budget < 0) return false;
    const Expression *left = expression->left;
    switch (expression->kind) {
    case EXPRESSION_CONSTANT: return !is_void(expression->type);
    case EXPRESSION_OPERATION: return !is_void(expression->type);
    case EXPRESSION_LOAD:
        return left->kind == EXPRESSION_OBJECT && left->object->storage == STORAGE_AUTOMATIC &&
               !left->object->is_address_taken && is_scalar(left->type) && !is_volatile(left->type);
    case EXPRESSION_CONVERT:
    case EXPRESSION_UNARY: return !is_void(expression->type) && is_cheap(left, budget);
    case EXPRESSION_BINARY:
        return expression->punctuator != TOKEN_SLASH && expression->punctuator != TOKEN_PERCENT &&
               (!is_floating(expression->type)) && is_cheap(left, budget) && is_cheap(expression->right, budget);
    case EXPRESSION_CONDITIONAL:
        return expression->category == PRVALUE && is_cheap(expression->condition, budget) && is_cheap(left, budget) &&
               is_cheap(expression->right, budget);
    default: return false;
    }
}

static bool needs_no_branch(const Lowerer *lowerer, const Expression *choice) {
    int budget = 12;
    return lowerer->module->simplifies && is_cheap(choice->left, &budget) && is_cheap(choice->right, &budget);
}

static Value *lower_selection(Lowerer *lowerer, const Expression *choice) {
    Value *condition = lower_value(lowerer, choice->condition), *left = lower_value(lowerer, choice->left),
          *right = lower_value(lowerer, choice->right);
    bool is_logical = value_type(left) == IR_PREDICATE;
    if (is_logical && value_is_constant(right, 0)) return build_binary(lowerer->builder, OP_AND, condition, left);
    if (is_logical && value_is_constant(left, 1)) return build_binary(lowerer->builder, OP_OR, condition, right);
    return build_select(lowerer->builder, condition, left, right);
}

static Value *lower_choice(Lowerer *lowerer, const Expression *choice, Want want, Lvalue destination) {
    if (want == WANTS_VALUE && needs_no_branch(lowerer, choice)) return lower_selection(lowerer, choice);
    Block *arms[] = {new_block(lowerer, "then"), new_block(lowerer, "else")}, *join = new_block(lowerer, "join");
    ValueType type = want == WANTS_ADDRESS ? IR_I64 : want == WANTS_VALUE ? lowered_type(choice->type) : IR_VOID;
    SsaVariable *result = type == IR_VOID ? NULL : ssa_new_variable(&lowerer->ssa, type, NULL);
    lower_condition(lowerer, choice->condition, arms[0], arms[1]);
    for (unsigned i = 0; i < 2; i++) {
        resume_in(lowerer, arms[i]);
        Value *value =
            arms[i]->predecessors.count ? lower_as(lowerer, i ? choice->right : choice->left, want, destination) : NULL;
        if (result && value) ssa_write(&lowerer->ssa, result, lowerer->builder->block, value);
        jump_to(lowerer, join);
    }
    resume_in(lowerer, join);
    return result ? ssa_read(&lowerer->ssa, result, join) : NULL;
}

static void lower_arm(Lowerer *lowerer, const Expression *arm, Block *block, Block *if_true, Block *if_false) {
    if (block == if_true || block == if_false) return;
    resume_in(lowerer, block);
    if (block->predecessors.count)
        lower_condition(lowerer, arm, if_true, if_false);
    else
        jump_to(lowerer, if_false);
}

static Block *arm_block(Lowerer *lowerer, const Expression *arm, Block *if_true, Block *if_false) {
    return arm->kind != EXPRESSION_CONSTANT ? new_block(lowerer, "test") : arm->bits ? if_true : if_false;
}

/* The __builtin_expect whose truth the condition is, or NULL. */
static const Expression *expectation_in(const Expression *condition) {
    bool compares_with_zero = condition->kind == EXPRESSION_BINARY && condition->punctuator == TOKEN_NOT_EQUAL &&
                              condition->right->kind == EXPRESSION_CONSTANT && !condition->right->bits;
    if (!compares_with_zero && condition->kind != EXPRESSION_CONVERT) return NULL;
    return condition->left->is_likely || condition->left->is_unlikely ? condition->left : NULL;
}

static void lower_expected(Lowerer *lowerer, const Expression *expected, Block *if_true, Block *if_false) {
    Block *cold = new_block(lowerer, "unlikely"), *rare = expected->is_likely ? if_false : if_true;
    cold->is_cold = true;
    lower_condition(lowerer, scalar_cast(lowerer->checker, expected->left, basic_type(lowerer->checker, CTYPE_BOOL)),
                    expected->is_likely ? if_true : cold, expected->is_likely ? cold : if_false);
    resume_in(lowerer, cold);
    jump_to(lowerer, rare);
}

void lower_condition(Lowerer *lowerer, const Expression *condition, Block *if_true, Block *if_false) {
    if (expectation_in(condition)) {
        lower_expected(lowerer, expectation_in(condition), if_true, if_false);
    } else if (condition->kind == EXPRESSION_UNARY) {
        lower_condition(lowerer, condition->left, if_false, if_true);
    } else if (condition->kind == EXPRESSION_CONDITIONAL && !needs_no_branch(lowerer, condition)) {
        Block *left = arm_block(lowerer, condition->left, if_true, if_false),
              *right = arm_block(lowerer, condition->right, if_true, if_false);
        lower_condition(lowerer, condition->condition, left, right);
        lower_arm(lowerer, condition->left, left, if_true, if_false);
        lower_arm(lowerer, condition->right, right, if_true, if_false);
    } else {
        branch_on(lowerer, lower_value(lowerer, condition), if_true, if_false);
    }
}

static void set_constructed(Lowerer *lowerer, const Object *temporary, bool is_constructed) {
    ssa_write(&lowerer->ssa, temporary->home->is_constructed, lowerer->builder->block,
              build_predicate(lowerer->builder, is_constructed));
}

static Value *lower_full(Lowerer *lowerer, const Expression *full, Want want, Lvalue destination) {
    uint32_t outer = lowerer->temporaries.count;
    FOR_EACH (Object *, temporary, full->temporaries) {
        home_of(lowerer, temporary)->is_constructed = ssa_new_variable(&lowerer->ssa, IR_PREDICATE, NULL);
        set_constructed(lowerer, temporary, false);
    }
    Value *value = lower_as(lowerer, full->left, want, destination);
    while (lowerer->temporaries.count > outer) {
        const Object *temporary = vector_pop(&lowerer->temporaries);
        Block *destroy = new_block(lowerer, "destroy"), *after = new_block(lowerer, NULL);
        branch_on(lowerer, ssa_read(&lowerer->ssa, temporary->home->is_constructed, lowerer->builder->block), destroy,
                  after);
        resume_in(lowerer, destroy);
        lower_effects(lowerer, temporary->destruction);
        jump_to(lowerer, after);
        resume_in(lowerer, after);
    }
    return value;
}

/* The forms that pass their user's wish on to an operand. */
static Value *lower_transparent(Lowerer *lowerer, const Expression *expression, Want want, Lvalue destination) {
    if (expression->kind == EXPRESSION_CONDITIONAL) return lower_choice(lowerer, expression, want, destination);
    if (expression->kind == EXPRESSION_FULL) return lower_full(lowerer, expression, want, destination);
    if (expression->kind == EXPRESSION_COMMA) {
        lower_effects(lowerer, expression->left);
        return lower_as(lowerer, expression->right, want, destination);
    }
    begin_block(lowerer, expression->statement);
    Value *value = expression->left ? lower_as(lowerer, expression->left, want, destination) : NULL;
    end_block(lowerer, expression->statement);
    return value;
}

static bool is_transparent(const Expression *expression) {
    ExpressionKind kind = expression->kind;
    return kind == EXPRESSION_CONDITIONAL || kind == EXPRESSION_FULL || kind == EXPRESSION_COMMA ||
           kind == EXPRESSION_STATEMENTS;
}

static Lvalue assign_object(Lowerer *lowerer, const Expression *assignment) {
    const Expression *right = assignment->right;
    Lvalue source = right->kind == EXPRESSION_LOAD ? lower_place(lowerer, right->left)
                                                   : new_stack_place(lowerer, right->type, 0, NULL);
    if (right->kind != EXPRESSION_LOAD) lower_into(lowerer, right, source);
    Lvalue place = lower_place(lowerer, assignment->left);
    lowerer->builder->location = assignment->location;
    copy_bytes(lowerer, place, source, data_size_of(right->type));
    return place;
}

/* Returns the expression's value. The right operand is evaluated before the left, as C++17 says. */
static Value *assign_scalar(Lowerer *lowerer, const Expression *assignment, Lvalue *place) {
    const CType *type = assignment->type;
    const Expression *first = assignment->kind == EXPRESSION_ASSIGN ? assignment->right : assignment->condition;
    Value *value = first ? lower_value(lowerer, first) : NULL, *old = NULL;
    *place = lower_place(lowerer, assignment->left);
    lowerer->builder->location = assignment->location;
    if (assignment->kind == EXPRESSION_MODIFY) {
        lowerer->old[OLD_OPERAND] = value;
        lowerer->old[OLD_PLACE] = old = load_scalar(lowerer, *place, type);
        value = lower_value(lowerer, assignment->right);
    }
    value = store_scalar(lowerer, *place, type, value);
    return assignment->is_postfix ? old : value;
}

static Lvalue lower_temporary(Lowerer *lowerer, const Expression *temporary) {
    Object *object = temporary->object;
    Lvalue place = object_place(lowerer, object, temporary->location);
    lower_into(lowerer, temporary->left, place);
    if (object->destruction && object->home->is_constructed) {
        set_constructed(lowerer, object, true);
        vector_push(lowerer->checker->arena, &lowerer->temporaries, object);
    }
    return place;
}

/* An element of a known array keeps the array's space and alignment. */
static Lvalue lower_dereference(Lowerer *lowerer, const Expression *pointer) {
    const Expression *array = indexed_array(pointer);
    if (!array) return pointed_place(lower_value(lowerer, pointer), pointer->type->target);
    Lvalue place = lower_place(lowerer, array);
    Value *index = lower_value(lowerer, pointer->right);
    int64_t scale = (int64_t)pointer->bits;
    if (value_is(index, OP_CONSTANT))
        return part_at(place, scale * (is_signed(pointer->right->type) ? constant_signed(index) : index->immediate),
                       NULL);
    place.address = lower_offset(lowerer, place.address, index, pointer->right->type, scale);
    place.alignment = part_at(place, scale, NULL).alignment;
    return place;
}

static Lvalue find_place(Lowerer *lowerer, const Expression *expression) {
    Lvalue place;
    switch (expression->kind) {
    case EXPRESSION_OBJECT: return object_place(lowerer, expression->object, expression->location);
    case EXPRESSION_ROUTINE:
        return pointed_place(
            value_function_address(lowerer->builder->function,
                                   lower_reference(lowerer, expression->routine, expression->location)),
            expression->type);
    case EXPRESSION_DEREFERENCE: return lower_dereference(lowerer, expression->left);
    case EXPRESSION_MEMBER:
        return part_at(lower_place(lowerer, expression->left), (int64_t)expression->bits, expression->field);
    case EXPRESSION_TEMPORARY: return lower_temporary(lowerer, expression);
    case EXPRESSION_COMMA: lower_effects(lowerer, expression->left); return lower_place(lowerer, expression->right);
    case EXPRESSION_ASSIGN:
    case EXPRESSION_MODIFY:
        if (is_composite(expression->type)) return assign_object(lowerer, expression);
        assign_scalar(lowerer, expression, &place);
        return place;
    default: return pointed_place(lower_transparent(lowerer, expression, WANTS_ADDRESS, (Lvalue){0}), expression->type);
    }
}

Lvalue lower_place(Lowerer *lowerer, const Expression *expression) {
    Lvalue place = find_place(lowerer, expression);
    place.is_volatile = is_volatile(expression->type);
    return place;
}

static Value *lower_load(Lowerer *lowerer, const Expression *load) {
    Lvalue place;
    if (load->left->kind == EXPRESSION_ASSIGN || load->left->kind == EXPRESSION_MODIFY)
        return assign_scalar(lowerer, load->left, &place);
    place = lower_place(lowerer, load->left);
    lowerer->builder->location = load->location;
    return load_scalar(lowerer, place, load->type);
}

static Value *lower_operator(Lowerer *lowerer, const Expression *expression) {
    Value *left = lower_value(lowerer, expression->left);
    Value *right = expression->kind == EXPRESSION_BINARY || expression->kind == EXPRESSION_OFFSET
                       ? lower_value(lowerer, expression->right)
                       : NULL;
    lowerer->builder->location = expression->location;
    switch (expression->kind) {
    case EXPRESSION_CONVERT: return lower_conversion(lowerer, left, expression->left->type, expression->type);
    case EXPRESSION_UNARY: return lower_unary(lowerer, expression, left);
    case EXPRESSION_BINARY: return lower_binary(lowerer, expression, left, right);
    default: return lower_offset(lowerer, left, right, expression->right->type, (int64_t)expression->bits);
    }
}

Value *lower_value(Lowerer *lowerer, const Expression *expression) {
    Lvalue place = {0};
    switch (expression->kind) {
    case EXPRESSION_CONSTANT: return lower_constant(lowerer, expression);
    case EXPRESSION_ADDRESS: return generic_address(lowerer, lower_place(lowerer, expression->left));
    case EXPRESSION_LOAD: return lower_load(lowerer, expression);
    case EXPRESSION_MODIFY: return assign_scalar(lowerer, expression, &place);
    case EXPRESSION_OLD_VALUE: return lowerer->old[expression->bits];
    case EXPRESSION_CALL: return lower_call(lowerer, expression, place);
    case EXPRESSION_OPERATION:
        lowerer->builder->location = expression->location;
        return lower_operation(lowerer, expression->mnemonic, expression->type, NULL, 0);
    default:
        return is_transparent(expression) ? lower_transparent(lowerer, expression, WANTS_VALUE, place)
                                          : lower_operator(lowerer, expression);
    }
}

static void lower_aggregate(Lowerer *lowerer, const Expression *expression, Lvalue destination) {
    const Aggregate *aggregate = expression->aggregate;
    if (aggregate->clears) clear_bytes(lowerer, destination, data_size_of(expression->type));
    if (aggregate->self)
        store_scalar(lowerer, object_place(lowerer, aggregate->self, expression->location), aggregate->self->type,
                     generic_address(lowerer, destination));
    FOR_EACH (Element, element, &aggregate->elements)
        lower_into(lowerer, element.value, part_at(destination, (int64_t)element.offset, element.bit_field));
    if (aggregate->finish) lower_effects(lowerer, aggregate->finish);
}

void lower_into(Lowerer *lowerer, const Expression *expression, Lvalue destination) {
    if (!is_composite(expression->type))
        store_scalar(lowerer, destination, expression->type, lower_value(lowerer, expression));
    else if (expression->kind == EXPRESSION_LOAD)
        copy_bytes(lowerer, destination, lower_place(lowerer, expression->left), data_size_of(expression->type));
    else if (expression->kind == EXPRESSION_CALL)
        lower_call(lowerer, expression, destination);
    else if (expression->kind == EXPRESSION_AGGREGATE)
        lower_aggregate(lowerer, expression, destination);
    else
        lower_transparent(lowerer, expression, WANTS_OBJECT, destination);
}

static void lower_repetition(Lowerer *lowerer, const Expression *loop) {
    Builder *builder = lowerer->builder;
    const CType *type = loop->object->type;
    Value *count = lower_value(lowerer, loop->left);
    Lvalue index = object_place(lowerer, loop->object, loop->location);
    Block *header = new_block(lowerer, "each"), *body = new_block(lowerer, NULL), *after = new_block(lowerer, NULL);
    store_scalar(lowerer, index, type, build_i64(builder, 0));
    jump_to(lowerer, header);
    builder_move(builder, header, NULL);
    branch_on(lowerer, build_binary(builder, OP_LT_U, load_scalar(lowerer, index, type), count), body, after);
    resume_in(lowerer, body);
    lower_effects(lowerer, loop->right);
    store_scalar(lowerer, index, type, build_with_constant(builder, OP_ADD, load_scalar(lowerer, index, type), 1));
    jump_to(lowerer, header);
    resume_in(lowerer, after);
}

void lower_effects(Lowerer *lowerer, const Expression *expression) {
    if (expression->kind == EXPRESSION_OBJECT || expression->kind == EXPRESSION_ROUTINE) return;
    if (is_transparent(expression))
        lower_transparent(lowerer, expression, WANTS_EFFECTS, (Lvalue){0});
    else if (expression->kind == EXPRESSION_INITIALIZE)
        lower_into(lowerer, expression->right, lower_place(lowerer, expression->left));
    else if (expression->kind == EXPRESSION_REPEAT)
        lower_repetition(lowerer, expression);
    else if (expression->kind == EXPRESSION_CONVERT && is_void(expression->type))
        lower_effects(lowerer, expression->left);
    else if (expression->category != PRVALUE)
        lower_place(lowerer, expression);
    else if (is_composite(expression->type))
        lower_into(lowerer, expression, new_stack_place(lowerer, expression->type, 0, NULL));
    else
        lower_value(lowerer, expression);
}
