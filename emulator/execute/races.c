/* Finds races in shared memory. Each grain remembers its last writer and its last two readers. Two threads' accesses
 * are ordered if both threads did something in between that could order them: a barrier, a fence, an atomic or a
 * volatile access or, within a warp, a warp operation. So some races are missed, but each report is one. */
#include "emulator/execute/state.h"

enum { THREAD_BITS = 10 };

/* At time 0 there was no access. */
typedef struct Record {
    uint32_t time;
    uint32_t site; /* the instruction's position, above the thread */
} Record;

typedef struct Shadow {
    Record write, reads[2];
} Shadow;

static size_t shadow_count(const Execution *execution) {
    return execution->device->ignores_races ? 0 : execution->shared_size / execution->code->shared_grain;
}

void history_create(Execution *execution, History *history) {
    history->shadows = NEW_ARRAY(&execution->arena, Shadow, shadow_count(execution));
}

void history_barrier(const Execution *execution, History *history) {
    if (history->now > INT32_MAX) {
        memset(history->shadows, 0, shadow_count(execution) * sizeof(Shadow));
        *history = (History){.shadows = history->shadows};
    }
    history->last_barrier = ++history->now;
}

static void stamp(Warp *warp, uint32_t lanes, uint32_t *times) {
    if (!warp->execution->shared_size) return;
    uint32_t now = ++warp->block->history.now;
    FOR_EACH_LANE (lane, lanes) times[warp->first_thread + lane] = now;
}

void history_signal(Warp *warp, uint32_t lanes) {
    stamp(warp, lanes, warp->block->history.last_signal);
}

void history_warp_sync(Warp *warp, uint32_t lanes) {
    stamp(warp, lanes, warp->block->history.last_warp_sync);
}

static inline uint32_t thread_of(Record record) {
    return record.site % MAX_BLOCK_THREADS;
}

/* A warp operation lets one lane signal for the others. */
static bool has_signalled(const History *history, uint32_t thread, uint32_t since) {
    if (history->last_signal[thread] > since) return true;
    const uint32_t *mates = history->last_signal + (thread - thread % WARP_SIZE);
    for (uint32_t lane = 0; lane < WARP_SIZE && history->last_warp_sync[thread] > since; lane++)
        if (mates[lane] > since) return true;
    return false;
}

static bool is_ordered(const History *history, Record earlier, uint32_t thread) {
    uint32_t other = thread_of(earlier);
    const uint32_t *syncs = history->last_warp_sync;
    if (other / WARP_SIZE == thread / WARP_SIZE && syncs[other] > earlier.time && syncs[thread] > earlier.time)
        return true;
    return has_signalled(history, other, earlier.time) && has_signalled(history, thread, earlier.time);
}

static void check_order(Warp *warp, uint32_t lane, uint32_t offset, Touch touch, Record earlier,
                        const char *earlier_verb) {
    static const char *const names[] = {"read", "write", "atomic operation"};
    Execution *execution = warp->execution;
    if (is_ordered(&warp->block->history, earlier, warp->first_thread + lane)) return;
    const char *other = thread_name(execution, thread_of(earlier));
    report_fault(warp, lane, FAULT_RACE,
                 arena_format(&execution->arena,
                              "race in shared memory: %s at offset %u, which thread %s %s with no barrier in between",
                              names[touch], offset, other, earlier_verb));
    report(execution->device->context, SEVERITY_NOTE,
           instruction_at(warp, earlier.site >> THREAD_BITS)->value->location, "thread %s %s it here", other,
           earlier_verb);
    unwind(execution->device->context);
}

static inline bool may_conflict(const History *history, Record earlier, uint32_t thread) {
    return earlier.time >= history->last_barrier && thread_of(earlier) != thread;
}

void history_touch(Warp *warp, uint32_t lane, uint32_t offset, uint32_t size, Touch touch) {
    const History *history = &warp->block->history;
    const unsigned shift = (unsigned)__builtin_ctz(warp->execution->code->shared_grain);
    const uint32_t thread = warp->first_thread + lane;
    const Record record = {history->now,
                           (uint32_t)(warp->instruction - instruction_at(warp, 0)) << THREAD_BITS | thread};
    for (Shadow *shadow = history->shadows + (offset >> shift), *end = shadow + (size >> shift); shadow < end;
         shadow++) {
        if (may_conflict(history, shadow->write, thread))
            check_order(warp, lane, offset, touch, shadow->write, "wrote");
        if (touch != TOUCH_WRITE) {
            if (thread_of(shadow->reads[0]) != thread) shadow->reads[1] = shadow->reads[0];
            shadow->reads[0] = record;
        } else {
            for (unsigned i = 0; i < 2; i++)
                if (may_conflict(history, shadow->reads[i], thread))
                    check_order(warp, lane, offset, touch, shadow->reads[i], "read");
            shadow->write = record;
        }
    }
}
