/* Random integer expressions must keep their value through the folder and through the expansion of divisions. */
#include "ir/analysis/values/range.h"
#include "ir/builder.h"
#include "ir/evaluate.h"
#include "passes/pipeline.h"
#include "tests/unit/passes/pass_helpers.h"

enum { PROGRAMS = 10000, STEPS = 14, SAMPLES = 12, INPUTS = 4 };

static const Opcode opcodes[] = {
    OP_ADD,        OP_ADD,          OP_SUB,           OP_MUL,         OP_MUL_HIGH_S, OP_MUL_HIGH_U, OP_MUL_WIDE_S,
    OP_MUL_WIDE_U, OP_DIV_S,        OP_DIV_U,         OP_REM_S,       OP_REM_U,      OP_MIN_S,      OP_MIN_U,
    OP_MAX_S,      OP_MAX_U,        OP_ABS,           OP_POINTER_ADD, OP_AND,        OP_AND,        OP_OR,
    OP_XOR,        OP_SHL,          OP_SHR_S,         OP_SHR_U,       OP_EQ,         OP_NE,         OP_LT_S,
    OP_LE_S,       OP_LT_U,         OP_LE_U,          OP_SELECT,      OP_SELECT,     OP_EXTEND_S,   OP_EXTEND_U,
    OP_TRUNCATE,   OP_SIGN_EXTEND8, OP_SIGN_EXTEND16, OP_PACK,        OP_POPCOUNT,   OP_PERMUTE,    OP_OR,
    OP_SHL,        OP_SHR_U};

typedef struct Step {
    Value *value;
    uint64_t expected[SAMPLES];
    bool is_unspecified[SAMPLES];
} Step;

typedef struct Generator {
    uint64_t state;
    Builder builder;
    Step steps[INPUTS + STEPS];
    uint32_t count;
} Generator;

static uint64_t next_random(Generator *generator) {
    return generator->state = hash_mix(generator->state, 0x1234567);
}

static uint64_t interesting_number(Generator *generator) {
    uint64_t choice = next_random(generator), power = (uint64_t)1 << (choice >> 8) % 64;
    const uint64_t numbers[] = {0,
                                1,
                                UINT64_MAX,
                                8,
                                16,
                                24,
                                32,
                                (choice >> 16) % 40,
                                -((choice >> 16) % 9),
                                power,
                                power - 1,
                                INT32_MAX,
                                (uint64_t)INT32_MIN,
                                0xff,
                                0xff00,
                                0xffff0000,
                                0x5410,
                                choice >> 8,
                                next_random(generator)};
    return numbers[choice % COUNT_OF(numbers)];
}

static Step pick_operand(Generator *generator, ValueType type, bool prefers_constant) {
    for (unsigned attempt = 0; attempt < 8 && next_random(generator) % 8 >= (prefers_constant ? 4U : 1U); attempt++) {
        uint32_t back = next_random(generator) % (attempt ? generator->count : 2);
        const Step *step = &generator->steps[generator->count - 1 - back];
        if (value_type(step->value) == type) return *step;
    }
    Step constant = {.value = value_constant(generator->builder.function, type, interesting_number(generator))};
    for (int i = 0; i < SAMPLES; i++) constant.expected[i] = constant.value->bits;
    return constant;
}

static bool is_unspecified(const Operation *operation, const uint64_t *bits) {
    unsigned width = value_type_bits(operation->type);
    if (operation->opcode >= OP_DIV_S && operation->opcode <= OP_REM_U)
        return !bits[1] || (bits[1] == low_mask(width) && bits[0] == (uint64_t)1 << (width - 1));
    if (!operation->flags) return false;
    __int128 a = sign_extend(bits[0], width), b = sign_extend(bits[1], width);
    __int128 exact = operation->opcode == OP_ADD ? a + b : operation->opcode == OP_SUB ? a - b : a * b;
    return exact != sign_extend((uint64_t)exact, width);
}

