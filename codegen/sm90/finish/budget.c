/* How many registers a routine gets. They are handed out in steps, and each step costs resident warps. So the code is
 * ordered under a limit that depends on what it needs anyway, and then takes the least step that holds it. */
#include "codegen/regalloc/liveness.h"
#include "codegen/sm90/finish/finish.h"

enum {
    FILE_REGISTERS = 65536,
    WARP_SIZE = 32,
    PARTITIONS = 4, /* each has a quarter of the registers, and of the warps */
    REGISTER_STEP = 8,
    MOST_REGISTERS = 255,
    FEWEST_REGISTERS = FIRST_ARGUMENT + ARGUMENT_REGISTERS + SM_HIDDEN_REGISTERS,
    FULL_OCCUPANCY = 32,
    ANY_BLOCK_SIZE = 64,                /* a block of 1,024 threads launches with no more */
    WORTH_SPILLING = 8,                 /* so many beyond that, or twice that, are spilled rather than risk a launch */
    OVERHEAD = SM_HIDDEN_REGISTERS + 1, /* and the stack pointer */
    LARGE_SLACK_SHARE = 80,             /* a large file is usually full of quads, which need more */
    MANY_CONSTANTS = 4,
    SLACK = 2, /* for alignment, and constants */
};

static uint32_t lesser(uint32_t a, uint32_t b) {
    return a < b ? a : b;
}

static uint32_t registers_for_warps(uint32_t warps_in_partition) {
    uint32_t share = FILE_REGISTERS / PARTITIONS / WARP_SIZE / warps_in_partition;
    return lesser(share - share % REGISTER_STEP, MOST_REGISTERS);
}

static uint32_t resident_warps(uint32_t registers) {
    return FILE_REGISTERS / PARTITIONS / WARP_SIZE /
           align_up(registers < FULL_OCCUPANCY ? FULL_OCCUPANCY : registers, REGISTER_STEP);
}

uint32_t register_ceiling(const Function *kernel, const BackendOptions *options) {
    uint32_t ceiling = MOST_REGISTERS;
    if (kernel->max_threads) {
        uint32_t block_warps = (kernel->max_threads + WARP_SIZE - 1) / WARP_SIZE;
        uint32_t warps = (block_warps * (kernel->min_blocks ? kernel->min_blocks : 1) + PARTITIONS - 1) / PARTITIONS;
        ceiling = registers_for_warps(lesser(warps, resident_warps(FULL_OCCUPANCY)));
    } else if (options->max_registers) {
        ceiling = lesser(ceiling, options->max_registers);
    }
    if (kernel->max_registers) ceiling = lesser(ceiling, kernel->max_registers);
    return options->force_spills || ceiling < FEWEST_REGISTERS ? FEWEST_REGISTERS : ceiling;
}

/* The most registers that leave as many warps resident as `registers` would. */
static uint32_t step_for(uint32_t registers) {
    return registers_for_warps(resident_warps(lesser(registers, MOST_REGISTERS)));
}

/* The same for blocks of 256 threads or more, which put warps in a partition two at a time. */
static uint32_t wide_step_for(uint32_t registers) {
    uint32_t warps = resident_warps(lesser(registers, MOST_REGISTERS));
    return registers_for_warps(warps > 4 ? warps - warps % 2 : warps);
}

static void order_for(Routine *routine, uint32_t least, uint32_t most) {
    Code *code = &routine->code;
    uint32_t spare = OVERHEAD + SLACK + most / LARGE_SLACK_SHARE;
    order_instructions(code, least - spare - (least < most ? SLACK : 0), most - spare,
                       routine->function->is_kernel ? REGISTER_STEP : 1);
    measure_live_ranges(code);
}

/* Orders the code, and returns the most registers that it may have. Those of a callee add to its caller's, so it
 * spends few on hiding latency. */
