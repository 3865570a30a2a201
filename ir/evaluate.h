/* The value of each pure operation, as the GPU computes it. Constant folding and the emulator share it. */
#pragma once

#include "ir/operation.h"

/* For an operation that IS_PURE and not IS_ON_DEVICE. Operands and result are bits, zero-extended. */
uint64_t evaluate(const Operation *operation, const uint64_t *operands);
