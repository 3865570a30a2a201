/* An integer or address as a constant plus a sum of multiples of values. */
#pragma once

#include "ir/ir.h"

enum { MAX_ADDENDS = 8 };

typedef enum Extension { EXTENSION_NONE, EXTENSION_SIGNED, EXTENSION_UNSIGNED } Extension;

typedef struct Addend {
    const Value *value;
    uint64_t factor;
    Extension extension;
} Addend;

/* The sum is exact modulo the width of the value that it describes. Addends are sorted by their values' ids. */
typedef struct Linear {
    uint64_t constant;
    uint32_t count;
    Addend addends[MAX_ADDENDS];
} Linear;

void linear_form(const Value *value, Linear *form);

/* The form of a - b. Returns false if it would have too many addends. */
bool linear_difference(const Value *a, const Value *b, Linear *form);

/* Whether the forms differ by a constant at most. Forms that do have the same hash. */
bool linear_is_parallel(const Linear *a, const Linear *b);
uint64_t linear_hash(const Linear *form);
