/* Moves what is the same in every trip to the loop's preheader. A load moves only if the first trip would have done it.
 */
#include "ir/analysis/flow/dominance.h"
#include "ir/analysis/values/alias.h"
#include "passes/loops/shape.h"

enum { MAX_WRITERS = 64, MAX_HOISTED_LOADS = 24 };

typedef struct Hoister {
    Pass *pass;
    const Loop *loop;
    ValueList writers;
    uint32_t loads_left; /* each hoisted load holds a register throughout the loop */
} Hoister;

static bool is_unchanged(const Hoister *hoister, const Value *load) {
    Place place = access_place(load);
    if (place.is_read_only) return true;
    if (hoister->writers.count > MAX_WRITERS) return false;
    const Function *function = hoister->pass->function;
    FOR_EACH (Value *, writer, &hoister->writers) {
        if (!is_plain_access(writer)) {
            if (value_may_disturb(function, writer, &place)) return false;
            continue;
        }
        Place written = access_place(writer);
        if (places_may_overlap(function, &place, &written)) return false;
    }
    return true;
}

static bool can_hoist_load(Hoister *hoister, const Value *load, bool always_runs) {
    const Operation *access = &load->operation;
    /* An instruction reads these straight from the constant bank, so they need no register. */
    if (access->space >= SPACE_CONSTANT && value_is_floating(operand(load, 0)))
        return access->space == SPACE_PARAMETER || (always_runs && type_is_integer(access->source));
    if (!always_runs || hoister->loads_left < access_lanes(access) || !is_unchanged(hoister, load)) return false;
    hoister->loads_left -= access_lanes(access);
    return true;
}

static bool can_hoist(Hoister *hoister, const Value *value, bool always_runs) {
    bool is_load = value_is(value, OP_LOAD) && is_plain_access(value);
    if (!is_load && !opcode_has(value_opcode(value), IS_PURE)) return false;
    for (uint32_t i = 0; i < value->operand_count; i++)
        if (!loop_is_invariant(hoister->loop, operand(value, i))) return false;
    if (is_load) return can_hoist_load(hoister, value, always_runs);
    return !opcode_has(value_opcode(value), IS_EXPENSIVE) || block_dominates(value->block, loop_latch(hoister->loop));
}

/* (fixed && varying) && also_fixed  =>  (fixed && also_fixed) && varying; likewise for || and for a pointer's offsets.
 */
static bool regroup(Pass *pass, const Loop *loop, Value *outer) {
    bool is_logic = value_type(outer) == IR_PREDICATE && (value_is(outer, OP_AND) || value_is(outer, OP_OR));
    if (!is_logic && !value_is(outer, OP_POINTER_ADD)) return false;
    uint32_t side = is_logic && loop_is_invariant(loop, operand(outer, 0));
    Value *inner = operand(outer, side), *also_fixed = operand(outer, !side);
    if (!value_is(inner, value_opcode(outer)) || !value_has_one_use(inner) || loop_is_invariant(loop, inner))
        return false;
    uint32_t varying = !is_logic || loop_is_invariant(loop, operand(inner, 0));
    if (!loop_is_invariant(loop, also_fixed) || value_is(also_fixed, OP_CONSTANT) ||
        !loop_is_invariant(loop, operand(inner, !varying)))
        return false;
    builder_move(&pass->builder, loop_preheader(loop), loop_preheader(loop)->last);
    value_set_operand(outer, 0,
                      build_binary(&pass->builder, value_opcode(outer), operand(inner, !varying), also_fixed));
    value_set_operand(outer, 1, operand(inner, varying));
    value_remove(inner);
    return true;
}

static bool is_used_in(const Loop *loop, const Value *value) {
    FOR_EACH_USE (use, value)
        if (loop_contains(loop, use_block(use))) return true;
    return false;
}

/* What the last trip alone needs is computed after the loop, if that keeps no further register alive. */
static bool delay_results(const Loop *loop) {
    Block *latch = loop_latch(loop), *exit = loop_exit_of(loop, latch);
    if (!exit || exit->predecessors.count != 1) return false;
    bool changed = false;
    for (Value *value = latch->last->previous, *previous; value; value = previous) {
        previous = value->previous;
        bool is_unary = value->operand_count == 1 || (value->operand_count == 2 && !operand(value, 1)->block);
        if (!opcode_has(value_opcode(value), IS_PURE) || !is_unary || value_is(operand(value, 0), OP_PHI) ||
            !value->uses || is_used_in(loop, value))
            continue;
        value_insert(value, exit, block_first_after_phis(exit));
        changed = true;
    }
    return changed;
}

static bool hoist_from(Pass *pass, const Loop *loop) {
    Hoister hoister = {.pass = pass, .loop = loop, .loads_left = MAX_HOISTED_LOADS};
    FOR_EACH (Block *, block, &loop->blocks)
        FOR_EACH_VALUE (value, block)
            if (value_may_write(value)) vector_push(pass->arena, &hoister.writers, value);

    Block *preheader = loop_preheader(loop);
    bool changed = false, may_have_left = false;
    FOR_EACH (Block *, block, &loop->blocks) {
        bool is_on_every_path = block_dominates(block, loop_latch(loop));
        bool is_source = block->loop == loop && block->is_cold == loop->header->is_cold;
        FOR_EACH_VALUE (value, block) {
            may_have_left |= value_may_end_thread(value);
            if (is_source) changed |= regroup(pass, loop, value);
            bool follows_tuple = value_is(value, OP_EXTRACT) && operand(value, 0)->block == preheader;
            if (!is_source || !(follows_tuple || can_hoist(&hoister, value, is_on_every_path && !may_have_left)))
                continue;
            value_insert(value, preheader, preheader->last);
            changed = true;
        }
        may_have_left |= loop_exit_of(loop, block) != NULL;
    }
    return changed;
}

bool hoist_invariants(Pass *pass) {
    LoopList loops = prepare_loops(pass);
    bool changed = false;
    FOR_EACH (Loop *, loop, &loops) {
        changed |= hoist_from(pass, loop);
        changed |= delay_results(loop);
    }
    return changed;
}
