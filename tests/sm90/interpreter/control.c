/* Branches, convergence and barriers. A group of lanes runs until it waits, yields or exits; groups merge only where
 * BSYNC or WARPSYNC releases them at the same instruction. */
#include "tests/sm90/interpreter/state.h"

static void park(Warp *warp, uint32_t lanes, uint32_t index) {
    FOR_LANES(lane, lanes) {
        warp->resume[lane] = index;
        warp->group[lane] = lanes;
    }
    warp->active &= ~lanes;
}

/* Lanes that resume at one place become one group; after WARPSYNC.EXCLUSIVE, only those that gave the same mask. */
static void regroup(Warp *warp, uint32_t lanes) {
    FOR_LANES(lane, lanes) {
        const MachineInstruction *before = &warp->block->kernel->code[warp->resume[lane] - 1];
        bool by_mask = before->modifiers.flags & MOD_VARIANT || before->opcode == SM_WARPSYNC_COLLECTIVE;
        warp->group[lane] = 0;
        FOR_LANES(other, lanes)
        if (warp->resume[other] == warp->resume[lane] && (!by_mask || warp->awaited[other] == warp->awaited[lane]))
            warp->group[lane] |= 1U << other;
    }
}

/* WARPSYNC waits for lanes that give the same mask; WARPSYNC.ALL, for lanes at the very same instruction. */
static bool wait_together(const Warp *warp, unsigned a, unsigned b) {
    const MachineInstruction *code = warp->block->kernel->code;
    bool needs_same_place =
        code[warp->resume[a] - 1].opcode == SM_WARPSYNC_ALL || code[warp->resume[b] - 1].opcode == SM_WARPSYNC_ALL;
    return warp->awaited[a] == warp->awaited[b] && (!needs_same_place || warp->resume[a] == warp->resume[b]);
}

/* A join does not wait for lanes that have yielded, as those at a WARPSYNC or a barrier have. */
static void release_lanes(Warp *warp) {
    uint32_t released = 0;
    FOR_LANES(lane, warp->at_warp_sync) {
        uint32_t present = 0;
        FOR_LANES(other, warp->at_warp_sync) present |= (uint32_t)wait_together(warp, lane, other) << other;
        if (!(warp->awaited[lane] & warp->alive & ~present)) released |= 1U << lane;
    }
    regroup(warp, released);
    warp->at_warp_sync &= ~released;

    uint32_t awaited = warp->alive & ~(warp->yielded | warp->at_warp_sync | warp->at_barrier);
    for (unsigned i = 0; i < SM_BARRIER_COUNT; i++) {
        uint32_t members = warp->barriers[i] & warp->at_join[i];
        if (!members || warp->barriers[i] & awaited & ~members) continue;
        regroup(warp, members);
        warp->at_join[i] &= ~members;
        warp->barriers[i] = 0;
    }
}

static void complete_barrier(ThreadBlock *block, unsigned number) {
    NamedBarrier *barrier = &block->barriers[number];
    uint32_t living = 0;
    for (uint32_t i = 0; i < block->warp_count; i++) living |= (uint32_t)(block->warps[i].alive != 0) << i;
    if (barrier->expected ? (uint32_t)__builtin_popcount(barrier->warps) * WARP_SIZE < barrier->expected
                          : living & ~barrier->warps)
        return;
    FOR_LANES(index, barrier->warps) {
        Warp *warp = &block->warps[index];
        if (!warp->at_barrier || warp->barrier_number != number) continue;
        MachineFunction function =
            block->kernel->code[warp->resume[__builtin_ctz(warp->at_barrier)] - 1].modifiers.function;
        warp->barrier_result = function == FN_POPC  ? barrier->votes
                               : function == FN_AND ? barrier->votes == barrier->voters
                                                    : barrier->votes != 0;
        warp->at_barrier = 0;
    }
    *barrier = (NamedBarrier){0};
}

/* Lanes that wait at a barrier from which BMOV has removed them go on when no others can. */
static uint32_t release_strays(Warp *warp) {
    uint32_t strays = 0;
    for (unsigned i = 0; i < SM_BARRIER_COUNT; i++) {
        strays |= warp->at_join[i] & ~warp->barriers[i];
        warp->at_join[i] &= warp->barriers[i];
    }
    return strays;
}

void choose_lanes(Warp *warp) {
    release_lanes(warp);
    if (warp->at_barrier && warp->at_barrier == warp->alive) {
        warp->block->barriers[warp->barrier_number].warps |= 1U << warp->number;
        complete_barrier(warp->block, warp->barrier_number);
    }
    uint32_t runnable = warp->alive & ~warp->at_warp_sync & ~warp->at_barrier;
    for (unsigned i = 0; i < SM_BARRIER_COUNT; i++) runnable &= ~warp->at_join[i];
    if (!(runnable & ~warp->yielded)) runnable |= release_strays(warp);
    if (!runnable) return;
    /* A callee that saves a barrier relies on that barrier's members running before all others. */
    uint32_t choices = runnable & warp->wanted ? runnable & warp->wanted : runnable;
    uint32_t later = choices & ~((2U << warp->turn) - 1);
    warp->turn = __builtin_ctz(later ? later : choices);
    warp->active = warp->group[warp->turn] & runnable;
    warp->next = warp->resume[warp->turn];
    warp->yielded &= ~warp->active;
}

