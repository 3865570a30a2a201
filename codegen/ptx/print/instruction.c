/* Prints one value as a PTX instruction: by the spelling table where it can, else by a rule of its own. */
#include "codegen/ptx/print/printer.h"
#include "codegen/ptx/spelling.h"
#include "support/bits.h"

enum { MOST_OPERANDS = 5 };

static const char *half_type(const Operation *operation) {
    bool pair = operation->flags & FLAG_PAIR || operation->opcode == OP_TO_HALF_PAIR;
    return operation->flags & FLAG_BFLOAT ? (pair ? ".bf16x2" : ".bf16") : (pair ? ".f16x2" : ".f16");
}

static const char *rounding(const Operation *operation) {
    return (const char *[]){".rn", ".rz", ".rm", ".rp"}[operation->rounding];
}

static const char *scope(const Operation *operation) {
    return (const char *[]){".gpu", ".cta", ".cluster", ".sys"}[operation->scope];
}

static const char *space(const Operation *operation) {
    return (const char *[]){"", ".global", ".shared", ".local", ".const", ".param"}[operation->space];
}

/* PTX takes .ftz only where an f32 is involved, and on the coarse f64 approximations. */
static const char *flush(const Operation *operation) {
    bool applies =
        operation->type == IR_F32 || operation->source == IR_F32 || opcode_has(operation->opcode, IS_APPROXIMATE);
    bool wanted =
        operation->flags & FLAG_FLUSH || (operation->opcode == OP_RECIPROCAL_APPROX && operation->type == IR_F64);
    return wanted && applies && opcode_has(operation->opcode, TAKES_FLUSH) ? ".ftz" : "";
}

static const char *saturation(const Operation *operation) {
    return operation->flags & FLAG_SATURATE ? ".sat" : "";
}

/* Leaving out the rounding is how PTX permits fusing. */
static const char *arithmetic_rounding(const Operation *operation) {
    Opcode opcode = operation->opcode;
    bool fusable = ptx_rounding_is_optional(opcode) && operation->flags & FLAG_CONTRACT && !operation->rounding;
    bool rounds = opcode_has(opcode, TAKES_ROUNDING) || (opcode >= OP_HALF_ADD && opcode <= OP_HALF_FMA);
    return rounds && !fusable ? rounding(operation) : "";
}

/* An instruction's result and operands. Those marked narrow pass through 16-bit registers. */
typedef struct Operands {
    const char *texts[MOST_OPERANDS + 2];
    const char *widened; /* the result's own register, if the instruction writes a narrow one */
} Operands;

static Operands gather(Printer *printer, const Value *value, bool narrow_result, bool narrow_operands) {
    Operands operands = {0};
    bool no_numbers = ptx_spellings[value_opcode(value)].kind == KIND_HALF;
    uint32_t count = value_type(value) != IR_VOID;
    for (uint32_t i = 0; i < value->operand_count; i++) {
        const Value *input = operand(value, i);
        if (i == 0 && opcode_has(value_opcode(value), IS_ACCESS))
            operands.texts[count++] = address_text(printer, value);
        else
            operands.texts[count++] = (narrow_operands ? register16_text
                                       : no_numbers    ? register_text
                                                       : operand_text)(printer, input);
    }
    if (narrow_result) operands.widened = register_of(printer, value);
    if (value_type(value) != IR_VOID)
        operands.texts[0] = narrow_result ? new_register(printer, REGISTER_16) : register_of(printer, value);
    return operands;
}

static void finish(Printer *printer, const Operands *operands) {
    print_operands(printer, operands->texts);
    if (!operands->widened) return;
    MNEMONIC(printer, "cvt.u32.u16");
    OPERANDS(printer, operands->widened, operands->texts[0]);
}

static const char *spelled_type(const Value *value, char kind) {
    const Operation *operation = &value->operation;
    if (kind == KIND_UNTYPED) return "";
    if (kind == KIND_HALF) return half_type(operation);
    if (operation->narrowing) return ".b16";
    bool by_result = !value->operand_count || value_is(value, OP_BALLOT);
    return typed(kind, by_result ? operation->type : operation->source);
}

static void print_ordering(Printer *printer, const Operation *operation) {
    static const char names[][9] = {"", ".relaxed", ".acquire", ".release", ".acq_rel", ".sc"};
    buffer_text(printer->out, names[operation->ordering]);
    if (operation->ordering || operation->scope) buffer_text(printer->out, scope(operation));
}

