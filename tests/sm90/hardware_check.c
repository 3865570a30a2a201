/* Needs an sm_90 GPU. Checks the instruction table, the interpreter and the timing rules against the hardware:
 * single instructions must give what the interpreter gives, and long random kernels, however they are scheduled,
 * what they give when serialized.
 *
 *     sm90_hardware_check [samples of each opcode] [long kernels] [first opcode] */
#include <cuda.h>
#include <stdlib.h>

#include "support/bits.h"
#include "tests/sm90/interpreter.h"
#include "tests/sm90/random/code.h"

enum {
    FEW_BLOCKS = 2,
    MANY_BLOCKS = 1056,
    BLOCK_WORDS = RANDOM_BLOCK_SIZE * RANDOM_WORDS,
    LENGTH = 500,
    REPORTS_PER_OPCODE = 4,
    REDUCTIONS = 5,
    REDUCTION_ROUNDS = 10
};

typedef struct Checker {
    Context *context;
    Device *device;
    CUdeviceptr memory;
    uint32_t *input, *expected, *actual;
    uint32_t constants[RANDOM_CONSTANTS];
    unsigned samples, long_kernels, first_opcode, failures;
    unsigned reductions[TIMING_SERIAL + 1];
    const char *running;
} Checker;

typedef struct Built {
    CUmodule module;
    LoadedCubin *cubin;
} Built;

static void require(Checker *checker, CUresult result) {
    if (result != CUDA_SUCCESS) fail(checker->context, 0, "CUDA error %d in %s", result, checker->running);
}

static Built build(Checker *checker, const MachineModule *module) {
    Buffer image = {.arena = &checker->context->arena};
    cubin_write(checker->context, &module->cubin, &image);
    Built built = {.cubin = sm90_load(checker->device, image.items, image.count)};
    require(checker, cuModuleLoadData(&built.module, image.items));
    return built;
}

static void run_on_gpu(Checker *checker, Built built, const MachineKernel *kernel, unsigned blocks, uint32_t *output) {
    size_t size = sizeof *output * BLOCK_WORDS * blocks;
    CUfunction function;
    require(checker, cuModuleGetFunction(&function, built.module, kernel->description.name));
    require(checker, cuMemcpyHtoD(checker->memory, checker->input, size));
    void *parameters[] = {&checker->memory, checker->constants};
    require(checker, cuLaunchKernel(function, blocks, 1, 1, RANDOM_BLOCK_SIZE, 1, 1, 0, NULL, parameters, NULL));
    require(checker, cuMemcpyDtoH(output, checker->memory, size));
}

static void interpret(Checker *checker, Built built, const MachineKernel *kernel) {
    RandomParameters parameters = {.words = checker->expected};
    memcpy(parameters.constants, checker->constants, sizeof checker->constants);
    memcpy(checker->expected, checker->input, sizeof *checker->input * BLOCK_WORDS * FEW_BLOCKS);
    Launch launch = {.grid = {FEW_BLOCKS, 1, 1}, .block = {RANDOM_BLOCK_SIZE, 1, 1}, .parameters = &parameters};
    if (sm90_launch(sm90_find_kernel(built.cubin, kernel->description.name), &launch)) unwind(checker->context);
}

/* The first word that differs, or -1. */
static long first_difference(const Checker *checker, unsigned blocks) {
    for (long i = 0; i < (long)blocks * BLOCK_WORDS; i++)
        if (checker->expected[i] != checker->actual[i]) return i;
    return -1;
}

static void report_difference(const Checker *checker, const MachineInstruction *subject, long word) {
    const uint32_t *registers = checker->input + word - word % RANDOM_WORDS;
    printf("%s: word %ld of thread %ld is %08x, not %08x; from", checker->running, word % RANDOM_WORDS,
           word / RANDOM_WORDS, checker->actual[word], checker->expected[word]);
    for (const MachineOperand *source = subject->sources; source < subject->sources + SM_SOURCES; source++) {
        const uint32_t *value =
            source->kind == SM_CONSTANT ? &checker->constants[(source->value - CUBIN_PARAMETERS - 8) / 4]
            : !sm_is_storage(*source) || source->value < RANDOM_FIRST_UNIFORM ? NULL
            : source->kind == SM_UNIFORM             ? &checker->constants[source->value - RANDOM_FIRST_UNIFORM]
            : source->value >= RANDOM_FIRST_REGISTER ? &registers[source->value - RANDOM_FIRST_REGISTER]
                                                     : NULL;
        if (value && source->width == 2)
            printf(" %08x%08x", value[1], value[0]);
        else if (value)
            printf(" %08x", *value);
    }
    putchar('\n');
}

static void check_opcode(Checker *checker, MachineOpcode opcode) {
    MachineModule module = {0};
    MachineInstruction *subjects = NEW_ARRAY(&checker->context->arena, MachineInstruction, checker->samples);
    for (unsigned i = 0; i < checker->samples; i++)
        add_random_kernel(
            checker->context, &module,
            (RandomKernelOptions){.seed = opcode << 16 | i, .length = 1, .only = opcode, .timing = TIMING_SERIAL},
            &subjects[i]);
    Built built = build(checker, &module);
    unsigned failures = 0;
    FOR_EACH (const MachineKernel *, kernel, &module.kernels) {
        Buffer text = {.arena = &checker->context->arena};
        buffer_format(&text, "(%d) ", opcode);
        machine_print_instruction(&subjects[kernel_index], &text);
        checker->running = buffer_string(&text);
        run_on_gpu(checker, built, kernel, FEW_BLOCKS, checker->actual);
        interpret(checker, built, kernel);
        long word = is_exact(&subjects[kernel_index]) ? first_difference(checker, FEW_BLOCKS) : -1;
        if (word >= 0 && failures++ < REPORTS_PER_OPCODE) report_difference(checker, &subjects[kernel_index], word);
    }
    if (failures) printf("%s: %u of %u differ\n", machine_opcodes[opcode].mnemonic, failures, checker->samples);
    checker->failures += failures;
    cuModuleUnload(built.module);
}

