/* Operations on f32 and f64. The host's IEEE arithmetic does the rounding, in the operation's mode; this file adds
 * what the GPU does differently: which NaN comes out, flushed denormals and saturating conversions. */
#include "ir/evaluate/lanes.h"

#include <fenv.h>
#include <float.h>
#include <math.h>

static const uint32_t SINGLE_SIGN = 0x80000000U, SINGLE_EXPONENT = 0x7f800000U;
static const uint64_t DOUBLE_SIGN = 0x8000000000000000U, DOUBLE_QUIET = 0x0008000000000000U,
                      DOUBLE_NAN = 0xfff8000000000000U, HIGH_WORD = 0xffffffff00000000U;

static inline uint32_t flush(uint32_t bits, unsigned flags) {
    return flags & FLAG_FLUSH && !(bits & SINGLE_EXPONENT) ? bits & SINGLE_SIGN : bits;
}

/* Single precision has one NaN. */
static inline uint32_t single_result(float number, unsigned flags) {
    if (flags & FLAG_SATURATE) number = (float)float_saturate(number);
    return isnan(number) ? SINGLE_NAN : flush(float_to_bits(number), flags);
}

/* Double precision passes an operand's NaN on, quieted. The operands come in their order of precedence. */
static inline uint64_t double_result(double number, double first, double second, double third) {
    if (!isnan(number)) return double_to_bits(number);
    double operand = isnan(first) ? first : isnan(second) ? second : third;
    return isnan(operand) ? double_to_bits(operand) | DOUBLE_QUIET : DOUBLE_NAN;
}

#define READ_SINGLE(bits) float_from_bits(flush((uint32_t)(bits), flags))
#define READ_EITHER(bits) (operation->source == IR_F64 ? double_from_bits(bits) : READ_SINGLE(bits))
#define EACH_SINGLE(expression) EACH_LANE_AS(float, READ_SINGLE, single_result((float)(expression), flags))
#define EACH_DOUBLE(expression, ...) EACH_LANE_AS(double, double_from_bits, double_result(expression, __VA_ARGS__))
#define EACH_FLOAT(expression) EACH_LANE_AS(double, READ_EITHER, expression)

/* Flushing asks whether a result would be denormal if its precision did not shrink, which twice the result shows. */
static float flush_boundary(float result, float doubled) {
    return fabsf(result) == FLT_MIN && fabsf(doubled) < 2 * FLT_MIN ? copysignf(0, result) : result;
}

#define EACH_SCALABLE(result, doubled) EACH_SINGLE((flags & FLAG_FLUSH) ? flush_boundary(result, doubled) : (result))

/* The reciprocal of a divisor above 2^126 is flushed. */
static float divide_approximately(float a, float b) {
    return fabsf(b) > 0x1p126F ? a * copysignf(0, b) : a / b;
}

static void evaluate_singles(const Operation *operation, uint32_t lanes, const LaneOperands *operands) {
    const unsigned flags = operation->flags;
    switch (operation->opcode) {
    case OP_FADD: EACH_SINGLE(a + b);
    case OP_FSUB: EACH_SINGLE(a - b);
    case OP_FMUL: EACH_SCALABLE(a * b, 2 * a * b);
    case OP_FMA: EACH_SCALABLE(fmaf(a, b, c), fmaf(2 * a, b, 2 * c));
    case OP_FDIV_FULL:
    case OP_FDIV: EACH_SCALABLE(a / b, 2 * a / b);
    case OP_RECIPROCAL_APPROX:
    case OP_FRECIPROCAL: EACH_SCALABLE(1 / a, 2 / a);
    case OP_SQRT_APPROX:
    case OP_FSQRT: EACH_SINGLE(sqrtf(a));
    case OP_FROUND: EACH_SINGLE(nearbyintf(a));
    case OP_FNEG: EACH_SINGLE(-a);
    case OP_FABS: EACH_SINGLE(fabsf(a));
    case OP_FMIN: EACH_SINGLE(float_is_below(a, b) ? a : b);
    case OP_FMAX: EACH_SINGLE(float_is_above(a, b) ? a : b);
    case OP_COPY_SIGN: EACH_LANE((a & ~SINGLE_SIGN) | (b & SINGLE_SIGN));
    case OP_FDIV_APPROX: EACH_SINGLE(divide_approximately(a, b));
    case OP_RSQRT_APPROX: EACH_SINGLE(1 / sqrt((double)a));
    case OP_EXP2_APPROX: EACH_SINGLE(exp2f(a));
    case OP_LOG2_APPROX: EACH_SINGLE(log2f(a));
    case OP_SIN_APPROX: EACH_SINGLE(sinf(a));
    case OP_COS_APPROX: EACH_SINGLE(cosf(a));
    case OP_TANH_APPROX: EACH_SINGLE(tanhf(a));
    default: evaluate_halves(operation, lanes, operands);
    }
}