static uint32_t order_routine(Routine *routine, uint32_t ceiling) {
    Code *code = &routine->code;
    const Function *function = routine->function;
    uint32_t least = function->is_kernel ? lesser(ceiling, FULL_OCCUPANCY) : FEWEST_REGISTERS;
    uint32_t roomy = lesser(ceiling, function->is_kernel ? ANY_BLOCK_SIZE : FULL_OCCUPANCY);
    if (function->max_threads && function->min_blocks) least = roomy = ceiling;
    order_for(routine, least, roomy);
    uint32_t needed = code->demand + OVERHEAD + SLACK;
    if (!function->max_threads && needed <= ANY_BLOCK_SIZE + WORTH_SPILLING) return lesser(ceiling, ANY_BLOCK_SIZE);
    if (needed <= roomy) return lesser(ceiling, roomy > ANY_BLOCK_SIZE ? roomy : ANY_BLOCK_SIZE + REGISTER_STEP);
    if (needed > 2 * ANY_BLOCK_SIZE && needed <= 2 * ANY_BLOCK_SIZE + WORTH_SPILLING) needed = 2 * ANY_BLOCK_SIZE;
    uint32_t step = lesser(wide_step_for(needed - SLACK), ceiling); /* one more costs too many warps */
    if (step > roomy && function->is_kernel) order_for(routine, step, step);
    uint32_t around_calls = code->call_demand + OVERHEAD + SLACK;
    return around_calls > step ? ceiling : step;
}

static void give_driver_all_registers(Code *code) {
    FOR_EACH (CodeBlock *, block, &code->blocks)
        FOR_EACH (Node *, node, &block->nodes)
            if (instruction_of(node)->reaches_driver) node->clobbers[FILE_GENERAL] = CLOBBERS_ALL;
    measure_live_ranges(code);
}

/* A loop with many constants is better off keeping some than making them in every round. */
static uint32_t registers_needed(const Code *code) {
    uint32_t needed = (code->call_demand > code->demand ? code->call_demand : code->demand) + SLACK;
    FOR_EACH (CodeBlock *, block, &code->blocks) {
        uint32_t wanted = lesser(block->pressure, block->demand + REGISTER_STEP);
        if (block->loop && !block->is_cold && block->demand <= code->demand &&
            wanted >= block->demand + MANY_CONSTANTS && wanted > needed)
            needed = wanted;
    }
    return needed + OVERHEAD < FEWEST_REGISTERS ? FEWEST_REGISTERS : needed + OVERHEAD;
}

/* A callee gets no more than it needs, because its caller must do without them. */
static RegisterSet choose_registers(const Routine *routine, uint32_t most) {
    const Code *code = &routine->code;
    uint32_t general = registers_needed(code), predicates = lesser(code->pressure[FILE_PREDICATE] + 1, PREDICATE_COUNT);
    if (routine->function->is_kernel) general = step_for(general), predicates = PREDICATE_COUNT;
    general = lesser(general, most);
    return (RegisterSet){.files = {[FILE_GENERAL] = {FIRST_GENERAL, general - SM_HIDDEN_REGISTERS},
                                   [FILE_PREDICATE] = {FIRST_PREDICATE, predicates},
                                   [FILE_UNIFORM] = {FIRST_UNIFORM, code->pressure[FILE_UNIFORM] ? UNIFORM_COUNT : 0}},
                         .reserved = FIRST_GENERAL + STACK_POINTER,
                         .step = REGISTER_STEP,
                         .most = lesser(most, step_for(general + 1)) - SM_HIDDEN_REGISTERS};
}

void prepare_allocation(Routine *routine, uint32_t ceiling) {
    Code *code = &routine->code;
    if (!routine->reaches_driver) promote_uniform_values(code);
    find_live_values(code);
    uint32_t most = order_routine(routine, ceiling);
    for (unsigned round = 0; code->pressure[FILE_PREDICATE] > PREDICATE_COUNT && round < 2; round++) {
        demote_predicates(code, round > 0);
        find_live_values(code);
        measure_live_ranges(code);
    }
    if (routine->reaches_driver && most > DRIVER_KEEPS_BELOW) give_driver_all_registers(code);
    FOR_EACH (CodeBlock *, block, &code->blocks) mark_bank_readers(code, block);
    routine->registers = choose_registers(routine, most);
}
