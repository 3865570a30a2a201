/* SSA construction. Reads that cannot be answered at once leave phis; finishing fills those from a work list,
 * never by recursion, and then removes the ones that merge a single value.
 *
 * That makes a phi at every join between a write and a read, which is quadratic when many variables pass many joins.
 * So once there are many phis, finishing finds the dominance frontiers, and steps over the joins that need none. */
#include "ir/ssa.h"

#include "support/bits.h"

enum { MANY_PHIS_PER_BLOCK = 4 };

void ssa_initialize(SsaBuilder *ssa, Function *function, Arena *arena) {
    *ssa = (SsaBuilder){.function = function, .arena = arena};
}

SsaVariable *ssa_new_variable(SsaBuilder *ssa, ValueType type, const Variable *variable) {
    SsaVariable *created = NEW(ssa->arena, SsaVariable);
    created->type = type;
    created->variable = variable;
    return created;
}

static void define(SsaBuilder *ssa, SsaVariable *variable, const Block *block, Value *value) {
    if (variable->latest_block && variable->latest_block != block)
        map_put_pointer(ssa->arena, &variable->definitions, variable->latest_block, variable->latest);
    variable->latest_block = block;
    variable->latest = value;
}

static Value *definition(const SsaVariable *variable, const Block *block) {
    return variable->latest_block == block ? variable->latest : map_get_pointer(&variable->definitions, block);
}

/* A variable that only ever takes such values leaves no trace in the code, so the reason is recorded here. */
static void remark_on_borrowed_value(const Function *function, const Variable *variable, const Value *value) {
    if (value_is(value, OP_CONSTANT))
        remark(function, true, variable->location, variable, "its value is known at compile time");
    else if (value->variable && value->variable != variable && value->variable->name)
        remark(function, true, variable->location, variable, "it holds the same value as '%s'",
               value->variable->name->text);
    else
        return;
    vector_last(&function->module->remarks).leaves_no_value = true;
}

void ssa_write(SsaBuilder *ssa, SsaVariable *variable, Block *block, Value *value) {
    if (variable->variable && ssa->function->module->keeps_remarks)
        remark_on_borrowed_value(ssa->function, variable->variable, value);
    if (!value->variable && (!value_is_floating(value) || value_is(value, OP_PARAMETER)))
        value->variable = variable->variable;
    if (!variable->writers.count || vector_last(&variable->writers) != block)
        vector_push(ssa->arena, &variable->writers, block);
    define(ssa, variable, block, value);
}

void ssa_seal(SsaBuilder *ssa, Block *block) {
    map_put_pointer(ssa->arena, &ssa->sealed, block, block);
}

static Value *add_pending_phi(SsaBuilder *ssa, SsaVariable *variable, Block *block) {
    if (block == function_entry(ssa->function)) return value_undefined(ssa->function, variable->type);
    Value *phi = block_add_phi(block, variable->type);
    phi->variable = variable->variable;
    vector_push(ssa->arena, &ssa->phis, (PendingPhi){phi, variable});
    return phi;
}

/* The block whose last value of the variable this one starts with, or NULL if that may take a phi. */
static Block *source_block(SsaBuilder *ssa, SsaVariable *variable, const Block *block, bool all_sealed) {
    if (block->predecessors.count == 1)
        return all_sealed || map_get_pointer(&ssa->sealed, block) ? block->predecessors.items[0] : NULL;
    if (!ssa->frontiers.lists) return NULL;
    if (!variable->has_meetings) variable->meetings = find_meetings_of(&ssa->frontiers, &variable->writers, ssa->arena);
    variable->has_meetings = true;
    return map_get_pointer(&variable->meetings, block) ? NULL : ssa->frontiers.dominators[block->index];
}

static Value *read_variable(SsaBuilder *ssa, SsaVariable *variable, Block *block, bool all_sealed) {
    /* Shortcuts at doubling distances keep the next walk short, whichever block it starts from. */
    Block *shortcuts[32];
    uint32_t shortcut_count = 0;
    Value *value;
    for (uint32_t distance = 0; !(value = definition(variable, block)); distance++) {
        /* Unreachable blocks may form a ring in which each has one predecessor. */
        Block *source = distance < ssa->function->blocks.count ? source_block(ssa, variable, block, all_sealed) : NULL;
        if (!source) {
            define(ssa, variable, block, value = add_pending_phi(ssa, variable, block));
            break;
        }
        if (distance == 0 || (distance >= 8 && is_power_of_two(distance))) shortcuts[shortcut_count++] = block;
        block = source;
    }
    for (uint32_t i = 0; i < shortcut_count; i++) define(ssa, variable, shortcuts[i], value);
    return value;
}

Value *ssa_read(SsaBuilder *ssa, SsaVariable *variable, Block *block) {
    return read_variable(ssa, variable, block, false);
}

/* The one value other than itself that a phi merges (undefined if none), or NULL if there are several. */
static Value *phi_single_value(const Value *phi) {
    Value *single = NULL;
    for (uint32_t i = 0; i < phi->operand_count; i++) {
        Value *incoming = operand(phi, i);
        if (incoming == phi || incoming == single) continue;
        if (single) return NULL;
        single = incoming;
    }
    return single ? single : value_undefined(phi->block->function, value_type(phi));
}

/* A phi waits for its turn again when one of its operands goes, so that one with thousands is not searched each time.
 */
static void remove_trivial_phis(SsaBuilder *ssa) {
    uint32_t first_id = ssa->phis.items[0].phi->id;
    uint64_t *was_kept = bits_new(ssa->arena, ssa->function->value_count - first_id);
    ValueList work = {0};
    FOR_EACH (PendingPhi, pending, &ssa->phis) vector_push(ssa->arena, &work, pending.phi);
    FOR_EACH (Value *, phi, &work) {
        if (!phi->block) continue;
        Value *single = phi_single_value(phi);
        if (!single) {
            bits_set(was_kept, phi->id - first_id);
            continue;
        }
        FOR_EACH_USE (use, phi) {
            if (use->user->id < first_id || !bits_test(was_kept, use->user->id - first_id)) continue;
            bits_clear(was_kept, use->user->id - first_id);
            vector_push(ssa->arena, &work, use->user);
        }
        value_replace(phi, single);
    }
}

void ssa_finish(SsaBuilder *ssa) {
    FOR_EACH (PendingPhi, pending, &ssa->phis) {
        if (!pending.phi->block) continue;
        if (!ssa->frontiers.lists && ssa->phis.count > MANY_PHIS_PER_BLOCK * ssa->function->blocks.count)
            ssa->frontiers = function_find_frontiers(ssa->function, ssa->arena);
        FOR_EACH (Block *, predecessor, &pending.phi->block->predecessors)
            value_append_operand(ssa->function, pending.phi, read_variable(ssa, pending.variable, predecessor, true));
    }
    if (ssa->phis.count) remove_trivial_phis(ssa);
}
