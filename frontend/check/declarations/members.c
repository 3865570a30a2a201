/* What constructors, destructors and defaulted assignments do to bases and fields without being told. */
#include "frontend/check/declarations/declarations.h"
#include "frontend/check/expressions/expressions.h"
#include "frontend/check/templates/templates.h"

/* One entry of `: a(1), B{2}`. */
typedef struct {
    const void *part; /* a field, or a base's record */
    const Token *open;
    Scope *scope;
} MemberInitializer;

typedef struct {
    Checker *checker;
    Record *record;
    Object *self;
    Location location;
    const Routine *routine; /* NULL for an inherited constructor, whose steps are part of a larger expression */
    Object *source;         /* of a defaulted copy or move */
    Expression *inherited;
    VECTOR(MemberInitializer) written;
    Expression *steps;
} Steps;

static Expression *own_object(const Steps *steps) {
    return dereference(steps->checker,
                       rvalue(steps->checker, object_expression(steps->checker, steps->self, steps->location)));
}

static Expression *source_object(const Steps *steps) {
    Expression *source = object_expression(steps->checker, steps->source, steps->location);
    return with_category(steps->checker, source, steps->source->type->kind == CTYPE_RVALUE_REFERENCE ? XVALUE : LVALUE);
}

static void add_step(Steps *steps, Expression *step) {
    if (!step) return;
    step = discarded(steps->checker, step);
    steps->steps =
        sequence(steps->checker, steps->steps, steps->routine ? full_expression(steps->checker, step) : step);
}

static void add_written(Steps *steps, Scope *scope, TokenRange name, const Token *open) {
    Checker *checker = steps->checker;
    const Entity *member = name.end == name.begin + 1
                               ? first_entity(look_up_member(checker, steps->record->tag.members,
                                                             (Query){.name = name.begin->name, .from = name.begin}))
                               : NULL;
    const void *part = member && member->kind == ENTITY_FIELD ? member->field : NULL;
    const Field *outermost = part;
    while (outermost && outermost->holder) outermost = outermost->holder;
    bool belongs = outermost && outermost->record == steps->record;
    if (!part) {
        NameUse use = read_qualified_name(checker, scope, name, NAME_TAG);
        part = (member && member->kind == ENTITY_TYPE && !use.found.count ? member->type
                                                                          : named_type(checker, scope, &use))
                   ->record;
        belongs = part == steps->record;
        FOR_EACH (Base, base, &steps->record->bases) belongs |= base.type->record == part;
    }
    if (!belongs)
        reject(checker, name.begin->location, "'%s' is neither a field nor a direct base of '%s'",
               spell_range(checker, name), spell_type(checker, steps->record->type));
    vector_push(checker->arena, &steps->written, ((MemberInitializer){part, open, scope}));
}

static void read_member_initializers(Steps *steps) {
    Checker *checker = steps->checker;
    Scope *scope = steps->routine->parameter_scope;
    for (TokenRange list = steps->routine->member_initializers; !range_is_empty(list);) {
        ItemExpansion item = take_expansion(checker, scope, &list);
        const Token *close = item.pattern.end - 1, *open = close + close->partner;
        if (close->partner >= 0)
            reject(checker, close->location, "expected a member's name and its initializer in brackets");
        for (uint32_t i = 0; i < item.expansion.count; i++)
            add_written(steps, expansion_scope(checker, scope, &item.expansion, i),
                        (TokenRange){item.pattern.begin, open}, open);
    }
}

static Expression *written_value(Steps *steps, const void *part, CType *type) {
    Checker *checker = steps->checker;
    FOR_EACH (MemberInitializer, entry, &steps->written) {
        if (entry.part != part) continue;
        if (entry.open->kind == TOKEN_LEFT_PAREN)
            return direct_initialize(checker, type, read_items(checker, entry.scope, entry.open), entry.open->location);
        return list_initialize(checker, type,
                               read_expression(checker, entry.scope, (TokenRange){entry.open, token_skip(entry.open)}),
                               true);
    }
    return NULL;
}

static void initialize_base(Steps *steps, const Base *base) {
    Checker *checker = steps->checker;
    Expression *value = written_value(steps, base->type->record, base->type);
    if (steps->source)
        value = copy_initialize_whole(checker, base->type, base_of(checker, source_object(steps), base->type));
    if (steps->inherited && steps->inherited->type == base->type) value = steps->inherited;
    if (!value) value = default_initialize(checker, base->type, steps->location);
    if (!value) return;
    Expression *step = initialization(checker, part_of(checker, own_object(steps), base->type, base->offset), value);
    add_step(steps, step);
}

static bool writes_part_of(const Steps *steps, const Record *record) {
    FOR_EACH (MemberInitializer, entry, &steps->written)
        FOR_EACH (Field *, field, &record->fields)
            if (entry.part == field ||
                (!field->name && field->type->record && writes_part_of(steps, field->type->record)))
                return true;
    return false;
}

