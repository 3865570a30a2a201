/* Floating-point instructions and conversions. ir/evaluate.h does the rounding. */
#include <math.h>

#include "ir/evaluate.h"
#include "support/bits.h"
#include "tests/sm90/interpreter/state.h"

typedef struct FloatStep {
    Warp *warp;
    const MachineInstruction *instruction;
    MachineModifiers modifiers;
    Lanes sources[3], results;
} FloatStep;

static bool is_half(MachineType type) {
    return type == DATA_F16 || type == DATA_BF16;
}
static ValueType float_type(MachineType type) {
    return type == DATA_F64 ? IR_F64 : IR_F32;
}

/* `signs` has a bit set for each sign bit of the operand. A NaN keeps its sign in f64 and in F2F. */
static void read_source(FloatStep *step, unsigned index, uint64_t signs) {
    MachineOperand operand = step->instruction->sources[index];
    uint64_t *values = step->sources[index];
    read_lanes(step->warp, operand, signs >> 32 ? 2 : 1, values);
    for (unsigned lane = 0; operand.flags && lane < WARP_SIZE; lane++) {
        if (signs >> 32
                ? isnan(double_from_bits(values[lane]))
                : step->instruction->opcode == SM_F2F && signs == 1U << 31 && isnan(float_from_bits(values[lane])))
            continue;
        if (operand.flags & SM_LOW_HALVES) values[lane] = (values[lane] & 0xffff) * 0x10001;
        if (operand.flags & SM_HIGH_HALVES) values[lane] = (values[lane] >> 16) * 0x10001;
        if (operand.flags & SM_ABSOLUTE) values[lane] &= ~signs;
        if (operand.flags & SM_NEGATED) values[lane] ^= signs;
    }
}

static Operation operation_of(const FloatStep *step, Opcode opcode, ValueType type, ValueType source) {
    static const uint8_t roundings[] = {ROUND_NEAREST, ROUND_DOWN, ROUND_UP, ROUND_ZERO};
    unsigned flags =
        (step->modifiers.flags & MOD_FTZ ? FLAG_FLUSH : 0) | (step->modifiers.flags & MOD_SATURATE ? FLAG_SATURATE : 0);
    return (Operation){.opcode = opcode,
                       .type = type,
                       .source = source,
                       .rounding = roundings[step->modifiers.rounding],
                       .flags = flags};
}

static void apply(FloatStep *step, Operation operation) {
    evaluate_lanes(&operation, step->warp->enabled,
                   &(LaneOperands){step->results, step->sources[0], step->sources[1], step->sources[2]});
}

static uint64_t flush_half(uint64_t half) {
    return half & 0x7c00 ? half : half & 0x8000;
}

static uint64_t saturate_half(uint64_t half) {
    enum { ONE = 0x3c00, INFINITE = 0x7c00 };
    return half > INFINITE ? 0 : half > ONE ? ONE : half;
}

static void map_halves(const FloatStep *step, Lanes values, uint64_t (*map)(uint64_t)) {
    FOR_LANES(lane, step->warp->enabled)
    values[lane] = map(values[lane] & 0xffff) | map(values[lane] >> 16 & 0xffff) << 16;
}

static void apply_to_halves(FloatStep *step, Opcode opcode) {
    bool flushes = step->modifiers.flags & MOD_FTZ;
    for (unsigned i = 0; flushes && i < COUNT_OF(step->sources); i++) map_halves(step, step->sources[i], flush_half);
    unsigned flags = FLAG_PAIR | (step->modifiers.type == DATA_BF16 ? FLAG_BFLOAT : 0);
    apply(step, (Operation){.opcode = opcode, .type = IR_I32, .source = IR_I32, .flags = flags});
    if (flushes) map_halves(step, step->results, flush_half);
    if (step->modifiers.flags & MOD_SATURATE) map_halves(step, step->results, saturate_half);
}

static uint64_t widen_half(uint64_t bits, MachineType type) {
    Operation widen = {
        .opcode = OP_FROM_HALF, .type = IR_F32, .source = IR_I32, .flags = type == DATA_BF16 ? FLAG_BFLOAT : 0};
    return evaluate(&widen, (uint64_t[]){bits & 0xffff, 0, 0});
}

static uint64_t narrow_to_half(const FloatStep *step, uint64_t bits, ValueType source, MachineType type) {
    Operation narrow = operation_of(step, OP_TO_HALF, IR_I32, source);
    narrow.flags = type == DATA_BF16 ? FLAG_BFLOAT : 0;
    return evaluate(&narrow, (uint64_t[]){bits, 0, 0});
}

