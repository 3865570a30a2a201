/* A loop's accesses, grouped by address, and run-time checks that two groups never meet. */
#pragma once

#include "ir/analysis/values/alias.h"
#include "passes/checks/checks.h"

typedef enum Motion {
    MOTION_FIXED, /* the address is invariant */
    MOTION_AFFINE,
    MOTION_NESTED,  /* affine in this loop and the inner ones around it */
    MOTION_BOUNDED, /* an invariant plus an offset of small range, as in a table */
    MOTION_UNKNOWN,
} Motion;

/* The accesses at constant offsets from one address. */
typedef struct Stream {
    Place place; /* covers them all */
    Motion motion;
    ValueList accesses; /* in block order */
    bool loads, stores;
    bool is_regular;       /* all plain, and any two elements are the same bytes or apart */
    bool always_runs;      /* each access, in every trip that reaches the latch */
    uint32_t element_size; /* 0 if they differ */
} Stream;

typedef VECTOR(Stream *) StreamList;

typedef struct Streams {
    StreamList list;
    ValueList others; /* what touches or orders memory without being in a stream */
    bool is_complete; /* false if the loop has too many streams to consider */
} Streams;

Streams find_streams(Pass *pass, const Loop *loop, const BlockList *blocks);

/* Leaves out the loads of read-only memory, which conflict with nothing, and of which a cipher's tables make dozens. */
Streams find_writable_streams(Pass *pass, const Loop *loop);

/* Whether the order of the two matters, unless a check shows them to be apart. */
bool streams_conflict(const Function *function, const Stream *a, const Stream *b);
bool stream_is_disturbed(const Function *function, const Streams *streams, const Stream *stream);

bool can_check_apart(const Stream *a, const Stream *b);
static inline bool needs_trip_count(const Stream *stream) {
    return stream->motion == MOTION_AFFINE || stream->motion == MOTION_NESTED;
}

/* Whether no byte is touched by both, over all the loop's trips. */
Value *build_are_apart(Checks *checks, const Stream *a, const Stream *b);

/* Requires that no two trips of an affine stream touch the same byte. */
void require_moves_on(Checks *checks, const Stream *stream);

/* The addresses of the lowest and the highest `granule` bytes that a stream touches. */
typedef struct Span {
    Value *low, *high;
} Span;

Span build_stream_span(Checks *checks, const Stream *stream, unsigned granule);