/* The coarse approximations read and write the high word alone, and know no denormals. */
static double coarsen(double number) {
    return fabs(number) < 0x1p-1022 ? copysign(0, number) : double_from_bits(double_to_bits(number) & HIGH_WORD);
}

static uint64_t coarse_result(double number) {
    return isnan(number) ? (uint64_t)SINGLE_NAN << 32 : double_to_bits(coarsen(number));
}

static void evaluate_doubles(const Operation *operation, uint32_t lanes, const LaneOperands *operands) {
    const unsigned flags = operation->flags;
    const bool is_coarse = flags & FLAG_FLUSH;
    switch (operation->opcode) {
    case OP_FADD: EACH_DOUBLE(a + b, b, a, a);
    case OP_FSUB: EACH_DOUBLE(a - b, b, a, a);
    case OP_FMUL: EACH_DOUBLE(a * b, b, a, a);
    case OP_FMA: EACH_DOUBLE(fma(a, b, c), b, c, a);
    case OP_FDIV: EACH_DOUBLE(a / b, a, b, b);
    case OP_FRECIPROCAL: EACH_DOUBLE(1 / a, a, a, a);
    case OP_FSQRT: EACH_DOUBLE(sqrt(a), a, a, a);
    case OP_FROUND: EACH_DOUBLE(nearbyint(a), a, a, a);
    case OP_FNEG: EACH_DOUBLE(-a, a, a, a);
    case OP_FABS: EACH_DOUBLE(fabs(a), a, a, a);
    case OP_FMIN: EACH_DOUBLE(float_is_below(a, b) ? a : b, b, a, a);
    case OP_FMAX: EACH_DOUBLE(float_is_above(a, b) ? a : b, b, a, a);
    case OP_COPY_SIGN: EACH_LANE((a & ~DOUBLE_SIGN) | (b & DOUBLE_SIGN));
    case OP_RECIPROCAL_APPROX: EACH_FLOAT(coarse_result(1 / coarsen(a)));
    case OP_RSQRT_APPROX:
        EACH_FLOAT(is_coarse ? coarse_result(1 / sqrt(coarsen(a))) : double_result(1 / sqrt(a), a, a, a));
    default: evaluate_halves(operation, lanes, operands);
    }
}

/* A NaN converts to 0 where both types have 32 bits, and otherwise to the top bit alone. */
static uint64_t float_to_integer(const Operation *operation, double number, bool is_signed) {
    unsigned width = value_type_bits(operation->type);
    uint64_t top = (uint64_t)1 << (width - 1), mask = low_mask(width);
    if (isnan(number)) return width == 32 && operation->source == IR_F32 ? 0 : top;
    double whole = operation->rounding == ROUND_ZERO ? number : nearbyint(number), limit = (double)top;
    if (is_signed) return whole >= limit ? top - 1 : whole <= -limit ? top : (uint64_t)(int64_t)whole & mask;
    if (whole >= 2 * limit) return mask;
    return whole >= 0x1p63 ? (uint64_t)(int64_t)(whole / 2) * 2 : whole > 0 ? (uint64_t)(int64_t)whole : 0;
}

