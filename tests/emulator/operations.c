/* Runs every pure operation, with each of its types and modifiers, on boundary and random values, and compares the bits
 * with the evaluator's: kcc_operations [--gpu] [--builtin] [MNEMONIC].
 *
 * On a GPU this tests the evaluator. On the CPU it tests the PTX printer and reader or, with --builtin, the backend. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "codegen/ptx/ptx.h"
#include "codegen/sm90/backend.h"
#include "ir/evaluate.h"
#include "ir/text/text.h"
#include "support/bits.h"
#include "tests/fuzz/devices/devices.h"
#include "tests/fuzz/random.h"

enum { THREADS = 256, GPU_SAMPLES = 1 << 16, CPU_SAMPLES = 1 << 13, SHOWN_MISMATCHES = 3 };

typedef struct Sample {
    uint64_t operands[3], result;
} Sample;

typedef struct Check {
    Context *context;
    Gpu *gpu; /* NULL for the CPU */
    bool uses_backend;
    Operation operation;
    unsigned operation_count, failure_count;
} Check;

/* Which operations there are. */

static uint32_t operand_count(const Operation *operation) {
    return (uint32_t)strlen(opcode_table[operation->opcode].shape) - 2;
}

static bool reads_halves(Opcode opcode) {
    return (opcode >= OP_HALF_ADD && opcode <= OP_HALF_MAX) || opcode == OP_FROM_HALF;
}

static bool has_valid_types(const Operation *operation) {
    const OpcodeInfo *info = &opcode_table[operation->opcode];
    ValueType type = operation->type, source = operation->source, classed = strchr(info->shape, 's') ? source : type;
    if (type != operation_shape_type(operation, info->shape[0]) || source != operation_operand_type(operation, 0))
        return false;
    switch (operation->opcode) {
    case OP_BITCAST: return type != source && value_type_bits(type) == value_type_bits(source);
    case OP_FLOAT_TO_S:
    case OP_FLOAT_TO_U: return type_is_integer(type) && type_is_float(source);
    case OP_S_TO_FLOAT:
    case OP_U_TO_FLOAT: return type_is_float(type) && type_is_integer(source);
    case OP_FLOAT_CONVERT: return type_is_float(type) && type_is_float(source) && (type == IR_F32 || source == IR_F32);
    default: break;
    }
    if (info->shape[0] != 't' && !strchr(info->shape, 's')) return true;
    return info->types == CLASS_ANY || (info->types == CLASS_BITWISE && classed == IR_PREDICATE) ||
           type_is_float(classed) + 2 * type_is_integer(classed) == (info->types == CLASS_FLOAT ? 1 : 2);
}

static unsigned allowed_flags(const Operation *operation) {
    bool has_single = operation->type == IR_F32 || operation->source == IR_F32;
    bool flushes =
        opcode_has(operation->opcode, TAKES_FLUSH) && (has_single || opcode_has(operation->opcode, IS_APPROXIMATE));
    unsigned flags = flushes ? FLAG_FLUSH : 0;
    switch (operation->opcode) {
    case OP_FADD:
    case OP_FSUB:
    case OP_FMUL:
    case OP_FMA:
    case OP_FLOAT_CONVERT: return operation->type == IR_F32 ? flags | FLAG_SATURATE : flags;
    case OP_FUNNEL_LEFT:
    case OP_FUNNEL_RIGHT: return FLAG_SATURATE;
    case OP_TO_HALF:
    case OP_TO_HALF_PAIR:
    case OP_FROM_HALF: return FLAG_BFLOAT;
    default: return reads_halves(operation->opcode) ? FLAG_BFLOAT | FLAG_PAIR : flags;
    }
}

static Rounding last_rounding(const Operation *operation) {
    if (operation->opcode == OP_TO_HALF_PAIR) return ROUND_ZERO;
    if (operation->opcode == OP_FLOAT_CONVERT && operation->source == IR_F32) return ROUND_NEAREST;
    return opcode_has(operation->opcode, TAKES_ROUNDING) ? ROUND_UP : ROUND_NEAREST;
}

/* Inputs. */

static uint64_t random_half(Random *random) {
    uint64_t bits = one_in(random, 2) ? random_bits(random)
                                      : (uint64_t)PICK_OF(random, 0, 1, 0x80, 0x400, 0x3c00, 0x3f80, 0x7bff, 0x7c00,
                                                          0x7f7f, 0x7f80, 0x7fff);
    return (bits & 0x7fff) | (uint64_t)one_in(random, 2) << 15;
}

