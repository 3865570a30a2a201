/* Shares the six scoreboards out among the instructions of variable latency. A wait lasts until all the instructions
 * on its scoreboard are done, so two should share one only if the first that is needed would not be kept waiting by
 * the other. Time is guessed from the order of the code, a short loop's next trip included: only speed depends on it.
 */
#include <stdlib.h>

#include "codegen/sm90/isa/timing.h"
#include "codegen/sm90/schedule/schedule.h"

enum {
    QUICK_SCOREBOARDS = 2, /* kept free of slow loads, so that short waits need not last as long as those */
    SLOW = 100,
    READ_LATENCY = 12,
    GLOBAL_READ_LATENCY = 60,
    CYCLES_PER_INSTRUCTION = 2,
    TOGETHER = 12, /* slow loads needed within so many instructions might as well be one */
    LONGEST_LOOP = 2048,
};

/* The first later instructions that touch a result, and that overwrite a source. */
typedef struct Needs {
    uint32_t result, sources;
} Needs;

typedef struct NextUses {
    uint32_t touch[RESOURCE_COUNT], write[RESOURCE_COUNT];
} NextUses;

/* The instructions on one scoreboard: where the first wait for them is, and when the last should be done. */
typedef struct Group {
    int64_t need, done;
    bool is_slow;
    bool is_reserved; /* for a slow load that is under way from one trip of a loop to the next */
} Group;

static int64_t earlier(int64_t a, int64_t b) {
    return a < b ? a : b;
}
static int64_t later(int64_t a, int64_t b) {
    return a > b ? a : b;
}

/* The length of the innermost loop that ends in this instruction, or 0. */
static uint32_t loop_length(const Schedule *schedule, uint32_t index, uint32_t last_loop_end) {
    if (schedule->code[index].opcode != SM_BRA) return 0;
    uint32_t target = branch_target(schedule, &schedule->code[index]);
    return target < index && target >= last_loop_end && index - target < LONGEST_LOOP ? index + 1 - target : 0;
}

static void note_uses(NextUses *next, const Accesses *accesses, uint32_t index) {
    for (unsigned i = 0; i < accesses->count; i++) {
        next->touch[accesses->resources[i]] = index;
        if (i < accesses->writes) next->write[accesses->resources[i]] = index;
    }
}

static Needs needs_of(const Schedule *schedule, const NextUses *next, uint32_t index) {
    const Accesses *accesses = &schedule->accesses[index];
    Needs needs = {UINT32_MAX, is_block_fence(&schedule->code[index]) ? index + 1 : UINT32_MAX};
    for (unsigned i = 0; i < accesses->count; i++) {
        unsigned resource = accesses->resources[i];
        if (i < accesses->writes)
            needs.result = earlier(needs.result, next->touch[resource]);
        else if (resource < FIRST_PREDICATE)
            needs.sources = earlier(needs.sources, next->write[resource]);
    }
    return needs;
}

/* `loops` holds the length of each innermost loop at its last instruction. */
static Needs *find_needs(const Schedule *schedule, const uint16_t *loops) {
    Needs *needs = arena_reserve(schedule->arena, sizeof(Needs) * schedule->count);
    NextUses next;
    memset(&next, 0xff, sizeof next);
    for (uint32_t index = schedule->count; index-- > 0;) {
        for (uint32_t back = 0; back < loops[index]; back++)
            note_uses(&next, &schedule->accesses[index - back], index - back + loops[index]);
        if (schedule->accesses[index].pipe >= PIPE_SPECIAL) needs[index] = needs_of(schedule, &next, index);
        note_uses(&next, &schedule->accesses[index], index);
    }
    return needs;
}

/* The cycles lost, by whichever of the two is needed first, if they share a scoreboard. */
static int64_t sharing_cost(Group a, Group b) {
    Group first = a.need < b.need ? a : b, second = a.need < b.need ? b : a;
    return later(0, second.done - later(first.done, first.need * CYCLES_PER_INSTRUCTION));
}

static int64_t cost_of(Group group, Group wanted, uint32_t index) {
    if (group.need <= index) return group.is_reserved ? SLOW : 1;
    if (llabs(group.need - wanted.need) <= (group.is_slow && wanted.is_slow ? TOGETHER : 0)) return 0;
    /* Sharing for nothing leaves a scoreboard free, but a guess that it costs nothing may be wrong. */
    return 2 + sharing_cost(group, wanted) + (group.is_reserved ? SLOW : 0);
}

