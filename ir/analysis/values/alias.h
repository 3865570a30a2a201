/* Which accesses may touch the same bytes. */
#pragma once

#include "ir/ir.h"

/* The bytes that an access touches. */
typedef struct Place {
    Value *address;
    Value *object;
    int64_t offset, size;
    uint8_t space, owner;
    bool is_read_only; /* nothing writes it during the launch */
} Place;

/* Where a pointer comes from: a slot's or global's address, a parameter, or whatever value the trail ends at. */
Value *address_object(Value *address);

/* The slot that the pointer is known to point into, or NULL. */
Slot *address_slot(Value *address);

bool is_restrict_parameter(const Function *function, const Value *value);

Place access_place(const Value *access);

/* Makes `whole` cover another place at the same address too. */
void place_include(Place *whole, const Place *part);

/* Whether the two may be in one object, whatever values their addresses take. */
bool places_may_share_object(const Function *function, const Place *a, const Place *b);

/* Whether they may overlap, given that a value which both addresses depend on is the same for both. */
bool places_may_overlap(const Function *function, const Place *a, const Place *b);

/* Whether the value, which is no plain load or store, may read or change the place or let another thread do so. */
bool value_may_disturb(const Function *function, const Value *value, const Place *place);

/* A load or store that is neither volatile nor ordered. */
static inline bool is_plain_access(const Value *value) {
    return (value_is(value, OP_LOAD) || value_is(value, OP_STORE)) && !value_has_flag(value, FLAG_VOLATILE) &&
           value->operation.ordering == ORDER_WEAK && value->operation.cache != CACHE_VOLATILE;
}

/* Whether memory may hold something else after it. */
static inline bool value_may_write(const Value *value) {
    if (opcode_has(value_opcode(value), IS_PURE)) return false;
    if (value_is(value, OP_LOAD)) return !is_plain_access(value);
    return value_properties(value) & (WRITES_MEMORY | ORDERS_MEMORY);
}

/* A call, or inline assembly. */
static inline bool value_is_call(const Value *value) {
    return value_opcode(value) >= OP_CALL && value_opcode(value) <= OP_ASSEMBLY;
}

/* Whether what follows it in its block may never run, as after a failed assertion. */
static inline bool value_may_end_thread(const Value *value) {
    return value_is_call(value) && value_properties(value) & HAS_EFFECT;
}