/* A float is often a few steps from a boundary, or has few bits, which makes ties. */
static uint64_t random_operand(Random *random, const Operation *operation, ValueType type) {
    unsigned width = value_type_bits(type);
    if (reads_halves(operation->opcode)) return random_half(random) << 16 | random_half(random);
    if (!type_is_float(type)) return type == IR_PREDICATE ? one_in(random, 2) : random_integer(random, width);
    uint64_t bits = random_float(random, width, true);
    if (one_in(random, 4)) bits &= UINT64_MAX << random_below(random, width - 8);
    return (one_in(random, 4) ? bits + random_below(random, 5) - 2 : bits) & low_mask(width);
}

/* The kernel. */

static const char *kernel_text(Arena *arena, const Operation *operation) {
    Buffer text = {.arena = arena};
    buffer_format(&text,
                  "kernel @check(%%samples: i64 pointer) {\nentry:\n%%block: i32 = block_x\n%%thread: i32 = thread_x\n"
                  "%%first: i32 = mul %%block, %d\n%%index: i32 = add %%first, %%thread\n"
                  "%%offset: i64 = mul_wide_u %%index, %zu\n%%at: i64 = pointer_add %%samples, %%offset\n",
                  THREADS, sizeof(Sample));
    for (uint32_t i = 0; i < operand_count(operation); i++) {
        ValueType type = operation_operand_type(operation, i);
        if (type == IR_PREDICATE)
            buffer_format(&text, "%%word%u: i32 = load.global %%at + %u\n%%in%u: pred = ne %%word%u, 0\n", i, 8 * i, i,
                          i);
        else
            buffer_format(&text, "%%in%u: %s = load.global %%at + %u\n", i, value_type_name(type), 8 * i);
    }
    buffer_format(&text, "%%result: %s = ", value_type_name(operation->type));
    operation_print(&text, operation);
    for (uint32_t i = 0; i < operand_count(operation); i++) buffer_format(&text, "%s %%in%u", i ? "," : "", i);
    if (operation->type == IR_PREDICATE) buffer_text(&text, "\n%out: i32 = select %result, 1, 0");
    buffer_format(&text, "\nstore.global %%at + %zu, %s\nreturn\n}\n", offsetof(Sample, result),
                  operation->type == IR_PREDICATE ? "%out" : "%result");
    return buffer_string(&text);
}

static Image compile(const Check *check) {
    Context *context = check->context;
    const char *text = kernel_text(&context->arena, &check->operation);
    Module *module = module_new(context, 90);
    module->simplifies = false;
    ir_read(module, source_add(context, "check.ir", text, strlen(text)));
    Buffer out = {.arena = &context->arena};
    if (check->uses_backend) {
        BackendOutput output = backend_compile(module, &(BackendOptions){.check = true});
        backend_write_cubin(context, &output, &out);
    } else {
        ptx_print(&out, module, &(PtxPrintOptions){0});
    }
    return (Image){buffer_string(&out), out.count, "check", check->uses_backend};
}

/* The comparison. */

static double as_number(ValueType type, uint64_t bits) {
    return type == IR_F64 ? double_from_bits(bits) : float_from_bits((uint32_t)bits);
}

/* PTX bounds the error of sines and logarithms absolutely, and that of sines only near zero. */
static bool is_close(const Operation *operation, const Sample *sample, uint64_t wanted_bits) {
    ValueType type = operation->type;
    Opcode opcode = operation->opcode;
    double got = as_number(type, sample->result), wanted = as_number(type, wanted_bits);
    if (type == IR_F32 && isinf(got) && isfinite(wanted)) got = copysign(0x1p128, got);
    bool is_wave = opcode == OP_SIN_APPROX || opcode == OP_COS_APPROX;
    if (is_wave && fabs(as_number(type, sample->operands[0])) > 8) return true;
    double absolute = is_wave || opcode == OP_LOG2_APPROX ? 0x1p-19
                      : type == IR_F64                    ? 0
                      : operation->flags & FLAG_FLUSH     ? 0x1p-126
                                                          : 0x1p-147;
    return (isnan(got) && isnan(wanted)) ||
           fabs(got - wanted) <= absolute + fabs(wanted) * (opcode == OP_TANH_APPROX ? 0x1p-10 : 0x1p-19);
}

/* Which NaN comes out depends on the instructions that a backend picks. The evaluator follows those of ptxas. */
static bool is_acceptable(const Check *check, const Sample *sample, uint64_t wanted) {
    const Operation *operation = &check->operation;
    Opcode opcode = operation->opcode;
    ValueType type = operation->type;
    if (check->uses_backend && type_is_float(type) && isnan(as_number(type, wanted)))
        return isnan(as_number(type, sample->result));
    if (sample->result == wanted || (opcode >= OP_DIV_S && opcode <= OP_REM_U && !sample->operands[1])) return true;
    return opcode_has(opcode, IS_APPROXIMATE) && is_close(operation, sample, wanted);
}

