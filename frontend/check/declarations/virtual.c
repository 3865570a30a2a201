/* Virtual functions and their tables.
 *
 * A class shares its table pointer with its first polymorphic base, whose slots it extends; each further polymorphic
 * base has a pointer of its own, to a table whose entries move `this` back. A table begins with the distance to the
 * whole object. Only objects that device code constructs use these tables, so the format is kcc's own. */
#include "frontend/check/declarations/declarations.h"
#include "frontend/check/expressions/expressions.h"

static Routine *find_overrider(Checker *checker, const Record *record, const Routine *inherited) {
    Entities found = inherited->kind == ROUTINE_DESTRUCTOR
                         ? destructors(checker, record)
                         : look_up_here(checker, record->tag.members, (Query){.name = inherited->name});
    FOR_EACH (Entity *, entity, &found)
        if (entity->kind == ENTITY_ROUTINE && entity->routine->record == record &&
            have_same_signature(entity->routine, inherited))
            return entity->routine;
    return NULL;
}

static void give_slot(Checker *checker, Record *record, Routine *routine) {
    if (routine->virtual_slot < record->virtuals.count && record->virtuals.items[routine->virtual_slot] == routine)
        return;
    routine->is_virtual = true;
    routine->virtual_slot = record->virtuals.count;
    vector_push(checker->arena, &record->virtuals, routine);
}

static void require_same_result(Checker *checker, const Routine *overrider, const Routine *inherited) {
    CType *own = overrider->type->target, *other = inherited->type->target;
    uint64_t offset = 0;
    if (own == other) return;
    if (!own->target || !other->target || !is_record(own->target) || !is_record(other->target))
        reject(checker, overrider->token->location, "'%s' must return what the function that it overrides does",
               spell_routine(checker, overrider));
    if (own->target->record != overrider->record) find_base(checker, own->target, other->target, &offset);
    if (offset || !other->target->record->is_polymorphic)
        refuse(checker, overrider->token->location, "a covariant result whose base may lie elsewhere in it");
}

/* Whether it has the signature of one of the class's implicit assignments. */
static bool is_assignment_from(const Checker *checker, const Routine *routine, const Record *record) {
    const CTypes *parameters = &routine->type->prototype->parameters;
    return routine->name == checker->assignment_name && parameters->count == 1 && is_reference(parameters->items[0]) &&
           parameters->items[0]->target->record == record;
}

/* `is_primary` says that the base's slots are the class's own. */
static void override_virtuals(Checker *checker, Record *record, const Record *base, bool is_primary) {
    FOR_EACH (Routine *, inherited, &base->virtuals) {
        Routine *overrider = find_overrider(checker, record, inherited);
        if (!overrider && is_assignment_from(checker, inherited, record))
            refuse(checker, record->tag.token->location, "an implicit 'operator=' that overrides a virtual one");
        if (!overrider) continue;
        require_same_result(checker, overrider, inherited);
        if (is_primary)
            record->virtuals.items[overrider->virtual_slot = inherited_index] = overrider;
        else if (overrider->type != inherited->type)
            refuse(checker, overrider->token->location, "a covariant result in a second polymorphic base");
        overrider->is_virtual = true;
        give_slot(checker, record, overrider);
    }
    FOR_EACH (Base, inner, &base->bases)
        if (inner.type->record != primary_base(base) || !is_primary)
            override_virtuals(checker, record, inner.type->record, false);
}

const Record *primary_base(const Record *record) {
    FOR_EACH (Base, base, &record->bases)
        if (base.type->record->is_polymorphic) return base.type->record;
    return NULL;
}

void assign_virtual_slots(Checker *checker, Record *record) {
    const Record *primary = primary_base(record);
    record->is_polymorphic = primary;
    record->virtuals.count = 0;
    if (primary) {
        FOR_EACH (Routine *, inherited, &primary->virtuals) vector_push(checker->arena, &record->virtuals, inherited);
        FOR_EACH (Base, base, &record->bases)
            override_virtuals(checker, record, base.type->record, base.type->record == primary);
    }
    FOR_EACH (Pending *, member, &record->members) {
        const Declaration *declaration = member->declaration;
        if (!(declaration->flags & DECLARED_VIRTUAL) || !declaration->name_count) continue;
        record->is_polymorphic = true;
        Name *name = member_name(checker, record->tag.members, &declaration->names[declaration->name_count - 1]);
        Entities found = look_up_here(checker, record->tag.members, (Query){.name = name});
        FOR_EACH (Entity *, entity, &found)
            if (entity->kind == ENTITY_ROUTINE && entity->routine->record == record && entity->routine->is_virtual)
                give_slot(checker, record, entity->routine);
    }
}

