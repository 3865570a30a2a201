/* Groups the values that phis and tied assembly operands join, so that each group can be one register or variable. */
#pragma once

#include "ir/ir.h"

typedef struct Coalescing Coalescing;

Coalescing *coalesce_values(Function *function, const BlockList *layout, Arena *arena);

/* Joins the groups of two values, unless their live ranges overlap. */
void coalesce_pair(Coalescing *coalescing, const Value *to, const Value *from);

/* The same member for all of a group; a value that is joined to nothing leads itself. */
const Value *group_leader(const Coalescing *coalescing, const Value *value);

/* Whether the register of a phi's group holds something on entry to the block. */
bool group_is_live_into(const Coalescing *coalescing, const Value *phi, const Block *block);
