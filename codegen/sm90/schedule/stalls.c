/* Sets each instruction's stall so that the next finds its fixed-latency operands ready, and sets the reuse flags.
 * What is under way at the end of a block carries into the one that follows it; at a branch, the first instructions
 * of the target are looked at too, and the branch stalls for as long as they need. */
#include "codegen/sm90/isa/timing.h"
#include "codegen/sm90/schedule/schedule.h"

enum {

    SCOREBOARD_DELAY = 2, /* a wait that comes sooner does not see the counter raised */
    YIELDING_STALL = 3,
    LONGEST_STALL_WITHOUT_YIELD = 11,
};

typedef struct Clock {
    uint32_t now;     /* when the last instruction issued */
    uint32_t settled; /* when everything under way is over */
    uint32_t written[RESOURCE_COUNT];
    uint8_t writer[RESOURCE_COUNT], longest[RESOURCE_COUNT];
    uint32_t uniform_read[RESOURCE_COUNT - FIRST_UNIFORM];
} Clock;

static uint32_t later(uint32_t a, uint32_t b) {
    return a > b ? a : b;
}

static uint32_t earliest_issue(const Clock *clock, const MachineInstruction *instruction, const Accesses *accesses) {
    uint32_t earliest = 0;
    for (unsigned i = 0; i < accesses->count; i++) {
        unsigned resource = accesses->resources[i];
        if (i < accesses->writes && resource >= FIRST_UNIFORM)
            earliest = later(earliest, clock->uniform_read[resource - FIRST_UNIFORM] +
                                           uniform_overwrite_distance(accesses->pipe));
        if (clock->written[resource] + clock->longest[resource] <= clock->now + 1) continue;
        MachinePipe writer = clock->writer[resource];
        MachineOperandKind file = resource_file(resource);
        unsigned distance = i < accesses->writes ? write_distance(writer, file, accesses->pipe)
                                                 : read_distance(writer, file, accesses->pipe, is_guard(accesses, i));
        earliest = later(earliest, clock->written[resource] + distance);
    }
    /* The code at the other end knows nothing of what is under way. The transfer's own stall counts. */
    if (accesses->pipe == PIPE_BRANCH && machine_info(instruction)->effects & (EFFECT_CALLS | EFFECT_LEAVES))
        earliest = later(earliest, clock->settled - least_stall(instruction));
    return earliest;
}

static void record(Clock *clock, const Accesses *accesses) {
    if (accesses->pipe >= PIPE_SPECIAL) return;
    for (unsigned i = 0; i < accesses->writes; i++) {
        unsigned resource = accesses->resources[i];
        clock->written[resource] = clock->now;
        clock->writer[resource] = accesses->pipe;
        clock->longest[resource] = longest_distance(accesses->pipe, resource_file(resource));
        clock->settled = later(clock->settled, clock->now + clock->longest[resource]);
    }
    if (!accesses->reads_uniform) return;
    unsigned first_read_late = accesses->pipe == PIPE_UNIFORM ? FIRST_UNIFORM : FIRST_UNIFORM_PREDICATE;
    for (unsigned i = accesses->writes; i < accesses->count; i++)
        if (accesses->resources[i] >= first_read_late)
            clock->uniform_read[accesses->resources[i] - FIRST_UNIFORM] = clock->now;
}

/* The stall that a branch issued now needs for the sake of its target, if each instruction there takes one cycle. */
static uint32_t stall_for_target(const Schedule *schedule, const Clock *clock, uint32_t target) {
    uint32_t start = clock->now, elapsed = 0;
    for (uint32_t index = target; index < schedule->count && start + elapsed < clock->settled; index++) {
        const MachineInstruction *instruction = &schedule->code[index];
        if (instruction->opcode == SM_LABEL) continue;
        start = later(start + elapsed, earliest_issue(clock, instruction, &schedule->accesses[index])) - elapsed;
        elapsed += least_stall(instruction);
        if (machine_info(instruction)->effects & EFFECT_JUMPS) start = later(start + elapsed, clock->settled) - elapsed;
        if (!falls_through(instruction)) break;
    }
    return start - clock->now;
}