static double value_of(const FloatStep *step, uint64_t bits, MachineType type) {
    if (type == DATA_F64) return double_from_bits(bits);
    float value = float_from_bits(is_half(type) ? widen_half(bits, type) : bits);
    return step->modifiers.flags & MOD_FTZ && fabsf(value) < (type == DATA_F16 ? 0x1p-14F : 0x1p-126F)
               ? copysignf(0, value)
               : value;
}

/* DSETP.MIN and .MAX tell whether to take A. */
static uint32_t compare(const FloatStep *step, MachineType type, unsigned shift) {
    MachineFunction function = step->modifiers.function;
    uint32_t holds = 0;
    FOR_LANES(lane, step->warp->enabled) {
        double a = value_of(step, step->sources[0][lane] >> shift, type),
               b = value_of(step, step->sources[1][lane] >> shift, type);
        bool result = (function - FN_FALSE) >> (a < b ? 0 : a == b ? 1 : a > b ? 2 : 3) & 1;
        if (function == FN_MIN) result = !isnan(a) && (isnan(b) || a < b || (a == b && (signbit(a) || !signbit(b))));
        if (function == FN_MAX) result = !isnan(a) && (isnan(b) || a > b || (a == b && !signbit(a) && signbit(b)));
        holds |= (uint32_t)result << lane;
    }
    return holds;
}

static void compare_doubles(FloatStep *step) {
    uint32_t holds = compare(step, DATA_F64, 0), second = ~holds;
    if (step->modifiers.function == FN_MIN || step->modifiers.function == FN_MAX) {
        second = 0;
        FOR_LANES(lane, step->warp->enabled)
        second |= (uint32_t)(isnan(double_from_bits(step->sources[0][lane])) &&
                             isnan(double_from_bits(step->sources[1][lane])))
                  << lane;
    }
    write_comparison(step->warp, holds, second, step->instruction->sources[2]);
}

static void set_where(FloatStep *step, MachineType type, unsigned shift, uint64_t truth) {
    uint32_t holds = combine_predicate(step->warp, compare(step, type, shift), step->instruction->sources[2]);
    FOR_LANES(lane, step->warp->enabled)
    step->results[lane] = (shift ? step->results[lane] : 0) | (holds >> lane & 1 ? truth << shift : 0);
}

static void minimum_or_maximum(FloatStep *step, bool halves) {
    Warp *warp = step->warp;
    uint32_t enabled = warp->enabled, minimum = read_predicate(warp, step->instruction->sources[2]);
    for (unsigned i = 0; i < 2; i++) {
        warp->enabled = enabled & (i ? ~minimum : minimum);
        if (halves)
            apply_to_halves(step, i ? OP_HALF_MAX : OP_HALF_MIN);
        else
            apply(step, operation_of(step, i ? OP_FMAX : OP_FMIN, IR_F32, IR_F32));
    }
    warp->enabled = enabled;
    if (!(step->modifiers.flags & MOD_NAN)) return;
    step->modifiers.function = FN_NAN;
    for (unsigned shift = 0; shift < 32; shift += halves ? 16 : 32) {
        uint64_t mask = low_mask(halves ? 16 : 32);
        FOR_LANES(lane, compare(step, halves ? step->modifiers.type : DATA_F32, shift))
        step->results[lane] = (step->results[lane] & ~(mask << shift)) | mask >> 1 << shift;
    }
}

/* A scaled product is rounded once. */
static void multiply(FloatStep *step) {
    MachineFunction scale = step->modifiers.function;
    if (!scale) {
        apply(step, operation_of(step, OP_FMUL, IR_F32, IR_F32));
        return;
    }
    int exponent = scale <= FN_D2 ? (int)scale - FN_D8 - 3 : (int)scale - FN_M2 + 1;
    FOR_LANES(lane, step->warp->enabled) {
        double product =
            value_of(step, step->sources[0][lane], DATA_F32) * value_of(step, step->sources[1][lane], DATA_F32);
        step->sources[0][lane] = double_to_bits(ldexp(product, exponent));
    }
    apply(step, operation_of(step, OP_FLOAT_CONVERT, IR_F32, IR_F64));
    FOR_LANES(lane, step->warp->enabled)
    if (isnan(float_from_bits(step->results[lane]))) step->results[lane] = INT32_MAX;
}

