/* Spells operations as calls of CUDA's built-in functions. What has neither an operator nor a function becomes asm. */
#include "codegen/cuda/printer.h"

/* The names are for 32 and 64 bits, of the first operand or else of the result; `~` in one stands for the rounding. The
 * signature is "result:operands", with `s` for signed, `u` for unsigned and `-` for whatever type a value has. A
 * capital means that overloading needs exactly that type. */
typedef struct Intrinsic {
    char names[2][22];
    char signature[7];
} Intrinsic;

/* clang-format off */
static const Intrinsic intrinsics[OPCODE_COUNT] = {
    [OP_MUL_HIGH_S] = {{"__mulhi", "__mul64hi"}, "s:ss"}, [OP_MUL_HIGH_U] = {{"__umulhi", "__umul64hi"}, "u:uu"},
    [OP_MIN_S] = {{"min", "llmin"}, "s:SS"}, [OP_MIN_U] = {{"umin", "ullmin"}, "u:uu"},
    [OP_MAX_S] = {{"max", "llmax"}, "s:SS"}, [OP_MAX_U] = {{"umax", "ullmax"}, "u:uu"},
    [OP_ABS] = {{"abs", "llabs"}, "s:S"},
    [OP_FUNNEL_LEFT] = {{"__funnelshift_l"}, "u:uuu"}, [OP_FUNNEL_RIGHT] = {{"__funnelshift_r"}, "u:uuu"},
    [OP_PERMUTE] = {{"__byte_perm"}, "u:uuu"},
    [OP_POPCOUNT] = {{"__popc", "__popcll"}, "s:u"}, [OP_LEADING_ZEROS] = {{"__clz", "__clzll"}, "s:s"},
    [OP_REVERSE_BITS] = {{"__brev", "__brevll"}, "u:u"},

    [OP_FADD] = {{"__fadd_~", "__dadd_~"}, "s:ss"}, [OP_FSUB] = {{"__fsub_~", "__dsub_~"}, "s:ss"},
    [OP_FMUL] = {{"__fmul_~", "__dmul_~"}, "s:ss"}, [OP_FDIV] = {{"__fdiv_~", "__ddiv_~"}, "s:ss"},
    [OP_FMA] = {{"__fmaf_~", "__fma_~"}, "s:sss"},
    [OP_FRECIPROCAL] = {{"__frcp_~", "__drcp_~"}, "s:s"}, [OP_FSQRT] = {{"__fsqrt_~", "__dsqrt_~"}, "s:s"},
    [OP_FABS] = {{"fabsf", "fabs"}, "s:s"}, [OP_COPY_SIGN] = {{"copysignf", "copysign"}, "s:ss"},
    [OP_FMIN] = {{"fminf", "fmin"}, "s:ss"}, [OP_FMAX] = {{"fmaxf", "fmax"}, "s:ss"},
    [OP_FDIV_APPROX] = {{"__fdividef"}, "s:ss"}, [OP_RSQRT_APPROX] = {{"rsqrtf"}, "s:s"},
    [OP_EXP2_APPROX] = {{"exp2f"}, "s:s"}, [OP_LOG2_APPROX] = {{"__log2f"}, "s:s"},
    [OP_SIN_APPROX] = {{"__sinf"}, "s:s"}, [OP_COS_APPROX] = {{"__cosf"}, "s:s"},

    [OP_THREAD_X] = {{"threadIdx.x"}, "u"}, [OP_THREAD_Y] = {{"threadIdx.y"}, "u"}, [OP_THREAD_Z] = {{"threadIdx.z"}, "u"},
    [OP_BLOCK_X] = {{"blockIdx.x"}, "u"}, [OP_BLOCK_Y] = {{"blockIdx.y"}, "u"}, [OP_BLOCK_Z] = {{"blockIdx.z"}, "u"},
    [OP_BLOCK_SIZE_X] = {{"blockDim.x"}, "u"}, [OP_BLOCK_SIZE_Y] = {{"blockDim.y"}, "u"}, [OP_BLOCK_SIZE_Z] = {{"blockDim.z"}, "u"},
    [OP_GRID_SIZE_X] = {{"gridDim.x"}, "u"}, [OP_GRID_SIZE_Y] = {{"gridDim.y"}, "u"}, [OP_GRID_SIZE_Z] = {{"gridDim.z"}, "u"},

    /* An atomic's first letter is for the memory too. */
    [OP_ATOMIC_ADD] = {{"atomicAdd", "atomicAdd"}, "u:-U"}, [OP_ATOMIC_FADD] = {{"atomicAdd", "atomicAdd"}, "s:-s"},
    [OP_ATOMIC_MIN_S] = {{"atomicMin", "atomicMin"}, "s:-s"}, [OP_ATOMIC_MIN_U] = {{"atomicMin", "atomicMin"}, "u:-u"},
    [OP_ATOMIC_MAX_S] = {{"atomicMax", "atomicMax"}, "s:-s"}, [OP_ATOMIC_MAX_U] = {{"atomicMax", "atomicMax"}, "u:-u"},
    [OP_ATOMIC_AND] = {{"atomicAnd", "atomicAnd"}, "u:-U"}, [OP_ATOMIC_OR] = {{"atomicOr", "atomicOr"}, "u:-U"},
    [OP_ATOMIC_XOR] = {{"atomicXor", "atomicXor"}, "u:-U"}, [OP_ATOMIC_EXCHANGE] = {{"atomicExch", "atomicExch"}, "u:-U"},
    [OP_ATOMIC_INCREMENT] = {{"atomicInc"}, "u:-u"}, [OP_ATOMIC_DECREMENT] = {{"atomicDec"}, "u:-u"},
    [OP_ATOMIC_COMPARE_EXCHANGE] = {{"atomicCAS", "atomicCAS"}, "u:-UU"},

    /* A warp operation's mask comes first in C. */
    [OP_BARRIER] = {{"__syncthreads"}, "s:"}, [OP_BARRIER_COUNT] = {{"__syncthreads_count"}, "s:s"},
    [OP_BARRIER_ALL] = {{"__syncthreads_and"}, "s:s"}, [OP_BARRIER_ANY] = {{"__syncthreads_or"}, "s:s"},
    [OP_WARP_SYNC] = {{"__syncwarp"}, "s:u"}, [OP_ACTIVE_MASK] = {{"__activemask"}, "u:"},
    [OP_SHUFFLE_INDEX] = {{"__shfl_sync"}, "s:Sssu"}, [OP_SHUFFLE_UP] = {{"__shfl_up_sync"}, "s:Susu"},
    [OP_SHUFFLE_DOWN] = {{"__shfl_down_sync"}, "s:Susu"}, [OP_SHUFFLE_XOR] = {{"__shfl_xor_sync"}, "s:Sssu"},
    [OP_VOTE_ALL] = {{"__all_sync"}, "s:su"}, [OP_VOTE_ANY] = {{"__any_sync"}, "s:su"},
    [OP_VOTE_UNIFORM] = {{"__uni_sync"}, "s:su"}, [OP_BALLOT] = {{"__ballot_sync"}, "u:su"},
    [OP_MATCH_ANY] = {{"__match_any_sync", "__match_any_sync"}, "u:Su"},
    [OP_REDUCE_ADD] = {{"__reduce_add_sync"}, "s:Su"},
    [OP_REDUCE_MIN_S] = {{"__reduce_min_sync"}, "s:Su"}, [OP_REDUCE_MIN_U] = {{"__reduce_min_sync"}, "u:Uu"},
    [OP_REDUCE_MAX_S] = {{"__reduce_max_sync"}, "s:Su"}, [OP_REDUCE_MAX_U] = {{"__reduce_max_sync"}, "u:Uu"},
    [OP_REDUCE_AND] = {{"__reduce_and_sync"}, "u:uu"}, [OP_REDUCE_OR] = {{"__reduce_or_sync"}, "u:uu"},
    [OP_REDUCE_XOR] = {{"__reduce_xor_sync"}, "u:uu"},
    [OP_SLEEP] = {{"__nanosleep"}, "s:u"},
};
/* clang-format on */

