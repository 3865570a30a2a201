/* Follows each value from its uses up to its definition, within a budget of steps. */
#include "ir/analysis/flow/pressure.h"

#include "ir/analysis/flow/dominance.h"
#include "support/bits.h"

enum { STEPS_PER_VALUE = 64 };

typedef struct Liveness {
    Arena *arena;
    uint32_t *live_in;            /* registers, by block index */
    uint32_t *seen_in, *seen_out; /* the latest value that was found live there, by block index */
    BlockList work;
    int64_t steps_left;
    uint32_t enough; /* registers, past which the caller does not care how many */
    bool has_enough;
} Liveness;

static inline uint32_t register_count(const Value *value) {
    ValueType type = value_type(value);
    if (!value->block || type == IR_VOID || type == IR_PREDICATE || type == IR_TUPLE) return 0;
    if (value_is(value, OP_LOAD) && value->operation.space == SPACE_PARAMETER) return 0;
    return value_type_bits(type) / 32;
}

static void mark_live_out(Liveness *liveness, const Value *value, Block *block) {
    if (liveness->seen_out[block->index] == value->id + 1) return;
    liveness->seen_out[block->index] = value->id + 1;
    vector_push(liveness->arena, &liveness->work, block);
}

static void trace(Liveness *liveness, const Value *value, uint32_t registers) {
    FOR_EACH_USE (use, value) {
        if (value_is(use->user, OP_PHI))
            mark_live_out(liveness, value, use_block(use));
        else if (use->user->block != value->block)
            vector_push(liveness->arena, &liveness->work, use->user->block);
    }
    while (liveness->work.count) {
        Block *block = vector_pop(&liveness->work);
        if (block == value->block || liveness->seen_in[block->index] == value->id + 1) continue;
        liveness->seen_in[block->index] = value->id + 1;
        liveness->live_in[block->index] += registers;
        liveness->has_enough |= liveness->live_in[block->index] >= liveness->enough;
        liveness->steps_left--;
        FOR_EACH (Block *, predecessor, &block->predecessors) mark_live_out(liveness, value, predecessor);
    }
}

/* Walks backwards. A value from another block is taken to live throughout this one. */
static uint32_t block_peak(const Block *block, uint32_t from_elsewhere, uint64_t *is_live) {
    uint32_t live = 0;
    for (const Value *value = block->first; value; value = value->next)
        if (bits_test(is_live, value->id)) live += register_count(value);
    uint32_t peak = live;
    for (const Value *value = block->last; value && !value_is(value, OP_PHI); value = value->previous) {
        if (bits_test(is_live, value->id)) live -= register_count(value);
        for (uint32_t i = 0; i < value->operand_count; i++) {
            const Value *input = operand(value, i);
            if (input->block != block || bits_test(is_live, input->id)) continue;
            bits_set(is_live, input->id);
            live += register_count(input);
        }
        if (live > peak) peak = live;
    }
    return from_elsewhere + peak;
}

static Pressure measure(Function *function, Arena *arena, uint32_t enough) {
    function_order_blocks(function);
    uint32_t count = function->blocks.count, *tables = NEW_ARRAY(arena, uint32_t, 3 * count);
    Liveness liveness = {.arena = arena,
                         .live_in = tables,
                         .seen_in = tables + count,
                         .seen_out = tables + 2 * count,
                         .steps_left = (int64_t)STEPS_PER_VALUE * function->value_count,
                         .enough = enough};
    uint64_t *is_live = bits_new(arena, function->value_count);
    FOR_EACH (Block *, block, &function->blocks)
        FOR_EACH_VALUE (value, block) {
            if (liveness.steps_left < 0 || liveness.has_enough) return (Pressure){liveness.live_in, UINT16_MAX};
            uint32_t registers = register_count(value);
            if (!registers) continue;
            trace(&liveness, value, registers);
            if (liveness.seen_out[block->index] == value->id + 1) bits_set(is_live, value->id);
        }

    Pressure pressure = {.on_entry = liveness.live_in};
    FOR_EACH (Block *, block, &function->blocks) {
        uint32_t peak = block_peak(block, pressure.on_entry[block->index], is_live);
        if (peak > pressure.peak) pressure.peak = peak;
        if (peak >= enough) break;
        FOR_EACH_PHI (phi, block) pressure.on_entry[block->index] += register_count(phi);
    }
    return pressure;
}

Pressure function_pressure(Function *function, Arena *arena) {
    return measure(function, arena, UINT32_MAX);
}

bool function_needs_registers(Function *function, Arena *arena, uint32_t count) {
    return measure(function, arena, count).peak >= count;
}