static uint64_t transcendental(const FloatStep *step, uint64_t bits) {
    static const uint8_t opcodes[] = {
        [FN_EX2] = OP_EXP2_APPROX,  [FN_LG2] = OP_LOG2_APPROX,          [FN_RCP] = OP_RECIPROCAL_APPROX,
        [FN_RSQ] = OP_RSQRT_APPROX, [FN_RCP64H] = OP_RECIPROCAL_APPROX, [FN_RSQ64H] = OP_RSQRT_APPROX,
        [FN_SQRT] = OP_SQRT_APPROX, [FN_TANH] = OP_TANH_APPROX};
    MachineFunction function = step->modifiers.function;
    if (function == FN_SIN || function == FN_COS) {
        double angle = 2 * M_PI * remainder(float_from_bits(bits), 1);
        return isnan(angle) ? INT32_MAX : float_to_bits((float)(function == FN_SIN ? sin(angle) : cos(angle)));
    }
    unsigned shift = function == FN_RCP64H || function == FN_RSQ64H ? 32 : 0;
    ValueType type = shift ? IR_F64 : IR_F32;
    Operation operation = {
        .opcode = opcodes[function], .type = type, .source = type, .flags = function == FN_TANH ? 0 : FLAG_FLUSH};
    MachineType half = step->modifiers.type;
    uint64_t result = evaluate(&operation, (uint64_t[]){is_half(half) ? widen_half(bits, half) : bits << shift, 0, 0});
    return is_half(half) ? narrow_to_half(step, result, IR_F32, half) : result >> shift;
}

/* The hardware's bounds are not known exactly. These are ones within which the quick division is right. */
static uint32_t need_slow_division(const FloatStep *step) {
    uint32_t slow = 0;
    FOR_LANES(lane, step->warp->enabled) {
        int a = (int)(step->sources[0][lane] >> 23 & 0xff) - 127, b = (int)(step->sources[1][lane] >> 23 & 0xff) - 127;
        slow |= (uint32_t)(a <= -103 || a == 128 || b <= -126 || b >= 125 || a - b <= -125 || a - b >= 127) << lane;
    }
    return slow;
}

static bool is_signed(MachineType type) {
    return type == DATA_S8 || type == DATA_S16 || type == DATA_S32 || type == DATA_S64;
}
static unsigned integer_bits(MachineType type) {
    return type <= DATA_S8 ? 8 : type <= DATA_S16 ? 16 : 32 * sm_type_width(type);
}

static uint64_t from_integer(const FloatStep *step, uint64_t bits) {
    MachineType from = step->modifiers.source_type, to = step->modifiers.type;
    bits = is_signed(from) ? (uint64_t)sign_extend(bits, integer_bits(from)) : bits & low_mask(integer_bits(from));
    Operation convert = operation_of(step, is_signed(from) ? OP_S_TO_FLOAT : OP_U_TO_FLOAT,
                                     is_half(to) ? IR_F64 : float_type(to), IR_I64);
    uint64_t result = evaluate(&convert, (uint64_t[]){bits, 0, 0});
    return is_half(to) ? narrow_to_half(step, result, IR_F64, to) : result;
}

static uint64_t to_integer(const FloatStep *step, uint64_t bits) {
    MachineType from = step->modifiers.source_type, to = step->modifiers.type;
    unsigned width = integer_bits(to);
    if (isnan(value_of(step, bits, from))) return step->modifiers.flags & MOD_NAN ? 0 : (uint64_t)1 << (width - 1);
    Operation convert = operation_of(step, is_signed(to) ? OP_FLOAT_TO_S : OP_FLOAT_TO_U, IR_I64, float_type(from));
    uint64_t result = evaluate(&convert, (uint64_t[]){is_half(from) ? widen_half(bits, from) : bits, 0, 0});
    if (!is_signed(to)) return result < low_mask(width) ? result : low_mask(width);
    int64_t most = (int64_t)low_mask(width - 1), value = (int64_t)result;
    return value > most ? most : value < -most - 1 ? -most - 1 : value;
}

static uint64_t between_floats(const FloatStep *step, uint64_t bits, Opcode opcode, MachineType from) {
    MachineType to = step->modifiers.type;
    if (is_half(from)) bits = widen_half(bits, from);
    ValueType middle = float_type(is_half(to) ? from : to);
    Operation convert = operation_of(step, opcode, middle, float_type(from));
    if (opcode == OP_FROUND || middle != float_type(from)) bits = evaluate(&convert, (uint64_t[]){bits, 0, 0});
    return is_half(to) ? narrow_to_half(step, bits, middle, to) : bits;
}

