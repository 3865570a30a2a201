/* Interval arithmetic. Each result is widened by more than any rounding or flushing could move it. */
#include "ir/analysis/values/float_range.h"

#include "ir/analysis/values/range.h"

#include <math.h>

double constant_number(const Value *constant) {
    return value_type(constant) == IR_F32 ? float_from_bits((uint32_t)constant->bits)
                                          : double_from_bits(constant->bits);
}

static FloatRange rounded(double a, double b) {
    const double slack = 0x1p-22, tiny = 0x1p-120, huge = 0x1p120;
    double low = a < b ? a : b, high = a < b ? b : a;
    return (FloatRange){low - fabs(low) * slack - tiny, high + fabs(high) * slack + tiny, -huge < low && high < huge};
}

FloatRange value_float_range(const Value *value, unsigned depth) {
    Opcode opcode = value_opcode(value);
    if (opcode == OP_CONSTANT)
        return (FloatRange){constant_number(value), constant_number(value), isfinite(constant_number(value))};
    if (!depth || value_has_flag(value, FLAG_SATURATE)) return (FloatRange){0};
    if (opcode == OP_S_TO_FLOAT || opcode == OP_U_TO_FLOAT) {
        if (value->operation.source != IR_I32) return (FloatRange){0};
        Range integers = value_range_within(operand(value, 0), depth - 1);
        return opcode == OP_U_TO_FLOAT && integers.low < 0 ? rounded(0, UINT32_MAX)
                                                           : rounded((double)integers.low, (double)integers.high);
    }
    bool has_constant = (opcode == OP_FMUL || opcode == OP_FADD || opcode == OP_FSUB || opcode == OP_FDIV) &&
                        value_is(operand(value, 1), OP_CONSTANT);
    if (!has_constant && opcode != OP_FABS && opcode != OP_FLOAT_CONVERT) return (FloatRange){0};
    FloatRange a = value_float_range(operand(value, 0), depth - 1);
    double b = has_constant ? constant_number(operand(value, 1)) : 1;
    if (!a.is_known || !(fabs(b) > 0x1p-120 && fabs(b) < 0x1p120)) return (FloatRange){0};
    switch (opcode) {
    case OP_FADD: return rounded(a.low + b, a.high + b);
    case OP_FSUB: return rounded(a.low - b, a.high - b);
    case OP_FDIV: return rounded(a.low / b, a.high / b);
    case OP_FABS: return a.low >= 0 ? rounded(a.low, a.high) : rounded(0, -a.low > a.high ? -a.low : a.high);
    default: return rounded(a.low * b, a.high * b);
    }
}
