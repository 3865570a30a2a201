/* The distance from a counter's start to its limit is taken as a linear form, in which a thread's own index often
 * cancels: `for (j = i - radius; j <= i + radius; j++)` has the bound `radius`. */
#include "passes/loops/bounds.h"

#include "ir/analysis/values/linear.h"
#include "passes/edit/edges.h"

#include <stdlib.h>

enum { MAX_STEPS = 64, MAX_COEFFICIENT = 1 << 16 };

static bool is_steady_within(const Value *value, int *steps_left) {
    Opcode opcode = value_opcode(value);
    if (value_is_floating(value)) return true;
    if (--*steps_left < 0 || opcode_has(opcode, IS_PER_THREAD) || (opcode >= OP_BLOCK_X && opcode <= OP_BLOCK_Z))
        return false;
    if (!opcode_has(opcode, IS_PURE) && opcode != OP_LOAD && opcode != OP_EXTRACT) return false;
    for (uint32_t i = 0; i < value->operand_count; i++)
        if (!is_steady_within(operand(value, i), steps_left)) return false;
    return true;
}

bool is_steady(const Value *value) {
    return is_steady_within(value, &(int){MAX_STEPS});
}

static bool adds_constant_to(const Value *sum, const Value *value) {
    return value_is(sum, OP_ADD) && operand(sum, 0) == value && value_is(operand(sum, 1), OP_CONSTANT);
}

Bound find_bound(const Loop *loop) {
    Counter counter;
    if (!find_counter(loop, &counter) || counter.other) return (Bound){0};
    const Value *tested = counter.tested, *phi = value_is(tested, OP_PHI) ? tested : operand(tested, 0);
    if (!value_is(phi, OP_PHI) || phi->block != loop->header) return (Bound){0};
    const Value *next = phi_operand_from(phi, loop_latch(loop));
    if (!adds_constant_to(next, phi) || (tested != phi && !adds_constant_to(tested, phi))) return (Bound){0};

    int64_t step = constant_signed(operand(next, 1));
    uint64_t direction = step < 0 ? UINT64_MAX : 1;
    Linear distance;
    if (!linear_difference(counter.limit, phi_operand_from(phi, loop_preheader(loop)), &distance) ||
        distance.count != 1)
        return (Bound){0};
    if (tested != phi) distance.constant -= (uint64_t)constant_signed(operand(tested, 1));
    bool is_inclusive = counter.relation == OP_LE_S || counter.relation == OP_LE_U;
    Bound bound = {.value = (Value *)distance.addends[0].value,
                   .offset = (int32_t)(direction * distance.constant + is_inclusive),
                   .factor = (int32_t)(direction * distance.addends[0].factor),
                   .stride = (int32_t)(direction * (uint64_t)step)};
    bool is_modest = llabs(bound.offset) <= MAX_COEFFICIENT && bound.factor > 0 && bound.factor <= MAX_COEFFICIENT &&
                     bound.stride > 0 && bound.stride <= MAX_COEFFICIENT;
    return is_modest && is_steady(bound.value) ? bound : (Bound){0};
}

static int64_t divide_up(int64_t dividend, int64_t divisor) {
    return dividend / divisor + (dividend % divisor > 0);
}

int64_t bound_trips(const Bound *bound, int64_t value) {
    int64_t distance = bound->offset + bound->factor * value;
    return 1 + (distance > 0 ? divide_up(distance, bound->stride) : 0);
}

int64_t bound_for_trips(const Bound *bound, int64_t trips) {
    return divide_up((trips - 2) * bound->stride + 1 - bound->offset, bound->factor);
}
