/* Lays classes out as g++ does: the Itanium C++ ABI over the System V rules for x86-64. */
#include "frontend/check/declarations/declarations.h"
#include "frontend/check/types/types.h"

#define LARGEST_OBJECT ((uint64_t)1 << 48)

typedef struct {
    const Record *record;
    uint64_t offset;
} EmptyPart;

typedef struct {
    Checker *checker;
    Record *record;
    uint64_t bits;            /* that hold data so far */
    uint32_t alignment_limit; /* of #pragma pack, or 0 */
    VECTOR(EmptyPart) empty_parts;
} Layout;

static uint64_t bytes_used(const Layout *layout) {
    return (layout->bits + 7) / 8;
}

static uint32_t limited(const Layout *layout, uint32_t alignment) {
    return layout->alignment_limit && layout->alignment_limit < alignment ? layout->alignment_limit : alignment;
}

static void occupy(Layout *layout, uint64_t end, uint32_t alignment) {
    Record *record = layout->record;
    if (end > record->size) record->size = end;
    if (alignment > record->alignment) record->alignment = alignment;
}

/* Two objects of one type may not share an address, and only empty ones ever could. Notes or tests those in `type`. */
static bool visit_empty_parts(Layout *layout, CType *type, uint64_t offset, bool notes) {
    const Record *record = innermost_element(type)->record;
    if (!record) return false;
    if (record->is_empty && notes)
        vector_push(layout->checker->arena, &layout->empty_parts, ((EmptyPart){record, offset}));
    FOR_EACH (EmptyPart, part, &layout->empty_parts)
        if (!notes && part.record == record && part.offset == offset) return true;
    FOR_EACH (Base, base, &record->bases)
        if (visit_empty_parts(layout, base.type, offset + base.offset, notes)) return true;
    FOR_EACH (Field *, field, &record->fields)
        if (field->offset == 0 && visit_empty_parts(layout, field->type, offset, notes)) return true;
    return false;
}

static uint64_t first_free_offset(Layout *layout, CType *type, uint32_t alignment) {
    uint64_t offset = align_up(bytes_used(layout), alignment);
    while (layout->empty_parts.count && visit_empty_parts(layout, type, offset, false)) offset += alignment;
    return offset;
}

static void place_base(Layout *layout, Base *base) {
    const Record *record = base->type->record;
    uint32_t alignment = limited(layout, record->alignment);
    bool fits_at_start = record->is_empty && !visit_empty_parts(layout, base->type, 0, false);
    base->offset = fits_at_start ? 0 : first_free_offset(layout, base->type, alignment);
    visit_empty_parts(layout, base->type, base->offset, true);
    if (!record->is_empty) layout->bits = (base->offset + record->data_size) * 8;
    occupy(layout, base->offset + (record->is_empty ? record->size : record->data_size), alignment);
}

static void place_bases(Layout *layout) {
    Record *record = layout->record;
    const Record *primary = primary_base(record);
    if (record->is_polymorphic && !primary) {
        layout->bits = 64;
        occupy(layout, sizeof(uint64_t), limited(layout, sizeof(uint64_t)));
    }
    for (int is_first = 1; is_first >= 0; is_first--)
        for (Base *base = record->bases.items; base < record->bases.items + record->bases.count; base++)
            if ((base->type->record == primary) == is_first) place_base(layout, base);
}

static void place_bit_field(Layout *layout, Field *field, uint32_t alignment) {
    uint64_t unit = size_of(field->type) * 8, start = layout->record->is_union ? 0 : layout->bits;
    bool may_straddle = field->is_packed || layout->alignment_limit;
    if (field->alignment) start = align_up(start, alignment * 8);
    if (!field->bit_width || (!may_straddle && start % unit + field->bit_width > unit)) start = align_up(start, unit);
    field->offset = start / 8;
    field->bit_offset = start % 8;
    if (start + field->bit_width > layout->bits) layout->bits = start + field->bit_width;
    occupy(layout, bytes_used(layout), field->name ? alignment : 1);
}