static void print_spelled(Printer *printer, const Value *value) {
    const Operation *operation = &value->operation;
    const Spelling *spelling = &ptx_spellings[operation->opcode];
    bool narrow = spelling->kind == KIND_HALF ? !value_has_flag(value, FLAG_PAIR) : operation->narrowing;
    Operands operands = gather(printer, value, narrow, narrow);
    const char *type = spelled_type(value, spelling->kind);
    if (opcode_has(operation->opcode, IS_ATOMIC)) {
        MNEMONIC(printer, "atom");
        print_ordering(printer, operation);
        buffer_text(printer->out, space(operation));
        buffer_text(printer->out, strchr(spelling->text, '.'));
        buffer_text(printer->out, type);
    } else if (operation->opcode == OP_FUNNEL_LEFT || operation->opcode == OP_FUNNEL_RIGHT) {
        MNEMONIC(printer, spelling->text, value_has_flag(value, FLAG_SATURATE) ? ".clamp" : ".wrap", type);
    } else {
        bool is_dot = operation->opcode == OP_DOT4_S || operation->opcode == OP_DOT4_U;
        MNEMONIC(printer, spelling->text, arithmetic_rounding(operation), flush(operation), saturation(operation), type,
                 is_dot ? type : "");
    }
    finish(printer, &operands);
}

static const char *braced(Printer *printer, const char *const *elements, uint32_t count) {
    if (count == 1) return elements[0];
    Buffer text = {.arena = printer->arena};
    for (uint32_t i = 0; i < count; i++) {
        buffer_text(&text, i ? ", " : "{");
        buffer_text(&text, elements[i]);
    }
    buffer_char(&text, '}');
    return buffer_string(&text);
}

/* Only memory that other threads write can be volatile or ordered, and only global memory has caches to steer. */
static void print_access_mnemonic(Printer *printer, const Operation *access) {
    static const char caches[][4] = {"", ".ca", ".cg", ".cs", ".lu", ".cv", ".wb", ".wt"};
    Buffer *out = printer->out;
    bool is_strong = access->space <= SPACE_SHARED && (access->ordering || access->flags & FLAG_VOLATILE);
    MNEMONIC(printer, ptx_spellings[access->opcode].text);
    if (is_strong && access->ordering)
        print_ordering(printer, access);
    else if (is_strong)
        buffer_text(out, ".volatile");
    buffer_text(out, space(access));
    if (!is_strong && access->space <= SPACE_GLOBAL) buffer_text(out, caches[access->cache]);
    if (!is_strong && access->space == SPACE_GLOBAL && access->flags & FLAG_READ_ONLY && access->cache <= CACHE_STREAM)
        buffer_text(out, ".nc");
    if (access->lanes) buffer_text(out, access->lanes == 2 ? ".v2" : ".v4");
    buffer_text(out, memory_type(access->source, access->narrowing));
}

static void print_load_or_store(Printer *printer, const Value *value) {
    bool is_load = value_is(value, OP_LOAD);
    const char *stored[4], *address = address_text(printer, value);
    for (uint32_t i = 1; i < value->operand_count; i++)
        stored[i - 1] = (value->operation.lanes ? register_text : operand_text)(printer, operand(value, i));
    const char *data =
        braced(printer, is_load ? result_registers(printer, value) : stored, access_lanes(&value->operation));
    print_access_mnemonic(printer, &value->operation);
    OPERANDS(printer, is_load ? data : address, is_load ? address : data);
}

static void print_conversion(Printer *printer, const Value *value) {
    const Operation *operation = &value->operation;
    const char *to = typed('f', operation->type), *from = typed('f', operation->source), *round = rounding(operation),
               *integral = "";
    switch (value_opcode(value)) {
    case OP_EXTEND_S: to = ".s64", from = ".s32", round = ""; break;
    case OP_EXTEND_U: to = ".u64", from = ".u32", round = ""; break;
    case OP_TRUNCATE: to = ".u32", from = ".u64", round = ""; break;
    case OP_SIGN_EXTEND8: to = ".s32", from = ".s8", round = ""; break;
    case OP_SIGN_EXTEND16: to = ".s32", from = ".s16", round = ""; break;
    case OP_FLOAT_TO_S: to = typed('s', operation->type), integral = "i"; break;
    case OP_FLOAT_TO_U: to = typed('u', operation->type), integral = "i"; break;
    case OP_S_TO_FLOAT: from = typed('s', operation->source); break;
    case OP_U_TO_FLOAT: from = typed('u', operation->source); break;
    case OP_FROUND: integral = "i"; break;
    case OP_TO_HALF:
    case OP_TO_HALF_PAIR: to = half_type(operation); break;
    case OP_FROM_HALF: from = half_type(operation), round = ""; break;
    default: round = operation->type < operation->source ? round : ""; break;
    }
    Operands operands = gather(printer, value, value_is(value, OP_TO_HALF), value_is(value, OP_FROM_HALF));
    MNEMONIC(printer, "cvt", round, integral, flush(operation), saturation(operation), to, from);
    finish(printer, &operands);
}

