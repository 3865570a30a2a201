/* Integer and predicate instructions, and their twins in the uniform datapath. */
#include "support/bits.h"
#include "tests/sm90/interpreter/state.h"

/* One lane's view of an instruction. */
typedef struct Inputs {
    const MachineInstruction *instruction;
    uint64_t a, b, c;
    bool conditions[SM_SOURCES];
    bool is_signed;
    unsigned carries; /* an output */
} Inputs;

static int64_t extend(const Inputs *in, uint64_t word) {
    return in->is_signed ? (int32_t)word : (int64_t)(uint32_t)word;
}
static bool has_flag(const Inputs *in, MachineFlag flag) {
    return in->instruction->modifiers.flags & flag;
}

/* Negation is the complement plus one, which may carry; with .X the one comes from the lower word. */
static unsigned __int128 addend(const Inputs *in, unsigned source, uint64_t value, unsigned bits) {
    value &= low_mask(bits);
    if (!(in->instruction->sources[source].flags & SM_NEGATED)) return value;
    return (unsigned __int128)(~value & low_mask(bits)) + !has_flag(in, MOD_X);
}

static uint64_t finish_sum(Inputs *in, unsigned __int128 sum, unsigned first_carry, unsigned bits) {
    for (unsigned i = first_carry; has_flag(in, MOD_X) && i < SM_SOURCES; i++) sum += in->conditions[i];
    in->carries = sum >> bits;
    return sum;
}

static uint64_t add3(Inputs *in) {
    return finish_sum(in, addend(in, 0, in->a, 32) + addend(in, 1, in->b, 32) + addend(in, 2, in->c, 32), 3, 32);
}

static uint64_t shift_add(Inputs *in) {
    uint64_t pair = has_flag(in, MOD_SX32) ? (uint64_t)(int32_t)in->a : in->c << 32 | in->a;
    uint64_t shifted = pair << in->instruction->sources[3].value >> (has_flag(in, MOD_HIGH) ? 32 : 0);
    return finish_sum(in, addend(in, 0, shifted, 32) + addend(in, 1, in->b, 32), 4, 32);
}

static uint64_t multiply_add(Inputs *in, unsigned bits) {
    uint64_t product = (uint64_t)extend(in, in->a) * (uint64_t)extend(in, in->b);
    return finish_sum(in, (product & low_mask(bits)) + addend(in, 2, in->c, bits), 3, bits);
}

static uint32_t look_up(unsigned table, uint32_t a, uint32_t b, uint32_t c) {
    uint32_t result = 0;
    for (unsigned row = 0; row < 8; row++)
        if (table >> row & 1) result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
    return result;
}

static unsigned limited(const Inputs *in, uint64_t count, unsigned bits) {
    return has_flag(in, MOD_WRAP) ? count % bits : count < bits ? count : bits;
}

static uint64_t funnel_shift(const Inputs *in) {
    MachineModifiers modifiers = in->instruction->modifiers;
    unsigned count = limited(in, in->b, 32 * sm_type_width(modifiers.type));
    uint64_t pair = in->c << 32 | in->a;
    __int128 value = in->is_signed ? (__int128)(int64_t)pair : (__int128)pair;
    uint64_t shifted =
        modifiers.function == FN_LEFT ? (uint64_t)((unsigned __int128)value << count) : (uint64_t)(value >> count);
    return has_flag(in, MOD_HIGH) ? shifted >> 32 : shifted;
}

static unsigned byte_selector(MachineFunction mode, uint32_t selector, unsigned byte) {
    unsigned low = selector & 3;
    switch (mode) {
    case FN_F4E: return low + byte;
    case FN_B4E: return (low - byte) & 7;
    case FN_RC8: return low;
    case FN_ECL: return byte > low ? byte : low;
    case FN_ECR: return byte < low ? byte : low;
    case FN_RC16: return (low & 1) * 2 + (byte & 1);
    default: return selector >> 4 * byte & 15;
    }
}

static uint64_t permute(const Inputs *in) {
    uint64_t result = 0;
    for (unsigned i = 0; i < 4; i++) {
        unsigned selector = byte_selector(in->instruction->modifiers.function, in->b, i);
        uint8_t byte = (in->c << 32 | in->a) >> 8 * (selector & 7);
        result |= (uint64_t)(selector & 8 ? (byte & 0x80 ? 0xff : 0) : byte) << 8 * i;
    }
    return result;
}

static uint64_t compare(const Inputs *in) {
    int64_t a = extend(in, in->a), b = extend(in, in->b);
    MachineFunction function = in->instruction->modifiers.function;
    if (function == FN_TRUE || function == FN_FALSE) return function == FN_TRUE;
    if (has_flag(in, MOD_X) && a == b) return in->conditions[3];
    return (function - FN_FALSE) >> (a < b ? 0 : a == b ? 1 : 2) & 1;
}

static uint64_t extreme(const Inputs *in, bool minimum, uint64_t a, uint64_t b) {
    return (extend(in, a) < extend(in, b)) == minimum ? a : b;
}

static uint64_t dot_product(const Inputs *in) {
    MachineModifiers modifiers = in->instruction->modifiers;
    uint64_t sum = in->c;
    for (unsigned shift = 0; shift < 32; shift += 8) {
        int64_t a = modifiers.type == DATA_S8 ? sign_extend(in->a >> shift, 8) : (uint8_t)(in->a >> shift);
        int64_t b = modifiers.source_type == DATA_S8 ? sign_extend(in->b >> shift, 8) : (uint8_t)(in->b >> shift);
        sum += a * b;
    }
    return sum;
}

static uint32_t complemented(const Inputs *in) {
    return in->instruction->sources[0].flags & SM_NEGATED ? ~in->a : in->a;
}

