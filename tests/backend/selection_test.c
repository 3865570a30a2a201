/* Compiles random trees of pure operations, unsimplified, and compares what the interpreter makes of them with the
 * evaluator. Their leaves are immediates, constant-bank operands and registers, so every form of every pattern occurs.
 */
#include <math.h>

#include "codegen/sm90/backend.h"
#include "ir/builder.h"
#include "ir/evaluate.h"
#include "support/bits.h"
#include "tests/fuzz/random.h"
#include "tests/sm90/interpreter.h"
#include "tests/unit/ir/ir_helpers.h"

enum { KERNELS = 500, TREES = 24, DEPTH = 3, INPUTS = 400, FAVOURITES = 4 };

typedef struct Term {
    Value *value;
    uint64_t bits;
    bool is_unspecified;
} Term;

typedef struct Forest {
    Random random;
    Builder builder;
    Opcode favourites[FAVOURITES]; /* a few opcodes make the deep patterns likely */
    struct {
        uint64_t *memory; /* the results, and then the inputs again */
        uint64_t inputs[INPUTS];
    } parameters;
    uint32_t input_count;
    Term latest[IR_TUPLE];
} Forest;

static Term make_leaf(Forest *forest, ValueType type) {
    Random *random = &forest->random;
    unsigned width = value_type_bits(type), kind = random_below(random, 4);
    if (type == IR_PREDICATE && kind) {
        Term a = make_leaf(forest, IR_I32), b = make_leaf(forest, IR_I32);
        return (Term){build_binary(&forest->builder, OP_LT_U, a.value, b.value), a.bits < b.bits,
                      a.is_unspecified || b.is_unspecified};
    }
    if (!kind && one_in(random, 2) && forest->latest[type].value) return forest->latest[type];
    uint64_t bits = type_is_float(type) ? random_float(random, width, one_in(random, 2))
                                        : random_integer(random, width == 1 ? 32 : width);
    if (!kind && type_is_integer(type) && one_in(random, 2))
        bits = PICK_OF(random, 0, 0, 1, -1, 2, 8, 16, 24, 31, 32, 40, 255);
    bits &= low_mask(width);
    if (!kind || forest->input_count == INPUTS)
        return (Term){value_constant(forest->builder.function, type, bits), bits, false};
    uint32_t input = forest->input_count++;
    forest->parameters.inputs[input] = bits;
    Operation access = {.source = type, .space = kind == 1 ? SPACE_PARAMETER : SPACE_GLOBAL};
    Value *base = forest->builder.function->parameters.items[kind == 1];
    return (Term){build_load(&forest->builder, access, base, 8 * (kind == 1 ? input : TREES + input)), bits, false};
}

static Opcode any_opcode(Random *random) {
    for (;;) {
        Opcode opcode = random_below(random, OPCODE_COUNT);
        if (opcode_has(opcode, IS_PURE) && !opcode_has(opcode, IS_ON_DEVICE | IS_APPROXIMATE)) return opcode;
    }
}

static bool is_in_class(ValueType type, TypeClass class) {
    return class == CLASS_FLOAT
               ? type_is_float(type)
               : class == CLASS_ANY || type_is_integer(type) || (class == CLASS_BITWISE && type == IR_PREDICATE);
}

static bool has_valid_types(const Operation *operation) {
    const OpcodeInfo *info = &opcode_table[operation->opcode];
    ValueType type = operation->type, source = operation->source;
    if (operation_shape_type(operation, info->shape[0]) != type || operation_operand_type(operation, 0) != source)
        return false;
    if (operation->opcode == OP_BITCAST) return type != source && value_type_bits(type) == value_type_bits(source);
    if (!strchr(info->shape, 's')) return info->shape[0] != 't' || is_in_class(type, info->types);
    bool gives_integer = operation->opcode == OP_FLOAT_TO_S || operation->opcode == OP_FLOAT_TO_U;
    return is_in_class(source, info->types) &&
           (info->shape[0] != 't' || is_in_class(type, gives_integer ? CLASS_INTEGER : CLASS_FLOAT));
}

