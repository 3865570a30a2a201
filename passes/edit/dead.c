/* Marks what effects depend on and sweeps the rest, so that cycles of phis go too. */
#include "passes/edit/dead.h"

#include "support/bits.h"

static void drop_unused_slots(Function *function) {
    uint32_t kept = 0;
    FOR_EACH (Slot *, slot, &function->slots)
        if (slot->address->uses) function->slots.items[kept++] = slot;
    function->slots.count = kept;
}

bool remove_dead_values(Pass *pass) {
    Function *function = pass->function;
    uint64_t *is_live = bits_new(pass->arena, function->value_count);
    ValueList work = {0};
    FOR_EACH (Block *, block, &function->blocks)
        for (Value *root = block->first; root; root = root->next) {
            if (opcode_has(value_opcode(root), IS_PURE) || value_is_removable(root) || bits_test(is_live, root->id))
                continue;
            bits_set(is_live, root->id);
            for (const Value *value = root; value; value = work.count ? vector_pop(&work) : NULL)
                for (uint32_t i = 0; i < value->operand_count; i++) {
                    Value *needed = operand(value, i);
                    if (bits_test(is_live, needed->id)) continue;
                    bits_set(is_live, needed->id);
                    if (needed->operand_count) vector_push(pass->arena, &work, needed);
                }
        }

    bool changed = false;
    FOR_EACH (Block *, block, &function->blocks)
        FOR_EACH_VALUE (value, block) {
            if (bits_test(is_live, value->id)) continue;
            value_remove(value);
            changed = true;
        }
    drop_unused_slots(function);
    return changed;
}