/* A compiler's own conversion from 64 unsigned bits is right only when it rounds to nearest. */
static uint64_t integer_to_float(const Operation *operation, uint64_t bits, bool is_signed) {
    int64_t number = is_signed ? sign_extend(bits, value_type_bits(operation->source)) : (int64_t)bits;
    int scale = !is_signed && number < 0 ? 2 : 1;
    if (scale == 2) number = (int64_t)(bits >> 1 | (bits & 1));
    if (operation->type == IR_F64) return double_to_bits((double)number * scale);
    return float_to_bits((float)number * (float)scale);
}

/* Between the two widths a NaN keeps its sign and the top of its payload. Clamping or flushing an f32 does not. */
static uint64_t convert_float(const Operation *operation, uint64_t bits) {
    unsigned flags = operation->flags & (FLAG_FLUSH | FLAG_SATURATE);
    if (operation->source == IR_F32) {
        if (flags) bits = single_result(READ_SINGLE(bits), flags);
        return operation->type == IR_F32 ? bits : double_to_bits(float_from_bits((uint32_t)bits));
    }
    double number = flags & FLAG_SATURATE ? float_saturate(double_from_bits(bits)) : double_from_bits(bits);
    if (operation->type == IR_F64) return double_to_bits(number);
    if (!(flags & FLAG_FLUSH)) return float_to_bits((float)number);
    return flush(float_to_bits(flush_boundary((float)number, (float)(2 * number))), flags);
}

/* Comparisons and conversions, which serve both widths. Every f32 is exactly a double. */
static void evaluate_either(const Operation *operation, uint32_t lanes, const LaneOperands *operands) {
    const unsigned flags = operation->flags;
    switch (operation->opcode) {
    case OP_FEQ: EACH_FLOAT(a == b);
    case OP_FNE_UNORDERED: EACH_FLOAT(a != b);
    case OP_FNE: EACH_FLOAT(a < b || a > b);
    case OP_FEQ_UNORDERED: EACH_FLOAT(!(a < b || a > b));
    case OP_FLT: EACH_FLOAT(a < b);
    case OP_FLE_UNORDERED: EACH_FLOAT(!(a > b));
    case OP_FLE: EACH_FLOAT(a <= b);
    case OP_FLT_UNORDERED: EACH_FLOAT(!(a >= b));
    case OP_FORDERED: EACH_FLOAT(!isunordered(a, b));
    case OP_FUNORDERED: EACH_FLOAT(isunordered(a, b));
    case OP_FLOAT_CONVERT: EACH_LANE(convert_float(operation, a));
    case OP_FLOAT_TO_S: EACH_FLOAT(float_to_integer(operation, a, true));
    case OP_FLOAT_TO_U: EACH_FLOAT(float_to_integer(operation, a, false));
    case OP_S_TO_FLOAT: EACH_LANE(integer_to_float(operation, a, true));
    case OP_U_TO_FLOAT: EACH_LANE(integer_to_float(operation, a, false));
    default: (operation->type == IR_F64 ? evaluate_doubles : evaluate_singles)(operation, lanes, operands);
    }
}

/* The arithmetic cannot move across the changes of mode, because it reads and writes memory between them. */
void evaluate_floats(const Operation *operation, uint32_t lanes, const LaneOperands *operands) {
    static const int modes[] = {[ROUND_ZERO] = FE_TOWARDZERO, [ROUND_DOWN] = FE_DOWNWARD, [ROUND_UP] = FE_UPWARD};
    if (operation->rounding) fesetround(modes[operation->rounding]);
    evaluate_either(operation, lanes, operands);
    if (operation->rounding) fesetround(FE_TONEAREST);
}