/* Slow loads take scoreboards from the top, and the rest from the bottom. */
static unsigned cheapest(const Group groups[SM_SCOREBOARD_COUNT], uint32_t index, Group wanted) {
    unsigned best = 0;
    int64_t best_cost = INT64_MAX;
    for (unsigned n = 0; n < SM_SCOREBOARD_COUNT - (wanted.is_slow ? QUICK_SCOREBOARDS : 0); n++) {
        unsigned i = wanted.is_slow ? SM_SCOREBOARD_COUNT - 1 - n : n;
        int64_t cost = cost_of(groups[i], wanted, index);
        if (cost >= best_cost) continue;
        best = i;
        best_cost = cost;
    }
    return best;
}

/* A slow load that is needed after `settled` keeps the scoreboard that it has. */
static void assign(Group groups[SM_SCOREBOARD_COUNT], uint8_t *scoreboard, uint32_t index, uint32_t need,
                   unsigned latency, uint32_t settled) {
    Group wanted = {
        .need = need, .done = (int64_t)index * CYCLES_PER_INSTRUCTION + latency, .is_slow = latency >= SLOW};
    if (!*scoreboard || !wanted.is_slow || need <= settled) *scoreboard = 1 << cheapest(groups, index, wanted);
    Group *group = &groups[__builtin_ctz(*scoreboard)];
    bool is_free = group->need <= index;
    group->need = is_free ? need : earlier(need, group->need);
    group->done = is_free ? wanted.done : later(wanted.done, group->done);
    group->is_slow = wanted.is_slow || (!is_free && group->is_slow);
}

static void share_range(Schedule *schedule, const Needs *needs, Group groups[SM_SCOREBOARD_COUNT], uint32_t first,
                        uint32_t last) {
    for (uint32_t index = first; index <= last; index++) {
        const Accesses *accesses = &schedule->accesses[index];
        if (accesses->pipe < PIPE_SPECIAL) continue;
        MachineInstruction *instruction = &schedule->code[index];
        Needs need = needs[index];
        bool writes = writes_late(instruction, accesses);
        if (writes)
            assign(groups, &instruction->control.sets_on_write, index, need.result, expected_latency(instruction),
                   last);
        /* A result that has arrived shows that the sources were read. */
        if (!reads_late(instruction, accesses) || (writes && need.sources >= need.result)) continue;
        unsigned latency = machine_info(instruction)->effects & EFFECT_GLOBAL ? GLOBAL_READ_LATENCY : READ_LATENCY;
        assign(groups, &instruction->control.sets_on_read, index,
               writes ? need.sources : earlier(need.sources, need.result), latency, last);
    }
}

/* If a slow load is still under way when the next trip starts, goes through the loop again with that in mind. */
static void share_next_trip(Schedule *schedule, const Needs *needs, Group groups[SM_SCOREBOARD_COUNT], uint32_t last,
                            uint32_t length) {
    bool carries = false;
    for (Group *group = groups; group < groups + SM_SCOREBOARD_COUNT; group++) {
        group->is_reserved = group->is_slow && group->need > last && group->need <= last + length;
        carries |= group->is_reserved;
    }
    if (!carries) return;
    for (Group *group = groups; group < groups + SM_SCOREBOARD_COUNT; group++) {
        group->need -= length;
        group->done -= (int64_t)length * CYCLES_PER_INSTRUCTION;
    }
    share_range(schedule, needs, groups, last + 1 - length, last);
    for (Group *group = groups; group < groups + SM_SCOREBOARD_COUNT; group++) group->is_reserved = false;
}

void share_scoreboards(Schedule *schedule) {
    uint16_t *loops = NEW_ARRAY(schedule->arena, uint16_t, schedule->count);
    for (uint32_t index = 0, last_loop_end = 0; index < schedule->count; index++) {
        loops[index] = loop_length(schedule, index, last_loop_end);
        if (loops[index]) last_loop_end = index + 1;
    }
    const Needs *needs = find_needs(schedule, loops);
    Group groups[SM_SCOREBOARD_COUNT] = {0};
    for (uint32_t first = 0, last = 0; last < schedule->count; last++) {
        if (!loops[last] && last + 1 < schedule->count) continue;
        share_range(schedule, needs, groups, first, last);
        share_next_trip(schedule, needs, groups, last, loops[last]);
        first = last + 1;
    }
}