/* The hardware counts whole warps, so lanes that reach one barrier instruction apart would count twice. */
static void arrive(Warp *warp) {
    const MachineInstruction *instruction = warp->instruction;
    unsigned lane = __builtin_ctz(warp->enabled);
    Lanes numbers, counts;
    read_lanes(warp, instruction->sources[0], 1, numbers);
    read_lanes(warp, instruction->sources[1], 1, counts);
    bool packed = instruction->sources[0].kind == SM_REGISTER && instruction->sources[1].kind == SM_REGISTER;
    unsigned number = numbers[lane] % NAMED_BARRIERS;
    NamedBarrier *barrier = &warp->block->barriers[number];
    barrier->expected = counts[lane] >> (packed ? 16 : 0);
    if (instruction->modifiers.function == FN_ARRIVE) {
        barrier->warps |= 1U << warp->number;
        complete_barrier(warp->block, number);
        return;
    }
    if (warp->at_barrier && warp->resume[__builtin_ctz(warp->at_barrier)] == warp->next)
        raise_fault(warp, lane, FAULT_SYNCHRONIZATION, "a warp reaches a barrier in parts");
    barrier->votes += __builtin_popcount(read_predicate(warp, instruction->sources[2]) & warp->enabled);
    barrier->voters += __builtin_popcount(warp->enabled);
    warp->barrier_number = number;
    warp->at_barrier |= warp->enabled;
    park(warp, warp->enabled, warp->next);
}

static void branch(Warp *warp, uint32_t lanes, uint32_t target) {
    if (lanes == warp->active)
        warp->next = target;
    else
        park(warp, lanes, target);
}

static void branch_by_register(Warp *warp) {
    Lanes offsets;
    read_lanes(warp, warp->instruction->sources[1], 2, offsets);
    for (uint32_t left = warp->enabled; left;) {
        uint64_t offset = offsets[__builtin_ctz(left)];
        if (offset % SM_INSTRUCTION_SIZE || offset >> 32)
            raise_fault(warp, __builtin_ctz(left), FAULT_ADDRESS, "a jump leaves the code");
        uint32_t together = 0;
        FOR_LANES(lane, left) together |= (uint32_t)(offsets[lane] == offset) << lane;
        branch(warp, together, warp->instruction->sources[0].value + offset / SM_INSTRUCTION_SIZE);
        left &= ~together;
    }
}

static void synchronize_warp(Warp *warp, MachineOperand mask, bool is_strict) {
    Lanes masks;
    read_lanes(warp, mask, 1, masks);
    FOR_LANES(lane, warp->enabled) {
        if (is_strict && !(masks[lane] >> lane & 1))
            raise_fault(warp, lane, FAULT_SYNCHRONIZATION, "a mask leaves its own lane out");
        warp->awaited[lane] = masks[lane];
    }
    warp->at_warp_sync |= warp->enabled;
    park(warp, warp->enabled, warp->next);
}

static void join(Warp *warp, unsigned barrier) {
    uint32_t members = warp->enabled & warp->barriers[barrier];
    warp->at_join[barrier] |= members;

    if (members) warp->wanted = warp->barriers[barrier];
    park(warp, members, warp->next);
}

static void yield(Warp *warp) {
    warp->yielded |= warp->active;
    warp->wanted = 0;
    park(warp, warp->active, warp->next);
}

bool execute_control(Warp *warp) {
    const MachineInstruction *instruction = warp->instruction;
    const MachineOperand *sources = instruction->sources;
    Lanes values;
    switch (instruction->opcode) {
    case SM_BRA:
    case SM_CALL: branch(warp, warp->enabled & read_predicate(warp, sources[1]), sources[0].value); break;
    case SM_BRA_DIV:
        read_lanes(warp, sources[1], 1, values);
        if ((values[0] & warp->alive) != warp->active) branch(warp, warp->enabled, sources[0].value);
        break;
    case SM_BRX:
    case SM_CALL_INDIRECT:
    case SM_RET: branch_by_register(warp); break;
    case SM_CALL_ABS: call_driver(warp); break;
    case SM_EXIT:
        warp->alive &= ~(warp->enabled & read_predicate(warp, sources[0]));
        warp->active &= warp->alive;
        break;
    case SM_BSSY: warp->barriers[sources[1].value] |= warp->enabled; break;
    case SM_BSYNC: join(warp, sources[0].value); break;
    case SM_BREAK: warp->barriers[sources[0].value] &= ~(warp->enabled & read_predicate(warp, sources[1])); break;
    case SM_BMOV_RESTORE:
        read_lanes(warp, sources[1], 1, values);
        warp->barriers[sources[0].value] = values[__builtin_ctz(warp->enabled)];
        break;
    case SM_WARPSYNC:
    case SM_WARPSYNC_COLLECTIVE: synchronize_warp(warp, sources[0], instruction->opcode == SM_WARPSYNC); break;
    case SM_WARPSYNC_ALL: synchronize_warp(warp, sm_immediate(UINT32_MAX), false); break;
    case SM_BAR:
    case SM_BAR_RED: arrive(warp); break;
    case SM_YIELD:
    case SM_NANOSLEEP: yield(warp); break;
    case SM_TRAP: raise_fault(warp, __builtin_ctz(warp->enabled), FAULT_TRAP, "a trap");
    case SM_ENDCOLLECTIVE:
    case SM_NOP: break;
    default: return false;
    }
    if (!warp->active) choose_lanes(warp);
    return true;
}
