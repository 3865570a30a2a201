/* Shares the six scoreboards out among the instructions of variable latency. A wait lasts until all the instructions
 * on its scoreboard are done, so two should share one only if the first that is needed would not be kept waiting by
 * the other. Time is what it would be if each had its own, going straight through the code and once more round each
 * short loop. It is a guess, and only speed depends on it. */
#include "codegen/sm90/isa/timing.h"
#include "codegen/sm90/schedule/schedule.h"

enum {
    QUICK_SCOREBOARDS = 2, /* kept free of slow loads, so that short waits need not last as long as those */
    SLOW = 100,
    READ_LATENCY = 12,
    GLOBAL_READ_LATENCY = 60,
    CYCLES_PER_INSTRUCTION = 2,
    TOGETHER = 24, /* slow loads that hold one another up by no more might as well be one */
    LONGEST_LOOP = 2048,
};

#define NEVER UINT32_MAX

/* When an instruction issues, when its result is first touched, when a source is first overwritten, and when the next
 * slow load issues. */
typedef struct Times {
    uint32_t issue, result, sources, next_slow;
} Times;

typedef struct NextUses {
    uint32_t touch[RESOURCE_COUNT], write[RESOURCE_COUNT], write_outside_queue[RESOURCE_COUNT], slow;
} NextUses;

/* The instructions on one scoreboard: when the first wait for them is, and when the last should be done. */
typedef struct Group {
    int64_t need, done;
    bool is_slow;
    bool is_reserved; /* for a slow load that is under way from one trip of a loop to the next */
} Group;

typedef struct Sharer {
    Schedule *schedule;
    uint16_t *loops; /* the length of each innermost loop, at its last instruction */
    Times *times;
    Group groups[SM_SCOREBOARD_COUNT];
} Sharer;