/* Compares the serialized kernel on the GPU with the kernel of that timing there or, for TIMING_SERIAL, in the
 * interpreter. Returns the first word that differs, or -1. */
static long try_long_kernel(Checker *checker, RandomKernelOptions options, unsigned blocks) {
    MachineModule module = {0};
    const MachineKernel *tried = add_random_kernel(checker->context, &module, options, NULL);
    bool interprets = options.timing == TIMING_SERIAL;
    options.timing = TIMING_SERIAL;
    const MachineKernel *serial = interprets ? tried : add_random_kernel(checker->context, &module, options, NULL);
    Built built = build(checker, &module);
    run_on_gpu(checker, built, tried, blocks, checker->actual);
    if (interprets)
        interpret(checker, built, serial);
    else
        run_on_gpu(checker, built, serial, blocks, checker->expected);
    cuModuleUnload(built.module);
    return first_difference(checker, blocks);
}

/* Leaves out ever smaller runs of steps while the difference remains, and prints what is left. */
static void reduce(Checker *checker, RandomKernelOptions options, unsigned blocks) {
    uint64_t omitted[LENGTH / 64 + 1] = {0}, before[COUNT_OF(omitted)];
    options.omitted = omitted;
    for (uint32_t round = 1; round <= REDUCTION_ROUNDS; round++) {
        uint32_t run = LENGTH >> round ? LENGTH >> round : 1;
        for (uint32_t first = 0; first < LENGTH; first += run) {
            memcpy(before, omitted, sizeof before);
            for (uint32_t step = first; step < first + run && step < LENGTH; step++) bits_set(omitted, step);
            if (memcmp(before, omitted, sizeof before) != 0 && try_long_kernel(checker, options, blocks) < 0)
                memcpy(omitted, before, sizeof before);
        }
    }
    long word = try_long_kernel(checker, options, blocks);
    if (word >= 0) report_difference(checker, &(MachineInstruction){0}, word);
    MachineModule module = {0};
    add_random_kernel(checker->context, &module, options, NULL);
    Buffer listing = {.arena = &checker->context->arena};
    machine_print(checker->context, &module, &listing);
    for (char *line = strtok(buffer_string(&listing), "\n"); line; line = strtok(NULL, "\n"))
        if (strstr(line, "| random") || !strncmp(line, ".L", 2)) puts(line);
}

/* Scheduling is tried on a nearly idle GPU and on a full one. */
static void check_long_kernel(Checker *checker, uint64_t seed) {
    static const char *const ways[] = {"scheduled", "in order", "interpreted"};
    RandomKernelOptions options = {.seed = seed, .length = LENGTH, .only_exact = seed % 2};
    for (options.timing = TIMING_SCHEDULED; options.timing <= (options.only_exact ? TIMING_SERIAL : TIMING_IN_ORDER);
         options.timing++) {
        unsigned blocks = seed % 16 < 2 && options.timing != TIMING_SERIAL ? MANY_BLOCKS : FEW_BLOCKS;
        checker->running =
            arena_format(&checker->context->arena, "long kernel %u, %s", (unsigned)seed, ways[options.timing]);
        if (try_long_kernel(checker, options, blocks) < 0) continue;
        printf("%s, differs\n", checker->running);
        checker->failures++;
        if (blocks == FEW_BLOCKS && checker->reductions[options.timing]++ < REDUCTIONS)
            reduce(checker, options, blocks);
    }
}

static void check(void *argument) {
    Checker *checker = argument;
    size_t words = (size_t)MANY_BLOCKS * BLOCK_WORDS;
    CUcontext gpu;
    require(checker, cuInit(0));
    require(checker, cuDevicePrimaryCtxRetain(&gpu, 0));
    require(checker, cuCtxSetCurrent(gpu));
    require(checker, cuMemAlloc(&checker->memory, 4 * words));
    checker->input = device_allocate(checker->device, 4 * words, MEMORY_DEVICE);
    checker->expected = device_allocate(checker->device, 4 * words, MEMORY_DEVICE);
    checker->actual = device_allocate(checker->device, 4 * words, MEMORY_DEVICE);
    Random random = {1};
    for (size_t i = 0; i < words; i++) checker->input[i] = random_word(&random);
    for (size_t i = 0; i < RANDOM_CONSTANTS; i++) checker->constants[i] = random_word(&random);
    for (MachineOpcode opcode = checker->first_opcode; checker->samples && opcode < SM_LABEL; opcode++)
        if (is_random_computation(opcode)) check_opcode(checker, opcode);
    for (unsigned seed = 0; seed < checker->long_kernels; seed++) check_long_kernel(checker, seed);
}

int main(int count, char **arguments) {
    Context context;
    context_initialize(&context);
    Checker checker = {.context = &context,
                       .device = device_new(&context),
                       .running = "the start",
                       .samples = count > 1 ? atoi(arguments[1]) : 40,
                       .long_kernels = count > 2 ? atoi(arguments[2]) : 200,
                       .first_opcode = count > 3 ? atoi(arguments[3]) : 0};
    bool finished = context_run(&context, check, &checker);
    printf("%s%u differences\n", buffer_string(&context.diagnostics), checker.failures);
    device_release(checker.device);
    context_release(&context);
    return !finished || checker.failures;
}