static const char *const scope_suffixes[] = {"", "_block", "_cluster", "_system"};

static const char *type_word(ValueType type, bool is_unsigned) {
    static const char words[IR_TUPLE][2][7] = {[IR_I32] = {"int", "uint"},
                                               [IR_I64] = {"ll", "ull"},
                                               [IR_F32] = {"float", "float"},
                                               [IR_F64] = {"double", "double"}};
    return words[type][is_unsigned];
}

static bool is_shuffle(Opcode opcode) {
    return opcode >= OP_SHUFFLE_INDEX && opcode <= OP_SHUFFLE_XOR;
}

/* The width that a shuffle's control word stands for, or 0. */
static uint32_t shuffle_width(const Value *shuffle) {
    const Value *control = operand(shuffle, 2);
    uint32_t width = 32 - (uint32_t)(control->bits >> 8), clamp = value_is(shuffle, OP_SHUFFLE_UP) ? 0 : 31;
    return value_is(control, OP_CONSTANT) && width <= 32 && is_power_of_two(width) && (control->bits & 0xff) == clamp
               ? width
               : 0;
}

/* The operations whose names depend on more than their width. An empty name means that there is none. */
static const char *special_name(const Printer *printer, const Operation *operation) {
    static const char whole[][6] = {"rint", "trunc", "floor", "ceil"},
                      spaces[][11] = {"", "Global", "Shared", "Local", "Constant", ""};
    ValueType type = operation->type, source = operation->source;
    bool is_unsigned = operation->opcode == OP_FLOAT_TO_U || operation->opcode == OP_U_TO_FLOAT,
         is_single = type == IR_F32;
    switch (operation->opcode) {
    case OP_FMA: return operation->rounding ? NULL : is_single ? "fmaf" : "fma";
    case OP_FSQRT: return operation->rounding || printer->options.approximates ? NULL : is_single ? "sqrtf" : "sqrt";
    case OP_FROUND: return FORMAT("%s%s", whole[operation->rounding], is_single ? "f" : "");
    case OP_BITCAST:
        return type == IR_F64   ? "__longlong_as_double"
               : type == IR_I64 ? "__double_as_longlong"
               : is_single      ? "__int_as_float"
                                : "__float_as_int";
    case OP_FLOAT_CONVERT: return operation->flags & FLAG_SATURATE ? "__saturatef" : "__double2float_~";
    case OP_FLOAT_TO_S:
    case OP_FLOAT_TO_U:
    case OP_S_TO_FLOAT:
    case OP_U_TO_FLOAT:
        return FORMAT("__%s2%s_%s", type_word(source, is_unsigned), type_word(type, is_unsigned),
                      source == IR_I32 && type == IR_F64 ? "rn" : "~");
    case OP_IS_IN_SPACE: return *spaces[operation->space] ? FORMAT("__is%s", spaces[operation->space]) : "";
    case OP_CLOCK: return type == IR_I64 ? "clock64" : "";
    case OP_FENCE:
        return operation->ordering == ORDER_SEQUENTIAL && operation->scope != MEMORY_SCOPE_CLUSTER
                   ? FORMAT("__threadfence%s", scope_suffixes[operation->scope])
                   : "";
    default: return NULL;
    }
}

