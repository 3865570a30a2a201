/* The interpreter behind constant expressions. It gives up, by unwinding, at the first thing that is not constant. */
#include "frontend/check/constants/constants.h"
#include "frontend/check/declarations/declarations.h"
#include "frontend/check/expressions/expressions.h"

enum { STEP_LIMIT = 1 << 24, CALL_LIMIT = 512, LARGEST_CELL = 1 << 26 };

/* An address is a tag, a number and an offset. As doubles the tags are signalling NaNs, which no data holds. */
enum { OFFSET_BITS = 28, NUMBER_BITS = 20, STATIC_TAG = 0xfff5, LOCAL_TAG = 0xfff4 };

static uint64_t make_address(uint64_t tag, uint64_t number) {
    return (tag << NUMBER_BITS | number) << OFFSET_BITS;
}
static uint32_t tag_in(uint64_t address) {
    return address >> (NUMBER_BITS + OFFSET_BITS);
}
static uint32_t number_in(uint64_t address) {
    return address >> OFFSET_BITS & ((1U << NUMBER_BITS) - 1);
}
static uint32_t offset_in(uint64_t address) {
    return address & ((1U << OFFSET_BITS) - 1);
}

bool is_symbolic_address(uint64_t bits) {
    return tag_in(bits) == STATIC_TAG || tag_in(bits) == LOCAL_TAG;
}

const Entity *constant_pointee(const Checker *checker, uint64_t pointer, int64_t *offset) {
    if (tag_in(pointer) != STATIC_TAG || number_in(pointer) >= checker->addresses.count) return NULL;
    *offset = offset_in(pointer);
    return checker->addresses.items[number_in(pointer)];
}

typedef struct {
    uint8_t *bytes;
    uint64_t size;
} Cell;

typedef struct {
    Checker *checker;
    jmp_buf failure;
    bool runs_any_constructor; /* as nvcc does for a __device__ variable */
    VECTOR(Cell) cells;
    uint32_t steps, calls;
    uint64_t old[2];

    Map locals; /* of the current call */
    uint64_t result;
    const Label *target; /* of the jump under way */
    bool is_returning;
} Evaluator;

static _Noreturn void give_up(Evaluator *evaluator) {
    longjmp(evaluator->failure, 1);
}

static _Noreturn void exceed(Evaluator *evaluator, const char *what, unsigned limit) {
    evaluator->checker->exceeded_limit = arena_format(evaluator->checker->arena, "%u %s", limit, what);
    give_up(evaluator);
}

static void take_step(Evaluator *evaluator) {
    if (++evaluator->steps > STEP_LIMIT) exceed(evaluator, "steps", STEP_LIMIT);
}

static uint64_t new_cell(Evaluator *evaluator, uint64_t size) {
    Arena *scratch = &evaluator->checker->context->scratch;
    evaluator->steps += size / 64;
    if (size > LARGEST_CELL || evaluator->cells.count >> NUMBER_BITS) give_up(evaluator);
    vector_push(evaluator->checker->arena, &evaluator->cells, ((Cell){arena_allocate(scratch, size), size}));
    return make_address(LOCAL_TAG, evaluator->cells.count - 1);
}

static uint64_t static_address(Evaluator *evaluator, EntityKind kind, void *meaning, uint64_t *address) {
    Checker *checker = evaluator->checker;
    if (*address) return *address;
    if (checker->addresses.count >> NUMBER_BITS) give_up(evaluator);
    vector_push(checker->arena, &checker->addresses,
                arena_copy(checker->arena, &(Entity){.kind = kind, .meaning = meaning}, sizeof(Entity)));
    return *address = make_address(STATIC_TAG, checker->addresses.count - 1);
}

static void bind(Evaluator *evaluator, const Object *object, uint64_t address) {
    map_put_pointer(&evaluator->checker->context->scratch, &evaluator->locals, object, (void *)(uintptr_t)address);
}

