/* Loops put in front of a counted loop, each taking several of its trips at a time. The loop as written takes the rest.
 */
#pragma once

#include "ir/ssa.h"
#include "passes/checks/checks.h"

/* A value that passes from stage to stage: what a header's phi gets next, or what the loop leaves behind. */
typedef struct Carried {
    Value *source; /* in the loop */
    Value *phi;    /* of the header, or NULL */
    SsaVariable *variable;
} Carried;

typedef struct Stages {
    Pass *pass;
    Copier *copier;
    const Loop *loop;
    Checks checks; /* `otherwise` leads to the loop as written */
    SsaBuilder ssa;
    VECTOR(Carried) carried;
    SsaVariable *trips_left;
    uint32_t sure_trips; /* how many the checks have shown to be left, until some are taken */
    Block *exit;

    /* Of the open stage. */
    Block *header, *next;
    Value *trips, *left_before, *left;
} Stages;

/* Starts the checks, to which the caller may add. The first stage ends them. */
void begin_stages(Stages *stages, Pass *pass, Copier *copier, const Loop *loop, const Counter *counter,
                  uint32_t least_trips);
void end_stages(Stages *stages);

/* Between these two, the caller copies that many trips, from read_carried to write_carried. */
void open_stage(Stages *stages, const char *label, uint32_t trips, Value *condition);
void close_stage(Stages *stages);

/* Binds the header's phis to what they are at the builder. */
void read_carried(Stages *stages);

/* Records the outcome of the trip that was copied last. */
void write_carried(Stages *stages);

/* Goes on in `next` if the condition holds, and otherwise where the loop's own last trip would. */
void leave_unless(Stages *stages, Value *condition, Block *next);

Value *read_here(Stages *stages, SsaVariable *variable);

/* What an affine value is, given what the header's phis are bound to. */
Value *build_in_copy(Copier *copier, Builder *builder, const Loop *loop, Value *value);

/* A choice for the copier: the counter's own test is known to pass. */
Block *stay_at_latch(const Loop *loop, const Block *block);
