/* What the parts of the batching pass share. batch.c explains the whole. */
#pragma once

#include "passes/batch/stages.h"
#include "passes/checks/alignment.h"
#include "passes/checks/streams.h"

enum { MAX_STAGES = 6 };

/* An element in a register, at an offset from the window's address or, if the step is not constant, from a trip's. */
typedef struct WindowCell {
    Value *address;
    int64_t offset;
    Operation access;
    Value *value;
    Location location;
    bool is_dirty;
} WindowCell;

/* How a batch treats one stream. */
typedef struct Window {
    const Stream *stream;
    bool is_buffered;        /* loaded before the batch and stored after it; else its accesses stay where they are */
    ValueList leading_loads; /* if there are any, only these are buffered */
    bool is_guarded;         /* its loads are tested, one by one, against the buffered stores */
    bool is_per_thread;
    bool is_peeled; /* a row that is aligned by single trips, for a stage of its own */
    Value *step;
    Alignment alignment; /* without stray bits if the stream is not to be widened */

    /* While a batch is built. */
    Value *address; /* in the current trip; with a constant step, in the first */
    VECTOR(WindowCell) cells;
    Span span;
} Window;

/* One loop of batches. */
typedef struct Stage {
    uint32_t trips;
    unsigned width; /* the alignment that its widened streams must have; 0 for none */
    bool is_peeled; /* those streams are the peeled rows */
} Stage;

/* A branch that leaves out the body in one trip only, as `if (j == i) continue;` does. */
typedef struct Skip {
    const Block *block; /* NULL if there is none */
    Block *body;
    const Block *body_end; /* what dominates this runs whenever the body does */
    Value *tested, *avoided;
} Skip;

typedef struct Batch {
    Pass *pass;
    const Loop *loop;
    Counter counter;
    Skip skip;
    BlockList hot; /* the blocks that a batch copies */
    Streams streams;
    VECTOR(Window *) windows; /* one for each stream */
    uint32_t size;            /* of a trip */
    bool speculates;          /* a batch may turn out wrong, and is then run again as written */
    bool has_side_exits, has_cold_paths;
    Stage stages[MAX_STAGES];
    uint32_t stage_count;

    /* While a batch is built. */
    Stages emitted;
    SsaVariable *is_right; /* no slow path was needed, and no exit was due */
    Map is_needed;
    Builder top; /* before the batch's first trip */
    uint32_t trip;
    Stage stage;
} Batch;

/* plan.c. Returns why the loop is not batched, or NULL. `room` is the number of registers to spare. */
const char *plan_batch(Batch *batch, uint32_t room);

/* lengths.c */
void plan_stages(Batch *batch, uint32_t room);

/* peel.c. The first marks the rows, and returns the trips that move them by 16 bytes, or 0 if there are none. */
uint32_t find_peeled_rows(Batch *batch);
int64_t peeled_edge(const Window *window); /* the offset from a row's address that gets aligned */
Value *build_trips_to_peel(Batch *batch);
Value *build_peeled_stray_bits(Batch *batch);

/* skip.c */
void find_skipped_trip(Batch *batch);
bool runs_in_batch(const Batch *batch, const Block *block); /* once in each of its trips */
Value *build_has_no_skip(Batch *batch, uint32_t trips);

/* windows.c */
Window *window_of(const Batch *batch, const Value *access);
bool is_dense(const Window *window); /* it walks a row */
bool is_any_buffered(const Batch *batch);
bool is_buffered_access(const Batch *batch, const Value *access);
void require_windows_apart(Batch *batch, Checks *checks);
void open_windows(Batch *batch, Copier *copier);
void advance_windows(Batch *batch);
bool access_through_window(Batch *batch, Copier *copier, Value *access);
void store_windows(Batch *batch);

/* prefetch.c. The first returns NULL if the loop has nothing to prefetch. */
Value *build_wants_prefetch(Batch *batch);
void prefetch_rows(Batch *batch, Value *is_wanted, uint32_t trips);

/* speculation.c */
bool can_speculate(const Batch *batch);

/* guards.c */
bool has_fast_path(const Value *value);
void add_guard(Batch *batch, Value *condition);
Value *build_fast_path(Batch *batch, const Value *value, Value *a, Value *b);
