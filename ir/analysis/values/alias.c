/* Tells accesses apart by their space, their object, and their offset from a common address. Types play no part. */
#include "ir/analysis/values/alias.h"

enum { MAX_TRAIL = 64, MAX_MERGES = 12 };

typedef struct Trail {
    const Value *merges[MAX_MERGES];
    uint32_t merge_count;
    Value *object;
} Trail;

static Value *strip_offsets(Value *address) {
    for (unsigned steps = 0; steps < MAX_TRAIL; steps++) {
        if (!value_is(address, OP_POINTER_ADD) && !value_is(address, OP_TO_GENERIC) &&
            !value_is(address, OP_FROM_GENERIC))
            break;
        address = operand(address, 0);
    }
    return address;
}

/* Returns whether every way back through phis and selects ends at one object. */
static bool follow(Trail *trail, Value *address) {
    address = strip_offsets(address);
    if (value_is(address, OP_UNDEFINED)) return true;
    if (!value_is(address, OP_PHI) && !value_is(address, OP_SELECT)) {
        if (!trail->object) trail->object = address;
        return trail->object == address;
    }
    for (uint32_t i = 0; i < trail->merge_count; i++)
        if (trail->merges[i] == address) return true;
    if (trail->merge_count == MAX_MERGES || !address->operand_count) return false;
    trail->merges[trail->merge_count++] = address;
    for (uint32_t i = value_is(address, OP_SELECT); i < address->operand_count; i++)
        if (!follow(trail, operand(address, i))) return false;
    return true;
}

Value *address_object(Value *address) {
    Trail trail;
    trail.merge_count = 0;
    trail.object = NULL;
    return follow(&trail, address) && trail.object ? trail.object : strip_offsets(address);
}

Slot *address_slot(Value *address) {
    const Value *object = address_object(address);
    return value_is(object, OP_SLOT_ADDRESS) ? object->slot : NULL;
}

bool is_restrict_parameter(const Function *function, const Value *value) {
    if (!value_is(value, OP_PARAMETER)) return false;
    const Signature *signature = &function->signature;
    return signature->parameters.items[signature->pieces.items[value->immediate].parameter].is_restrict;
}

Place access_place(const Value *access) {
    Value *address = operand(access, 0), *object = address_object(address);
    Space space = access->operation.space;
    bool is_immutable = value_is(object, OP_GLOBAL_ADDRESS) && object->global->is_immutable;
    return (Place){
        .address = address,
        .object = object,
        .offset = access->immediate,
        .size = access_size(&access->operation),
        .space = space,
        .owner = access->operation.owner,
        .is_read_only = space >= SPACE_CONSTANT || value_has_flag(access, FLAG_READ_ONLY) || is_immutable,
    };
}

void place_include(Place *whole, const Place *part) {
    int64_t end = whole->offset + whole->size;
    if (part->offset + part->size > end) end = part->offset + part->size;
    if (part->offset < whole->offset) whole->offset = part->offset;
    whole->size = end - whole->offset;
    whole->is_read_only &= part->is_read_only;
    if (whole->owner != part->owner) whole->owner = 0;
}

static bool is_dynamic_shared(const Global *global) {
    return global->space == SPACE_SHARED && !global->is_defined;
}

/* An integer parameter that serves as an address may have been added to another pointer's bits, so it does not count.
 */
static bool is_identified(const Function *function, const Value *object) {
    if (!value_is(object, OP_PARAMETER))
        return value_is(object, OP_SLOT_ADDRESS) || value_is(object, OP_GLOBAL_ADDRESS);
    const Signature *signature = &function->signature;
    return signature->parameters.items[signature->pieces.items[object->immediate].parameter].is_pointer;
}

static bool objects_differ(const Function *function, const Value *a, const Value *b) {
    if (a == b || !is_identified(function, a) || !is_identified(function, b)) return false;
    if (value_is(a, OP_GLOBAL_ADDRESS) && value_is(b, OP_GLOBAL_ADDRESS))
        return a->global != b->global && !(is_dynamic_shared(a->global) && is_dynamic_shared(b->global));
    return value_is(a, OP_SLOT_ADDRESS) || value_is(b, OP_SLOT_ADDRESS) || is_restrict_parameter(function, a) ||
           is_restrict_parameter(function, b);
}

bool places_may_share_object(const Function *function, const Place *a, const Place *b) {
    if (a->space != b->space && a->space != SPACE_GENERIC && b->space != SPACE_GENERIC) return false;
    if (a->owner && b->owner && a->owner != b->owner) return false;
    return a->is_read_only == b->is_read_only && !objects_differ(function, a->object, b->object);
}

bool places_may_overlap(const Function *function, const Place *a, const Place *b) {
    if (a->address == b->address && a->space == b->space)
        return a->offset < b->offset + b->size && b->offset < a->offset + a->size;
    return places_may_share_object(function, a, b);
}

bool value_may_disturb(const Function *function, const Value *value, const Place *place) {
    uint32_t properties = value_properties(value);
    if (place->is_read_only || !(properties & (READS_MEMORY | WRITES_MEMORY | ORDERS_MEMORY))) return false;
    Opcode opcode = value_opcode(value);
    if (opcode_has(opcode, IS_ACCESS)) {
        Place other = access_place(value);
        /* Lock-free code often relies on a volatile or relaxed access to order the plain ones around it. */
        return place->space != SPACE_LOCAL || places_may_share_object(function, &other, place);
    }
    return place->space != SPACE_LOCAL || value_is_call(value) || opcode == OP_COPY || opcode == OP_FILL;
}
