/* Tests the folding rules against the evaluator: kcc_fuzz_folding [SEED [ROUNDS]].
 *
 * A round builds random operations on one another through the builder, and evaluates each as it was asked for, on
 * boundary values. The code that the builder made of them must then give the same bits. Each round draws from only a
 * few opcodes and constants, which makes the deep patterns that rules look for likely (Groce et al., "Swarm testing").
 */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "ir/builder.h"
#include "ir/evaluate.h"
#include "ir/text/text.h"
#include "ir/verify.h"
#include "support/bits.h"
#include "tests/fuzz/random.h"

enum { SAMPLES = 24, OPERATIONS = 48, MAX_OPCODES = 7, MAX_NODES = 96 };

/* A value's bits for each set of inputs. After an overflow that a flag rules out, or a division by zero, any will do.
 */
typedef struct Samples {
    uint64_t bits[SAMPLES];
    uint32_t unspecified;
} Samples;

typedef struct Node {
    Operation operation; /* as asked for */
    const struct Node *operands[3];
    Value *value;
    Samples samples;
} Node;

typedef struct Round {
    Context *context;
    Random random;
    Builder builder;
    Node nodes[MAX_NODES];
    uint32_t node_count;
} Round;

/* Patterns too deep to arise by chance. An operand is any value, the result of an earlier step, or a constant. */
enum { ANY_VALUE = 0, IDIOM_STEPS = 4 };
#define STEP(number) (-(number))
#define BITS(number) ((number) + 1)

typedef struct Step {
    Opcode opcode;
    int operands[3];
} Step;

static const Step idioms[][IDIOM_STEPS] = {
    {{OP_SHL, {ANY_VALUE, BITS(8)}},
     {OP_SHR_U, {ANY_VALUE, BITS(24)}},
     {OP_OR, {STEP(1), STEP(2)}},
     {OP_XOR, {STEP(2), STEP(1)}}},
    {{OP_SELECT, {ANY_VALUE, BITS(1), BITS(0)}},
     {OP_SELECT, {ANY_VALUE, BITS(1), BITS(0)}},
     {OP_AND, {STEP(1), STEP(2)}},
     {OP_NE, {STEP(3), BITS(0)}}},
    {{OP_SELECT, {ANY_VALUE, BITS(1), BITS(0)}},
     {OP_SELECT, {ANY_VALUE, BITS(1), BITS(0)}},
     {OP_OR, {STEP(1), STEP(2)}},
     {OP_EQ, {STEP(3), BITS(0)}}},
    {{OP_MUL, {ANY_VALUE}},
     {OP_LT_S, {STEP(1), BITS(0)}},
     {OP_SUB, {BITS(0), STEP(1)}},
     {OP_SELECT, {STEP(2), STEP(3), STEP(1)}}},
    {{OP_MUL, {ANY_VALUE}},
     {OP_LE_S, {BITS(0), STEP(1)}},
     {OP_SUB, {BITS(0), STEP(1)}},
     {OP_SELECT, {STEP(2), STEP(1), STEP(3)}}},
    {{OP_EXTEND_S, {ANY_VALUE}},
     {OP_MUL, {STEP(1), STEP(1)}},
     {OP_SHR_U, {STEP(2), BITS(32)}},
     {OP_TRUNCATE, {STEP(3)}}},
    {{OP_EXTEND_U, {ANY_VALUE}},
     {OP_MUL, {STEP(1), STEP(1)}},
     {OP_SHR_S, {STEP(2), BITS(32)}},
     {OP_TRUNCATE, {STEP(3)}}},
};

static size_t operand_count(Opcode opcode) {
    return strlen(opcode_table[opcode].shape) - 2;
}

static bool is_nan(ValueType type, uint64_t bits) {
    return type == IR_F32 ? isnan(float_from_bits(bits)) : type == IR_F64 && isnan(double_from_bits(bits));
}

static bool overflows(const Operation *operation, const uint64_t *bits, uint64_t result, bool is_signed) {
    unsigned width = value_type_bits(operation->type);
    __int128 a = bits[0], b = bits[1], wrapped = result, exact;
    if (is_signed) a = sign_extend(a, width), b = sign_extend(b, width), wrapped = sign_extend(result, width);
    switch (operation->opcode) {
    case OP_SUB: return a - b != wrapped;
    case OP_MUL: return __builtin_mul_overflow(a, b, &exact) || exact != wrapped;
    case OP_SHL: return bits[1] >= width || a * ((__int128)1 << bits[1]) != wrapped;
    default: return a + b != wrapped;
    }
}

