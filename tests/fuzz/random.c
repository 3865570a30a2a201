/* Random numbers that favour boundaries. */
#include "tests/fuzz/random.h"

#include <float.h>
#include <math.h>

#include "support/bits.h"

uint64_t random_integer(Random *random, unsigned width) {
    uint64_t number;
    switch (random_below(random, 6)) {
    case 0: number = random_below(random, 3); break;
    case 1: number = random_below(random, 66); break;
    case 2: number = (uint64_t)1 << PICK_OF(random, 7, 8, 15, 16, 31, 32, 63); break;
    case 3: number = (uint64_t)1 << random_below(random, width); break;
    default: return random_bits(random) & low_mask(width);
    }
    if (one_in(random, 3)) number += PICK_OF(random, -1, -1, 1);
    return (one_in(random, 4) ? -number : number) & low_mask(width);
}

uint64_t random_float(Random *random, unsigned width, bool wild) {
    static const double boundaries[] = {0,        0,       1,       1,        2,       0.5,          1.5,
                                        2.5,      0x1p24,  0x1p31,  0x1p32,   0x1p63,  0x1p64,       INFINITY,
                                        NAN,      FLT_MAX, FLT_MIN, DBL_MAX,  DBL_MIN, FLT_TRUE_MIN, DBL_TRUE_MIN,
                                        0x1p-127, 0x1p127, 0x1p126, 0x1p-1023};
    if (wild && one_in(random, 4)) return random_bits(random) & low_mask(width);
    double number =
        wild && one_in(random, 2) ? PICK(random, boundaries) : (double)(random_bits(random) >> 11) * 0x1p-51;
    if (one_in(random, 3)) number = -number;
    return width == 32 ? float_to_bits((float)number) : double_to_bits(number);
}