static void initialize_fields(Steps *steps, const Record *record, Expression *object) {
    Checker *checker = steps->checker;
    bool takes_defaults = !record->is_union || !writes_part_of(steps, record);
    FOR_EACH (Field *, field, &record->fields) {
        Expression *place = field_storage(checker, object, field), *value = written_value(steps, field, field->type);
        if (steps->source) {
            value = copy_initialize_whole(checker, held_as(checker, field->type),
                                          field_storage(checker, source_object(steps), field));
        } else if (!field->name) {
            if (field->type->record) initialize_fields(steps, field->type->record, place);
        } else if (!value && takes_defaults && !range_is_empty(field->initializer.tokens)) {
            value = default_member_value(checker, field, steps->self);
        } else if (!value && !record->is_union) {
            value = default_initialize(checker, field->type, steps->location);
        }
        if (value && (field->bit_width || !field->is_bit_field)) add_step(steps, initialization(checker, place, value));
    }
}

static void construct_parts(Steps *steps) {
    Expression *delegation = written_value(steps, steps->record, steps->record->type);
    if (delegation) {
        delegation = initialization(steps->checker, own_object(steps), delegation);
        add_step(steps, delegation);
        return;
    }
    FOR_EACH (Base, base, &steps->record->bases) initialize_base(steps, &base);
    add_step(steps, install_virtual_tables(steps->checker, steps->record, steps->self, steps->location));
    initialize_fields(steps, steps->record, own_object(steps));
}

static void destroy_parts(Steps *steps) {
    Checker *checker = steps->checker;
    const Record *record = steps->record;
    for (uint32_t i = record->is_union ? 0 : record->fields.count; i--;)
        add_step(steps, destroy(checker, field_storage(checker, own_object(steps), record->fields.items[i])));
    for (uint32_t i = record->bases.count; i--;)
        add_step(steps, destroy(checker, part_of(checker, own_object(steps), record->bases.items[i].type,
                                                 record->bases.items[i].offset)));
}

static Expression *assign_whole(Steps *steps, Expression *to, Expression *from) {
    Checker *checker = steps->checker;
    if (!is_array(to->type))
        return apply_assignment(checker, steps->routine->parameter_scope, TOKEN_ASSIGN, steps->routine->token, to,
                                from);
    Object *index = new_temporary(checker, size_type(checker), steps->location);
    Expression *position = rvalue(checker, object_expression(checker, index, steps->location));
    Expression *source = with_category(checker, element_of(checker, rvalue(checker, from), position), from->category);
    Expression *count = constant(checker, index->type, to->type->length, steps->location);
    return repetition(checker, index, count,
                      assign_whole(steps, element_of(checker, rvalue(checker, to), position), source));
}

/* As `Base::operator=(source)` does: the call is not virtual. */
static Expression *assign_base(Steps *steps, CType *base) {
    Checker *checker = steps->checker;
    Expression *to = base_of(checker, own_object(steps), base), *from = base_of(checker, source_object(steps), base);
    if (!base->record->is_polymorphic) return assign_whole(steps, to, from);
    Call call = {.candidates = special_members(checker, base->record, checker->assignment_name),
                 .object = to,
                 .arguments = one_expression(checker, from),
                 .location = steps->location};
    return call_routine(checker, resolve_or_reject(checker, &call, "operator="), to, call.arguments, steps->location);
}

static void assign_parts(Steps *steps) {
    Checker *checker = steps->checker;
    FOR_EACH (Base, base, &steps->record->bases) add_step(steps, assign_base(steps, base.type));
    FOR_EACH (Field *, field, &steps->record->fields) {
        if (is_reference(field->type))
            reject(checker, field->location, "a class with a reference member cannot be assigned");
        if (field->name || !field->is_bit_field)
            add_step(steps, assign_whole(steps, field_storage(checker, own_object(steps), field),
                                         field_storage(checker, source_object(steps), field)));
    }
}

Expression *implicit_steps(Checker *checker, Routine *routine) {
    Steps steps = {.checker = checker,
                   .record = routine->record,
                   .self = routine->self,
                   .location = routine->token->location,
                   .routine = routine};
    if (routine->is_defaulted && routine->parameters.count) steps.source = routine->parameters.items[0];
    if (routine->kind == ROUTINE_CONSTRUCTOR) {
        read_member_initializers(&steps);
        construct_parts(&steps);
    } else if (routine->kind == ROUTINE_DESTRUCTOR) {
        destroy_parts(&steps);
    } else if (steps.source && routine->name == checker->assignment_name) {
        assign_parts(&steps);
    }
    return steps.steps;
}

Expression *defaulted_result(Checker *checker, Routine *routine) {
    Steps steps = {.checker = checker, .self = routine->self, .location = routine->token->location, .routine = routine};
    if (routine->name == checker->assignment_name) return address_of(checker, own_object(&steps));
    if (routine->parameters.count + routine->has_self != 2)
        reject(checker, steps.location, "only a special member or a comparison can be defaulted");
    Expression *left = routine->has_self ? own_object(&steps)
                                         : object_expression(checker, routine->parameters.items[0], steps.location);
    return compare_memberwise(checker, routine, left,
                              object_expression(checker, vector_last(&routine->parameters), steps.location));
}

Expression *construct_from_base(Checker *checker, CType *type, Expression *base) {
    FOR_EACH (Base, direct, &type->record->bases)
        if (find_base(checker, direct.type, base->type, NULL)) base = construct_from_base(checker, direct.type, base);
    Expression *aggregate = new_aggregate(checker, type, false, base->location);
    Steps steps = {.checker = checker,
                   .record = type->record,
                   .self = aggregate_self(checker, aggregate),
                   .location = base->location,
                   .inherited = base};
    construct_parts(&steps);
    aggregate->aggregate->finish = steps.steps;
    return aggregate;
}
