/* Runs a warp. The ready group in the deepest frame and at the lowest position goes first, so that lanes wait for each
 * other where their paths meet; a group that loops for long yields, so that every lane makes progress. */
#include "emulator/execute/state.h"
#include "ir/evaluate.h"

enum { LOCAL_MEMORY_LIMIT = 512 << 10, ROW_LIMIT = 1 << 18 };

/* Frames. */

static void reserve_rows(Warp *warp, uint32_t count) {
    if (count <= warp->row_capacity) return;
    uint32_t capacity = count + warp->row_capacity;
    uint64_t *rows = NEW_ARRAY(&warp->execution->arena, uint64_t, (size_t)capacity * WARP_SIZE);
    if (warp->rows) memcpy(rows, warp->rows, sizeof *rows * warp->row_capacity * WARP_SIZE);
    warp->rows = rows;
    warp->row_capacity = capacity;
}

static void reserve_stacks(Warp *warp, uint32_t size) {
    if (size <= warp->stack_capacity) return;
    size_t old = warp->stack_capacity, capacity = size + old;
    char *stacks = arena_reserve(&warp->execution->arena, capacity * WARP_SIZE);
    if (old)
        FOR_EACH_LANE (lane, warp->live) memcpy(stacks + lane * capacity, warp->stacks + lane * old, old);
    warp->stacks = stacks;
    warp->stack_capacity = (uint32_t)capacity;
}

static Group enter_routine(Warp *warp, const Routine *routine, uint32_t lanes, uint32_t frame, uint32_t stack_base) {
    Group group = {lanes, routine->entry, frame, stack_base + routine->local_size};
    if (group.stack_top > LOCAL_MEMORY_LIMIT || frame > ROW_LIMIT)
        fault(warp, first_lane(lanes), FAULT_STACK_OVERFLOW, "stack overflow");
    reserve_rows(warp, frame + routine->row_count);
    reserve_stacks(warp, group.stack_top);
    FOR_EACH_LANE (lane, routine->local_size ? lanes : 0) {
        memset(warp->stacks + (size_t)lane * warp->stack_capacity + stack_base, GARBAGE_BYTE, routine->local_size);
    }
    group_list_add(&warp->ready, group);
    return group;
}

void warp_start(Warp *warp, uint32_t lanes) {
    const Code *code = warp->execution->code;
    warp->live = lanes;
    warp->effort = 0;
    warp->banks[BANK_CONSTANT] = code->constants.items;
    warp->instruction = instruction_at(warp, code->kernel->entry);
    enter_routine(warp, code->kernel, lanes, code->transfer_row_count, 0);
}

/* Takes from `*lanes` those that agree with the first in this row. */
static uint32_t take_alike(uint32_t *lanes, const uint64_t *row) {
    uint32_t alike = 0;
    FOR_EACH_LANE (lane, *lanes) alike |= (uint32_t)(row[lane] == row[first_lane(*lanes)]) << lane;
    *lanes &= ~alike;
    return alike;
}

static const Routine *routine_at(Warp *warp, uint32_t lane, uint64_t address) {
    const Code *code = warp->execution->code;
    uint32_t index = (uint32_t)address;
    bool is_function = address >> 32 == FUNCTION_WINDOW && index < code->program->module->function_count;
    if (!is_function || !code->routines[index] || code->routines[index] == code->kernel)
        fault(warp, lane, FAULT_ADDRESS, "call through 0x%llx, which is not a device function",
              (unsigned long long)address);
    return code->routines[index];
}

static void execute_call(Warp *warp) {
    const Instruction *call = warp->instruction;
    const Group caller = warp->running;
    for (uint32_t rest = caller.lanes; rest;) {
        warp_focus(warp, caller);
        const uint64_t *addresses = operand_row(warp, call, 0);
        const Routine *callee = routine_at(warp, first_lane(rest), addresses[first_lane(rest)]);
        uint32_t lanes = take_alike(&rest, addresses);
        warp_focus(warp, enter_routine(warp, callee, lanes, caller.frame + call->routine->row_count, caller.stack_top));
        FOR_EACH_LANE (lane, lanes) row_at(warp, RETURN_PLACE)[lane] = caller.position;
    }
}

static void execute_return(Warp *warp) {
    const uint64_t *calls = row_at(warp, RETURN_PLACE);
    uint32_t stack_top = warp->running.stack_top - warp->instruction->routine->local_size;
    for (uint32_t rest = warp->running.lanes; rest;) {
        uint32_t call = (uint32_t)calls[first_lane(rest)];
        uint32_t frame = warp->running.frame - instruction_at(warp, call)->routine->row_count;
        group_list_add(&warp->ready, (Group){take_alike(&rest, calls), call + 1, frame, stack_top});
    }
}

/* Waiting and leaving. Nobody waits for a lane that has exited. */

