/* Where the language wants a constant, and the constant values of variables. */
#include "frontend/check/constants/constants.h"
#include "frontend/check/declarations/declarations.h"
#include "frontend/check/expressions/expressions.h"

bool evaluate_scalar(Checker *checker, const Expression *expression, uint64_t *bits) {
    uint8_t bytes[sizeof *bits];
    if (expression->kind == EXPRESSION_CONSTANT)
        *bits = expression->bits;
    else if (evaluate_bytes(checker, expression, false, bytes))
        *bits = read_scalar(expression->type, NULL, bytes);
    else
        return false;
    return true;
}

static bool has_mutable_part(CType *type) {
    const Record *record = innermost_element(type)->record;
    if (!record) return false;
    FOR_EACH (Base, base, &record->bases)
        if (has_mutable_part(base.type)) return true;
    FOR_EACH (Field *, field, &record->fields)
        if (field->is_mutable || has_mutable_part(field->type)) return true;
    return false;
}

bool never_changes(const Object *object) {
    /* A const device variable that is written without a value is one that the host fills in. */
    bool awaits_host = object->token && !object->initializer_syntax && !object->is_constexpr &&
                       object->storage != STORAGE_HOST && object->storage != STORAGE_AUTOMATIC;
    return is_reference(object->type) ||
           (object->type->qualifiers == QUALIFIER_CONST && !awaits_host && !has_mutable_part(object->type));
}

static void check_host_initializer(Checker *checker, void *object) {
    check_initializer(checker, object);
}

uint8_t *constant_bytes(Checker *checker, Object *object) {
    if (object->evaluated != NOT_STARTED) return object->constant;
    /* A host constant may be computed by code that kcc cannot read; then it is no constant here. */
    if (object->storage == STORAGE_HOST && !object->is_constexpr)
        attempt(checker, ATTEMPT_HOST_CODE, check_host_initializer, object);
    else if (object->storage != STORAGE_AUTOMATIC)
        check_initializer(checker, object);
    if (object->evaluated == DONE) return object->constant;
    if (!object->initializer && !(object->is_constexpr && is_record(object->type) && object->checked == DONE))
        return NULL;
    if (size_of(object->type) > LARGEST_INITIALIZED)
        refuse(checker, object->location, "an initializer for a variable of more than 256 MiB");

    Body body = {0};
    Frame frame = {.progress = &object->evaluated, .location = object->location};
    enter_frame(checker, &frame, &body);
    uint8_t *bytes = arena_allocate(checker->arena, size_of(object->type));
    bool is_on_device = object->storage == STORAGE_DEVICE || object->storage == STORAGE_CONSTANT;
    if (!object->initializer || evaluate_bytes(checker, object->initializer, is_on_device, bytes))
        object->constant = bytes;
    leave_frame(checker);
    return object->constant;
}

bool is_zero(const uint8_t *bytes, uint64_t size) {
    return !size || (!bytes[0] && memcmp(bytes, bytes + 1, size - 1) == 0);
}

static void add_constants(Checker *checker, Expression *whole, CType *type, const Field *field, const uint8_t *bytes,
                          uint64_t offset) {
    const Field *bit_field = field && field->is_bit_field ? field : NULL;
    const Record *record = type->record;
    if (bit_field ? !bit_field->bit_width : is_composite(type) && is_zero(bytes + offset, size_of(type))) {
        whole->aggregate->clears = true;
    } else if (is_array(type)) {
        for (uint64_t i = 0; i < type->length; i++)
            add_constants(checker, whole, type->target, NULL, bytes, offset + i * size_of(type->target));
    } else if (record) {
        FOR_EACH (Base, base, &record->bases)
            add_constants(checker, whole, base.type, NULL, bytes, offset + base.offset);
        FOR_EACH (Field *, inner, &record->fields)
            add_constants(checker, whole, held_as(checker, inner->type), inner, bytes, offset + inner->offset);
        if (record->is_polymorphic && !primary_base(record))
            add_constants(checker, whole, pointer_to(checker, type), NULL, bytes, offset);
    } else {
        add_element(checker, whole, offset, field,
                    constant(checker, type, read_scalar(type, bit_field, bytes + offset), whole->location));
    }
}

Expression *constant_from_bytes(Checker *checker, CType *type, const uint8_t *bytes, Location location) {
    if (!is_composite(type)) return constant(checker, type, read_scalar(type, NULL, bytes), location);
    Expression *whole = new_aggregate(checker, type, false, location);
    add_constants(checker, whole, type, NULL, bytes, 0);
    return whole;
}

void reject_not_constant(Checker *checker, Location location, const char *what) {
    if (checker->exceeded_limit)
        refuse(checker, location, "%s whose evaluation passes the limit of %s", what, checker->exceeded_limit);
    reject(checker, location, "%s must be a constant expression", what);
}

Expression *require_integer(Checker *checker, Expression *expression, const char *what) {
    Expression *value = convert_to_scalar(checker, expression, basic_type(checker, CTYPE_INT));
    uint64_t bits;
    if (!is_integer(value->type) && value->type->kind != CTYPE_ENUM)
        reject(checker, value->location, "%s must be an integer, not '%s'", what, spell_type(checker, value->type));
    if (!evaluate_scalar(checker, value, &bits)) reject_not_constant(checker, value->location, what);
    return constant(checker, value->type, bits, value->location);
}

uint64_t read_integer(Checker *checker, Scope *scope, TokenRange tokens, const char *what) {
    return require_integer(checker, read_expression(checker, scope, tokens), what)->bits;
}

bool require_truth(Checker *checker, Expression *expression, const char *what) {
    return require_integer(checker, convert_to_bool(checker, expression), what)->bits;
}