static void add_step(Generator *generator) {
    Operation operation = {.opcode = opcodes[next_random(generator) % COUNT_OF(opcodes)]};
    const OpcodeInfo *info = &opcode_table[operation.opcode];
    operation.type = operation.source = next_random(generator) % 2 ? IR_I32 : IR_I64;
    if (info->types != CLASS_INTEGER && next_random(generator) % 4 == 0)
        operation.type = operation.source = IR_PREDICATE;
    if (operation.opcode >= OP_ADD && operation.opcode <= OP_MUL && next_random(generator) % 2)
        operation.flags = FLAG_NO_SIGNED_WRAP;
    operation.type = operation_shape_type(&operation, info->shape[0]);

    Step inputs[3] = {{0}}, *step = &generator->steps[generator->count];
    uint32_t count = (uint32_t)strlen(info->shape) - 2;
    for (uint32_t i = 0; i < count; i++)
        inputs[i] = pick_operand(generator, operation_operand_type(&operation, i), i > 0);
    operation.source = value_type(inputs[0].value);
    for (int i = 0; i < SAMPLES; i++) {
        uint64_t bits[] = {inputs[0].expected[i], inputs[1].expected[i], inputs[2].expected[i]};
        step->expected[i] = evaluate(&operation, bits);
        step->is_unspecified[i] = is_unspecified(&operation, bits) || inputs[0].is_unspecified[i] ||
                                  inputs[1].is_unspecified[i] || inputs[2].is_unspecified[i];
    }
    step->value = build_operation(&generator->builder, operation, inputs[0].value, inputs[1].value, inputs[2].value);
    generator->count++;
}

/* Each result is stored at an offset that names its step. */
static Function *generate(Generator *generator, Module *module) {
    Function *function = module_add_function(module, intern_string(module->context, "k"));
    function->is_kernel = true;
    for (int i = 0; i <= INPUTS; i++)
        signature_add_scalar(module->arena, &function->signature, i % 2 ? IR_I32 : IR_I64, NARROW_NONE);
    Builder *builder = &generator->builder;
    builder_initialize(builder, function, module->arena);
    builder_move(builder, function_define(function), NULL);
    for (generator->count = 0; generator->count < INPUTS; generator->count++) {
        Step *step = &generator->steps[generator->count];
        *step = (Step){.value = function->parameters.items[generator->count]};
        for (int i = 0; i < SAMPLES; i++)
            step->expected[i] = interesting_number(generator) & type_mask(value_type(step->value));
    }
    while (generator->count < INPUTS + STEPS) {
        add_step(generator);
        Value *value = generator->steps[generator->count - 1].value;
        if (value_type(value) == IR_PREDICATE)
            value = build_select(builder, value, build_i32(builder, 1), build_i32(builder, 0));
        build_store(builder, (Operation){.space = SPACE_GLOBAL}, function->parameters.items[INPUTS],
                    64 * (generator->count - 1), value);
    }
    build_return(builder, NULL, 0);
    return function;
}

static void check_sample(const Generator *generator, Function *function, int sample) {
    uint64_t *bits = NEW_ARRAY(function->module->arena, uint64_t, function->value_count);
    for (int i = 0; i < INPUTS; i++) bits[function->parameters.items[i]->id] = generator->steps[i].expected[sample];
    FOR_EACH_VALUE (value, function_entry(function)) {
        uint64_t inputs[3] = {0};
        for (uint32_t i = 0; i < value->operand_count; i++)
            inputs[i] =
                value_is(operand(value, i), OP_CONSTANT) ? operand(value, i)->bits : bits[operand(value, i)->id];
        if (opcode_has(value_opcode(value), IS_PURE)) bits[value->id] = evaluate(&value->operation, inputs);
        const Step *step = value_is(value, OP_STORE) ? &generator->steps[value->immediate / 64] : NULL;
        if (step && !step->is_unspecified[sample] && inputs[1] != step->expected[sample])
            ck_abort_msg("the store at %d gives %lx, not %lx, for inputs %lx %lx %lx %lx in:\n%s",
                         (int)value->immediate, inputs[1], step->expected[sample], generator->steps[0].expected[sample],
                         generator->steps[1].expected[sample], generator->steps[2].expected[sample],
                         generator->steps[3].expected[sample], module_text(function->module));
    }
}

START_TEST(keeps_the_value_of_random_expressions) {
    Generator generator = {.state = 1};
    for (int program = 0; program < PROGRAMS; program++) {
        Module *module = module_new(test_context(), 90);
        module->simplifies = true;
        Function *function = generate(&generator, module);
        passes_run(module, &(PassOptions){.level = 1, .verify_each = true});
        for (int sample = 0; sample < SAMPLES; sample++) check_sample(&generator, function, sample);
    }
}
END_TEST

