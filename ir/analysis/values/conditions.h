/* What the branches on the way to a block say about a condition there. */
#pragma once

#include "ir/analysis/values/range.h"

enum { MAX_FACTS = 12 };

typedef struct Fact {
    const Value *predicate;
    bool holds;
} Fact;

typedef struct Facts {
    const Block *block;
    Fact items[MAX_FACTS];
    uint32_t count;
} Facts;

/* Looks at a bounded number of the block's dominators, which must have been found. */
void collect_facts(Facts *facts, const Block *block);

Truth decide_predicate(const Facts *facts, const Value *predicate);
Range range_given(const Facts *facts, const Value *value);