static uint64_t local_address(Evaluator *evaluator, const Object *object) {
    uint64_t address = (uintptr_t)map_get_pointer(&evaluator->locals, object);
    if (!address) bind(evaluator, object, address = new_cell(evaluator, size_of(object->type)));
    return address;
}

static uint8_t *bytes_at(Evaluator *evaluator, uint64_t address, uint64_t size, bool writes) {
    Cell cell = {0};
    int64_t offset = offset_in(address);
    const Entity *entity = constant_pointee(evaluator->checker, address, &offset);
    if (tag_in(address) == LOCAL_TAG && number_in(address) < evaluator->cells.count) {
        cell = evaluator->cells.items[number_in(address)];
    } else if (entity && entity->kind == ENTITY_OBJECT && !writes) {
        Object *object = entity->object;
        if (never_changes(object)) cell.bytes = constant_bytes(evaluator->checker, object);
        cell.size = size_of(object->type);
    }
    if (!cell.bytes || offset + size > cell.size) give_up(evaluator);
    return cell.bytes + offset;
}

static uint64_t scalar_size(const CType *type, const Field *bit_field) {
    return bit_field ? (bit_field->bit_offset + bit_field->bit_width + 7U) / 8 : size_of(type);
}

static uint64_t load(Evaluator *evaluator, const CType *type, const Field *bit_field, uint64_t address) {
    return read_scalar(type, bit_field, bytes_at(evaluator, address, scalar_size(type, bit_field), false));
}

static void store(Evaluator *evaluator, const CType *type, const Field *bit_field, uint64_t address, uint64_t bits) {
    write_scalar(type, bit_field, bytes_at(evaluator, address, scalar_size(type, bit_field), true), bits);
}

static void copy(Evaluator *evaluator, uint64_t to, uint64_t from, uint64_t size) {
    evaluator->steps += size / 64;
    if (size) memmove(bytes_at(evaluator, to, size, true), bytes_at(evaluator, from, size, false), size);
}

/* Gives a glvalue's address or a scalar's value; a prvalue of class or array type is built at `destination`. */
static uint64_t evaluate(Evaluator *evaluator, const Expression *expression, uint64_t destination);

static void evaluate_into(Evaluator *evaluator, const Expression *value, const Field *bit_field, uint64_t address) {
    uint64_t bits = evaluate(evaluator, value, address);
    if (!is_composite(value->type)) store(evaluator, value->type, bit_field, address, bits);
}

static void execute(Evaluator *evaluator, const Statement *statement);

static bool arrive(Evaluator *evaluator, const Label *label) {
    if (!label || evaluator->target != label) return false;
    evaluator->target = NULL;
    return true;
}

static void execute_loop(Evaluator *evaluator, const Statement *loop) {
    for (bool is_first = true;; is_first = false) {
        take_step(evaluator);
        if (loop->value && !(is_first && loop->tests_last) && !evaluate(evaluator, loop->value, 0)) return;
        execute(evaluator, loop->body);
        arrive(evaluator, loop->label);
        if (arrive(evaluator, loop->exit) || evaluator->target || evaluator->is_returning) return;
        if (loop->step) evaluate(evaluator, loop->step, 0);
    }
}

static void execute_switch(Evaluator *evaluator, const Statement *statement) {
    uint64_t value = evaluate(evaluator, statement->value, 0);
    evaluator->target = statement->label ? statement->label : statement->exit;
    FOR_EACH (Case, choice, &statement->cases)
        if (value - choice.first <= choice.last - choice.first) evaluator->target = choice.label;
    execute(evaluator, statement->body);
    arrive(evaluator, statement->exit);
}

