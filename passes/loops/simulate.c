/* Values are followed as an unknown base plus a constant, so that `p != a + 4` and `i < t + 8` are decided too. */
#include "passes/loops/simulate.h"

#include "ir/analysis/flow/dominance.h"
#include "ir/analysis/values/alias.h"
#include "ir/analysis/values/range.h"
#include "ir/evaluate.h"
#include "passes/edit/edges.h"

enum { MAX_SLICE = 48, MAX_SLOT_SIZE = 1024 };

typedef struct Symbol {
    const Value *base; /* NULL for a constant */
    uint64_t bits;
    bool is_known;
    bool is_pointer, may_wrap;
} Symbol;

/* The values that a condition depends on, each after its operands but for the header's phis. */
typedef struct Slice {
    const Loop *loop;
    const Value *values[MAX_SLICE];
    Symbol symbols[MAX_SLICE];
    uint8_t operands[MAX_SLICE][3];
    uint32_t count;
} Slice;

static bool is_header_phi(const Slice *slice, const Value *value) {
    return value_is(value, OP_PHI) && value->block == slice->loop->header;
}
static bool is_offset(const Value *value) {
    return value_is(value, OP_ADD) || value_is(value, OP_POINTER_ADD);
}

static Symbol add_offset(Symbol symbol, const Value *sum, uint64_t offset) {
    symbol.bits += (uint64_t)sign_extend(offset, value_type_bits(value_type(sum)));
    symbol.is_pointer |= value_is(sum, OP_POINTER_ADD);
    symbol.may_wrap |= value_is(sum, OP_ADD) && !value_has_flag(sum, FLAG_NO_SIGNED_WRAP);
    return symbol;
}

static Symbol invariant_symbol(const Value *value) {
    if (value_is(value, OP_CONSTANT)) return (Symbol){.bits = value->bits, .is_known = true};
    if (!is_offset(value) || !value_is(operand(value, 1), OP_CONSTANT))
        return (Symbol){.base = value, .is_known = true};
    return add_offset((Symbol){.base = operand(value, 0), .is_known = true}, value, operand(value, 1)->bits);
}

/* Returns the value's place in the slice, or -1 if it cannot be followed. */
static int add_to_slice(Slice *slice, const Value *value, unsigned depth) {
    for (uint32_t i = 0; i < slice->count; i++)
        if (slice->values[i] == value) return (int)i;
    uint8_t operands[3] = {0};
    bool is_invariant = loop_is_invariant(slice->loop, value);
    if (!is_invariant && !is_header_phi(slice, value)) {
        Opcode opcode = value_opcode(value);
        if (!opcode_has(opcode, IS_PURE) || opcode_has(opcode, IS_ON_DEVICE | IS_APPROXIMATE) || depth == MAX_SLICE)
            return -1;
        for (uint32_t i = 0; i < value->operand_count; i++) {
            int place = add_to_slice(slice, operand(value, i), depth + 1);
            if (place < 0) return -1;
            operands[i] = (uint8_t)place;
        }
    }
    if (slice->count == MAX_SLICE) return -1;
    slice->values[slice->count] = value;
    memcpy(slice->operands[slice->count], operands, sizeof operands);
    if (is_invariant) slice->symbols[slice->count] = invariant_symbol(value);
    if (is_header_phi(slice, value))
        slice->symbols[slice->count] = invariant_symbol(phi_operand_from(value, loop_preheader(slice->loop)));
    return (int)slice->count++;
}

static int make_slice(Slice *slice, const Value *condition) {
    slice->count = 0;
    int result = add_to_slice(slice, condition, 0);
    for (uint32_t i = 0; i < slice->count && result >= 0; i++) {
        if (!is_header_phi(slice, slice->values[i])) continue;
        int next = add_to_slice(slice, phi_operand_from(slice->values[i], loop_latch(slice->loop)), 0);
        if (next < 0) return -1;
        slice->operands[i][0] = (uint8_t)next;
    }
    return result;
}

static Symbol compare_offsets(const Value *comparison, Symbol a, Symbol b) {
    Opcode opcode = value_opcode(comparison);
    if (opcode < OP_EQ || opcode > OP_LE_U || a.base != b.base) return (Symbol){0};
    bool is_unsigned = opcode == OP_LT_U || opcode == OP_LE_U;
    if (opcode > OP_NE && (a.may_wrap || b.may_wrap || (is_unsigned && !a.is_pointer && !b.is_pointer)))
        return (Symbol){0};
    Operation on_offsets = comparison->operation;
    if (is_unsigned) on_offsets.opcode = opcode == OP_LT_U ? OP_LT_S : OP_LE_S;
    if (opcode > OP_NE) on_offsets.source = IR_I64;
    uint64_t mask = type_mask(on_offsets.source);
    return (Symbol){.bits = evaluate(&on_offsets, (uint64_t[]){a.bits & mask, b.bits & mask}), .is_known = true};
}

