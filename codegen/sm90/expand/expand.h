/* Rewrites the IR operations that sm_90 has no instruction for into ones that it has. */
#pragma once

#include "ir/ir.h"

/* Marks the accesses of a retry loop in which some lane always succeeds, so that it need not yield. */
enum { FLAG_LOCK_FREE = 1 << 15 };

/* Removes divisions, remainders, roots, 64-bit high products, approximations that keep denormals, conversions between
 * float types that flush them, the atomics that the hardware lacks, and indirect calls. It may append functions:
 * built-in ones without branches, for rare operands, and dispatchers that expect function addresses to rise with the
 * functions' indices. */
void expand_operations(Module *module);