static void run_check(void *argument) {
    const Check *check = argument;
    const Operation *operation = &check->operation;
    Context *context = check->context;
    uint32_t count = check->gpu ? GPU_SAMPLES : CPU_SAMPLES, size = count * sizeof(Sample), mismatch_count = 0;
    Sample *samples = NEW_ARRAY(&context->arena, Sample, count);
    Random random = {operation->opcode};
    for (Sample *sample = samples; sample < samples + count; sample++)
        for (uint32_t i = 0; i < operand_count(operation); i++)
            sample->operands[i] = random_operand(&random, operation, operation_operand_type(operation, i));

    Image image = compile(check);
    PlannedLaunch launch = {{count / THREADS, 1, 1}, {THREADS, 1, 1},           1, 1,
                            {{.size = size}},        {{.size = sizeof(void *)}}};
    Plan plan = {.launch_count = 1, .memory_size = size, .launches = {launch}};
    if (check->gpu)
        run_on_gpu(context, check->gpu, &image, &plan, (uint8_t *)samples);
    else
        run_on_cpu(context, &image, &plan, (uint8_t *)samples);

    for (const Sample *sample = samples; sample < samples + count; sample++) {
        uint64_t wanted = evaluate(operation, sample->operands);
        if (is_acceptable(check, sample, wanted) || ++mismatch_count > SHOWN_MISMATCHES) continue;
        report(context, SEVERITY_NOTE, 0,
               "%" PRIx64 " %" PRIx64 " %" PRIx64 " gave %" PRIx64 ", the evaluator %" PRIx64, sample->operands[0],
               sample->operands[1], sample->operands[2], sample->result, wanted);
    }
    if (mismatch_count) fail(context, 0, "%u of %u results differ", mismatch_count, count);
}

static void check_operation(Check *check) {
    Context context;
    context_initialize(&context);
    check->context = &context;
    check->operation_count++;
    if (!context_run(&context, run_check, check)) {
        Buffer name = {.arena = &context.arena};
        operation_print(&name, &check->operation);
        printf("%s, %s to %s:\n%s", buffer_string(&name), value_type_name(check->operation.source),
               value_type_name(check->operation.type), buffer_string(&context.diagnostics));
        check->failure_count++;
    }
    context_release(&context);
}

static void check_modifiers(Check *check, Operation plain) {
    unsigned allowed = allowed_flags(&plain);
    bool is_always_coarse = plain.opcode == OP_RECIPROCAL_APPROX && plain.type == IR_F64;
    for (unsigned flags = is_always_coarse ? FLAG_FLUSH : 0; flags <= allowed; flags++) {
        for (Rounding rounding = ROUND_NEAREST; rounding <= last_rounding(&plain) && !(flags & ~allowed); rounding++) {
            check->operation = plain;
            check->operation.flags = (uint16_t)flags;
            check->operation.rounding = (uint8_t)rounding;
            check_operation(check);
        }
    }
}

static void check_opcode(Check *check, Opcode opcode) {
    if (!opcode_has(opcode, IS_PURE) || opcode_has(opcode, IS_ON_DEVICE)) return;
    for (ValueType type = IR_PREDICATE; type <= IR_F64; type++) {
        for (ValueType source = IR_PREDICATE; source <= IR_F64; source++) {
            Operation plain = {.opcode = opcode, .type = type, .source = source};
            if (has_valid_types(&plain)) check_modifiers(check, plain);
        }
    }
}

static void start_gpu(void *argument) {
    Check *check = argument;
    check->gpu = gpu_start(check->context);
}

int main(int count, char **arguments) {
    Context context;
    context_initialize(&context);
    Check check = {.context = &context};
    const char *mnemonic = NULL;
    for (int i = 1; i < count; i++) {
        if (strcmp(arguments[i], "--builtin") == 0)
            check.uses_backend = true;
        else if (strcmp(arguments[i], "--gpu") != 0)
            mnemonic = arguments[i];
        else if (!context_run(&context, start_gpu, &check))
            return fputs(buffer_string(&context.diagnostics), stderr), 1;
    }
    for (Opcode opcode = 0; opcode < OPCODE_COUNT; opcode++)
        if (!mnemonic || strcmp(mnemonic, opcode_table[opcode].mnemonic) == 0) check_opcode(&check, opcode);
    if (check.gpu) gpu_stop(check.gpu);
    context_release(&context);
    printf("%u of %u operations agree with the evaluator\n", check.operation_count - check.failure_count,
           check.operation_count);
    return check.failure_count || !check.operation_count;
}