static uint64_t find_leading(const Inputs *in) {
    uint32_t bits = complemented(in);
    if (in->is_signed && bits >> 31) bits = ~bits;
    return !bits ? UINT32_MAX : has_flag(in, MOD_VARIANT) ? (uint32_t)__builtin_clz(bits) : 31U - __builtin_clz(bits);
}

static uint64_t reverse(uint64_t bits) {
    uint64_t result = 0;
    for (unsigned i = 0; i < 32; i++) result |= (bits >> i & 1) << (31 - i);
    return result;
}

static uint64_t extend_field(const Inputs *in) {
    unsigned bits = limited(in, in->b, 32);
    return !bits ? 0 : in->is_signed ? (uint64_t)sign_extend(in->a, bits) : in->a & low_mask(bits);
}

static uint64_t magnitude(int64_t value) {
    return value < 0 ? -value : value;
}

static uint64_t compute(MachineOpcode opcode, Inputs *in) {
    switch (opcode) {
    case SM_SEL: return in->conditions[2] ? in->a : in->b;
    case SM_VIADD:
    case SM_IADD3: return add3(in);
    case SM_LEA: return shift_add(in);
    case SM_IMAD: return multiply_add(in, 32);
    case SM_IMAD_WIDE: return multiply_add(in, 64);
    case SM_IMAD_HI: return multiply_add(in, 64) >> 32;
    case SM_LOP3: {
        uint32_t result = look_up(in->instruction->sources[3].value, in->a, in->b, in->c);
        in->carries = result || in->conditions[4];
        return result;
    }
    case SM_SHF: return funnel_shift(in);
    case SM_PRMT: return permute(in);
    case SM_ISETP: return in->carries = compare(in);
    case SM_VIMNMX: return extreme(in, in->conditions[2], in->a, in->b);
    case SM_VIMNMX3: return extreme(in, in->conditions[3], extreme(in, in->conditions[3], in->a, in->b), in->c);
    case SM_VIADDMNMX: return extreme(in, in->conditions[3], in->a + addend(in, 1, in->b, 32), in->c);
    case SM_VABSDIFF: return magnitude(extend(in, in->a) - extend(in, in->b)) + in->c;
    case SM_IABS: return magnitude((int32_t)in->a);
    case SM_SGXT: return extend_field(in);
    case SM_BMSK: return (((uint64_t)1 << limited(in, in->b, 32)) - 1) << limited(in, in->a, 32);
    case SM_IDP4A: return dot_product(in);
    case SM_POPC: return __builtin_popcount(complemented(in));
    case SM_FLO: return find_leading(in);
    case SM_BREV: return reverse(in->a);
    default: return in->a;
    }
}

static MachineOpcode ordinary_twin(MachineOpcode opcode) {
    switch (opcode) {
    case SM_UMOV:
    case SM_R2UR: return SM_MOV;
    case SM_USEL: return SM_SEL;
    case SM_UIADD3: return SM_IADD3;
    case SM_ULOP3: return SM_LOP3;
    case SM_USHF: return SM_SHF;
    case SM_ULEA: return SM_LEA;
    case SM_UPRMT: return SM_PRMT;
    case SM_UIMAD: return SM_IMAD;
    case SM_UIMAD_WIDE: return SM_IMAD_WIDE;
    case SM_UISETP: return SM_ISETP;
    case SM_USGXT: return SM_SGXT;
    case SM_UPOPC: return SM_POPC;
    case SM_UFLO: return SM_FLO;
    case SM_UPLOP3: return SM_PLOP3;
    default: return opcode;
    }
}

bool execute_integer(Warp *warp) {
    const MachineInstruction *instruction = warp->instruction;
    const MachineOperand *sources = instruction->sources;
    MachineOpcode opcode = ordinary_twin(instruction->opcode);
    if (opcode > SM_PLOP3) return false;

    uint32_t conditions[SM_SOURCES], carried[2] = {0, 0};
    for (unsigned i = 0; i < SM_SOURCES; i++) {
        bool is_predicate = sources[i].kind == SM_PREDICATE || sources[i].kind == SM_UNIFORM_PREDICATE;
        conditions[i] = is_predicate ? read_predicate(warp, sources[i]) : 0;
    }
    if (opcode == SM_PLOP3) {
        for (unsigned i = 0; i < 2; i++)
            write_predicate(warp, instruction->results[i],
                            look_up(sources[3 + i].value, conditions[0], conditions[1], conditions[2]));
        return true;
    }

    Lanes a, b, c, results;
    read_lanes(warp, sources[0], 1, a);
    read_lanes(warp, sources[1], 1, b);
    read_lanes(warp, sources[2], opcode == SM_IMAD_WIDE || opcode == SM_IMAD_HI ? 2 : 1, c);
    bool is_signed = instruction->modifiers.type == DATA_S32 || instruction->modifiers.type == DATA_S64;
    FOR_LANES(lane, warp->enabled) {
        Inputs in = {instruction, a[lane], b[lane], c[lane], {false}, is_signed, 0};
        for (unsigned i = 2; i < SM_SOURCES; i++) in.conditions[i] = conditions[i] >> lane & 1;
        results[lane] = compute(opcode, &in);
        carried[0] |= (uint32_t)(in.carries >= 1) << lane;
        carried[1] |= (uint32_t)(in.carries >= 2) << lane;
    }
    if (opcode == SM_ISETP) {
        write_comparison(warp, carried[0], ~carried[0], sources[2]);
        return true;
    }
    write_lanes(warp, instruction->results[0], results);
    write_predicate(warp, instruction->results[1], carried[0]);
    write_predicate(warp, instruction->results[2], carried[1]);
    return true;
}
