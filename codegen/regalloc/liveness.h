/* Where values are live, and how many registers that takes. */
#pragma once

#include "codegen/regalloc/code.h"

/* Fills in each block's `live_in`. That stays true when nodes are reordered within their blocks. */
void find_live_values(Code *code);

/* Numbers the nodes, marks last uses, and finds each value's segments and the pressure of each block and file.
 * A call counts as the registers that it destroys, unless it destroys them all. */
void measure_live_ranges(Code *code);

enum { CLOBBERS_ALL = UINT8_MAX };

/* A set of values that can be listed, with the count of each file. */
typedef struct LiveSet {
    const Code *code;
    Virtual *members;
    uint32_t *indices;
    uint32_t count, pressure[FILE_COUNT], remakeable;
} LiveSet;

void live_set_initialize(LiveSet *set, const Code *code);

/* Makes it the values that are live at the end of the block, the operands of phis included. */
void live_set_start_at_end(LiveSet *set, const CodeBlock *block);

static inline bool live_set_has(const LiveSet *set, Virtual value) {
    return set->indices[value];
}

/* These two do nothing where there is nothing to do. Floating values are never live. */
static inline void live_set_add(LiveSet *set, Virtual value) {
    const VirtualInfo *info = value_info(set->code, value);
    if (set->indices[value] || !info->block) return;
    set->members[set->count++] = value;
    set->indices[value] = set->count;
    set->pressure[info->file]++;
    set->remakeable += info->can_remake;
}

static inline void live_set_remove(LiveSet *set, Virtual value) {
    uint32_t index = set->indices[value];
    if (!index) return;
    const VirtualInfo *info = value_info(set->code, value);
    Virtual last = set->members[--set->count];
    set->members[index - 1] = last;
    set->indices[last] = index;
    set->indices[value] = 0;
    set->pressure[info->file]--;
    set->remakeable -= info->can_remake;
}

/* Moves from just after a node to just before it. */
void live_set_step_back(LiveSet *set, const Node *node);
