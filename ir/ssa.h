/* Turns assignments to variables into SSA values, after Braun and others, "Simple and Efficient Construction of Static
 * Single Assignment Form". Lowering, the PTX reader and passes that promote memory or copy blocks all use it.
 *
 * Write and read a block's variables in its own order; blocks may come in any order. A read with no write before it in
 * its block may give a phi that has no operands yet, and ssa_finish completes or removes it. So do not keep a value
 * that was read, other than as an operand, past ssa_finish. */
#pragma once

#include "ir/analysis/flow/frontiers.h"

typedef struct SsaVariable {
    ValueType type;
    const Variable *variable; /* names the phis and the values written; may be NULL */
    /* Most variables are set in one block, so the latest definition is kept out of the map. */
    const Block *latest_block;
    Value *latest;
    Map definitions;
    BlockList writers;
    Map meetings; /* of the writers; found if ssa_finish needs them */
    bool has_meetings;
} SsaVariable;

typedef struct PendingPhi {
    Value *phi;
    SsaVariable *variable;
} PendingPhi;

typedef struct SsaBuilder {
    Function *function;
    Arena *arena;
    Map sealed;
    VECTOR(PendingPhi) phis;
    Frontiers frontiers; /* likewise */
} SsaBuilder;

/* Blocks may be added until ssa_finish, but none may lose a predecessor once it has been read in. */
void ssa_initialize(SsaBuilder *ssa, Function *function, Arena *arena);
SsaVariable *ssa_new_variable(SsaBuilder *ssa, ValueType type, const Variable *variable);
void ssa_write(SsaBuilder *ssa, SsaVariable *variable, Block *block, Value *value);
Value *ssa_read(SsaBuilder *ssa, SsaVariable *variable, Block *block);

/* Optional: says that the block has all its predecessors and that they have all their writes. Reads then see through
 * it, so that the builder can fold with the real value. */
void ssa_seal(SsaBuilder *ssa, Block *block);

/* Once every edge and write is there, and as the last use of the builder. A variable that was never written is
 * undefined. */
void ssa_finish(SsaBuilder *ssa);
