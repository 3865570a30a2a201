/* Structured bindings. Each name is a reference to its part of the unnamed variable; that of a bit-field, which nothing
 * can refer to, stands for the field's expression. */
#include "frontend/check/build.h"
#include "frontend/check/constants/constants.h"
#include "frontend/check/conversions/conversions.h"
#include "frontend/check/declarations/declarations.h"
#include "frontend/check/expressions/expressions.h"
#include "frontend/check/statements/statements.h"
#include "frontend/check/templates/templates.h"
#include "frontend/check/types/types.h"

typedef struct {
    BlockReader *reader;
    const Token *open;
    Expression *whole;
} Bindings;

static const Token *bound_name(const Bindings *bindings, uint32_t index) {
    return expect(bindings->reader->checker, bindings->open + 1 + 2 * (size_t)index, TOKEN_IDENTIFIER) - 1;
}

static uint32_t count_names(const Bindings *bindings, uint64_t parts) {
    Checker *checker = bindings->reader->checker;
    uint32_t count = bindings->open->partner / 2;
    if (parts != count)
        reject(checker, bindings->open->location, "'%s' does not split into %u parts",
               spell_type(checker, bindings->whole->type), count);
    return count;
}

/* `type` is what decltype gives for the name. */
static void bind_name(const Bindings *bindings, uint32_t index, Expression *part, CType *type) {
    Checker *checker = bindings->reader->checker;
    Scope *scope = bindings->reader->scope;
    const Token *name = bound_name(bindings, index);
    require_fresh_name(checker, scope, name);
    if (part->category != PRVALUE && bit_field_of(part)) {
        declare_entity(checker, scope, ENTITY_VALUE, name->name, name, part)->user = checker->body->routine;
        return;
    }
    CTypeKind kind = part->category == LVALUE ? CTYPE_REFERENCE : CTYPE_RVALUE_REFERENCE;
    Object *object = new_object(checker, name->name, reference_to(checker, type, kind), name->location);
    object->bound_type = type;
    initialize_with(checker, object, part);
    append_declaration(bindings->reader, object);
    declare_entity(checker, scope, ENTITY_OBJECT, name->name, name, object);
}

/* A member of an instance of one of std's class templates, or NULL if that is not defined. */
static const Entity *standard_member(Checker *checker, const char *class, Arguments arguments, const char *member,
                                     Location location) {
    Template *generic = standard_template(checker, class);
    Record *record = generic ? instantiate_type(checker, generic, arguments, location)->record : NULL;
    if (!record || !declare_members(checker, record)) return NULL;
    return first_entity(
        look_up_member(checker, record->tag.members,
                       (Query){.name = intern_string(checker->context, member), .from = record->tag.token}));
}

static Expression *call_get(const Bindings *bindings, Arguments index) {
    Checker *checker = bindings->reader->checker;
    Scope *scope = bindings->reader->scope;
    const Token *at = bindings->open;
    NameUse use = {.begin = at, .end = at + 1, .token = at, .name = intern_string(checker->context, "get")};
    use.found = look_up_member(checker, bindings->whole->type->tag->members, (Query){.name = use.name, .from = at});
    bool is_member = use.found.count && use.found.items[0]->kind == ENTITY_TEMPLATE;
    if (!is_member) use.found = (Entities){0};
    Expression *get = overloads_expression(checker, scope, &use, is_member ? bindings->whole : NULL);
    get->overloads->arguments = index;
    get->overloads->has_arguments = true;
    return apply_call(checker, scope, at, get, is_member ? (Expressions){0} : one_expression(checker, bindings->whole));
}

/* Returns false unless std::tuple_size is specialized for the class. */
static bool bind_tuple(const Bindings *bindings) {
    Checker *checker = bindings->reader->checker;
    Location location = bindings->open->location;
    Arguments class = undeduced_arguments(checker, 1);
    class.items[0] = (Argument){.kind = ARGUMENT_TYPE, .type = bindings->whole->type};
    const Entity *size = standard_member(checker, "tuple_size", class, "value", location);
    if (!size || (size->kind != ENTITY_OBJECT && size->kind != ENTITY_VALUE)) return false;
    Expression *parts = size->kind == ENTITY_VALUE ? size->value : use_object(checker, size->object, location);
    uint32_t count = count_names(bindings, require_integer(checker, parts, "std::tuple_size")->bits);
    for (uint32_t i = 0; i < count; i++) {
        Arguments arguments = undeduced_arguments(checker, 2);
        arguments.items[0] = (Argument){.kind = ARGUMENT_VALUE, .type = size_type(checker), .value = i};
        arguments.items[1] = class.items[0];
        const Entity *element = standard_member(checker, "tuple_element", arguments, "type", location);
        if (!element || element->kind != ENTITY_TYPE)
            reject(checker, location, "std::tuple_element gives no type for part %u of '%s'", i,
                   spell_type(checker, bindings->whole->type));
        bind_name(bindings, i, call_get(bindings, (Arguments){.items = arguments.items, .count = 1}), element->type);
    }
    return true;
}

/* The class itself, or the base that has all the fields. */
static Expression *part_with_fields(Checker *checker, Expression *whole) {
    const Record *record = whole->type->record;
    if (record->fields.count) return whole;
    FOR_EACH (Base, base, &record->bases)
        if (!base.type->record->is_empty) return part_with_fields(checker, base_of(checker, whole, base.type));
    return whole;
}

static void bind_fields(const Bindings *bindings) {
    Checker *checker = bindings->reader->checker;
    require_complete(checker, bindings->whole->type, bindings->open->location);
    Expression *holder = with_category(checker, part_with_fields(checker, bindings->whole), LVALUE);
    VECTOR(Field *) fields = {0};
    FOR_EACH (Field *, field, &holder->type->record->fields)
        if (field->name) vector_push(checker->arena, &fields, field);
    count_names(bindings, fields.count);
    FOR_EACH (Field *, field, &fields) {
        Expression *part = field_of(checker, holder, field);
        bind_name(bindings, field_index, part, is_reference(field->type) ? field->type : part->type);
    }
}

void declare_bindings(BlockReader *reader, Object *object) {
    Checker *checker = reader->checker;
    Expression *whole = object_expression(checker, object, object->location);
    Bindings bindings = {reader, object->token,
                         object->type->kind == CTYPE_REFERENCE ? whole : with_category(checker, whole, XVALUE)};
    if (is_record(whole->type)) {
        if (!bind_tuple(&bindings)) bind_fields(&bindings);
        return;
    }
    uint32_t count = count_names(&bindings, is_array(whole->type) ? whole->type->length : UNKNOWN_LENGTH);
    for (uint32_t i = 0; i < count; i++)
        bind_name(
            &bindings, i,
            element_of(checker, rvalue(checker, whole), constant(checker, size_type(checker), i, object->location)),
            whole->type->target);
}
