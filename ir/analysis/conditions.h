/* What the branches on the way to a block say about a condition there. */
#pragma once

#include "ir/analysis/range.h"

/* These look at a bounded number of dominators, and need the dominators to have been found. */
Truth predicate_at(const Block *block, const Value *predicate);
Truth comparison_at(const Block *block, Opcode comparison, const Value *a, const Value *b);
Range range_in_block(const Block *block, const Value *value);
