/* Random kernels whose results do not depend on timing: threads share no memory, and the uniform datapath and warp
 * operations are used only where the whole warp is together. */
#include "support/bits.h"
#include "tests/sm90/random/code.h"

enum {
    STACK = 1,
    ADDRESS = 2, /* a pair: the thread's words */
    WINDOW = 4,  /* its shared memory */
    SPARE = 5,
    POINTER = 6, /* a pair, overwritten for each global access so that reads of addresses have hazards too */
    FIRST_COUNTER = RANDOM_FIRST_REGISTER + RANDOM_REGISTERS,
    LOOP_PREDICATE = 6,
    UNIFORM_ADDRESS = 12,
    SCRATCH_SIZE = 64,
    SCRATCH = 4 * RANDOM_WORDS - SCRATCH_SIZE,
    DEEPEST = 3,
};

typedef struct Generator {
    Context *context;
    MachineKernel *kernel;
    Random random;
    RandomKernelOptions options;
    MachineInstruction subject;
    uint32_t steps;
} Generator;

#define EMIT(name, ...) emit(generator, (MachineInstruction){.opcode = SM_##name, __VA_ARGS__})
#define R(number) sm_register(number, 1)

static void emit(Generator *generator, MachineInstruction instruction) {
    vector_push(&generator->context->arena, &generator->kernel->code, instruction);
}

static uint32_t below(Generator *generator, uint32_t limit) {
    return random_below(&generator->random, limit);
}
static MachineOperand parameter(uint32_t offset) {
    return sm_constant(CUBIN_DRIVER_BANK, CUBIN_PARAMETERS + offset);
}
static MachineOperand uniform_predicate(uint32_t number) {
    return (MachineOperand){.kind = SM_UNIFORM_PREDICATE, .width = 1, .value = number};
}

bool is_random_computation(MachineOpcode opcode) {
    return opcode <= SM_LDC || (opcode >= SM_SHFL && opcode <= SM_REDUX);
}

/* F2F has NaNs of its own for halves. */
bool is_exact(const MachineInstruction *instruction) {
    if (instruction->opcode == SM_F2F)
        return instruction->modifiers.type >= DATA_F32 && instruction->modifiers.source_type >= DATA_F32;
    return instruction->opcode != SM_MUFU && instruction->opcode != SM_FCHK;
}

static bool needs_whole_warp(MachineOpcode opcode) {
    return (opcode >= SM_UMOV && opcode <= SM_R2UR) || opcode == SM_S2UR ||
           machine_opcodes[opcode].effects & EFFECT_COLLECTIVE;
}

static void add_computation(Generator *generator, MachineOpcode opcode) {
    MachineInstruction instruction = random_instruction(&generator->random, opcode);
    if (generator->options.only_exact && !is_exact(&instruction)) return;
    if (needs_whole_warp(opcode) && guard_file(machine_info(&instruction)) == SM_PREDICATE)
        instruction.guard = (MachineOperand){0};
    if (opcode == SM_R2UR) {
        EMIT(SHFL, .results = {R(SPARE)}, .sources = {instruction.sources[0], sm_immediate(3), sm_immediate(31)});
        instruction.sources[0] = R(SPARE);
    }
    emit(generator, generator->subject = instruction);
}

