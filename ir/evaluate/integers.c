/* Integer and bit operations, and the evaluator's entry points. A signed operand is moved to the top of 64 bits or
 * extended to them, so that one expression serves both widths. */
#include "ir/evaluate/lanes.h"

#define EACH_INTEGER(expression) EACH_LANE((uint64_t)(expression)&mask)

/* Division by zero is unspecified; all ones is what the hardware mostly gives. */
static uint64_t divide_signed(int64_t a, int64_t b) {
    return b == 0 ? UINT64_MAX : b == -1 ? -(uint64_t)a : (uint64_t)(a / b);
}

static uint64_t remainder_signed(int64_t a, int64_t b) {
    return b == 0 ? UINT64_MAX : b == -1 ? 0 : (uint64_t)(a % b);
}

static uint32_t dot_product(uint64_t a, uint64_t b, bool is_signed) {
    int32_t sum = 0;
    for (unsigned byte = 0; byte < 4; byte++, a >>= 8, b >>= 8)
        sum += is_signed ? (int8_t)a * (int8_t)b : (uint8_t)a * (uint8_t)b;
    return (uint32_t)sum;
}

static unsigned funnel_count(const Operation *operation, uint64_t count) {
    return operation->flags & FLAG_SATURATE && count >= 32 ? 32 : count % 32;
}

/* Each nibble of the selector picks one of eight bytes; its top bit asks for that byte's sign instead. */
static uint32_t permute(uint64_t bytes, uint64_t selector) {
    uint32_t result = 0;
    for (unsigned shift = 0; shift < 32; shift += 8, selector >>= 4) {
        uint8_t byte = (uint8_t)(bytes >> 8 * (selector & 7));
        if (selector & 8) byte = byte & 0x80 ? 0xff : 0;
        result |= (uint32_t)byte << shift;
    }
    return result;
}

static uint64_t reverse_bits(uint64_t bits) {
    bits = (bits & 0x5555555555555555U) << 1 | (bits >> 1 & 0x5555555555555555U);
    bits = (bits & 0x3333333333333333U) << 2 | (bits >> 2 & 0x3333333333333333U);
    bits = (bits & 0x0f0f0f0f0f0f0f0fU) << 4 | (bits >> 4 & 0x0f0f0f0f0f0f0f0fU);
    return __builtin_bswap64(bits);
}

void evaluate_lanes(const Operation *operation, uint32_t lanes, const LaneOperands *operands) {
    const unsigned width = operation->type == IR_I64 ? 64 : 32;
    const unsigned headroom = operation->source == IR_I64 ? 0 : 32;
    const uint64_t mask = low_mask(width);

    switch (operation->opcode) {
    case OP_SELECT: EACH_LANE(a ? b : c);
    case OP_POINTER_ADD:
    case OP_ADD: EACH_INTEGER(a + b);
    case OP_SUB: EACH_INTEGER(a - b);
    case OP_MUL: EACH_INTEGER(a * b);
    case OP_MUL_HIGH_S: EACH_INTEGER((__int128)sign_extend(a, width) * sign_extend(b, width) >> width);
    case OP_MUL_HIGH_U: EACH_INTEGER((unsigned __int128)a * b >> width);
    case OP_MUL_WIDE_S: EACH_LANE((uint64_t)(sign_extend(a, 32) * sign_extend(b, 32)));
    case OP_MUL_WIDE_U: EACH_LANE(a * b);
    case OP_DIV_S: EACH_INTEGER(divide_signed(sign_extend(a, width), sign_extend(b, width)));
    case OP_DIV_U: EACH_LANE(b ? a / b : mask);
    case OP_REM_S: EACH_INTEGER(remainder_signed(sign_extend(a, width), sign_extend(b, width)));
    case OP_REM_U: EACH_LANE(b ? a % b : mask);
    case OP_MIN_S: EACH_LANE(sign_extend(a, width) < sign_extend(b, width) ? a : b);
    case OP_MIN_U: EACH_LANE(a < b ? a : b);
    case OP_MAX_S: EACH_LANE(sign_extend(a, width) > sign_extend(b, width) ? a : b);
    case OP_MAX_U: EACH_LANE(a > b ? a : b);
    case OP_ABS: EACH_INTEGER(sign_extend(a, width) < 0 ? -a : a);
    case OP_DOT4_S: EACH_INTEGER(dot_product(a, b, true) + c);
    case OP_DOT4_U: EACH_INTEGER(dot_product(a, b, false) + c);

    case OP_AND: EACH_LANE(a & b);
    case OP_OR: EACH_LANE(a | b);
    case OP_XOR: EACH_LANE(a ^ b);
    case OP_SHL: EACH_INTEGER(b < 64 ? a << b : 0);
    case OP_SHR_S: EACH_INTEGER(sign_extend(a, width) >> (b < 64 ? b : 63));
    case OP_SHR_U: EACH_LANE(b < 64 ? a >> b : 0);
    case OP_FUNNEL_LEFT: EACH_LANE((b << 32 | a) << funnel_count(operation, c) >> 32);
    case OP_FUNNEL_RIGHT: EACH_INTEGER((b << 32 | a) >> funnel_count(operation, c));
    case OP_PERMUTE: EACH_LANE(permute(b << 32 | a, c));
    case OP_POPCOUNT: EACH_INTEGER(__builtin_popcountll(a));
    case OP_LEADING_ZEROS: EACH_LANE((a ? (unsigned)__builtin_clzll(a) : 64) - headroom);
    case OP_REVERSE_BITS: EACH_LANE(reverse_bits(a) >> (64 - width));

    case OP_EQ: EACH_LANE(a == b);
    case OP_NE: EACH_LANE(a != b);
    case OP_LT_S: EACH_LANE((int64_t)(a << headroom) < (int64_t)(b << headroom));
    case OP_LE_S: EACH_LANE((int64_t)(a << headroom) <= (int64_t)(b << headroom));
    case OP_LT_U: EACH_LANE(a < b);
    case OP_LE_U: EACH_LANE(a <= b);

    case OP_EXTEND_S: EACH_LANE((uint64_t)sign_extend(a, 32));
    case OP_BITCAST:
    case OP_EXTEND_U: EACH_LANE(a);
    case OP_TRUNCATE: EACH_LANE((uint32_t)a);
    case OP_SIGN_EXTEND8: EACH_INTEGER(sign_extend(a, 8));
    case OP_SIGN_EXTEND16: EACH_INTEGER(sign_extend(a, 16));
    case OP_PACK: EACH_LANE(b << 32 | a);
    default: evaluate_floats(operation, lanes, operands);
    }
}

uint64_t evaluate(const Operation *operation, const uint64_t *operands) {
    uint64_t result = 0, padded[3] = {0};
    const char *shape = opcode_table[operation->opcode].shape + 2;
    for (size_t i = 0; i < COUNT_OF(padded) && shape[i]; i++) padded[i] = operands[i];
    evaluate_lanes(operation, 1, &(LaneOperands){&result, &padded[0], &padded[1], &padded[2]});
    return result;
}