static Symbol compute(const Slice *slice, uint32_t place) {
    const Value *value = slice->values[place];
    Symbol operands[3] = {{0}};
    uint64_t bits[3] = {0};
    bool is_constant = true;
    for (uint32_t i = 0; i < value->operand_count; i++) {
        operands[i] = slice->symbols[slice->operands[place][i]];
        if (!operands[i].is_known) return (Symbol){0};
        is_constant &= !operands[i].base;
        bits[i] = operands[i].bits;
    }
    if (is_constant) return (Symbol){.bits = evaluate(&value->operation, bits), .is_known = true};
    if (is_offset(value) && !operands[1].base) return add_offset(operands[0], value, bits[1]);
    return compare_offsets(value, operands[0], operands[1]);
}

/* The trip in which the condition first is `leaving`, or 0. */
static uint32_t count_trips(const Loop *loop, const Value *condition, bool leaving, uint32_t max_trips) {
    Slice slice;
    slice.loop = loop;
    int result = make_slice(&slice, condition);
    for (uint32_t trip = 1; result >= 0 && trip <= max_trips; trip++) {
        for (uint32_t i = 0; i < slice.count; i++)
            if (!loop_is_invariant(loop, slice.values[i]) && !is_header_phi(&slice, slice.values[i]))
                slice.symbols[i] = compute(&slice, i);
        Symbol outcome = slice.symbols[result], next[MAX_SLICE];
        if (!outcome.is_known || outcome.base) return 0;
        if (outcome.bits == leaving) return trip;
        for (uint32_t i = 0; i < slice.count; i++)
            next[i] = slice.symbols[is_header_phi(&slice, slice.values[i]) ? slice.operands[i][0] : i];
        memcpy(slice.symbols, next, slice.count * sizeof *next);
    }
    return 0;
}

/* `i < 8 && found == 0` ends the loop by its eighth trip, though its branch is not decided before that. */
static uint32_t bound_trips(const Loop *loop, const Value *condition, bool leaving, uint32_t max_trips,
                            bool *is_exact) {
    uint32_t trips = count_trips(loop, condition, leaving, max_trips);
    *is_exact = trips;
    for (uint32_t i = 0; !trips && i < 2 && value_is(condition, leaving ? OP_OR : OP_AND); i++)
        trips = count_trips(loop, operand(condition, i), leaving, max_trips);
    return trips;
}

static bool starts_inner_loop(const Loop *loop, const Map *decided) {
    FOR_EACH (Block *, block, &loop->blocks) {
        if (block->loop == loop || block != block->loop->header) continue;
        FOR_EACH_PHI (phi, block)
            if (map_get_pointer(decided, phi_operand_from(phi, loop_preheader(block->loop)))) return true;
    }
    return false;
}

/* Estimates what is left of a trip: a value goes if the counters and constants decide it, or if it is an address that
 * they only move by a constant. */
static void estimate_savings(Pass *pass, const Loop *loop, Simulation *simulation) {
    Map decided = {0};
    FOR_EACH_PHI (phi, loop->header) {
        const Value *next = phi_operand_from(phi, loop_latch(loop));
        bool starts_constant = value_is(phi_operand_from(phi, loop_preheader(loop)), OP_CONSTANT);
        if (next->operand_count == 2 && operand(next, 0) == phi && value_is(operand(next, 1), OP_CONSTANT) &&
            (starts_constant || is_offset(next)))
            map_put_pointer(pass->arena, &decided, phi, phi);
    }
    simulation->size = loop_contents(loop).size;
    FOR_EACH (Block *, block, &loop->blocks)
        for (Value *value = block_first_after_phis(block); value; value = value->next) {
            bool has_decided = false, has_other = false;
            for (uint32_t i = 0; i < value->operand_count; i++) {
                const Value *input = operand(value, i);
                bool is_decided = map_get_pointer(&decided, input);
                has_decided |= is_decided;
                has_other |= !is_decided && !value_is(input, OP_CONSTANT) &&
                             !(is_offset(value) && loop_is_invariant(loop, input));
            }
            if (is_plain_access(value) && value->operation.space == SPACE_LOCAL &&
                !loop_is_invariant(loop, operand(value, 0))) {
                const Slot *slot = address_slot(operand(value, 0));
                simulation->indexes_slot |=
                    slot && slot->size <= MAX_SLOT_SIZE && map_get_pointer(&decided, operand(value, 0));
            }
            simulation->indexes_table |=
                value_is(value, OP_LOAD) && value->operation.space == SPACE_CONSTANT && has_decided;
            if (!has_decided || has_other || !(opcode_has(value_opcode(value), IS_PURE) || value_is(value, OP_BRANCH)))
                continue;
            map_put_pointer(pass->arena, &decided, value, value);
            simulation->size--;
        }
    simulation->starts_inner_loop = starts_inner_loop(loop, &decided);
}

Simulation simulate_loop(Pass *pass, const Loop *loop, uint32_t max_trips) {
    Simulation simulation = {0};
    FOR_EACH (Block *, block, &loop->blocks) {
        const Block *exit = block->loop == loop ? loop_exit_of(loop, block) : NULL;
        if (!exit || !block_dominates(block, loop_latch(loop))) continue;
        simulation.trips =
            bound_trips(loop, operand(block->last, 0), block->successors[0] == exit, max_trips, &simulation.is_exact);
        if (!simulation.trips) continue;
        simulation.exiting = block;
        estimate_savings(pass, loop, &simulation);
        break;
    }
    return simulation;
}
