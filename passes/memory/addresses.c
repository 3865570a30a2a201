/* Makes accesses whose addresses differ by a constant share one address, so that a[i - 1], a[i] and a[i + 1] cost one
 * computation, and so that later passes can compare them by their offsets alone. */
#include "ir/analysis/flow/dominance.h"
#include "ir/analysis/values/linear.h"
#include "passes/edit/edges.h"
#include "support/bits.h"

enum {
    MAX_OFFSET = 1 << 23, /* what an instruction can hold */
    MAX_RAISED_ADDENDS = 4,
    MAX_RAISED_BLOCKS = 16,
};

/* An address that is exact: that of an access which has run, or one that was built without 32-bit steps. */
typedef struct Anchor {
    Block *block;
    Value *address;
    Value *access; /* the first that has it */
    Linear form;
} Anchor;

static bool rebase(Value *access, const Anchor *anchor, const Linear *form) {
    Value *address = operand(access, 0);
    int64_t distance = sign_extend(form->constant - anchor->form.constant, value_type_bits(value_type(address)));
    if (distance < -MAX_OFFSET || distance > MAX_OFFSET) return false;
    int64_t offset = access->immediate + distance;
    if (distance && (offset < -MAX_OFFSET || offset >= MAX_OFFSET)) return false;
    value_set_operand(access, 0, anchor->address);
    access->immediate = offset;
    return true;
}

static Value *build_addend(Builder *builder, const Addend *addend) {
    Value *value = (Value *)addend->value;
    if (!addend->extension) return build_with_constant(builder, OP_MUL, value, addend->factor);
    value = build_unary(builder, addend->extension == EXTENSION_SIGNED ? OP_EXTEND_S : OP_EXTEND_U, value);
    return build_with_constant(builder, OP_MUL, value, addend->factor);
}

/* Accesses that each have their own condition, as at a stencil's border, share an address computed above them all. */
static bool raise_anchor(Builder *builder, Anchor *anchor, Block *block) {
    Value *root = anchor->address;
    while (value_is(root, OP_POINTER_ADD)) root = operand(root, 0);
    const Addend *base = NULL, *addends = anchor->form.addends, *end = addends + anchor->form.count;
    for (const Addend *addend = addends; addend < end; addend++)
        if (addend->value == root && addend->factor == 1 && !addend->extension) base = addend;
    if (!base || anchor->form.count > MAX_RAISED_ADDENDS || block->is_cold || anchor->block->is_cold) return false;
    Block *above = common_dominator(anchor->block, block);
    if (block->index - above->index > MAX_RAISED_BLOCKS || closes_cycle(block)) return false;

    builder_move(builder, above, above->last);
    builder->location = anchor->access->location;
    Anchor raised = {above, root, anchor->access, anchor->form};
    raised.form.constant = 0;
    for (const Addend *addend = addends; addend < end; addend++)
        if (addend != base)
            raised.address = build_binary(builder, OP_POINTER_ADD, raised.address, build_addend(builder, addend));
    /* All move together, or later passes would take a load and a store of one place for two places. */
    FOR_EACH_USE (use, anchor->address)
        if (opcode_has(value_opcode(use->user), IS_ACCESS) && use_index(use) == 0 && use->user->block != above &&
            block_dominates(above, use->user->block))
            rebase(use->user, &raised, &anchor->form);
    *anchor = raised;
    return true;
}

static bool share_address(Pass *pass, Map *anchors, Value *access) {
    Value *address = operand(access, 0);
    Linear form;
    linear_form(address, &form);
    uint64_t key = linear_hash(&form);
    Anchor *anchor = map_get(anchors, key);
    if (anchor && anchor->address == address && block_dominates(anchor->block, access->block)) return false;
    bool is_parallel =
        anchor && value_type(address) == value_type(anchor->address) && linear_is_parallel(&form, &anchor->form);
    bool is_raised = is_parallel && anchor->address != address && !block_dominates(anchor->block, access->block) &&
                     raise_anchor(&pass->builder, anchor, access->block);
    if (is_parallel && block_dominates(anchor->block, access->block) && rebase(access, anchor, &form)) return true;
    if (!anchor) map_put(pass->arena, anchors, key, anchor = arena_reserve(pass->arena, sizeof *anchor));
    *anchor = (Anchor){access->block, address, access, form};
    return is_raised;
}

bool share_addresses(Pass *pass) {
    function_find_dominators(pass->function);
    Map anchors = {0};
    bool changed = false;
    for (Block *block = function_entry(pass->function); block; block = next_in_dominator_tree(block))
        FOR_EACH_VALUE (access, block)
            if (opcode_has(value_opcode(access), IS_ACCESS) && !value_is(access, OP_PREFETCH) &&
                operand(access, 0)->block)
                changed |= share_address(pass, &anchors, access);
    return changed;
}