static void add_access(Generator *generator) {
    static const uint16_t opcodes[] = {SM_LDG, SM_STG, SM_LDG,   SM_LD,   SM_ST,    SM_LDS,  SM_STS,
                                       SM_LDL, SM_STL, SM_ATOMG, SM_ATOM, SM_ATOMS, SM_REDG, SM_ATOMG_CAS};
    MachineInstruction access;
    do access = random_instruction(&generator->random, opcodes[below(generator, COUNT_OF(opcodes))]);
    while (access.modifiers.order == SM_READ_ONLY);
    unsigned space = machine_info(&access)->effects & EFFECT_GENERIC;
    bool is_atomic = (machine_info(&access)->effects & EFFECT_UPDATES) == EFFECT_UPDATES;
    bool by_uniform = access.sources[2].kind && space & EFFECT_GLOBAL;
    /* Atomics bypass the first cache, which a weak load might then still read. */
    if (space & EFFECT_GLOBAL) access.modifiers.order = SM_SCOPE_DEVICE;

    if (is_atomic) access.modifiers.cache = SM_CACHE_NORMAL;
    if (access.modifiers.cache == SM_LAST_USE) access.modifiers.cache = SM_CACHE_NORMAL;
    access.sources[1] = sm_immediate(16 * below(generator, SCRATCH_SIZE / 16));
    access.sources[2] = by_uniform ? sm_uniform(UNIFORM_ADDRESS, 2) : (MachineOperand){0};
    access.sources[0] = R(space == EFFECT_SHARED ? WINDOW : space == EFFECT_LOCAL ? STACK : POINTER);
    if (by_uniform) {
        EMIT(IADD3, .results = {R(POINTER)}, .sources = {R(ADDRESS), sm_negate(parameter(0))});
        access.sources[1].value += SCRATCH;
    } else if (space & EFFECT_GLOBAL) {
        EMIT(IADD3, .results = {R(POINTER)}, .sources = {R(ADDRESS), sm_immediate(SCRATCH)});
        EMIT(MOV, .results = {R(POINTER + 1)}, .sources = {R(ADDRESS + 1)});
        access.sources[0].width = 2;
    }
    emit(generator, access);
}

static void add_sequence(Generator *generator, uint32_t length, unsigned depth, bool together);

static void add_branch(Generator *generator, uint32_t length, unsigned depth) {
    MachineOperand other = sm_target(generator->kernel->label_count++),
                   join = sm_target(generator->kernel->label_count++);
    MachineOperand after = sm_target(generator->kernel->label_count++);
    EMIT(BSSY, .sources = {after, sm_barrier(depth)});
    EMIT(BRA, .sources = {other}, .guard = sm_predicate(below(generator, RANDOM_PREDICATES)));
    add_sequence(generator, length / 2, depth + 1, false);
    if (below(generator, 2)) EMIT(BRA, .sources = {join});
    EMIT(LABEL, .sources = {other});
    add_sequence(generator, length / 2, depth + 1, false);
    EMIT(LABEL, .sources = {join});
    EMIT(BSYNC, .sources = {sm_barrier(depth)});
    EMIT(LABEL, .sources = {after});
}

static void add_loop(Generator *generator, uint32_t length, unsigned depth, bool together) {
    MachineOperand top = sm_target(generator->kernel->label_count++), counter = R(FIRST_COUNTER + depth);
    EMIT(MOV, .results = {counter}, .sources = {sm_immediate(1 + below(generator, 3))});
    EMIT(LABEL, .sources = {top});
    add_sequence(generator, length, depth + 1, together);
    EMIT(IADD3, .results = {counter}, .sources = {counter, sm_immediate(-1)});
    EMIT(ISETP, .results = {sm_predicate(LOOP_PREDICATE)}, .sources = {counter}, .modifiers.function = FN_GT);
    add_sequence(generator, below(generator, 3), DEEPEST, together);
    EMIT(BRA, .sources = {top}, .guard = sm_predicate(LOOP_PREDICATE));
}

static MachineOpcode choose_computation(Generator *generator, bool together) {
    static const uint16_t common[] = {SM_MOV,  SM_IADD3,     SM_IADD3, SM_LOP3, SM_SHF,
                                      SM_IMAD, SM_IMAD_WIDE, SM_FFMA,  SM_ISETP};
    for (;;) {
        MachineOpcode opcode =
            below(generator, 3) ? below(generator, SM_LABEL) : common[below(generator, COUNT_OF(common))];
        if (is_random_computation(opcode) && (together || !needs_whole_warp(opcode))) return opcode;
    }
}