static void set_stall(MachineInstruction *instruction, unsigned stall) {
    bool keeps_issuing = stall < YIELDING_STALL || machine_info(instruction)->pipe >= PIPE_BRANCH;
    instruction->control.yield = !keeps_issuing || stall > LONGEST_STALL_WITHOUT_YIELD;
    instruction->control.stall = stall < LONGEST_DISTANCE ? stall : LONGEST_DISTANCE;
    /* No stall with a yield is the code for draining the warp's pipeline, which ERRBAR needs. */
    if (instruction->opcode == SM_ERRBAR) {
        instruction->control.stall = 0;
        instruction->control.yield = true;
    }
}

/* For each collector and bank, the instruction that last fetched a register there, while that is sure to be current. */
typedef struct Fetch {
    MachineInstruction *by;
    uint8_t number; /* of the operand, which may be a pair and so lie in both banks */
    bool is_pair;
} Fetch;

typedef struct Fetches {
    Fetch latest[3][2];
} Fetches;

static void forget(Fetch banks[2], unsigned bank) {
    if (banks[bank].is_pair) banks[!bank] = (Fetch){0};
    banks[bank] = (Fetch){0};
}

/* A collector can keep one register of each bank until its next fetch from that bank, which then costs nothing. The
 * flag goes on the earlier instruction. What is kept does not see writes, and does not outlast a change of warp. */
static void set_reuse(Fetches *fetches, MachineInstruction *instruction, const Accesses *accesses) {
    bool takes_part = accesses->pipe <= PIPE_F64 && accesses->pipe != PIPE_WIDE && !accesses->guarded;
    if (!takes_part && accesses->pipe < PIPE_SPECIAL) {
        *fetches = (Fetches){0};
        return;
    }
    for (unsigned i = 0; takes_part && i < COUNT_OF(fetches->latest); i++) {
        Fetch fetch = {instruction, accesses->collectors.registers[i], accesses->collectors.are_pairs};
        if (fetch.number == SM_RZ) continue;
        Fetch *banks = fetches->latest[i], earlier = banks[fetch.number & 1];
        if (earlier.by && earlier.number == fetch.number && earlier.is_pair == fetch.is_pair)
            earlier.by->control.reuse |= 1 << i;
        forget(banks, fetch.number & 1);
        banks[fetch.number & 1] = fetch;
        if (fetch.is_pair) banks[1] = fetch;
    }
    for (unsigned j = 0; j < accesses->writes; j++) {
        unsigned number = accesses->resources[j];
        for (unsigned i = 0; i < COUNT_OF(fetches->latest); i++) {
            Fetch held = fetches->latest[i][number & 1];
            if (held.number == number - (held.is_pair && number & 1)) forget(fetches->latest[i], number & 1);
        }
    }
}

void set_stalls(Schedule *schedule) {
    Clock clock = {.now = 2 * LONGEST_DISTANCE, .settled = LONGEST_DISTANCE};
    uint32_t pipe_free[PIPE_COUNT] = {0}, least = 0;
    MachineInstruction *previous = NULL;
    Fetches fetches = {0};
    for (uint32_t index = 0; index < schedule->count; index++) {
        MachineInstruction *instruction = &schedule->code[index];
        const Accesses *accesses = &schedule->accesses[index];
        if (instruction->opcode == SM_LABEL) continue;

        uint32_t issue = clock.now + 2 * LONGEST_DISTANCE;
        if (previous) {
            issue = later(clock.now + least, earliest_issue(&clock, instruction, accesses));
            if (accesses->interval > 1) issue = later(issue, pipe_free[accesses->pipe]);
            if (instruction->control.waits & (previous->control.sets_on_write | previous->control.sets_on_read))
                issue = later(issue, clock.now + SCOREBOARD_DELAY);
            set_stall(previous, issue - clock.now);
        }
        if (!previous || previous + 1 != instruction || previous->control.yield) fetches = (Fetches){0};
        set_reuse(&fetches, instruction, accesses);
        clock.now = issue;
        record(&clock, accesses);
        if (accesses->pipe < PIPE_SPECIAL && accesses->interval > 1)
            pipe_free[accesses->pipe] = issue + accesses->interval;

        least = accesses->pipe < PIPE_BRANCH ? 1 : least_stall(instruction);
        if (accesses->pipe == PIPE_BRANCH && machine_info(instruction)->effects & EFFECT_JUMPS)
            least = later(least, stall_for_target(schedule, &clock, branch_target(schedule, instruction)));
        previous = accesses->pipe != PIPE_BRANCH || falls_through(instruction) ? instruction : NULL;
        if (!previous) set_stall(instruction, least);
    }
    if (previous) set_stall(previous, least);
}