static const char *intrinsic_name(const Printer *printer, const Operation *operation) {
    static const char roundings[][3] = {"rn", "rz", "rd", "ru"};
    const char *name = special_name(printer, operation);
    if (!name)
        name = intrinsics[operation->opcode]
                   .names[value_type_bits(operation->source ? operation->source : operation->type) == 64];
    return ends_with(name, "~") ? FORMAT("%.*s%s", (int)strlen(name) - 1, name, roundings[operation->rounding]) : name;
}

static bool is_operator(Opcode opcode) {
    bool is_integer = (opcode >= OP_ADD && opcode <= OP_SHR_U && !*intrinsics[opcode].signature &&
                       opcode != OP_DOT4_S && opcode != OP_DOT4_U);
    return opcode <= OP_SELECT || is_integer || opcode == OP_FNEG || (opcode >= OP_EXTEND_S && opcode <= OP_PACK) ||
           opcode == OP_TO_GENERIC || opcode == OP_FROM_GENERIC || opcode >= OP_CALL ||
           opcode_has(opcode, IS_COMPARISON);
}

static bool access_has_c_form(const Value *value) {
    const Operation *access = &value->operation;
    if (value_is(value, OP_LOAD) || value_is(value, OP_STORE))
        return !access->ordering && !(access->lanes && (access->flags & FLAG_VOLATILE || access->cache));
    return opcode_has(access->opcode, IS_ATOMIC) && *intrinsics[access->opcode].signature && !access->narrowing &&
           access->ordering <= ORDER_RELAXED && access->scope != MEMORY_SCOPE_CLUSTER;
}