/* A jump passes over statements until it meets its label, so it cannot go back or into a block. */
static void execute(Evaluator *evaluator, const Statement *statement) {
    descend(evaluator->checker, statement->location);
    switch (statement->kind) {
    case STATEMENT_BLOCK:
        if (statement->live != statement->outer_live) give_up(evaluator);
        for (const Statement *inner = statement->body; inner && !evaluator->is_returning; inner = inner->next) {
            if (inner->kind == STATEMENT_LABEL)
                arrive(evaluator, inner->label);
            else if (!evaluator->target)
                execute(evaluator, inner);
        }
        break;
    case STATEMENT_EXPRESSION: evaluate(evaluator, statement->value, 0); break;
    case STATEMENT_DECLARE: {
        uint64_t address = local_address(evaluator, statement->object);
        if (statement->value) evaluate_into(evaluator, statement->value, NULL, address);
        break;
    }
    case STATEMENT_IF:
        if (evaluate(evaluator, statement->value, 0))
            execute(evaluator, statement->body);
        else if (statement->otherwise)
            execute(evaluator, statement->otherwise);
        break;
    case STATEMENT_LOOP: execute_loop(evaluator, statement); break;
    case STATEMENT_SWITCH: execute_switch(evaluator, statement); break;
    case STATEMENT_GOTO: evaluator->target = statement->label; break;
    case STATEMENT_RETURN:
        if (statement->value) evaluator->result = evaluate(evaluator, statement->value, evaluator->result);
        evaluator->is_returning = true;
        break;
    default: give_up(evaluator);
    }
    ascend(evaluator->checker);
}

static Routine *called_routine(Evaluator *evaluator, const Expression *call) {
    int64_t offset;
    const Entity *entity = constant_pointee(evaluator->checker, evaluate(evaluator, call->left, 0), &offset);
    Routine *routine = entity && entity->kind == ENTITY_ROUTINE ? entity->routine : NULL;
    if (!routine || !(routine->is_constexpr || (call->constructs && evaluator->runs_any_constructor)))
        give_up(evaluator);
    if (!define_routine(evaluator->checker, routine) || !routine->body) give_up(evaluator);
    return routine;
}

static uint64_t evaluate_call(Evaluator *evaluator, const Expression *call, uint64_t destination) {
    Routine *routine = called_routine(evaluator, call);
    if (call->arguments->count != routine->parameters.count + call->has_self) give_up(evaluator);
    Arena *scratch = &evaluator->checker->context->scratch;
    uint64_t *values = NEW_ARRAY(scratch, uint64_t, call->arguments->count);
    for (uint32_t step = 0; step < call->arguments->count; step++) {
        uint32_t index = call->is_assignment ? 1 - step : step;
        const Expression *argument = call->arguments->items[index];
        uint64_t cell = is_composite(argument->type) ? new_cell(evaluator, size_of(argument->type)) : 0;
        values[index] = evaluate(evaluator, argument, cell);
    }

    if (++evaluator->calls > CALL_LIMIT) exceed(evaluator, "nested calls", CALL_LIMIT);
    ArenaMark start = arena_mark(scratch);
    Map outer_locals = evaluator->locals;
    uint64_t outer_result = evaluator->result;
    uint32_t cell_count = evaluator->cells.count;
    evaluator->locals = (Map){0};
    evaluator->result = destination;
    if (routine->self)
        store(evaluator, routine->self->type, NULL, local_address(evaluator, routine->self),
              call->constructs ? destination : values[0]);
    FOR_EACH (Object *, parameter, &routine->parameters) {
        uint64_t value = values[parameter_index + call->has_self];
        if (is_record(parameter->type))
            bind(evaluator, parameter, value);
        else
            store(evaluator, parameter->type, NULL, local_address(evaluator, parameter), value);
    }
    execute(evaluator, routine->body);
    if (evaluator->target || (!evaluator->is_returning && !is_void(routine->type->target))) give_up(evaluator);

    uint64_t result = evaluator->result;
    evaluator->is_returning = false;
    evaluator->locals = outer_locals;
    evaluator->result = outer_result;
    evaluator->cells.count = cell_count;
    evaluator->calls--;
    arena_rewind(scratch, start);
    return result;
}