/* `unknown` has a bit for each operand that is unspecified. */
static bool is_unspecified(const Operation *operation, const uint64_t *bits, unsigned unknown, uint64_t result) {
    Opcode opcode = operation->opcode;
    if (opcode == OP_SELECT) return unknown & (bits[0] ? 3 : 5);
    if (operation->type == IR_PREDICATE && (opcode == OP_AND || opcode == OP_OR) && (unknown == 1 || unknown == 2))
        return bits[unknown == 1] != (opcode == OP_OR);
    if (unknown || (opcode >= OP_DIV_S && opcode <= OP_REM_U && !bits[1])) return true;
    /* Which NaN an operation gives is not promised. */
    if (opcode == OP_BITCAST || opcode == OP_TO_HALF || opcode == OP_COPY_SIGN)
        return is_nan(operation->source, bits[opcode == OP_COPY_SIGN]);
    return (operation->flags & FLAG_NO_SIGNED_WRAP && overflows(operation, bits, result, true)) ||
           (operation->flags & FLAG_NO_UNSIGNED_WRAP && overflows(operation, bits, result, false));
}

static Samples evaluate_samples(const Operation *operation, const Samples *const *operands) {
    Samples result = {0};
    size_t count = operand_count(operation->opcode);
    for (unsigned sample = 0; sample < SAMPLES; sample++) {
        uint64_t bits[3] = {0};
        unsigned unknown = 0;
        for (size_t i = 0; i < count; i++) {
            bits[i] = operands[i]->bits[sample];
            unknown |= (operands[i]->unspecified >> sample & 1) << i;
        }
        result.bits[sample] = evaluate(operation, bits);
        result.unspecified |= (uint32_t)is_unspecified(operation, bits, unknown, result.bits[sample]) << sample;
    }
    return result;
}

static Samples constant_samples(uint64_t bits) {
    Samples samples = {0};
    for (unsigned i = 0; i < SAMPLES; i++) samples.bits[i] = bits;
    return samples;
}

static uint64_t random_value(Random *random, ValueType type) {
    unsigned width = value_type_bits(type);
    if (type == IR_PREDICATE) return one_in(random, 2);
    return type_is_float(type) ? random_float(random, width, true) : random_integer(random, width);
}

static uint64_t random_constant(Random *random, ValueType type) {
    if (!type_is_integer(type) || one_in(random, 2)) return random_value(random, type);
    return (uint64_t)PICK_OF(random, 0, 0, 0, 1, 1, -1, -1, 2, 4, 8, 16, 24, 31, 32, 32, 255, 65535) &
           low_mask(value_type_bits(type));
}

static const Node *constant_node(Round *round, ValueType type, uint64_t bits) {
    Value *constant = value_constant(round->builder.function, type, bits);
    Node *node = &round->nodes[round->node_count++];
    *node = (Node){.operation = constant->operation, .value = constant, .samples = constant_samples(bits)};
    return node;
}

static void add_leaves(Round *round, Function *function) {
    FOR_EACH (Value *, parameter, &function->parameters) {
        Node *node = &round->nodes[round->node_count++];
        *node = (Node){.operation = parameter->operation, .value = parameter};
        for (unsigned i = 0; i < SAMPLES; i++)
            node->samples.bits[i] = random_value(&round->random, value_type(parameter));
    }
    static const ValueType types[] = {IR_PREDICATE, IR_I32, IR_I32, IR_I32, IR_I64, IR_I64, IR_F32, IR_F64};
    for (size_t i = 0; i < COUNT_OF(types); i++)
        constant_node(round, types[i], random_constant(&round->random, types[i]));
}

/* Often a part of an operand that was chosen before, since many rules look for a value that occurs twice. */
static const Node *choose_operand(Round *round, ValueType type, const Node *earlier) {
    for (int steps = earlier ? PICK_OF(&round->random, 0, 0, 0, 1, 1, 2) : 0; steps && earlier->operands[0]; steps--) {
        earlier = earlier->operands[random_below(&round->random, operand_count(earlier->operation.opcode))];
        if (steps == 1 && earlier->operation.type == type) return earlier;
    }
    for (;;) {
        const Node *node = &round->nodes[random_below(&round->random, round->node_count)];
        bool is_leaf = !node->operands[0], has_folded = !is_leaf && value_is(node->value, OP_CONSTANT);
        if (node->operation.type == type && (is_leaf || one_in(&round->random, has_folded ? 16 : 2))) return node;
    }
}

static ValueType random_type(Random *random, TypeClass class) {
    switch (class) {
    case CLASS_INTEGER: return PICK_OF(random, IR_I32, IR_I64);
    case CLASS_BITWISE: return PICK_OF(random, IR_PREDICATE, IR_I32, IR_I32, IR_I64);
    case CLASS_FLOAT: return PICK_OF(random, IR_F32, IR_F64);
    default: return PICK_OF(random, IR_PREDICATE, IR_I32, IR_I32, IR_I64, IR_F32);
    }
}

