/* The value of each pure operation, as the GPU computes it. Constant folding and the emulator share it. */
#pragma once

#include "ir/operation/operation.h"

/* For an operation that IS_PURE and not IS_ON_DEVICE. Operands and result are bits, zero-extended.
 * One that IS_APPROXIMATE gives a result within the hardware's error bound, but not the hardware's bits. */
uint64_t evaluate(const Operation *operation, const uint64_t *operands);

/* Arrays with an element for each lane. An operand that the operation lacks is any readable array, and the result
 * may be one of the operands. */
typedef struct LaneOperands {
    uint64_t *result;
    const uint64_t *a, *b, *c;
} LaneOperands;

/* The same for each lane whose bit is set in `lanes`. */
void evaluate_lanes(const Operation *operation, uint32_t lanes, const LaneOperands *operands);