/* cvta works on 64 bits, and addresses within a space have 32. */
static void print_address_conversion(Printer *printer, const Value *value) {
    const char *input = register_text(printer, operand(value, 0)), *wide = new_register(printer, IR_I64);
    bool to_generic = value_is(value, OP_TO_GENERIC);
    if (to_generic)
        MNEMONIC(printer, "cvt.u64.u32");
    else
        MNEMONIC(printer, "cvta.to", space(&value->operation), ".u64");
    OPERANDS(printer, wide, input);
    if (to_generic)
        MNEMONIC(printer, "cvta", space(&value->operation), ".u64");
    else
        MNEMONIC(printer, "cvt.u32.u64");
    OPERANDS(printer, register_of(printer, value), wide);
}

/* ptxas 13.0 drops some of the additions when the result of a 32-bit mul.hi is added several times over. */
static void print_high_product(Printer *printer, const Value *value) {
    Operands operands = gather(printer, value, false, false);
    const char *product = new_register(printer, IR_I64);
    MNEMONIC(printer, value_is(value, OP_MUL_HIGH_S) ? "mul.wide.s32" : "mul.wide.u32");
    OPERANDS(printer, product, operands.texts[1], operands.texts[2]);
    MNEMONIC(printer, "mov.b64");
    OPERANDS(printer, braced(printer, (const char *[]){"_", operands.texts[0]}, 2), product);
}

static void print_select(Printer *printer, const Value *value) {
    Operands operands = gather(printer, value, false, false);
    const char *result = operands.texts[0], *condition = operands.texts[1], *if_true = operands.texts[2],
               *if_false = operands.texts[3];
    if (value_type(value) != IR_PREDICATE) {
        MNEMONIC(printer, "selp", register_type(value_type(value)));
        OPERANDS(printer, result, if_true, if_false, condition);
        return;
    }
    /* There is no selp.pred: b ^ ((a ^ b) & c) */
    const char *difference = new_register(printer, IR_PREDICATE);
    MNEMONIC(printer, "xor.pred");
    OPERANDS(printer, difference, if_true, if_false);
    MNEMONIC(printer, "and.pred");
    OPERANDS(printer, difference, difference, condition);
    MNEMONIC(printer, "xor.pred");
    OPERANDS(printer, result, difference, if_false);
}

static void print_barrier(Printer *printer, const Value *value) {
    Operands operands = gather(printer, value, false, false);
    const char **texts = operands.texts, *stem = value_has_flag(value, FLAG_UNALIGNED_BARRIER) ? "barrier" : "bar";
    Opcode opcode = value_opcode(value);
    if (value_type(value) != IR_VOID) {
        MNEMONIC(printer, stem,
                 opcode == OP_BARRIER_COUNT ? ".red.popc.u32"
                 : opcode == OP_BARRIER_ALL ? ".red.and.pred"
                                            : ".red.or.pred");
        OPERANDS(printer, texts[0], "0", texts[1]);
        return;
    }
    bool everyone = opcode == OP_BARRIER || (opcode == OP_NAMED_BARRIER && value_is_constant(operand(value, 1), 0));
    MNEMONIC(printer, stem, opcode == OP_BARRIER_ARRIVE ? ".arrive" : ".sync");
    OPERANDS(printer, opcode == OP_BARRIER ? "0" : texts[0], everyone ? NULL : texts[1]);
}

