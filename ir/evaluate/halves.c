/* Operations on 16-bit floats. Each is computed as a double that is exact or rounded to odd, so that the one rounding
 * to 16 bits is the correct one. */
#include "ir/evaluate/lanes.h"

#include <math.h>

enum { HALF_SIGN = 0x8000, HALF_NAN = 0x7fff };

typedef struct HalfFormat {
    int fraction_bits, bias;
    uint32_t infinity;
} HalfFormat;

static HalfFormat format_of(const Operation *operation) {
    return operation->flags & FLAG_BFLOAT ? (HalfFormat){7, 127, 0x7f80} : (HalfFormat){10, 15, 0x7c00};
}

static double decode(HalfFormat format, uint64_t bits) {
    uint32_t magnitude = bits & (HALF_SIGN - 1), unit = 1U << format.fraction_bits;
    int exponent = magnitude < unit ? 1 : (int)(magnitude / unit);
    double number = ldexp(magnitude - (exponent - 1) * unit, exponent - format.bias - format.fraction_bits);
    if (magnitude >= format.infinity) number = magnitude == format.infinity ? INFINITY : NAN;
    return bits & HALF_SIGN ? -number : number;
}

/* Rounds in the host's current mode, which is `rounding`. */
static uint32_t encode(HalfFormat format, double number, Rounding rounding) {
    if (isnan(number)) return HALF_NAN;
    uint32_t sign = signbit(number) ? HALF_SIGN : 0;
    if (isinf(number)) return sign | format.infinity;
    int least = 1 - format.bias, exponent = number == 0 || ilogb(number) < least ? least : ilogb(number);
    double units = fabs(nearbyint(ldexp(number, format.fraction_bits - exponent)));
    uint32_t magnitude = ((uint32_t)(exponent - least) << format.fraction_bits) + (uint32_t)units;
    if (magnitude < format.infinity) return sign | magnitude;
    bool rounds_away = rounding == ROUND_NEAREST || rounding == (sign ? ROUND_DOWN : ROUND_UP);
    return sign | (format.infinity - !rounds_away);
}

/* Knuth's two-sum finds what the addition lost. */
static double add_rounding_to_odd(double a, double b) {
    double sum = a + b, part = sum - a, lost = (a - (sum - part)) + (b - part);
    if (!isfinite(sum) || lost == 0 || double_to_bits(sum) & 1) return sum;
    return nextafter(sum, copysign(INFINITY, lost));
}

static double compute(Opcode opcode, double a, double b, double c) {
    switch (opcode) {
    case OP_HALF_ADD: return add_rounding_to_odd(a, b);
    case OP_HALF_SUB: return add_rounding_to_odd(a, -b);
    case OP_HALF_MUL: return a * b;
    case OP_HALF_FMA: return add_rounding_to_odd(a * b, c);
    case OP_HALF_MIN: return float_is_below(a, b) ? a : b;
    default: return float_is_above(a, b) ? a : b;
    }
}

static uint32_t arithmetic(const Operation *operation, uint64_t a, uint64_t b, uint64_t c) {
    HalfFormat format = format_of(operation);
    uint32_t result = 0;
    for (unsigned shift = 0; shift < (operation->flags & FLAG_PAIR ? 32U : 16U); shift += 16) {
        double number = compute(operation->opcode, decode(format, a >> shift), decode(format, b >> shift),
                                decode(format, c >> shift));
        if (operation->flags & FLAG_SATURATE) number = float_saturate(number);
        result |= encode(format, number, ROUND_NEAREST) << shift;
    }
    return result;
}

static uint32_t to_half(const Operation *operation, uint64_t bits) {
    double number = operation->source == IR_F64 ? double_from_bits(bits) : float_from_bits((uint32_t)bits);
    HalfFormat format = format_of(operation);
    if (operation->source == IR_F32 || !isnan(number)) return encode(format, number, operation->rounding);
    /* A double's NaN keeps its sign and the top of its payload. */
    uint32_t payload = (uint32_t)((bits & low_mask(52)) >> (52 - format.fraction_bits));
    return (uint32_t)(bits >> 48 & HALF_SIGN) | format.infinity | 1U << (format.fraction_bits - 1) | payload;
}

static uint32_t from_half(const Operation *operation, uint64_t bits) {
    if (operation->flags & FLAG_BFLOAT) return (uint32_t)bits << 16;
    double number = decode(format_of(operation), bits);
    return isnan(number) ? SINGLE_NAN : float_to_bits((float)number);
}

void evaluate_halves(const Operation *operation, uint32_t lanes, const LaneOperands *operands) {
    switch (operation->opcode) {
    case OP_TO_HALF: EACH_LANE(to_half(operation, a));
    case OP_TO_HALF_PAIR: EACH_LANE(to_half(operation, a) << 16 | to_half(operation, b));
    case OP_FROM_HALF: EACH_LANE(from_half(operation, a));
    default: EACH_LANE(arithmetic(operation, a, b, c));
    }
}
