/* One backward walk removes what has no use. Only a cycle through a loop's phi can survive that, so marking what the
 * effects depend on and sweeping the rest is needed only if some such phi does not plainly lead to an effect. */
#include "passes/edit/dead.h"

#include "ir/analysis/flow/dominance.h"
#include "passes/edit/edges.h"
#include "support/bits.h"

enum { MAX_SEARCH = 48 };

static bool is_root(const Value *value) {
    return !opcode_has(value_opcode(value), IS_PURE) && !value_is_removable(value);
}

static bool leads_to_root(const Value *value, int *steps_left) {
    for (const Use *use = value->uses; use && --*steps_left > 0; use = use->next) {
        const Value *user = use->user;
        bool goes_round = value_is(user, OP_PHI) && user->block->index <= value->block->index;
        if (!goes_round && (is_root(user) || leads_to_root(user, steps_left))) return true;
    }
    return false;
}

static bool is_loop_phi(const Value *value) {
    return value_is(value, OP_PHI) && closes_cycle(value->block);
}

static bool may_have_dead_cycle(const Function *function) {
    FOR_EACH (Block *, block, &function->blocks) {
        if (!closes_cycle(block)) continue;
        FOR_EACH_PHI (phi, block)
            if (!leads_to_root(phi, &(int){MAX_SEARCH})) return true;
    }
    return false;
}

static uint64_t *mark_live_values(Pass *pass) {
    uint64_t *is_live = bits_new(pass->arena, pass->function->value_count);
    ValueList work = {0};
    FOR_EACH (Block *, block, &pass->function->blocks)
        FOR_EACH_VALUE (value, block) {
            if (!is_root(value)) continue;
            bits_set(is_live, value->id);
            vector_push(pass->arena, &work, value);
        }
    while (work.count) {
        const Value *value = vector_pop(&work);
        for (uint32_t i = 0; i < value->operand_count; i++) {
            Value *needed = operand(value, i);
            if (!needed->block || bits_test(is_live, needed->id)) continue;
            bits_set(is_live, needed->id);
            vector_push(pass->arena, &work, needed);
        }
    }
    return is_live;
}

/* Without a set of live values, those that have a use count as live. */
static bool remove_others(Function *function, const uint64_t *is_live) {
    bool changed = false;
    for (uint32_t i = function->blocks.count; i--;)
        for (Value *value = function->blocks.items[i]->last, *previous; value; value = previous) {
            previous = value->previous;
            value_prefetch(value, false);
            /* A loop's phi goes only with whatever feeds it from further down. */
            if (is_live ? bits_test(is_live, value->id) : value->uses || is_root(value) || is_loop_phi(value)) continue;
            value_remove(value);
            changed = true;
        }
    return changed;
}

static void drop_unused_slots(Function *function) {
    uint32_t kept = 0;
    FOR_EACH (Slot *, slot, &function->slots)
        if (slot->address->uses) function->slots.items[kept++] = slot;
    function->slots.count = kept;
}

bool remove_dead_values(Pass *pass) {
    Function *function = pass->function;
    function_order_blocks(function);
    bool changed = remove_others(function, NULL);
    if (may_have_dead_cycle(function)) changed |= remove_others(function, mark_live_values(pass));
    drop_unused_slots(function);
    return changed;
}
