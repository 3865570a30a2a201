/* Coalescing, and the plan that gives each group of values its registers. */
#pragma once

#include "codegen/regalloc/regalloc.h"

/* Values that are meant to share an aligned run of registers, each in its own lane. */
typedef struct Group {
    struct Group *parent; /* the group that this one has joined, at lane `offset` */
    Segment **lanes;
    struct Rival *rivals;
    int32_t odd_bias; /* how much better off its first lane is in an odd register than in an even one */
    Place base;       /* of its first lane; NO_PLACE if it has none */
    uint32_t size;    /* how many have joined it */
    uint8_t width, offset;
    bool is_planned;
} Group;

typedef struct Lane {
    Group *group;
    unsigned index;
} Lane;

/* A value that is read together with one of the group, and so should be in the other bank. */
typedef struct Rival {
    Virtual value;
    uint32_t weight;
    struct Rival *next;
} Rival;

/* One group for each value, by its number. Afterwards the members of each vector are consecutive lanes of one group,
 * and each tied use is a last use. Copies are added to make that so. */
Group **form_groups(Code *code);

static inline Lane lane_of(Group *const *groups, Virtual value) {
    Lane lane = {groups[value], 0};
    for (; lane.group->parent; lane.group = lane.group->parent) lane.index += lane.group->offset;
    return lane;
}

/* Sets the base of each group for which there is room throughout its life. */
void plan_registers(const Code *code, RegisterSet *registers, Group *const *groups);

bool segments_overlap(const Segment *a, const Segment *b);

/* Takes both lists apart. */
Segment *segments_unite(Segment *a, Segment *b);