static Operation operation_giving(Forest *forest, ValueType type) {
    Random *random = &forest->random;
    Operation operation = {.type = type};
    do {
        operation.opcode = one_in(random, 3) ? any_opcode(random) : PICK(random, forest->favourites);
        operation.source = IR_PREDICATE + random_below(random, IR_F64);
    } while (!has_valid_types(&operation));
    Opcode opcode = operation.opcode;
    if (opcode_has(opcode, TAKES_ROUNDING) && one_in(random, 3))
        operation.rounding = random_below(random, opcode == OP_TO_HALF_PAIR ? 2 : 4);
    if (opcode_has(opcode, TAKES_FLUSH) && operation.source == IR_F32 && one_in(random, 5))
        operation.flags = FLAG_FLUSH;
    if (opcode >= OP_HALF_ADD && opcode <= OP_FROM_HALF && one_in(random, 2)) operation.flags |= FLAG_BFLOAT;
    if (opcode >= OP_HALF_ADD && opcode <= OP_HALF_MAX && one_in(random, 2)) operation.flags |= FLAG_PAIR;
    bool can_saturate = opcode == OP_FUNNEL_LEFT || opcode == OP_FUNNEL_RIGHT || opcode == OP_FLOAT_CONVERT ||
                        (type == IR_F32 && opcode >= OP_FADD && opcode <= OP_FMA);
    if (can_saturate && one_in(random, 4)) operation.flags |= FLAG_SATURATE;
    return operation;
}

static bool is_nan(Term term) {
    ValueType type = value_type(term.value);
    return type == IR_F32 ? isnan(float_from_bits(term.bits)) : type == IR_F64 && isnan(double_from_bits(term.bits));
}

static Term apply(Forest *forest, Opcode opcode, Term a, Term b) {
    Operation operation = {.opcode = opcode, .type = value_type(a.value), .source = value_type(a.value)};
    return (Term){build_operation(&forest->builder, operation, a.value, b.value, NULL),
                  evaluate(&operation, (uint64_t[]){a.bits, b.bits}), a.is_unspecified || b.is_unspecified};
}

static Term number(Forest *forest, uint32_t bits) {
    return (Term){build_i32(&forest->builder, bits), bits, false};
}

/* Patterns that need particular constants: a byte of a word, and a rotation or the like of 64 bits. */
static Term make_idiom(Forest *forest, ValueType type) {
    Random *random = &forest->random;
    Term a = make_leaf(forest, type);
    if (type == IR_I32)
        return apply(forest, OP_AND,
                     apply(forest, PICK_OF(random, OP_SHR_S, OP_SHR_U), a, number(forest, 8 * random_below(random, 5))),
                     number(forest, 255));
    uint32_t count = one_in(random, 4) ? 32 : random_below(random, 65), first = random_below(random, 2);
    Term b = make_leaf(forest, type), halves[] = {apply(forest, OP_SHL, a, number(forest, count)),
                                                  apply(forest, OP_SHR_U, b, number(forest, 64 - count))};
    return apply(forest, PICK_OF(random, OP_OR, OP_XOR, OP_ADD), halves[first], halves[!first]);
}

/* The masks, shifts and permutations that take halves apart and put them together. */
static Term rearrange_halves(Forest *forest, Term word) {
    Random *random = &forest->random;
    switch (random_below(random, 6)) {
    case 0: return word;
    case 1: word = apply(forest, OP_AND, word, number(forest, PICK_OF(random, 0xffff, 0x7fff, 0x7fff7fff))); break;
    case 2: word = apply(forest, OP_XOR, word, number(forest, PICK_OF(random, 0x8000U, 0x80008000))); break;
    case 3: word = apply(forest, OP_SHR_U, word, number(forest, 16)); break;
    default: {
        Term high = one_in(random, 2) ? word : rearrange_halves(forest, make_leaf(forest, IR_I32));
        Operation join = {.opcode = OP_PERMUTE, .type = IR_I32, .source = IR_I32};
        word = (Term){build_operation(&forest->builder, join, word.value, high.value, number(forest, 0x5410).value),
                      (word.bits & 0xffff) | (high.bits & 0xffff) << 16, word.is_unspecified || high.is_unspecified};
    }
    }
    return one_in(random, 2) ? word : rearrange_halves(forest, word);
}