static int64_t earlier(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static int64_t later(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static void find_loops(Sharer *sharer) {
    const Schedule *schedule = sharer->schedule;
    for (uint32_t index = 0, last_loop_end = 0; index < schedule->count; index++) {
        if (schedule->code[index].opcode != SM_BRA) continue;
        uint32_t target = branch_target(schedule, &schedule->code[index]);
        if (target >= index || target < last_loop_end || index - target >= LONGEST_LOOP) continue;
        sharer->loops[index] = index + 1 - target;
        last_loop_end = index + 1;
    }
}

static uint32_t trip_time(const Sharer *sharer, uint32_t last) {
    return sharer->times[last].issue + CYCLES_PER_INSTRUCTION - sharer->times[last + 1 - sharer->loops[last]].issue;
}

static void find_issue_times(Sharer *sharer) {
    const Schedule *schedule = sharer->schedule;
    uint32_t ready[RESOURCE_COUNT] = {0}, now = 1;
    for (uint32_t index = 0; index < schedule->count; index++) {
        const Accesses *accesses = &schedule->accesses[index];
        for (unsigned i = 0; i < accesses->count; i++) now = later(now, ready[accesses->resources[i]]);
        sharer->times[index].issue = now;
        for (unsigned i = 0; accesses->pipe >= PIPE_SPECIAL && i < accesses->writes; i++)
            ready[accesses->resources[i]] = now + expected_latency(&schedule->code[index]);
        now += later(CYCLES_PER_INSTRUCTION, accesses->interval);
    }
}

static void note_uses(const Sharer *sharer, NextUses *next, uint32_t index, uint32_t delay) {
    const Accesses *accesses = &sharer->schedule->accesses[index];
    uint32_t time = sharer->times[index].issue + delay;
    for (unsigned i = 0; i < accesses->count; i++) {
        next->touch[accesses->resources[i]] = time;
        if (i >= accesses->writes) continue;
        next->write[accesses->resources[i]] = time;
        if (!is_in_global_queue(&sharer->schedule->code[index]))
            next->write_outside_queue[accesses->resources[i]] = time;
    }
    if (accesses->pipe == PIPE_MEMORY && accesses->writes && expected_latency(&sharer->schedule->code[index]) >= SLOW)
        next->slow = time;
}

static void note_needs(const Sharer *sharer, const NextUses *next, uint32_t index) {
    const Accesses *accesses = &sharer->schedule->accesses[index];
    Times *times = &sharer->times[index];
    const uint32_t *write =
        is_in_global_queue(&sharer->schedule->code[index]) ? next->write_outside_queue : next->write;
    times->result = NEVER;
    times->sources = is_block_fence(&sharer->schedule->code[index]) ? times->issue + 1 : NEVER;
    times->next_slow = next->slow;
    for (unsigned i = 0; i < accesses->count; i++) {
        unsigned resource = accesses->resources[i];
        if (i < accesses->writes)
            times->result = earlier(times->result, next->touch[resource]);
        else if (resource < FIRST_PREDICATE)
            times->sources = earlier(times->sources, write[resource]);
    }
}

static void find_needs(Sharer *sharer) {
    NextUses next;
    memset(&next, 0xff, sizeof next);
    for (uint32_t index = sharer->schedule->count; index-- > 0;) {
        for (uint32_t back = 0; back < sharer->loops[index]; back++)
            note_uses(sharer, &next, index - back, trip_time(sharer, index));
        if (sharer->schedule->accesses[index].pipe >= PIPE_SPECIAL) note_needs(sharer, &next, index);
        note_uses(sharer, &next, index, 0);
    }
}

/* The cycles lost, by whichever of the two is needed first, if they share a scoreboard. */
static int64_t sharing_cost(Group a, Group b) {
    Group first = a.need < b.need ? a : b, second = a.need < b.need ? b : a;
    return later(0, second.done - later(first.done, first.need));
}

static int64_t cost_of(Group group, Group wanted, uint32_t now) {
    if (group.need <= now) return group.is_reserved ? SLOW : 1;
    int64_t cost = sharing_cost(group, wanted);
    bool are_close = later(group.need, wanted.need) - earlier(group.need, wanted.need) <= TOGETHER;
    if (group.need == wanted.need || (group.is_slow && wanted.is_slow && are_close && cost <= TOGETHER)) return 0;
    /* Sharing for nothing leaves a scoreboard free, but a guess that it costs nothing may be wrong. */
    return 2 + cost + (group.is_reserved || group.is_slow != wanted.is_slow ? SLOW : 0);
}

/* Slow loads take scoreboards from the top. The rest take them from the bottom, and stay there if a slow load comes
 * before they are needed. */
static unsigned cheapest(const Sharer *sharer, const Times *times, Group wanted) {
    unsigned best = 0, count = wanted.is_slow                   ? SM_SCOREBOARD_COUNT - QUICK_SCOREBOARDS
                               : wanted.need > times->next_slow ? QUICK_SCOREBOARDS
                                                                : SM_SCOREBOARD_COUNT;
    int64_t best_cost = INT64_MAX;
    for (unsigned n = 0; n < count; n++) {
        unsigned i = wanted.is_slow ? SM_SCOREBOARD_COUNT - 1 - n : n;
        int64_t cost = cost_of(sharer->groups[i], wanted, times->issue);
        if (cost >= best_cost) continue;
        best = i;
        best_cost = cost;
    }
    return best;
}

/* A slow load that is needed after `settled` keeps the scoreboard that it has. */
static void assign(Sharer *sharer, uint8_t *scoreboard, const Times *times, uint32_t need, unsigned latency,
                   uint32_t settled) {
    Group wanted = {.need = need, .done = (int64_t)times->issue + latency, .is_slow = latency >= SLOW};
    if (!*scoreboard || !wanted.is_slow || need <= settled) *scoreboard = 1 << cheapest(sharer, times, wanted);
    Group *group = &sharer->groups[__builtin_ctz(*scoreboard)];
    bool is_free = group->need <= times->issue;
    group->need = is_free ? need : earlier(need, group->need);
    group->done = is_free ? wanted.done : later(wanted.done, group->done);
    group->is_slow = wanted.is_slow || (!is_free && group->is_slow);
}

static void share_range(Sharer *sharer, uint32_t first, uint32_t last) {
    uint32_t settled = sharer->times[last].issue;
    for (uint32_t index = first; index <= last; index++) {
        const Accesses *accesses = &sharer->schedule->accesses[index];
        if (accesses->pipe < PIPE_SPECIAL) continue;
        MachineInstruction *instruction = &sharer->schedule->code[index];
        const Times *times = &sharer->times[index];
        bool writes = writes_late(instruction, accesses);
        if (writes)
            assign(sharer, &instruction->control.sets_on_write, times, times->result, expected_latency(instruction),
                   settled);
        /* A result that has arrived shows that the sources were read. */
        if (!reads_late(instruction, accesses) || (writes && times->sources >= times->result)) continue;
        unsigned latency = machine_info(instruction)->effects & EFFECT_GLOBAL ? GLOBAL_READ_LATENCY : READ_LATENCY;
        assign(sharer, &instruction->control.sets_on_read, times, earlier(times->sources, times->result), latency,
               settled);
    }
}

/* If a slow load is still under way when the next trip starts, goes through the loop again with that in mind. */
static void share_next_trip(Sharer *sharer, uint32_t last) {
    int64_t end = sharer->times[last].issue, trip = trip_time(sharer, last);
    Group *groups = sharer->groups;
    bool carries = false;
    for (Group *group = groups; group < groups + SM_SCOREBOARD_COUNT; group++) {
        group->is_reserved = group->is_slow && group->need > end && group->need <= end + trip;
        carries |= group->is_reserved;
    }
    if (!carries) return;
    for (Group *group = groups; group < groups + SM_SCOREBOARD_COUNT; group++) {
        group->need -= trip;
        group->done -= trip;
    }
    share_range(sharer, last + 1 - sharer->loops[last], last);
    for (Group *group = groups; group < groups + SM_SCOREBOARD_COUNT; group++) group->is_reserved = false;
}

void share_scoreboards(Schedule *schedule) {
    Sharer sharer = {.schedule = schedule,
                     .loops = NEW_ARRAY(schedule->arena, uint16_t, schedule->count),
                     .times = arena_reserve(schedule->arena, sizeof(Times) * schedule->count)};
    find_loops(&sharer);
    find_issue_times(&sharer);
    find_needs(&sharer);
    for (uint32_t first = 0, last = 0; last < schedule->count; last++) {
        if (!sharer.loops[last] && last + 1 < schedule->count) continue;
        share_range(&sharer, first, last);
        if (sharer.loops[last]) share_next_trip(&sharer, last);
        first = last + 1;
    }
}