static Operation random_operation(Random *random, Opcode opcode) {
    ValueType type = random_type(random, opcode_table[opcode].types);
    Operation operation = {.opcode = opcode, .type = type, .source = type};
    if (opcode == OP_BITCAST) {
        operation.source = PICK_OF(random, IR_I32, IR_I64, IR_F32, IR_F64);
        operation.type = operation.source + (type_is_float(operation.source) ? IR_I32 - IR_F32 : IR_F32 - IR_I32);
    } else if (opcode >= OP_FLOAT_CONVERT && opcode <= OP_U_TO_FLOAT) {
        bool gives_integer = opcode == OP_FLOAT_TO_S || opcode == OP_FLOAT_TO_U;
        operation.type = random_type(random, gives_integer ? CLASS_INTEGER : CLASS_FLOAT);
    }
    operation.type = operation_shape_type(&operation, opcode_table[opcode].shape[0]);
    operation.source = operation_operand_type(&operation, 0);
    if ((opcode >= OP_ADD && opcode <= OP_MUL) || opcode == OP_SHL)
        operation.flags = PICK_OF(random, 0, 0, FLAG_NO_SIGNED_WRAP, FLAG_NO_SIGNED_WRAP, FLAG_NO_UNSIGNED_WRAP);
    if (opcode_has(opcode, TAKES_ROUNDING) && one_in(random, 5)) operation.rounding = random_below(random, 4);
    if (opcode_has(opcode, TAKES_FLUSH) && operation.source == IR_F32 && one_in(random, 5))
        operation.flags = FLAG_FLUSH;
    return operation;
}

/* The step's wishes are met where the types allow, and now and then ignored, to test the rule's conditions too. */
static const Node *add_operation(Round *round, Step step, const Node *const *earlier_steps) {
    Node node = {.operation = random_operation(&round->random, step.opcode)};
    Value *values[3] = {0};
    const Samples *samples[3] = {0};
    for (uint32_t i = 0; i < operand_count(step.opcode); i++) {
        ValueType type = operation_operand_type(&node.operation, i);
        int wish = one_in(&round->random, 12) ? ANY_VALUE : step.operands[i];
        if (wish > 0 && type_is_integer(type))
            node.operands[i] = constant_node(round, type, wish - BITS(0));
        else if (wish < 0 && earlier_steps[STEP(1) - wish]->operation.type == type)
            node.operands[i] = earlier_steps[STEP(1) - wish];
        else
            node.operands[i] = choose_operand(round, type, node.operands[0]);
        values[i] = node.operands[i]->value;
        samples[i] = &node.operands[i]->samples;
    }
    node.samples = evaluate_samples(&node.operation, samples);
    node.value = build_operation(&round->builder, node.operation, values[0], values[1], values[2]);
    round->nodes[round->node_count] = node;
    return &round->nodes[round->node_count++];
}

/* Half of them come from the opcodes that most rules are about. */
static Opcode random_opcode(Random *random) {
    if (one_in(random, 2))
        return PICK_OF(random, OP_SELECT, OP_SELECT, OP_ADD, OP_SUB, OP_SUB, OP_MUL, OP_AND, OP_OR, OP_XOR, OP_SHL,
                       OP_SHR_U, OP_SHR_S, OP_EXTEND_S, OP_EXTEND_U, OP_TRUNCATE, OP_PACK, OP_EQ, OP_LT_S, OP_FNEG,
                       OP_FLOAT_CONVERT);
    for (;;) {
        Opcode opcode = random_below(random, OPCODE_COUNT);
        if (opcode_has(opcode, IS_PURE) && !opcode_has(opcode, IS_ON_DEVICE | IS_APPROXIMATE)) return opcode;
    }
}

static void print_operation(Buffer *out, const Operation *operation) {
    operation_print(out, operation);
    buffer_format(out, ":%s(", value_type_name(operation->type));
}

/* A constant is shown as its bits, and an input by its number and its bits. */
static void print_value(Buffer *out, const Value *value, const Samples *table, unsigned sample, int depth) {
    if (value_is(value, OP_PARAMETER)) buffer_format(out, "x%" PRId64 "=", value->immediate);
    if (value_is_floating(value) || !depth) {
        buffer_format(out, "%#" PRIx64, value_is(value, OP_CONSTANT) ? value->bits : table[value->id].bits[sample]);
        return;
    }
    print_operation(out, &value->operation);
    for (uint32_t i = 0; i < value->operand_count; i++) {
        print_value(out, operand(value, i), table, sample, depth - 1);
        buffer_text(out, i + 1 < value->operand_count ? ", " : ")");
    }
}

