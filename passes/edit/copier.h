/* Copies blocks through the builder, so that the copies fold, and leaves out the paths that cannot be taken. */
#pragma once

#include "ir/analysis/flow/loops.h"
#include "ir/builder.h"

typedef struct Copier Copier;

typedef struct BlockCopy {
    uint32_t region; /* the latest that the block was part of */
    Block *copy;
} BlockCopy;

/* A way out of a copied function: a block that still needs its terminator, and the `return` that it stands for. */
typedef struct CopiedReturn {
    Block *block;
    const Value *original;
} CopiedReturn;

struct Copier {
    Builder *builder;
    Arena *arena;
    ValueList values;         /* by the original's id */
    VECTOR(BlockCopy) blocks; /* by the original's index */
    uint32_t region;
    const Function *source;
    BlockList region_blocks;
    const Block *first;
    Block *continuation;
    VECTOR(CopiedReturn) returns;

    /* Optional. The first may say which successor of a branch is taken. The second may copy a value its own way: it
     * returns whether it did, having called copier_bind if the value has a result. */
    Block *(*choose)(Copier *copier, const Block *block);
    bool (*intercept)(Copier *copier, Value *value);
    void *client;
    bool keeps_paths; /* even a decided branch is copied, so that a trip is sure to reach its end */
};

/* The blocks are in order, their dominators have been found, and only the first is entered from elsewhere. */
void copier_begin(Copier *copier, const BlockList *blocks);
void copier_bind(Copier *copier, const Value *original, Value *copy);
Value *copy_of(Copier *copier, Value *original);

/* A plain copy of one value, at the builder. */
Value *copy_value(Copier *copier, const Value *value);

/* Copies the blocks, or a run of them, the first into the builder's block; its phis have been bound. An edge to a block
 * outside is kept, and gives that block's phis their operands. */
void copy_blocks(Copier *copier, const BlockList *blocks);

/* Moves the builder to the copy of a block, and binds its phis. Returns false if no copied edge reaches it. */
bool copier_start_block(Copier *copier, const Block *block);

/* Binds the phis of a loop's header to what they get from `predecessor`. */
void copier_enter_loop(Copier *copier, const Loop *loop, const Block *predecessor);

/* Copies one trip through a closed loop that has one latch. If the trip may go round again, leaves the builder there,
 * binds the header's phis for the next trip and returns true. */
bool copy_trip(Copier *copier, const Loop *loop);

/* These two make a loop of the trips copied between them. The first starts its header, giving it a phi for each of the
 * original's, whose current bindings are the values on entry. The second adds their operands for a new back edge. */
Block *copier_open_loop(Copier *copier, const Loop *loop, const char *label);
void copier_close_loop(Copier *copier, const Loop *loop, Block *header);

/* Continues the builder's block with a copy of a whole closed loop, entered as from `entrance`. Returns its header. */
Block *copy_loop(Copier *copier, const Loop *loop, const Block *entrance, const char *label);