static void execute_exit(Warp *warp) {
    warp->live &= ~warp->running.lanes;
    if (warp->at_collective) complete_collectives(warp);
    if (warp->at_barrier) arrive_at_barrier(warp);
    if (warp->live) return;
    warp->block->live_warp_count--;
    complete_barriers(warp->execution, warp->block);
}

static void execute_wait(Warp *warp) {
    group_list_add(&warp->waiting, warp->running);
    if (warp->instruction->action == ACTION_BARRIER) {
        warp->at_barrier |= warp->running.lanes;
        arrive_at_barrier(warp);
    } else {
        warp->at_collective |= warp->running.lanes;
        complete_collectives(warp);
    }
}

/* Jumps. */

static void count_instructions(Warp *warp) {
    Execution *execution = warp->execution;
    uint64_t limit = execution->device->instruction_limit;
    execution->instruction_count +=
        (uint64_t)warp->instruction->weight * (unsigned)__builtin_popcount(warp->running.lanes);
    if (limit && execution->instruction_count > limit)
        fault(warp, first_lane(warp->running.lanes), FAULT_INSTRUCTION_LIMIT,
              "the launch ran past its limit of %llu instructions", (unsigned long long)limit);
}

/* Returns whether the group can simply go on. Otherwise it joins the ready ones. */
static bool jump(Warp *warp, uint32_t target) {
    Group *group = &warp->running;
    if (target <= group->position && (warp->effort += EFFORT_OF_LOOPING) >= EFFORT_LIMIT) {
        warp->effort = 0;
        warp->yielded |= group->lanes;
    }
    group->position = target;
    if (!warp->ready.count && !warp->yielded) return true;
    group_list_add(&warp->ready, *group);
    return false;
}

static bool branch(Warp *warp) {
    const Instruction *instruction = warp->instruction;
    const uint64_t *conditions = operand_row(warp, instruction, 0);
    Group all = warp->running;
    uint32_t taken = 0;
    FOR_EACH_LANE (lane, all.lanes) taken |= (uint32_t)conditions[lane] << lane;
    if (!taken || taken == all.lanes) return jump(warp, instruction->targets[!taken]);

    /* Only the backward side of a loop's test is charged for it. */
    bool later = instruction->targets[1] > instruction->targets[0];
    uint32_t sides[2] = {taken, all.lanes & ~taken};
    group_list_add(&warp->ready, (Group){sides[later], instruction->targets[later], all.frame, all.stack_top});
    warp->running.lanes = sides[!later];
    return jump(warp, instruction->targets[!later]);
}

/* Returns whether the group goes on, from its new position. */
static bool execute_control(Warp *warp) {
    count_instructions(warp);
    switch (warp->instruction->action) {
    case ACTION_JUMP: return jump(warp, warp->instruction->targets[0]);
    case ACTION_BRANCH: return branch(warp);
    case ACTION_CALL: execute_call(warp); break;
    case ACTION_RETURN: execute_return(warp); break;
    case ACTION_EXIT: execute_exit(warp); break;
    case ACTION_FAULT: execute_fault(warp);
    default: execute_wait(warp);
    }
    return false;
}

static void run_group(Warp *warp) {
    const Instruction *first = instruction_at(warp, 0);
    for (const Instruction *instruction = warp->instruction;; instruction++) {
        while (instruction->action == ACTION_EVALUATE) {
            LaneOperands operands = {row_at(warp, instruction->result), operand_row(warp, instruction, 0),
                                     operand_row(warp, instruction, 1), operand_row(warp, instruction, 2)};
            evaluate_lanes(&instruction++->operation, warp->running.lanes, &operands);
        }
        warp->instruction = instruction;
        switch (instruction->action) {
        case ACTION_QUERY: execute_query(warp); break;
        case ACTION_LOAD: execute_load(warp); break;
        case ACTION_STORE: execute_store(warp); break;
        case ACTION_ATOMIC: execute_atomic(warp); break;
        case ACTION_SYSTEM_CALL: execute_system_call(warp); break;
        case ACTION_PAUSE:
            warp->effort += EFFORT_OF_POLLING;
            history_signal(warp, warp->running.lanes);
            break;
        default:
            warp->running.position = (uint32_t)(instruction - first);
            if (!execute_control(warp)) return;
            instruction = first + warp->running.position - 1;
        }
    }
}

static Group *next_group(Warp *warp) {
    Group *best = NULL;
    for (Group *group = warp->ready.items; group < warp->ready.items + warp->ready.count; group++) {
        if (!(group->lanes & ~warp->yielded)) continue;
        if (!best || group->frame > best->frame || (group->frame == best->frame && group->position < best->position))
            best = group;
    }
    return best;
}

bool warp_run(Warp *warp) {
    warp->yielded = 0;
    for (Group *group; (group = next_group(warp));) {
        warp_focus(warp, *group);
        *group = warp->ready.items[--warp->ready.count];
        run_group(warp);
    }
    return warp->yielded;
}