static void evaluate_aggregate(Evaluator *evaluator, const Expression *expression, uint64_t destination) {
    const Aggregate *aggregate = expression->aggregate;
    uint64_t size = data_size_of(expression->type);
    if (aggregate->clears && size) memset(bytes_at(evaluator, destination, size, true), 0, size);
    if (aggregate->self)
        store(evaluator, aggregate->self->type, NULL, local_address(evaluator, aggregate->self), destination);
    FOR_EACH (Element, element, &aggregate->elements)
        evaluate_into(evaluator, element.value, element.bit_field, destination + element.offset);
    if (aggregate->finish) evaluate(evaluator, aggregate->finish, 0);
}

static uint64_t evaluate_assignment(Evaluator *evaluator, const Expression *expression) {
    const Expression *place = expression->left, *right = expression->right;
    const Field *bit_field = bit_field_of(place);
    bool modifies = expression->kind == EXPRESSION_MODIFY;
    const Expression *first = modifies ? expression->condition : right;
    uint64_t value =
        first ? evaluate(evaluator, first, is_composite(right->type) ? new_cell(evaluator, size_of(right->type)) : 0)
              : 0;
    uint64_t address = evaluate(evaluator, place, 0), old = 0;
    if (modifies) {
        evaluator->old[OLD_OPERAND] = value;
        evaluator->old[OLD_PLACE] = old = load(evaluator, place->type, bit_field, address);
        value = evaluate(evaluator, right, 0);
    }
    if (is_composite(right->type))
        copy(evaluator, address, value, data_size_of(right->type));
    else
        store(evaluator, place->type, bit_field, address, value);
    return expression->is_postfix ? old : address;
}

static uint64_t evaluate_object(Evaluator *evaluator, Object *object) {
    bool is_local = map_get_pointer(&evaluator->locals, object) ||
                    (!object->name && !object->initializer && object->storage == STORAGE_AUTOMATIC &&
                     !object->is_parameter && !object->scope);
    return is_local ? local_address(evaluator, object)
                    : static_address(evaluator, ENTITY_OBJECT, object, &object->address);
}

static uint64_t evaluate_arithmetic(Evaluator *evaluator, const Expression *expression) {
    const CType *type = expression->left->type;
    uint64_t left = evaluate(evaluator, expression->left, 0);
    if (expression->kind == EXPRESSION_UNARY) return fold_unary(expression->punctuator, type, left);
    if (expression->is_true_in_constants) return true;
    if (expression->kind == EXPRESSION_CONVERT) {
        if (!is_void(expression->type) && !fold_cast(type, expression->type, &left)) give_up(evaluator);
        return left;
    }
    uint64_t right = evaluate(evaluator, expression->right, 0), result = left + right * expression->bits;
    bool compares_identity = expression->punctuator == TOKEN_EQUAL || expression->punctuator == TOKEN_NOT_EQUAL;
    bool leaves_object =
        is_symbolic_address(left) && (left ^ (expression->kind == EXPRESSION_OFFSET ? result : right)) >> OFFSET_BITS;
    if (is_pointer(type) && leaves_object && !compares_identity) give_up(evaluator);
    if (expression->kind == EXPRESSION_BINARY && !fold_binary(expression->punctuator, type, left, right, &result))
        give_up(evaluator);
    return result;
}