/* The forms that a person would write: not, neg, and a constant on the right of a comparison. */
static bool print_idiom(Printer *printer, const Value *value) {
    ValueType type = value_type(value);
    bool is_not = value_is(value, OP_XOR) && value_is_constant(operand(value, 1), low_mask(value_type_bits(type)));
    /* ptxas 13.0 drops the `not` of `x ^ ~t` where a branch has shown `t` to be a constant. In optimized code the
     * constant has taken the place of `t`. */
    if (is_not && type != IR_PREDICATE && !printer->module->simplifies) {
        const char *input = operand_text(printer, operand(value, 0));
        MNEMONIC(printer, "sub", typed('s', type));
        OPERANDS(printer, register_of(printer, value), "-1", input);
        return true;
    }
    if (is_not || (value_is(value, OP_SUB) && value_is_constant(operand(value, 0), 0))) {
        const char *input = operand_text(printer, operand(value, !is_not));
        MNEMONIC(printer, is_not ? "not" : "neg", typed(is_not ? 'b' : 's', type));
        OPERANDS(printer, register_of(printer, value), input);
        return true;
    }
    Opcode opcode = value_opcode(value);
    if (!opcode_has(opcode, IS_COMPARISON) || opcode_has(opcode, IS_COMMUTATIVE) ||
        !value_is(operand(value, 0), OP_CONSTANT))
        return false;
    Operands operands = gather(printer, value, false, false);
    const Spelling *less = &ptx_spellings[opcode];
    MNEMONIC(printer, "setp.g", less->text + strlen("setp.l"), flush(&value->operation),
             spelled_type(value, less->kind));
    OPERANDS(printer, operands.texts[0], operands.texts[2], operands.texts[1]);
    return true;
}

static void print_irregular(Printer *printer, const Value *value) {
    const Operation *operation = &value->operation;
    Operands operands = gather(printer, value, false, false);
    const char **texts = operands.texts;
    switch (value_opcode(value)) {
    case OP_BITCAST: MNEMONIC(printer, "mov", typed('b', operation->type)); break;
    case OP_PACK:
        MNEMONIC(printer, "mov.b64");
        operands = (Operands){.texts = {texts[0], braced(printer, texts + 1, 2)}};
        break;
    case OP_COPY_SIGN:
        MNEMONIC(printer, "copysign", typed('f', operation->type));
        operands = (Operands){.texts = {texts[0], texts[2], texts[1]}};
        break;
    case OP_IS_IN_SPACE: MNEMONIC(printer, "isspacep", space(operation)); break;
    case OP_PREFETCH:
        MNEMONIC(printer, "prefetch", space(operation), operation->cache == CACHE_GLOBAL ? ".L2" : ".L1");
        break;
    case OP_FENCE:
        MNEMONIC(printer, operation->ordering == ORDER_SEQUENTIAL ? "fence.sc" : "fence.acq_rel", scope(operation));
        break;
    case OP_UNREACHABLE: MNEMONIC(printer, "exit"); break;
    default:
        fail_internal(printer->module->context, value->location, "'%s' has no PTX form",
                      opcode_table[operation->opcode].mnemonic);
    }
    finish(printer, &operands);
}

void print_instruction(Printer *printer, const Value *value) {
    Opcode opcode = value_opcode(value);
    const Spelling *spelling = &ptx_spellings[opcode];
    if (opcode == OP_LOAD || opcode == OP_STORE) {
        print_load_or_store(printer, value);
    } else if (spelling->kind == KIND_REGISTER) {
        bool is_wide_clock = opcode == OP_CLOCK && value_type(value) == IR_I64;
        print_move(printer, value_type(value), register_of(printer, value),
                   is_wide_clock ? "%clock64" : spelling->text);
    } else if ((opcode == OP_MUL_HIGH_S || opcode == OP_MUL_HIGH_U) && value_type(value) == IR_I32) {
        print_high_product(printer, value);
    } else if (spelling->kind) {
        if (!print_idiom(printer, value)) print_spelled(printer, value);
    } else if (opcode == OP_SELECT) {
        print_select(printer, value);
    } else if (opcode == OP_TO_GENERIC || opcode == OP_FROM_GENERIC) {
        print_address_conversion(printer, value);
    } else if (opcode >= OP_BARRIER && opcode <= OP_BARRIER_ARRIVE) {
        print_barrier(printer, value);
    } else if (opcode == OP_FROUND ||
               (opcode >= OP_TO_HALF && opcode <= OP_U_TO_FLOAT && opcode != OP_PACK && opcode != OP_BITCAST)) {
        print_conversion(printer, value);
    } else {
        print_irregular(printer, value);
    }
}
