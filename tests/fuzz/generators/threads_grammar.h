/* The expressions and the simple statements of the `threads` generator. */
#pragma once

#include "tests/fuzz/generators/writer.h"

/* What a rule needs: values that differ between warps or lanes, or control flow that a whole warp or block follows. */
enum { PER_WARP = 1, PER_LANE = 2, WHOLE_WARP = 4, WHOLE_BLOCK = 8, SHARED_MEMORY = 16 };

/* $u $i $U $I $f $d $c are expressions: unsigned, int, their 64-bit forms, float, double and bool. $s is a small int,
 * $p points at eight words of the thread's own, $S is a statement and $T one that threads take together.
 * @# numbers a variable, @k is a loop counter, and @u @U @f @d are literals. */
extern const Symbol threads_grammar[128];
