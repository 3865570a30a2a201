/* A block's barriers. As in the hardware they count warps, and a warp arrives once all its live lanes have. */
#include "emulator/execute/state.h"

static bool is_named(const Instruction *instruction) {
    return instruction->operation.opcode == OP_NAMED_BARRIER || instruction->operation.opcode == OP_BARRIER_ARRIVE;
}

static bool reduces(const Instruction *instruction) {
    return instruction->operation.type != IR_VOID;
}

/* Operand 0 is the focused barrier's number and 1 its thread count; both are 0 unless it is named. */
static uint64_t barrier_operand(const Warp *warp, unsigned index) {
    return is_named(warp->instruction) ? operand_row(warp, warp->instruction, index)[first_lane(warp->running.lanes)]
                                       : 0;
}

static void pass_barrier(Warp *warp, const Barrier *barrier) {
    for (uint32_t i = 0; i < warp->waiting.count; i++) {
        warp_focus(warp, warp->waiting.items[i]);
        if (!reduces(warp->instruction)) continue;
        Opcode opcode = warp->instruction->operation.opcode;
        uint32_t result = opcode == OP_BARRIER_COUNT ? barrier->true_count
                          : opcode == OP_BARRIER_ANY ? barrier->true_count != 0
                                                     : barrier->true_count == barrier->thread_count;
        FOR_EACH_LANE (lane, warp->running.lanes) row_at(warp, warp->instruction->result)[lane] = result;
    }
    warp_wake(warp, warp->live);
}

static void complete_barrier(Execution *execution, ThreadBlock *block, Barrier *barrier) {
    uint32_t expected = barrier->expected_count ? barrier->expected_count : block->live_warp_count;
    if (!barrier->arrived_count || barrier->arrived_count < expected) return;
    bool holds_all = (uint32_t)__builtin_popcount(barrier->waiting_warps) == block->live_warp_count;
    if (holds_all) history_barrier(execution, &block->history);
    FOR_EACH_LANE (index, barrier->waiting_warps) {
        Warp *warp = &block->warps[index];
        if (!holds_all) history_signal(warp, warp->live);
        pass_barrier(warp, barrier);
    }
    *barrier = (Barrier){0};
}

void complete_barriers(Execution *execution, ThreadBlock *block) {
    for (unsigned i = 0; i < BARRIER_LIMIT; i++) complete_barrier(execution, block, &block->barriers[i]);
}

/* Adds the focused group's votes, and checks that it may wait together with the warp's first. */
static void add_group(Warp *warp, Barrier *barrier, const Instruction *first, uint64_t number) {
    const Instruction *instruction = warp->instruction;
    bool may_differ = instruction->operation.flags & FLAG_UNALIGNED_BARRIER || warp->execution->device->ignores_races;
    if (barrier_operand(warp, 0) != number || (instruction != first && !may_differ)) {
        Context *context = warp->execution->device->context;
        report_fault(warp, first_lane(warp->running.lanes), FAULT_SYNCHRONIZATION,
                     "this barrier can never complete, because threads of the same warp wait at another");
        report(context, SEVERITY_NOTE, first->value->location, "the other barrier is here");
        unwind(context);
    }
    if (!reduces(instruction)) return;
    FOR_EACH_LANE (lane, warp->running.lanes) {
        barrier->thread_count++;
        barrier->true_count += (uint32_t)operand_row(warp, instruction, 0)[lane];
    }
}

void arrive_at_barrier(Warp *warp) {
    if (warp->at_barrier != warp->live) return;
    warp_focus(warp, warp->waiting.items[0]);
    const Instruction *first = warp->instruction;
    uint64_t number = barrier_operand(warp, 0), thread_count = barrier_operand(warp, 1);
    if (number >= BARRIER_LIMIT || thread_count % WARP_SIZE)
        fault(warp, first_lane(warp->running.lanes), FAULT_SYNCHRONIZATION,
              "barrier %u for %u threads: the number must be below 16, and the count a multiple of 32",
              (unsigned)number, (unsigned)thread_count);
    Barrier *barrier = &warp->block->barriers[number];
    for (uint32_t i = 0; i < warp->waiting.count; i++) {
        warp_focus(warp, warp->waiting.items[i]);
        add_group(warp, barrier, first, number);
    }
    barrier->expected_count = (uint32_t)thread_count / WARP_SIZE;
    barrier->arrived_count++;
    if (first->operation.opcode == OP_BARRIER_ARRIVE) {
        history_signal(warp, warp->live);
        warp_wake(warp, warp->live);
    } else {
        barrier->waiting_warps |= 1U << warp->first_thread / WARP_SIZE;
    }
    complete_barrier(warp->execution, warp->block, barrier);
}