static void place_field(Layout *layout, Field *field) {
    field->is_packed |= layout->record->is_packed;
    uint32_t alignment = field->is_packed ? 1 : alignment_of(field->type);
    alignment = limited(layout, field->alignment > alignment ? field->alignment : alignment);
    if (field->is_bit_field) {
        place_bit_field(layout, field, alignment);
        return;
    }
    if (field->may_overlap && is_record(field->type) && !layout->record->is_union) { /* [[no_unique_address]] */
        Base as_base = {.type = field->type};
        place_base(layout, &as_base);
        field->offset = as_base.offset;
        return;
    }
    field->offset = layout->record->is_union ? 0 : first_free_offset(layout, field->type, alignment);
    uint64_t end = field->offset + size_of(field->type);
    if (end > LARGEST_OBJECT) reject(layout->checker, field->location, "this member makes its class too large");
    if (end * 8 > layout->bits) layout->bits = end * 8;
    occupy(layout, end, alignment);
}

static bool may_declare_fields(const Declaration *declaration) {
    if (declaration->kind != DECLARATION_SIMPLE) return false;
    if (declaration->flags & (DECLARED_STATIC | DECLARED_TYPEDEF | DECLARED_FRIEND | DECLARED_TEMPLATE)) return false;
    for (uint32_t i = 0; i < declaration->name_count; i++)
        if (declaration->names[i].role == ROLE_OBJECT) return true;
    return !declaration->name_count;
}

static void collect_fields(Checker *checker, Record *record) {
    record->fields.count = 0;
    FOR_EACH (Pending *, member, &record->members) {
        if (!may_declare_fields(member->declaration)) continue;
        elaborate(checker, member);
        FOR_EACH (Field *, field, &member->fields) {
            vector_push(checker->arena, &record->fields, field);
            record->has_private_fields |= member->access != TOKEN_PUBLIC;
        }
    }
}

static void place_members(Checker *checker, Record *record) {
    const Syntax *body = record->definition ? find_child(record->definition, SYNTAX_BRACES) : NULL;
    Layout layout = {.checker = checker, .record = record, .alignment_limit = body ? body->begin->pack : 0};
    place_bases(&layout);
    FOR_EACH (Field *, field, &record->fields) place_field(&layout, field);
    record->is_empty = layout.bits == 0;
    record->data_size = record->size;
    occupy(&layout, record->is_empty && !record->fields.count, 1);
    record->size = align_up(record->size, record->alignment);
    if (record->is_plain) record->data_size = record->size;
    if (record->is_empty) record->data_size = 0;
}

void lay_out(Checker *checker, Record *record) {
    if (!declare_members(checker, record)) return;
    Body body = {0};
    Frame frame = class_frame(record, &record->laid_out);
    enter_frame(checker, &frame, &body);
    if (!record->closure) collect_fields(checker, record);
    FOR_EACH (Base, base, &record->bases) require_complete(checker, base.type, record->tag.token->location);
    FOR_EACH (Field *, field, &record->fields) {
        bool is_flexible = is_array(field->type) && field->type->length == UNKNOWN_LENGTH;
        require_complete(checker, is_flexible ? field->type->target : field->type, field->location);
    }
    classify_special_members(checker, record);
    place_members(checker, record);
    FOR_EACH (Pending *, member, &record->members)
        if (member->declaration->kind == DECLARATION_STATIC_ASSERT) elaborate(checker, member);
    leave_frame(checker);
}

uint32_t find_base(Checker *checker, CType *derived, const CType *base, uint64_t *offset) {
    if (derived->record == base->record || !declare_members(checker, derived->record)) return 0;
    if (offset && derived->record->bases.count) is_complete(checker, derived);
    FOR_EACH (Base, direct, &derived->record->bases) {
        uint32_t distance = find_base(checker, direct.type, base, offset);
        if (!distance && direct.type->record != base->record) continue;
        if (offset) *offset = (distance ? *offset : 0) + direct.offset;
        return distance + 1;
    }
    return 0;
}