/* Random arithmetic soon leaves only zeros and NaNs, so fresh bits are mixed in, in forms that balance_pipes moves. */
static void add_refreshment(Generator *generator) {
    MachineOperand a = R(RANDOM_FIRST_REGISTER + below(generator, RANDOM_REGISTERS));
    EMIT(IADD3, .results = {R(SPARE)}, .sources = {R(WINDOW), sm_immediate(below(generator, UINT32_MAX))});
    EMIT(SHF, .results = {R(POINTER)}, .sources = {R(SPARE), sm_immediate(below(generator, 32))},
         .modifiers.function = FN_LEFT);
    EMIT(IADD3, .results = {a}, .sources = {a, sm_negate(R(POINTER))});
    EMIT(LOP3, .results = {R(FIRST_COUNTER + DEEPEST)},
         .sources = {R(FIRST_COUNTER + DEEPEST), a, {0}, sm_immediate(0x3c)});
}

static void add_sequence(Generator *generator, uint32_t length, unsigned depth, bool together) {
    for (uint32_t done = 0; done < length; done++) {
        uint32_t choice = below(generator, 40), inner = below(generator, length - done < 24 ? length - done : 24);
        uint32_t step = generator->steps++, start = generator->kernel->code.count;
        if (choice < 2 && depth < DEEPEST) {
            if (choice)
                add_branch(generator, inner, depth);
            else
                add_loop(generator, inner, depth, together);
            done += inner;
        } else if (choice < 7) {
            add_access(generator);
        } else if (choice < 12) {
            add_refreshment(generator);
        } else {
            add_computation(generator, choose_computation(generator, together));
        }
        const uint64_t *omitted = generator->options.omitted;
        if (omitted && step < generator->options.length && bits_test(omitted, step))
            generator->kernel->code.count = start;
    }
}

static void transfer_registers(Generator *generator, MachineOpcode opcode, unsigned base, unsigned base_width,
                               unsigned count) {
    for (unsigned i = 0; i < count; i += 4) {
        MachineInstruction access = {.opcode = opcode,
                                     .modifiers.type = DATA_128,
                                     .sources = {sm_register(base, base_width), sm_immediate(4 * i)}};
        *(opcode == SM_LDG ? &access.results[0] : &access.sources[3]) = sm_register(RANDOM_FIRST_REGISTER + i, 4);
        emit(generator, access);
    }
}

static void add_prologue(Generator *generator) {
    EMIT(MOV, .results = {R(STACK)}, .sources = {sm_constant(CUBIN_DRIVER_BANK, CUBIN_STACK_TOP)});
    EMIT(IADD3, .results = {R(STACK)}, .sources = {R(STACK), sm_immediate(-SCRATCH_SIZE)});
    EMIT(S2R, .results = {R(SPARE)}, .sources = {sm_immediate(SR_TID_X)});
    EMIT(S2R, .results = {R(ADDRESS)}, .sources = {sm_immediate(SR_CTAID_X)});
    EMIT(LEA, .results = {R(WINDOW)},
         .sources = {R(SPARE), sm_immediate(CUBIN_SHARED_START), {0}, sm_immediate(__builtin_ctz(SCRATCH_SIZE))});
    EMIT(IMAD, .results = {R(SPARE)}, .sources = {R(ADDRESS), sm_immediate(RANDOM_BLOCK_SIZE), R(SPARE)});
    EMIT(MOV, .results = {R(ADDRESS)}, .sources = {sm_immediate(4 * RANDOM_WORDS)});
    EMIT(IMAD_WIDE, .results = {sm_register(ADDRESS, 2)}, .sources = {R(SPARE), R(ADDRESS), parameter(0)});
    EMIT(ULDC, .results = {sm_uniform(UNIFORM_ADDRESS, 2)}, .sources = {parameter(0)}, .modifiers.type = DATA_U64);
    EMIT(MOV, .results = {R(FIRST_COUNTER + DEEPEST)});
    transfer_registers(generator, SM_LDG, ADDRESS, 2, RANDOM_REGISTERS);
    transfer_registers(generator, SM_STS, WINDOW, 1, SCRATCH_SIZE / 4);
    transfer_registers(generator, SM_STL, STACK, 1, SCRATCH_SIZE / 4);
    for (unsigned i = 0; i < RANDOM_UNIFORMS; i++)
        EMIT(ULDC, .results = {sm_uniform(RANDOM_FIRST_UNIFORM + i, 1)}, .sources = {parameter(8 + 4 * i)});
    for (unsigned i = 0; i < RANDOM_PREDICATES; i++) {
        EMIT(LOP3, .results = {{0}, sm_predicate(i)},
             .sources = {R(SPARE), sm_immediate(1 << i), {0}, sm_immediate(0xc0)});
        EMIT(UISETP, .results = {uniform_predicate(i)}, .sources = {sm_uniform(RANDOM_FIRST_UNIFORM + i, 1)},
             .modifiers.function = i % 2 ? FN_TRUE : FN_FALSE);
    }
}

