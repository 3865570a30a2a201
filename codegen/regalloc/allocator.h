/* What the allocator's last steps share: the state of the registers at one point of the code. */
#pragma once

#include "codegen/regalloc/groups.h"

typedef struct Allocator {
    Code *code;
    const RegisterSet *registers;
    Group **groups;

    CodeBlock *block;
    uint32_t position;
    NodeList *output;
    Virtual holders[MAX_PLACES + 1]; /* NO_PLACE holds nothing */
    Place *places;                   /* by value; NO_PLACE if it is in no register */
    uint32_t locks[MAX_PLACES];      /* equal to `step` where the node at hand needs a register as it is */
    uint32_t step;

    ResidenceList *exits;  /* by block */
    Virtual *slot_sharers; /* by value: the phi whose stack slot it would be spilled to, or 0 */
    struct UseTable *uses; /* built when first needed */
    bool has_spills;
} Allocator;

/* state.c */

#define NO_RESIDENCES ((ResidenceList){0})

static inline void occupy(Allocator *allocator, Virtual value, Place place) {
    allocator->holders[place] = value;
    allocator->places[value] = place;
}
static inline void release(Allocator *allocator, Virtual value) {
    allocator->holders[allocator->places[value]] = 0;
    allocator->places[value] = NO_PLACE;
}

void save_state(const Allocator *allocator, ResidenceList *state);

/* `from` lists all that is in registers. Between blocks, nothing is. */
void change_state(Allocator *allocator, const ResidenceList *from, const ResidenceList *to);

static inline bool is_free(const Allocator *allocator, Place place) {
    return !allocator->holders[place] && place != allocator->registers->reserved;
}
static inline RegisterFile file_of(const Allocator *allocator, Virtual value) {
    return allocator->registers->files[value_info(allocator->code, value)->file];
}

/* Where the plan has the value, or NO_PLACE. */
static inline Place planned_place(const Allocator *allocator, Virtual value) {
    Lane lane = lane_of(allocator->groups, value);
    return lane.group->base == NO_PLACE ? NO_PLACE : lane.group->base + lane.index;
}

/* A free, unlocked register for the value, at least `skip` into its file: the planned one if possible. */
Place find_free_place(Allocator *allocator, Virtual value, unsigned skip);

/* Notes that the value will have to be got back from its stack slot, or remade. */
void keep_outside_registers(Allocator *allocator, Virtual value);

/* How little is lost by taking the value's register: greater for a later next use, past the loop's end above all. */
uint32_t eviction_merit(Allocator *allocator, Virtual value);
bool is_used_in_loop(Allocator *allocator, Virtual value);

/* Frees the unlocked register of the main file, at least `skip` into it, that has the greatest merit. */
Place evict(Allocator *allocator, unsigned skip);

void add_register_move(Allocator *allocator, NodeKind kind, Virtual value, Place to, Place from);

/* A spill or a reload. Until share_stack_slots, a slot is named by the value that owns it. */
void add_stack_access(Allocator *allocator, NodeKind kind, Virtual value, Place place, Virtual slot);

/* Reloads or remakes the value. */
void add_recovery(Allocator *allocator, Virtual value, Place place);

/* edges.c */

/* Decides what is in registers at the start of the allocator's block, and where its phis are. */
void enter_block(Allocator *allocator);

/* Brings values from where they are to where they are wanted, as if all at once. The state is left as it was. */
void add_parallel_copy(Allocator *allocator, const Residence *wanted, uint32_t count);

/* Adds to the end of each predecessor whatever makes its state that of the block's entry. */
void resolve_edges(Allocator *allocator, const CodeBlock *block);

/* stack.c */

void store_spilled_values(Allocator *allocator);
void share_stack_slots(Allocator *allocator);