static uint64_t evaluate_form(Evaluator *evaluator, const Expression *expression, uint64_t destination) {
    const Expression *left = expression->left;
    uint64_t address;
    /* A constant expression within a lambda has no closure, and reads the variables that were captured. */
    Object *original = evaluator->calls ? NULL : captured_original(expression);
    if (original) return evaluate_object(evaluator, original);
    switch (expression->kind) {
    case EXPRESSION_CONSTANT: return expression->bits;
    case EXPRESSION_OBJECT: return evaluate_object(evaluator, expression->object);
    case EXPRESSION_ROUTINE:
        return static_address(evaluator, ENTITY_ROUTINE, expression->routine, &expression->routine->address);
    case EXPRESSION_DEREFERENCE:
    case EXPRESSION_ADDRESS: return evaluate(evaluator, left, 0);
    case EXPRESSION_MEMBER: return evaluate(evaluator, left, 0) + expression->bits;
    case EXPRESSION_LOAD:
        address = evaluate(evaluator, left, 0);
        if (!is_composite(expression->type)) return load(evaluator, expression->type, bit_field_of(left), address);
        copy(evaluator, destination, address, data_size_of(expression->type));
        return destination;
    case EXPRESSION_CONVERT:
    case EXPRESSION_UNARY:
    case EXPRESSION_BINARY:
    case EXPRESSION_OFFSET: return evaluate_arithmetic(evaluator, expression);
    case EXPRESSION_CONDITIONAL:
        return evaluate(evaluator, evaluate(evaluator, expression->condition, 0) ? left : expression->right,
                        destination);
    case EXPRESSION_COMMA: evaluate(evaluator, left, 0); return evaluate(evaluator, expression->right, destination);
    case EXPRESSION_ASSIGN:
    case EXPRESSION_MODIFY: return evaluate_assignment(evaluator, expression);
    case EXPRESSION_OLD_VALUE: return evaluator->old[expression->bits];
    case EXPRESSION_INITIALIZE:
        evaluate_into(evaluator, expression->right, bit_field_of(left), evaluate(evaluator, left, 0));
        return 0;
    case EXPRESSION_TEMPORARY:
        address = local_address(evaluator, expression->object);
        evaluate_into(evaluator, left, NULL, address);
        return address;
    case EXPRESSION_CALL:
        address = evaluate_call(evaluator, expression, destination);
        return is_composite(expression->type) ? destination : address;
    case EXPRESSION_AGGREGATE: evaluate_aggregate(evaluator, expression, destination); return destination;
    case EXPRESSION_REPEAT:
        address = local_address(evaluator, expression->object);
        for (uint64_t i = 0, count = evaluate(evaluator, left, 0); i < count; i++) {
            store(evaluator, expression->object->type, NULL, address, i);
            evaluate(evaluator, expression->right, 0);
        }
        return 0;
    default: give_up(evaluator);
    }
}

static uint64_t evaluate(Evaluator *evaluator, const Expression *expression, uint64_t destination) {
    take_step(evaluator);
    descend(evaluator->checker, expression->location);
    uint64_t result = evaluate_form(evaluator, expression, destination);
    ascend(evaluator->checker);
    return result;
}

static bool points_at_temporary(const Checker *checker, const uint8_t *bytes, uint64_t size) {
    for (uint64_t at = 0, word; at + sizeof word <= size; at += sizeof word) {
        memcpy(&word, bytes + at, sizeof word);
        int64_t offset;
        const Entity *entity = constant_pointee(checker, word, &offset);
        if (tag_in(word) == LOCAL_TAG ||
            (entity && entity->kind == ENTITY_OBJECT && entity->object->storage == STORAGE_AUTOMATIC))
            return true;
    }
    return false;
}

static bool run(Evaluator *evaluator, const Expression *value, uint8_t *bytes) {
    if (setjmp(evaluator->failure)) return false;
    vector_push(evaluator->checker->arena, &evaluator->cells, ((Cell){bytes, size_of(value->type)}));
    evaluate_into(evaluator, value, NULL, make_address(LOCAL_TAG, 0));
    return is_arithmetic(innermost_element(value->type)) ||
           !points_at_temporary(evaluator->checker, bytes, size_of(value->type));
}

bool evaluate_bytes(Checker *checker, const Expression *value, bool runs_any_constructor, uint8_t *bytes) {
    Cell first_cells[8];
    Evaluator evaluator = {.checker = checker,
                           .runs_any_constructor = runs_any_constructor,
                           .cells = {first_cells, 0, COUNT_OF(first_cells)}};
    ArenaMark start = arena_mark(&checker->context->scratch);
    uint32_t nesting = checker->nesting;
    checker->exceeded_limit = NULL;
    bool is_constant = run(&evaluator, value, bytes);
    checker->nesting = nesting;
    arena_rewind(&checker->context->scratch, start);
    return is_constant;
}