static Term grow(Forest *forest, ValueType type, unsigned depth) {
    if (type_is_integer(type) && one_in(&forest->random, 20)) return make_idiom(forest, type);
    if (!depth) return make_leaf(forest, type);
    Operation operation = operation_giving(forest, type);
    Term operands[3] = {0}, result = {0};
    uint64_t bits[3] = {0};
    bool takes_halves =
        (operation.opcode >= OP_HALF_ADD && operation.opcode <= OP_HALF_MAX) || operation.opcode == OP_FROM_HALF;
    for (uint32_t i = 0; opcode_table[operation.opcode].shape[2 + i]; i++) {
        operands[i] = grow(forest, operation_operand_type(&operation, i), one_in(&forest->random, 3) ? 0 : depth - 1);
        if (takes_halves) operands[i] = rearrange_halves(forest, operands[i]);
        bits[i] = operands[i].bits;
        bool shows_bits =
            operation.opcode == OP_BITCAST || operation.opcode == OP_COPY_SIGN || operation.opcode == OP_TO_HALF;
        result.is_unspecified |= operands[i].is_unspecified || (shows_bits && is_nan(operands[i]));
    }
    result.is_unspecified |= operation.opcode >= OP_DIV_S && operation.opcode <= OP_REM_U && !bits[1];
    result.bits = evaluate(&operation, bits);
    result.value =
        build_operation(&forest->builder, operation, operands[0].value, operands[1].value, operands[2].value);
    return forest->latest[type] = result;
}

static Module *plant(Forest *forest, Term *trees) {
    Module *module =
        module_from_text("kernel @k(%p: i64 pointer, aggregate 3200 align 8 (%inputs: i32 at 0)) { entry: return }");
    Function *function = module->functions.items[0];
    module->simplifies = false;
    builder_initialize(&forest->builder, function, module->arena);
    builder_move(&forest->builder, function_entry(function), function_entry(function)->last);
    for (unsigned i = 0; i < FAVOURITES; i++)
        forest->favourites[i] =
            i % 2 ? any_opcode(&forest->random)
                  : (Opcode)PICK_OF(&forest->random, OP_ADD, OP_SUB, OP_SUB, OP_MUL, OP_SHL, OP_SHR_S, OP_SHR_U, OP_AND,
                                    OP_XOR, OP_OR, OP_SELECT, OP_EXTEND_S, OP_EXTEND_U, OP_FNEG, OP_FABS, OP_NE);
    for (unsigned i = 0; i < TREES; i++) {
        trees[i] = grow(forest, PICK_OF(&forest->random, IR_I32, IR_I32, IR_I64, IR_I64, IR_F32, IR_F64), DEPTH);
        build_store(&forest->builder, (Operation){.space = SPACE_GLOBAL}, function->parameters.items[0], 8 * i,
                    trees[i].value);
    }
    return module;
}

START_TEST(random_trees_give_what_the_evaluator_does) {
    Context *context = test_context();
    for (unsigned seed = 0; seed < KERNELS; seed++) {
        Forest forest = {.random = {seed}};
        Term trees[TREES];
        Module *module = plant(&forest, trees);
        const char *text = module_text(module);
        BackendOutput output = backend_compile(module, &(BackendOptions){.check = true, .force_spills = seed % 4 == 0});
        Buffer cubin = {.arena = &context->arena};
        backend_write_cubin(context, &output, &cubin);

        Device *device = device_new(context);
        uint64_t *memory = forest.parameters.memory = device_allocate(device, 8 * (TREES + INPUTS), MEMORY_DEVICE);
        memcpy(memory + TREES, forest.parameters.inputs, sizeof forest.parameters.inputs);
        Launch launch = {.grid = {1, 1, 1}, .block = {1, 1, 1}, .parameters = &forest.parameters};
        ck_assert_msg(!sm90_launch(sm90_find_kernel(sm90_load(device, cubin.items, cubin.count), "k"), &launch), "%s",
                      test_diagnostics());
        for (unsigned i = 0; i < TREES; i++) {
            Term got = {trees[i].value, memory[i], false};
            if (got.bits == trees[i].bits || trees[i].is_unspecified || (is_nan(got) && is_nan(trees[i]))) continue;
            fputs(text, stderr);
            ck_abort_msg("seed %u: the store at %u gives %lx, not %lx", seed, 8 * i, got.bits, trees[i].bits);
        }
        device_release(device);
    }
}
END_TEST

TEST_SUITE("selection", random_trees_give_what_the_evaluator_does)