/* The registers are followed by the predicates, the uniform predicates, the uniform registers and a checksum. */
static void add_epilogue(Generator *generator) {
    transfer_registers(generator, SM_STG, ADDRESS, 2, RANDOM_REGISTERS);
    for (unsigned i = 0; i <= 2 * RANDOM_PREDICATES + RANDOM_UNIFORMS; i++) {
        MachineOperand value = R(RANDOM_FIRST_REGISTER + i), predicate = sm_predicate(i % RANDOM_PREDICATES);
        if (i >= RANDOM_PREDICATES && i < 2 * RANDOM_PREDICATES)
            EMIT(PLOP3, .results = {predicate},
                 .sources = {{0}, {0}, uniform_predicate(i - RANDOM_PREDICATES), sm_immediate(0x80)});
        if (i < 2 * RANDOM_PREDICATES)
            EMIT(SEL, .results = {value}, .sources = {{0}, sm_immediate(1), sm_negate(predicate)});
        else if (i < 2 * RANDOM_PREDICATES + RANDOM_UNIFORMS)
            EMIT(MOV, .results = {value}, .sources = {sm_uniform(RANDOM_FIRST_UNIFORM + i - 2 * RANDOM_PREDICATES, 1)});
        else
            value = R(FIRST_COUNTER + DEEPEST);
        EMIT(STG, .sources = {sm_register(ADDRESS, 2), sm_immediate(4 * (RANDOM_REGISTERS + i)), {0}, value});
    }
    emit(generator, (MachineInstruction){.opcode = SM_EXIT});
}

MachineKernel *add_random_kernel(Context *context, MachineModule *module, RandomKernelOptions options,
                                 MachineInstruction *subject) {
    MachineKernel *kernel =
        machine_add_kernel(context, module, arena_format(&context->arena, "random%u", module->kernels.count));
    vector_push(&context->arena, &kernel->description.parameters, (CubinParameter){0, 8});
    vector_push(&context->arena, &kernel->description.parameters, (CubinParameter){8, 4 * RANDOM_CONSTANTS});
    kernel->description.stack_size = SCRATCH_SIZE;
    kernel->description.shared_size = SCRATCH_SIZE * RANDOM_BLOCK_SIZE;
    Generator generator = {.context = context, .kernel = kernel, .random = {options.seed}, .options = options};
    add_prologue(&generator);
    uint32_t start = kernel->code.count;
    if (options.length == 1)
        add_computation(&generator, options.only);
    else
        add_sequence(&generator, options.length, 0, true);
    for (uint32_t i = start; i < kernel->code.count; i++) kernel->code.items[i].variable = "random";
    add_epilogue(&generator);
    machine_finish(context, module, kernel, options.timing);
    if (subject) *subject = generator.subject;
    return kernel;
}