bool has_c_form(const Printer *printer, const Value *value) {
    const Operation *operation = &value->operation;
    Opcode opcode = operation->opcode;
    if (opcode_has(opcode, IS_ACCESS)) return access_has_c_form(value);
    bool is_single = operation->type == IR_F32 || operation->source == IR_F32, flushes = operation->flags & FLAG_FLUSH;
    if (opcode_has(opcode, TAKES_FLUSH) && is_single && flushes != printer->options.flushes_denormals) return false;
    bool is_clamp = opcode == OP_FLOAT_CONVERT && operation->type == IR_F32 && operation->source == IR_F32;
    if (operation->flags & FLAG_UNALIGNED_BARRIER || is_clamp != !!(operation->flags & FLAG_SATURATE)) return false;
    if (is_shuffle(opcode)) return shuffle_width(value);
    if (opcode == OP_PERMUTE) return value_is(operand(value, 2), OP_CONSTANT) && !(operand(value, 2)->bits & 0x8888);
    return is_operator(opcode) || *intrinsic_name(printer, operation);
}

static const char *argument(Printer *printer, const Value *value, char letter) {
    CType type = number_type(value_type(value), letter == 'u' || letter == 'U');
    return (letter == 'S' || letter == 'U' ? read_as : read_assignable)(printer, value, type).text;
}

/* An atomic that does not care for the sign takes that of its pointer, where C has such an overload. */
static Expression atomic_expression(Printer *printer, const Value *atomic) {
    const char *signature = intrinsics[value_opcode(atomic)].signature;
    CType type = number_type(value_type(atomic), *signature == 'u');
    if (signature[3] == 'U' && type.scalar == C_UNSIGNED && printer->types[operand(atomic, 0)->id].scalar == C_INT)
        type.scalar = C_INT;
    const char *text = access_pointer(printer, atomic, type.scalar).text;
    for (uint32_t i = 1; i < atomic->operand_count; i++)
        text = FORMAT("%s, %s", text, read_assignable(printer, operand(atomic, i), type).text);
    const char *name =
        FORMAT("%s%s", intrinsics[value_opcode(atomic)].names[0], scope_suffixes[atomic->operation.scope]);
    return primary(FORMAT("%s(%s)", outer_name(printer, name), text), type);
}

Expression intrinsic_expression(Printer *printer, const Value *value) {
    Opcode opcode = value_opcode(value);
    if (opcode_has(opcode, IS_ATOMIC)) return atomic_expression(printer, value);
    const char *signature = intrinsics[opcode].signature, *name = intrinsic_name(printer, &value->operation);
    if (!*signature) signature = opcode == OP_FLOAT_TO_U || opcode == OP_U_TO_FLOAT ? "u:u" : "s:s";
    CType type = number_type(value_type(value), *signature == 'u');
    if (!signature[1]) return primary(name, type);

    Buffer text = {.arena = printer->arena};
    buffer_format(&text, "%s(", outer_name(printer, name));
    uint32_t count = value->operand_count;
    bool has_mask = opcode >= OP_WARP_SYNC && opcode <= OP_REDUCE_XOR && count;
    if (has_mask) buffer_text(&text, argument(printer, operand(value, --count), 'u'));
    for (uint32_t i = 0; i < count - is_shuffle(opcode); i++) {
        const Value *input = operand(value, i);
        buffer_format(&text, "%s%s", i || has_mask ? ", " : "",
                      opcode == OP_IS_IN_SPACE
                          ? read_as(printer, input, (CType){C_CHAR, true, true, SPACE_GENERIC}).text
                          : argument(printer, input, signature[2 + i]));
    }
    if (is_shuffle(opcode) && shuffle_width(value) < 32) buffer_format(&text, ", %u", shuffle_width(value));
    buffer_char(&text, ')');
    Expression call = primary(buffer_string(&text), type);
    return type.scalar == C_BOOL ? binary(printer, call, "!=", primary("0", type), type) : call;
}
