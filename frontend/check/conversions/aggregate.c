/* Braced lists that initialize arrays and aggregate classes, whose inner braces may be left out. */
#include "frontend/check/constants/constants.h"
#include "frontend/check/expressions/expressions.h"

typedef struct {
    Checker *checker;
    const Braces *braces;
    uint32_t next;
    Location location;
} ListReader;

static bool has_more(const ListReader *reader) {
    return reader->next < reader->braces->items.count;
}

static Designator next_designator(const ListReader *reader) {
    return reader->next < reader->braces->designators.count ? reader->braces->designators.items[reader->next]
                                                            : (Designator){0};
}

static Name *designator(const ListReader *reader) {
    return next_designator(reader).field;
}

Expression *initialize_from_string(Checker *checker, CType *type, const Expression *value) {
    if (!value->is_string_literal || !is_integer(type->target) || size_of(type->target) != size_of(value->type->target))
        return NULL;
    uint64_t length = value->type->length;
    if (type->length == UNKNOWN_LENGTH) type = array_of(checker, type->target, length);
    if (length > type->length)
        reject(checker, value->location, "this string and its terminator do not fit in '%s'",
               spell_type(checker, type));
    Expression *array =
        constant_from_bytes(checker, array_of(checker, type->target, length), value->object->constant, value->location);
    array->type = type->bare;
    array->aggregate->clears |= length < type->length;
    return array;
}

static Expression *read_aggregate(ListReader *reader, CType *type);

static Expression *read_part(ListReader *reader, CType *type) {
    Checker *checker = reader->checker;
    Expression *item = reader->braces->items.items[reader->next];
    if (reader->braces->is_parenthesized) {
        reader->next++;
        return convert(checker, item, type);
    }
    bool is_aggregate = is_array(type) || (is_record(type) && type->record->is_aggregate && !type->record->is_empty);
    if (is_aggregate && item->kind != EXPRESSION_BRACES && size_of(type)) {
        bool takes_whole = is_array(type) ? initialize_from_string(checker, type, item) != NULL
                                          : classify_conversion(checker, item, type, ALLOW_USER).rank != RANK_NONE;
        if (!takes_whole) return read_aggregate(reader, type);
    }
    reader->next++;
    forbid_narrowing(checker, item, type);
    return convert(checker, item, type);
}

/* The value of a part that the list does not reach, or NULL if clearing gives it. */
static Expression *missing_part(const ListReader *reader, Expression *aggregate, CType *type) {
    Checker *checker = reader->checker;
    const Record *record = innermost_element(type)->record;
    aggregate->aggregate->clears = true;
    if (is_reference(type)) reject(checker, reader->location, "this list leaves a reference uninitialized");
    if (!record || record->constructs_trivially || !is_complete(checker, type)) return NULL;
    Expression empty = {.kind = EXPRESSION_BRACES, .braces = &(Braces){.items = {0}}, .location = reader->location};
    return list_initialize(checker, type, &empty, false);
}

static void read_elements(ListReader *reader, Expression *array) {
    Checker *checker = reader->checker;
    CType *element = array->type->target;
    uint64_t count = 0;
    require_complete(checker, element, reader->location);
    for (; has_more(reader) && count < array->type->length && (!count || !designator(reader)); count++) {
        const Expression *index = next_designator(reader).index;
        if (index && index->bits != count)
            refuse(checker, index->location, "an array designator that is not for the next element");
        add_element(checker, array, count * size_of(element), NULL, read_part(reader, element));
    }
    if (array->type->length == UNKNOWN_LENGTH) array->type = array_of(checker, element, count);
    Expression *rest = count < array->type->length ? missing_part(reader, array, element) : NULL;
    if (rest) fill_elements(checker, array, count, rest);
}

static bool designates(const Field *field, const Name *name) {
    if (field->name || !is_record(field->type)) return field->name == name;
    FOR_EACH (Field *, inner, &field->type->record->fields)
        if (designates(inner, name)) return true;
    return false;
}

static void read_fields(ListReader *reader, Expression *object) {
    Checker *checker = reader->checker;
    const Record *record = object->type->record;
    FOR_EACH (Base, base, &record->bases) {
        Expression *value = has_more(reader) && !designator(reader) ? read_part(reader, base.type)
                                                                    : missing_part(reader, object, base.type);
        if (value && (!base.type->record->is_empty || has_effects(value)))
            add_element(checker, object, base.offset, NULL, value);
    }
    FOR_EACH (Field *, field, &record->fields) {
        object->aggregate->clears |= field->is_bit_field || (record->is_union && size_of(field->type) < record->size);
        if (field->is_bit_field && !field->name) continue;
        Expression *value;
        if (has_more(reader) && (!designator(reader) || designates(field, designator(reader))))
            value = read_part(reader, field->type);
        else if (record->is_union && (has_more(reader) || range_is_empty(field->initializer.tokens)))
            value = missing_part(reader, object, basic_type(checker, CTYPE_CHAR));
        else if (range_is_empty(field->initializer.tokens))
            value = missing_part(reader, object, field->type);
        else
            value = default_member_value(checker, field, aggregate_self(checker, object));
        if (value && is_array(field->type) && field->type->length == UNKNOWN_LENGTH)
            refuse(checker, value->location, "an initializer for a flexible array member");
        if (value) add_element(checker, object, field->offset, field, value);
        if (value && record->is_union) break;
    }
}

static Expression *read_aggregate(ListReader *reader, CType *type) {
    Expression *aggregate = new_aggregate(reader->checker, type, false, reader->location);
    descend(reader->checker, reader->location);
    (is_array(type) ? read_elements : read_fields)(reader, aggregate);
    ascend(reader->checker);
    return aggregate;
}

Expression *initialize_aggregate(Checker *checker, CType *type, Expression *braces) {
    ListReader reader = {checker, braces->braces, 0, braces->location};
    Expression *aggregate = read_aggregate(&reader, type);
    if (!has_more(&reader)) return aggregate;
    Location location = reader.braces->items.items[reader.next]->location;
    if (designator(&reader))
        reject(checker, location, "'%s' is not a field of '%s', or is out of order", designator(&reader)->text,
               spell_type(checker, type));
    reject(checker, location, "too many initializers for '%s'", spell_type(checker, type));
}

CType *list_element_type(const CType *type) {
    bool is_pattern = type->kind == CTYPE_INSTANCE;
    const Template *generic = is_pattern     ? type->arguments->items[0].generic
                              : type->record ? type->record->generic
                                             : NULL;
    if (!generic || !generic->entity->is_library || !name_is(generic->entity->name, "initializer_list")) return NULL;
    return is_pattern ? type->arguments->items[1].type : type->record->arguments.items[0].type;
}

Expression *make_initializer_list(Checker *checker, CType *type, Expression *braces) {
    CType *element = qualified(checker, list_element_type(type), QUALIFIER_CONST);
    uint32_t count = braces->braces->items.count;
    Expression *array = new_aggregate(checker, array_of(checker, element, count), false, braces->location);
    require_complete(checker, element, braces->location);
    FOR_EACH (Expression *, item, &braces->braces->items)
        add_element(checker, array, item_index * size_of(element), NULL, convert(checker, item, element));
    Expression *list = new_aggregate(checker, type, false, braces->location);
    add_element(checker, list, 0, NULL, rvalue(checker, array));
    add_element(checker, list, sizeof(uint64_t), NULL, constant(checker, size_type(checker), count, braces->location));
    return list;
}
