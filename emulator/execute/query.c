/* The values that only a running thread knows: its place in the launch, the time, and where the address spaces lie. */
#include "emulator/execute/state.h"

#define EACH_LANE(expression)                                                                                          \
    FOR_EACH_LANE (lane, warp->running.lanes) result[lane] = (expression);                                             \
    return

static bool is_in_space(const Execution *execution, uint64_t address, Space space) {
    const Program *program = execution->code->program;
    bool is_constant = address - (uintptr_t)program->constants < program->constant_size;
    return (is_constant ? SPACE_CONSTANT : space_of_generic(address)) == space;
}

/* A clock ticks once for each thread-instruction, and reading one may be a wait. */
static uint64_t read_clock(Warp *warp) {
    Execution *execution = warp->execution;
    warp->effort += EFFORT_OF_POLLING;
    execution->activity.changes++;
    return (execution->device->instruction_count + ++execution->instruction_count) &
           low_mask(value_type_bits(warp->instruction->operation.type));
}

unsigned environment_register(const Value *assembly) {
    const char *text = assembly->assembly->text;
    if (assembly->operand_count > 1 || strncmp(text, "mov.", 4) != 0) return 0;
    return strstr(text, "%envreg1;") ? 1 : strstr(text, "%envreg2;") ? 2 : 0;
}

void execute_query(Warp *warp) {
    const Instruction *instruction = warp->instruction;
    const Execution *execution = warp->execution;
    const Launch *launch = execution->launch;
    const uint64_t *address = operand_row(warp, instruction, 0);
    uint64_t *result = row_at(warp, instruction->result);
    Opcode opcode = instruction->operation.opcode;
    Space space = instruction->operation.space;
    switch (opcode) {
    case OP_SLOT_ADDRESS: EACH_LANE(warp->running.stack_top - (uint32_t)instruction->offset);
    case OP_TO_GENERIC: EACH_LANE(generic_base(execution, space) + address[lane]);
    case OP_FROM_GENERIC: EACH_LANE((uint32_t)(address[lane] - generic_base(execution, space)));
    case OP_IS_IN_SPACE: EACH_LANE(is_in_space(execution, address[lane], space));
    case OP_THREAD_X:
    case OP_THREAD_Y:
    case OP_THREAD_Z: EACH_LANE(execution->thread_indices[opcode - OP_THREAD_X][warp->first_thread + lane]);
    case OP_BLOCK_X:
    case OP_BLOCK_Y:
    case OP_BLOCK_Z: EACH_LANE(warp->block->index[opcode - OP_BLOCK_X]);
    case OP_BLOCK_SIZE_X:
    case OP_BLOCK_SIZE_Y:
    case OP_BLOCK_SIZE_Z: EACH_LANE(launch->block[opcode - OP_BLOCK_SIZE_X]);
    case OP_GRID_SIZE_X:
    case OP_GRID_SIZE_Y:
    case OP_GRID_SIZE_Z: EACH_LANE(launch->grid[opcode - OP_GRID_SIZE_X]);
    case OP_LANE: EACH_LANE(lane);
    case OP_LANE_MASK_EQ: EACH_LANE(1U << lane);
    case OP_LANE_MASK_LT: EACH_LANE((1U << lane) - 1);
    case OP_LANE_MASK_LE: EACH_LANE((2U << lane) - 1);
    case OP_LANE_MASK_GT: EACH_LANE(UINT32_MAX << 1 << lane);
    case OP_LANE_MASK_GE: EACH_LANE(UINT32_MAX << lane);
    case OP_ACTIVE_MASK: EACH_LANE(warp->running.lanes);
    case OP_DYNAMIC_SHARED_SIZE: EACH_LANE(launch->dynamic_shared_size);
    case OP_SM_COUNT: EACH_LANE(MULTIPROCESSOR_COUNT);
    case OP_SM: EACH_LANE(warp->block->index[0] % MULTIPROCESSOR_COUNT);
    case OP_WARP: EACH_LANE(warp->first_thread / WARP_SIZE);
    case OP_ASSEMBLY:
        EACH_LANE(
            (uint32_t)((uintptr_t)launch->grid_workspace >> (environment_register(instruction->value) == 1 ? 32 : 0)));
    case OP_CLOCK:
    case OP_GLOBAL_TIMER: {
        uint64_t time = read_clock(warp);
        EACH_LANE(time);
    }
    default: execute_fault(warp);
    }
}
