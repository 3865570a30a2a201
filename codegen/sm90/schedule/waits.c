/* Makes whatever touches the registers of an instruction of variable latency wait for its scoreboard. What is pending
 * is followed along every edge of the flow graph, to a fixed point: a load may be waited for in a later block, or in a
 * later trip of its loop. */
#include "codegen/sm90/schedule/schedule.h"
#include "support/bits.h"

enum { ALL_SCOREBOARDS = (1 << SM_SCOREBOARD_COUNT) - 1, RESOURCE_WORDS = (RESOURCE_COUNT + 63) / 64 };

/* Each of these includes those before it. */
typedef enum Claim { TO_WRITE, TO_READ, TO_READ_IN_QUEUE, CLAIM_COUNT } Claim;

/* What instructions on each scoreboard may have yet to do with each resource. */
typedef struct Pending {
    uint64_t claimed[SM_SCOREBOARD_COUNT][CLAIM_COUNT][RESOURCE_WORDS];
    uint64_t any[RESOURCE_WORDS]; /* may hold more than the rest; only for speed */
    uint8_t busy, loading;        /* scoreboards with anything at all, and with a result */
} Pending;

static unsigned waits_for(const Pending *pending, unsigned resource, Claim claim) {
    if (!bits_test(pending->any, resource)) return 0;
    unsigned waits = 0;
    for (unsigned set = pending->busy; set; set &= set - 1) {
        unsigned i = __builtin_ctz(set);
        waits |= bits_test(pending->claimed[i][claim], resource) << i;
    }
    return waits;
}

static unsigned needed_waits(const Pending *pending, const MachineInstruction *instruction, const Accesses *accesses) {
    unsigned effects = machine_info(instruction)->effects, waits = 0;
    if (effects & (EFFECT_CALLS | EFFECT_LEAVES)) return pending->busy;
    /* A load that acquires must be over before the fence that follows it. */
    if (instruction->opcode == SM_CCTL_IVALL || instruction->opcode == SM_MEMBAR) waits = pending->loading;
    if (effects & (EFFECT_UPDATES | EFFECT_ORDERS)) waits |= waits_for(pending, FENCE_RESOURCE, TO_READ);
    Claim in_the_way = is_in_global_queue(instruction) ? TO_READ : TO_READ_IN_QUEUE;
    for (unsigned i = 0; i < accesses->count; i++)
        waits |= waits_for(pending, accesses->resources[i], i < accesses->writes ? in_the_way : TO_WRITE);
    return waits;
}

static void retire(Pending *pending, unsigned waits) {
    for (unsigned set = waits & pending->busy; set; set &= set - 1)
        memset(pending->claimed[__builtin_ctz(set)], 0, sizeof pending->claimed[0]);
    pending->busy &= ~waits;
    pending->loading &= ~waits;
    if (!pending->busy) memset(pending->any, 0, sizeof pending->any);
}

static void hold(Pending *pending, unsigned scoreboard, unsigned resource, Claim claim) {
    bits_set(pending->any, resource);
    for (; claim < CLAIM_COUNT; claim++) bits_set(pending->claimed[__builtin_ctz(scoreboard)][claim], resource);
}

static void issue(Pending *pending, const MachineInstruction *instruction, const Accesses *accesses) {
    MachineControl control = instruction->control;
    unsigned for_results = control.sets_on_write ? control.sets_on_write : control.sets_on_read;
    unsigned for_sources = control.sets_on_read ? control.sets_on_read : control.sets_on_write;
    for (unsigned i = 0; i < accesses->count; i++) {
        unsigned resource = accesses->resources[i];
        if (i < accesses->writes)
            hold(pending, for_results, resource, TO_WRITE);
        else if (resource < FIRST_PREDICATE)
            hold(pending, for_sources, resource, is_in_global_queue(instruction) ? TO_READ_IN_QUEUE : TO_READ);
    }
    if (is_block_fence(instruction)) hold(pending, for_sources, FENCE_RESOURCE, TO_READ);
    pending->busy |= for_results | for_sources;
    pending->loading |= control.sets_on_write;
}

/* Returns whether `into` grew. */
static bool merge(Pending *into, const Pending *from) {
    uint64_t news = from->loading & ~into->loading;
    for (unsigned set = from->busy; set; set &= set - 1) {
        unsigned i = __builtin_ctz(set);
        for (unsigned word = 0; word < RESOURCE_WORDS; word++) {
            for (Claim claim = 0; claim < CLAIM_COUNT; claim++) {
                news |= from->claimed[i][claim][word] & ~into->claimed[i][claim][word];
                into->claimed[i][claim][word] |= from->claimed[i][claim][word];
            }
            into->any[word] |= from->claimed[i][TO_READ_IN_QUEUE][word];
        }
    }
    into->busy |= from->busy;
    into->loading |= from->loading;
    return news;
}

typedef struct Solver {
    Schedule *schedule;
    Pending **at_label; /* NULL while nothing is known to be pending there */
    bool *is_stale;     /* the code after the label has not been gone through with all that is known */
    uint32_t *stale, stale_count;
} Solver;

static void make_stale(Solver *solver, uint32_t label) {
    if (!solver->is_stale[label]) solver->stale[solver->stale_count++] = label;
    solver->is_stale[label] = true;
}

static void flow_to(Solver *solver, uint32_t label, const Pending *pending) {
    if (!pending->busy) return;
    if (!solver->at_label[label]) solver->at_label[label] = NEW(solver->schedule->arena, Pending);
    if (merge(solver->at_label[label], pending)) make_stale(solver, label);
}

/* Goes from `index` up to the next label. Waits only grow. */
static void go_through(Solver *solver, uint32_t index, const Pending *at_start) {
    Schedule *schedule = solver->schedule;
    Pending pending = at_start ? *at_start : (Pending){0};
    for (; index < schedule->count && schedule->code[index].opcode != SM_LABEL; index++) {
        MachineInstruction *instruction = &schedule->code[index];
        const Accesses *accesses = &schedule->accesses[index];
        if (pending.busy) {
            instruction->control.waits |= needed_waits(&pending, instruction, accesses);
            if (instruction->control.waits) retire(&pending, instruction->control.waits);
        }
        if (instruction->control.sets_on_write | instruction->control.sets_on_read)
            issue(&pending, instruction, accesses);
        if (accesses->pipe != PIPE_BRANCH) continue;
        if (machine_info(instruction)->effects & EFFECT_JUMPS) flow_to(solver, instruction->sources[0].value, &pending);
        if (!falls_through(instruction)) retire(&pending, ALL_SCOREBOARDS);
    }
    if (index < schedule->count) flow_to(solver, schedule->code[index].sources[0].value, &pending);
}

void set_waits(Schedule *schedule) {
    Solver solver = {.schedule = schedule,
                     .at_label = NEW_ARRAY(schedule->arena, Pending *, schedule->label_count),
                     .is_stale = NEW_ARRAY(schedule->arena, bool, schedule->label_count),
                     .stale = NEW_ARRAY(schedule->arena, uint32_t, schedule->label_count)};
    for (uint32_t index = schedule->count; index-- > 0;)
        if (schedule->code[index].opcode == SM_LABEL) make_stale(&solver, schedule->code[index].sources[0].value);
    go_through(&solver, 0, NULL);
    while (solver.stale_count) {
        uint32_t label = solver.stale[--solver.stale_count];
        solver.is_stale[label] = false;
        go_through(&solver, schedule->labels[label] + 1, solver.at_label[label]);
    }
}