/* A base within the whole object, with the classes that lie between. */
typedef struct Subobject {
    const Record *record;
    uint64_t offset;
    const struct Subobject *derived;
} Subobject;

/* `distance` is from the overrider's object to the subobject. */
static Routine *thunk_for(Checker *checker, Routine *overrider, uint64_t distance) {
    if (!distance) return overrider;
    Routine *thunk = NEW(checker->arena, Routine);
    *thunk = (Routine){.name = overrider->name,
                       .type = overrider->type,
                       .scope = overrider->scope,
                       .token = overrider->token,
                       .kind = overrider->kind,
                       .record = overrider->record,
                       .has_self = true,
                       .is_implicit = true,
                       .forwards_to = overrider,
                       .self_distance = distance};
    return thunk;
}

static void add_table(Checker *checker, Record *whole, const Subobject *part) {
    Location location = whole->tag.token->location;
    CType *entry = pointer_to(checker, basic_type(checker, CTYPE_VOID));
    CType *type = qualified(checker, array_of(checker, entry, FIRST_VIRTUAL_SLOT + part->record->virtuals.count),
                            QUALIFIER_CONST);
    Object *table = new_constant_data(checker, "virtual_table", type, location);
    vector_push(checker->arena, &whole->tables, ((VirtualTable){table, part->offset}));
    table->initializer = new_aggregate(checker, type, true, location);
    add_element(checker, table->initializer, 0, NULL, constant(checker, size_type(checker), part->offset, location));
    FOR_EACH (Routine *, routine, &part->record->virtuals) {
        uint64_t distance = 0;
        for (const Subobject *outer = part->derived; outer; outer = outer->derived) {
            Routine *overrider = find_overrider(checker, outer->record, routine);
            routine = overrider ? overrider : routine;
            distance = overrider ? part->offset - outer->offset : distance;
        }
        whole->pure_virtual = routine->is_pure ? routine : whole->pure_virtual;
        if (routine->is_pure || routine->is_deleted) continue;
        Expression *function =
            address_of(checker, routine_expression(checker, thunk_for(checker, routine, distance), location));
        add_element(checker, table->initializer, (FIRST_VIRTUAL_SLOT + routine_index) * size_of(entry), NULL, function);
    }
}

static void add_tables(Checker *checker, Record *whole, const Subobject *part, bool has_own_pointer) {
    if (has_own_pointer) add_table(checker, whole, part);
    FOR_EACH (Base, base, &part->record->bases) {
        Subobject inner = {base.type->record, part->offset + base.offset, part};
        if (inner.record->is_polymorphic)
            add_tables(checker, whole, &inner, inner.record != primary_base(part->record));
    }
}

void make_virtual_tables(Checker *checker, Record *record) {
    if (record->is_polymorphic && !record->tables.count)
        add_tables(checker, record, &(Subobject){record, 0, NULL}, true);
}

bool is_abstract(Checker *checker, Record *record) {
    make_virtual_tables(checker, record);
    return record->pure_virtual;
}

Expression *install_virtual_tables(Checker *checker, Record *record, Object *self, Location location) {
    Expression *steps = NULL;
    make_virtual_tables(checker, record);
    FOR_EACH (VirtualTable, table, &record->tables) {
        Expression *address = rvalue(checker, object_expression(checker, table.object, location));
        Expression *object = dereference(checker, rvalue(checker, object_expression(checker, self, location)));
        steps = sequence(checker, steps,
                         initialization(checker, part_of(checker, object, address->type, table.offset), address));
    }
    return steps;
}

Expression *virtual_table_entry(Checker *checker, Expression *self, uint32_t index, CType *type) {
    Expression *table = rvalue(
        checker, dereference(checker, scalar_cast(checker, self, pointer_to(checker, pointer_to(checker, type)))));
    return rvalue(checker, element_of(checker, table, constant(checker, size_type(checker), index, self->location)));
}
