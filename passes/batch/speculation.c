/* Decides whether a batch may speculate. It commits only if its guards hold, so until then it may do nothing but
 * compute, and load what the loop would have loaded anyway. */
#include "passes/batch/batch.h"

/* The values that may be wrong in a batch that fails. */
typedef struct Taint {
    const Batch *batch;
    Map values;
    bool has_rare_store; /* so any load may miss what it would have written */
    bool has_branch;     /* which way some branch goes may be wrong too */
} Taint;

static bool is_tainted(const Taint *taint, const Value *value) {
    return map_get_pointer(&taint->values, value);
}

static bool catches_taint(const Taint *taint, const Value *value) {
    const Batch *batch = taint->batch;
    if (taint->has_rare_store && value_is(value, OP_LOAD)) return true;
    const Window *window = window_of(batch, value);
    if (has_fast_path(value) || (window && (window->is_guarded || (window->is_buffered && window->stream->stores))))
        return true;
    if (value_is(value, OP_PHI) && value->block != batch->loop->header && (batch->has_cold_paths || taint->has_branch))
        return true;
    for (uint32_t i = 0; i < value->operand_count; i++)
        if (is_tainted(taint, operand(value, i))) return true;
    return false;
}

static void spread_taint(Taint *taint) {
    for (uint32_t before = UINT32_MAX; before != taint->values.count;) {
        before = taint->values.count;
        FOR_EACH (Block *, block, &taint->batch->hot)
            FOR_EACH_VALUE (value, block) {
                if (is_tainted(taint, value) || !catches_taint(taint, value)) continue;
                map_put_pointer(taint->batch->pass->arena, &taint->values, value, value);
                taint->has_branch |= value_is(value, OP_BRANCH);
            }
    }
}

static bool is_harmless(const Taint *taint, const Value *value) {
    const Batch *batch = taint->batch;
    if (!value_properties(value) || opcode_has(value_opcode(value), IS_PURE | IS_TERMINATOR)) return true;
    const Window *window = window_of(batch, value);
    if (!window || !is_plain_access(value) || batch->has_side_exits) return false;
    if (is_buffered_access(batch, value)) return true;
    if (!value_is(value, OP_LOAD) || is_tainted(taint, operand(value, 0))) return false;
    return runs_in_batch(batch, value->block) || (!batch->has_cold_paths && !taint->has_branch);
}

static bool is_hot(const Batch *batch, const Block *block) {
    FOR_EACH (Block *, hot, &batch->hot)
        if (hot == block) return true;
    return false;
}

bool can_speculate(const Batch *batch) {
    Taint taint = {.batch = batch};
    FOR_EACH (Block *, block, &batch->loop->blocks)
        FOR_EACH_VALUE (value, block) taint.has_rare_store |= value_may_write(value) && !is_hot(batch, block);
    spread_taint(&taint);
    FOR_EACH (Block *, block, &batch->hot)
        FOR_EACH_VALUE (value, block)
            if (!is_harmless(&taint, value)) return false;
    return true;
}
