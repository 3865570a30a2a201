/* Makes accesses whose addresses differ by a constant share one address, so that a[i - 1], a[i] and a[i + 1] cost one
 * computation, and so that later passes can compare them by their offsets alone. */
#include "ir/analysis/dominance.h"
#include "ir/analysis/linear.h"
#include "passes/pass.h"
#include "support/bits.h"

enum { MAX_OFFSET = 1 << 23 }; /* what an instruction can hold */

/* The address of an earlier access. That access ran, so no step of its computation overflowed. */
typedef struct Anchor {
    const Block *block;
    Value *address;
    Linear form;
} Anchor;

static bool rebase(Value *access, const Anchor *anchor, const Linear *form) {
    Value *address = operand(access, 0);
    if (value_type(address) != value_type(anchor->address) || !linear_is_parallel(form, &anchor->form)) return false;
    int64_t distance = sign_extend(form->constant - anchor->form.constant, value_type_bits(value_type(address)));
    if (distance < -MAX_OFFSET || distance > MAX_OFFSET) return false;
    int64_t offset = access->immediate + distance;
    if (distance && (offset < -MAX_OFFSET || offset >= MAX_OFFSET)) return false;
    value_set_operand(access, 0, anchor->address);
    access->immediate = offset;
    return true;
}

bool share_addresses(Pass *pass) {
    function_find_dominators(pass->function);
    Map anchors = {0};
    bool changed = false;
    for (Block *block = function_entry(pass->function); block; block = next_in_dominator_tree(block))
        FOR_EACH_VALUE (access, block) {
            if (!opcode_has(value_opcode(access), IS_ACCESS) || value_is(access, OP_PREFETCH)) continue;
            Value *address = operand(access, 0);
            if (!address->block) continue;
            Linear form;
            linear_form(address, &form);
            uint64_t key = linear_hash(&form);
            Anchor *anchor = map_get(&anchors, key);
            if (anchor && block_dominates(anchor->block, block) &&
                (anchor->address == address || rebase(access, anchor, &form))) {
                changed |= anchor->address != address;
                continue;
            }
            if (!anchor) map_put(pass->arena, &anchors, key, anchor = arena_reserve(pass->arena, sizeof *anchor));
            *anchor = (Anchor){block, address, form};
        }

    return changed;
}