static uint64_t convert(const FloatStep *step, unsigned lane) {
    uint64_t a = step->sources[0][lane], b = step->sources[1][lane];
    MachineType type = step->modifiers.type;
    switch (step->instruction->opcode) {
    case SM_MUFU: return transcendental(step, a);
    case SM_FSEL: return read_predicate(step->warp, step->instruction->sources[2]) >> lane & 1 ? a : b;
    case SM_F2I: return to_integer(step, a);
    case SM_F2F: return between_floats(step, a, OP_FLOAT_CONVERT, step->modifiers.source_type);
    case SM_FRND: return between_floats(step, a, OP_FROUND, type);
    case SM_F2FP: return narrow_to_half(step, a, IR_F32, type) << 16 | narrow_to_half(step, b, IR_F32, type);
    case SM_HADD2_F32: {
        Operation add = operation_of(step, OP_FADD, IR_F32, IR_F32);
        return evaluate(&add, (uint64_t[]){widen_half(a, DATA_F16), widen_half(b, DATA_F16), 0});
    }
    default: return from_integer(step, a);
    }
}

static uint64_t sign_bits(const MachineInstruction *instruction) {
    MachineOpcode opcode = instruction->opcode;
    MachineType type =
        opcode == SM_FRND || opcode == SM_MUFU ? instruction->modifiers.type : instruction->modifiers.source_type;
    if ((opcode >= SM_DADD && opcode <= SM_DSETP) || sm_type_width(type) == 2) return (uint64_t)1 << 63;
    return (opcode >= SM_HADD2 && opcode <= SM_HSET2) || is_half(type) ? 0x80008000 : 0x80000000;
}

static uint64_t half_truth(MachineModifiers modifiers) {
    return !(modifiers.flags & MOD_VARIANT) ? 0xffff : modifiers.type == DATA_BF16 ? 0x3f80 : 0x3c00;
}

bool execute_float(Warp *warp) {
    const MachineInstruction *instruction = warp->instruction;
    if (instruction->opcode < SM_FADD || instruction->opcode > SM_F2FP) return false;
    FloatStep step;
    step.warp = warp;
    step.instruction = instruction;
    step.modifiers = instruction->modifiers;
    for (unsigned i = 0; i < COUNT_OF(step.sources); i++) read_source(&step, i, sign_bits(instruction));
    MachineType type = step.modifiers.type;
    MachineOperand predicate = instruction->sources[2];
    switch (instruction->opcode) {
    case SM_FADD: apply(&step, operation_of(&step, OP_FADD, IR_F32, IR_F32)); break;
    case SM_FMUL: multiply(&step); break;
    case SM_FFMA: apply(&step, operation_of(&step, OP_FMA, IR_F32, IR_F32)); break;
    case SM_DADD: apply(&step, operation_of(&step, OP_FADD, IR_F64, IR_F64)); break;
    case SM_DMUL: apply(&step, operation_of(&step, OP_FMUL, IR_F64, IR_F64)); break;
    case SM_DFMA: apply(&step, operation_of(&step, OP_FMA, IR_F64, IR_F64)); break;
    case SM_HADD2: apply_to_halves(&step, OP_HALF_ADD); break;
    case SM_HMUL2: apply_to_halves(&step, OP_HALF_MUL); break;
    case SM_HFMA2:
    case SM_HFMA2_MMA: apply_to_halves(&step, OP_HALF_FMA); break;
    case SM_FMNMX: minimum_or_maximum(&step, false); break;
    case SM_HMNMX2: minimum_or_maximum(&step, true); break;
    case SM_FSET: set_where(&step, DATA_F32, 0, float_to_bits(1)); break;
    case SM_HSET2:
        for (unsigned shift = 0; shift < 32; shift += 16) set_where(&step, type, shift, half_truth(step.modifiers));
        break;
    case SM_FSETP: {
        uint32_t holds = compare(&step, DATA_F32, 0);
        write_comparison(warp, holds, ~holds, predicate);
        return true;
    }
    case SM_DSETP: compare_doubles(&step); return true;
    case SM_HSETP2: write_comparison(warp, compare(&step, type, 0), compare(&step, type, 16), predicate); return true;
    case SM_FCHK: write_predicate(warp, instruction->results[0], need_slow_division(&step)); return true;
    default: FOR_LANES(lane, warp->enabled) step.results[lane] = convert(&step, lane);
    }
    write_lanes(warp, instruction->results[0], step.results);
    return true;
}