static void check_node(Round *round, const Node *node, const Samples *table) {
    enum { DEPTH_SHOWN = 4 };
    const Samples *wanted = &node->samples, *got = &table[node->value->id];
    ValueType type = node->operation.type;
    for (unsigned i = 0; i < SAMPLES; i++) {
        bool is_equal =
            got->bits[i] == wanted->bits[i] || (is_nan(type, got->bits[i]) && is_nan(type, wanted->bits[i]));
        if (wanted->unspecified >> i & 1 || (is_equal && !(got->unspecified >> i & 1))) continue;
        Buffer out = {.arena = &round->context->arena};
        print_operation(&out, &node->operation);
        for (size_t k = 0, count = operand_count(node->operation.opcode); k < count; k++) {
            print_value(&out, node->operands[k]->value, table, i, DEPTH_SHOWN);
            buffer_text(&out, k + 1 < count ? ", " : ") became ");
        }
        print_value(&out, node->value, table, i, DEPTH_SHOWN);
        fail(round->context, 0, "%s, which %s %#" PRIx64 " and should give %#" PRIx64, buffer_string(&out),
             is_equal ? "breaks a promise of its flags for" : "gives", got->bits[i], wanted->bits[i]);
    }
}

static void check_built_code(Round *round, Function *function) {
    Samples *table = NEW_ARRAY(&round->context->arena, Samples, function->value_count);
    for (uint32_t i = 0; i < round->node_count; i++) {
        const Value *value = round->nodes[i].value;
        if (!round->nodes[i].operands[0]) table[value->id] = round->nodes[i].samples;
        if (value_is(value, OP_CONSTANT)) table[value->id] = constant_samples(value->bits);
    }
    for (Value *value = function_entry(function)->first; value->next; value = value->next) {
        const Samples *operands[3] = {0};
        for (uint32_t i = 0; i < value->operand_count; i++) {
            const Value *used = operand(value, i);
            if (value_is(used, OP_CONSTANT)) table[used->id] = constant_samples(used->bits);
            operands[i] = &table[used->id];
        }
        table[value->id] = evaluate_samples(&value->operation, operands);
    }
    for (uint32_t i = 0; i < round->node_count; i++)
        if (round->nodes[i].operands[0]) check_node(round, &round->nodes[i], table);
}

static void play(void *argument) {
    static const char text[] = "kernel @k(%a: i32, %b: i32, %c: i64, %d: i64, %e: f32, %f: f32, %g: f64) { e: return }";
    Round *round = argument;
    Module *module = module_new(round->context, 90);
    module->simplifies = true;
    ir_read(module, source_add(round->context, "round", text, strlen(text)));
    Function *function = module->functions.items[0];
    builder_initialize(&round->builder, function, module->arena);
    builder_move(&round->builder, function_entry(function), function_entry(function)->last);

    add_leaves(round, function);
    add_operation(round, (Step){.opcode = OP_LT_S}, NULL);
    Opcode opcodes[MAX_OPCODES];
    uint32_t opcode_count = 2 + random_below(&round->random, MAX_OPCODES - 1);
    for (uint32_t i = 0; i < opcode_count; i++) opcodes[i] = random_opcode(&round->random);
    for (int i = 0; i < OPERATIONS; i++)
        add_operation(round, (Step){.opcode = opcodes[random_below(&round->random, opcode_count)]}, NULL);
    const Step *idiom = PICK(&round->random, idioms);
    const Node *steps[IDIOM_STEPS];
    for (int i = 0; i < IDIOM_STEPS; i++) steps[i] = add_operation(round, idiom[i], steps);
    verify_function(function);
    check_built_code(round, function);
}

int main(int argument_count, char **arguments) {
    enum { FAILURES_SHOWN = 20 };
    uint64_t first = argument_count > 1 ? strtoull(arguments[1], NULL, 10) : (uint64_t)time(NULL) * 1000000;
    uint64_t rounds = argument_count > 2 ? strtoull(arguments[2], NULL, 10) : 1000000, failed = 0;
    printf("folding: from seed %" PRIu64 "\n", first);
    for (uint64_t seed = first; seed < first + rounds; seed++) {
        Context context;
        context_initialize(&context);
        if (!context_run(&context, play, &(Round){.context = &context, .random = {seed}}) && failed++ < FAILURES_SHOWN)
            printf("seed %" PRIu64 ": %s", seed, buffer_string(&context.diagnostics));
        context_release(&context);
    }
    printf("folding: %" PRIu64 " rounds, %" PRIu64 " failed\n", rounds, failed);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