static const char *folded(const char *body) {
    return after_passes(
        "simplify",
        arena_format(
            &test_context()->arena,
            "kernel @k(%%p: i64 pointer, %%x: i32, %%f: f32) {\nentry:\n%s\n store.global %%p, %%r\n return\n}\n",
            body));
}

START_TEST(finds_the_cheaper_operation) {
    assert_contains(folded("%w: i64 = extend_s %x\n %r: i64 = mul %w, 12l"), "mul_wide_s %x, 12");
    assert_contains(folded("%a: i32 = shl %x, 7\n %b: i32 = shr_u %x, 25\n %r: i32 = or %a, %b"), "funnel_left");
    assert_contains(folded("%t: i32 = thread_x\n %r: i32 = rem_s %t, 32"), "and");
    assert_contains(folded("%r: f32 = fdiv %f, 4.0f"), "fmul");
    assert_contains(folded("%a: i32 = and %x, 255\n %b: i32 = shl %x, 24\n %r: i32 = or %a, %b"),
                    "permute %x, 0, 1088");
    assert_contains(folded("%w: i32 = permute %x, 7, 1088\n %r: i32 = shr_u %w, 24"), "and %x, 255");
    assert_lacks(folded("%d: f64 = float_convert %f\n %h: f64 = fmul %d, 0.5\n %r: f32 = float_convert %h"), "f64");
}
END_TEST

START_TEST(decides_float_comparisons_from_the_integer_behind_them) {
    const char *uniform = "%%b: i32 = and %%x, 255\n %%u: f32 = s_to_float %%b\n %%v: f32 = fmul %%u, 0.5f\n"
                          "%%c: pred = flt %%v, %s\n %%r: i32 = select %%c, 111, 222";
    assert_lacks(folded(arena_format(&test_context()->arena, uniform, "128.0f")), "222");
    assert_contains(folded(arena_format(&test_context()->arena, uniform, "127.5f")), "select");
}
END_TEST

START_TEST(leaves_inexact_float_identities_alone) {
    assert_contains(folded("%r: f32 = fadd %f, 0.0f"), "fadd");
    assert_contains(folded("%r: f32 = fdiv %f, 3.0f"), "fdiv");
    assert_contains(folded("%d: f64 = float_convert %f\n %h: f64 = fmul %d, 0.1\n %r: f32 = float_convert %h"), "f64");
}
END_TEST

START_TEST(tests_bits_and_truths_where_they_are) {
    assert_contains(
        folded("%s: i32 = shr_u %x, 5\n %b: i32 = and %s, 1\n %c: pred = eq %b, 1\n %r: i32 = select %c, 3, 4"),
        "and %x, 32");
    assert_contains(
        folded("%s: i32 = shr_s %x, 30\n %b: i32 = and %s, 4\n %c: pred = ne %b, 0\n %r: i32 = select %c, 3, 4"),
        "shr_s");
    assert_contains(folded("%p1: pred = lt_s %x, 3\n %p2: pred = flt %f, 1.0f\n %u: i32 = select %p1, 1, 0\n"
                           "%v: i32 = select %p2, 1, 0\n %c: pred = ne %u, %v\n %r: i32 = select %c, 3, 4"),
                    "xor %p1, %p2");
    assert_lacks(folded("%c: pred = lt_s %x, 3\n %u: i32 = select %c, 1, 0\n %r: f32 = s_to_float %u"), "s_to_float");
}
END_TEST

START_TEST(knows_an_estimated_reciprocal_only_of_a_power_of_two) {
    assert_contains(folded("%r: f32 = reciprocal_approx.ftz 4.0f"), "0.25f");
    assert_contains(folded("%r: f32 = reciprocal_approx.ftz 3.0f"), "reciprocal_approx");
}
END_TEST

TEST_SUITE("fold", tests_bits_and_truths_where_they_are, knows_an_estimated_reciprocal_only_of_a_power_of_two,
           keeps_the_value_of_random_expressions, finds_the_cheaper_operation,
           decides_float_comparisons_from_the_integer_behind_them, leaves_inexact_float_identities_alone)
