/* A launch in progress. A warp's lanes run in groups: those that are at the same instruction of the same frame. */
#pragma once

#include "emulator/execute/code.h"
#include "support/bits.h"

typedef struct Execution Execution;
typedef struct ThreadBlock ThreadBlock;

#define FOR_EACH_LANE(lane, lanes)                                                                                     \
    for (uint32_t lane##_rest = (lanes), lane; lane##_rest && (lane = first_lane(lane##_rest), true);                  \
         lane##_rest &= lane##_rest - 1)

static inline uint32_t first_lane(uint32_t lanes) {
    return (uint32_t)__builtin_ctz(lanes);
}

typedef struct Group {
    uint32_t lanes;
    uint32_t position;  /* of its next instruction, or of the one that it waits at */
    uint32_t frame;     /* the first row of its frame */
    uint32_t stack_top; /* the end of its local memory */
} Group;

typedef struct GroupList {
    uint32_t count;
    Group items[WARP_SIZE];
} GroupList;

/* A group that has used up EFFORT_LIMIT lets others run. Whatever may be a wait for another thread costs much. */
enum { EFFORT_OF_LOOPING = 1, EFFORT_OF_POLLING = 1 << 10, EFFORT_LIMIT = 1 << 16 };

typedef struct Warp {
    Execution *execution;
    ThreadBlock *block;
    uint32_t first_thread;
    uint32_t live;                      /* the lanes that have not exited */
    uint32_t at_barrier, at_collective; /* the lanes that wait */
    uint32_t yielded;
    uint32_t effort;

    Group running;
    const Instruction *instruction;
    uint64_t *banks[BANK_COUNT]; /* of the running group */

    uint64_t *rows; /* the transfer bank, and then the frames */
    uint32_t row_capacity;
    char *stacks; /* a lane's local memory is at `lane * stack_capacity` */
    uint32_t stack_capacity;

    GroupList ready, waiting;
} Warp;

enum { BARRIER_LIMIT = 16 };

typedef struct Barrier {
    uint32_t arrived_count, expected_count; /* warps; 0 expects all that live */
    uint32_t waiting_warps;
    uint32_t true_count, thread_count; /* for a reduction */
} Barrier;

/* What races.c knows of a block. Time advances at every synchronizing operation. */
typedef struct History {
    struct Shadow *shadows;
    uint32_t now, last_barrier;
    uint32_t last_signal[MAX_BLOCK_THREADS], last_warp_sync[MAX_BLOCK_THREADS];
} History;

/* Counts of what threads have done beyond their own registers and local memory. A clock's tick is a change too. */
typedef struct Activity {
    uint64_t changes, global_accesses;
} Activity;

struct ThreadBlock {
    uint32_t index[3];
    uint32_t live_warp_count;
    Warp *warps;
    char *shared; /* from SHARED_START on */
    Barrier barriers[BARRIER_LIMIT];
    History history;

    /* When it last yielded. */
    Activity activity;
    uint64_t fingerprint;
    bool is_repeating;
};

struct Execution {
    Device *device;
    Arena arena;
    const Kernel *kernel;
    Code *code;
    const Launch *launch;
    uint32_t thread_count, warp_count, shared_size;
    uint64_t instruction_count;
    Activity activity;
    Fault fault;
    uint16_t thread_indices[3][MAX_BLOCK_THREADS];
};

static inline uint64_t *row_at(const Warp *warp, Place place) {
    return warp->banks[place % 4] + (place & ~3U);
}

static inline uint64_t *operand_row(const Warp *warp, const Instruction *instruction, unsigned index) {
    return row_at(warp, instruction->operands[index]);
}

static inline const Instruction *instruction_at(const Warp *warp, uint32_t position) {
    return &warp->execution->code->instructions.items[position];
}

/* An i32 from the bits that memory holds of it. */
static inline uint64_t widen(uint64_t bits, Narrowing narrowing) {
    return narrowing == NARROW_S8    ? (uint32_t)sign_extend(bits, 8)
           : narrowing == NARROW_S16 ? (uint32_t)sign_extend(bits, 16)
                                     : bits;
}

/* Makes row_at, and the place named by a fault, follow the group. */
static inline void warp_focus(Warp *warp, Group group) {
    warp->running = group;
    warp->instruction = instruction_at(warp, group.position);
    warp->banks[BANK_TRANSFER] = warp->rows;
    warp->banks[BANK_FRAME] = warp->rows + (size_t)group.frame * WARP_SIZE;
}

/* warp.c */

void warp_start(Warp *warp, uint32_t lanes);

/* Runs until every lane has exited, waits or has yielded. Returns whether any yielded. */
bool warp_run(Warp *warp);

/* groups.c */

/* Adds the group to the list, merged with any that is at the same place. */
void group_list_add(GroupList *list, Group group);

/* Makes the waiting lanes ready for their next instruction. */
void warp_wake(Warp *warp, uint32_t lanes);

/* These act for the running group, or for the focused instruction. */

void execute_query(Warp *warp);       /* query.c */
void execute_system_call(Warp *warp); /* system_calls.c */

void execute_load(Warp *warp); /* access.c */
void execute_store(Warp *warp);
void execute_atomic(Warp *warp);

/* A lane's view of a generic address, for a MemoryReader. */
typedef struct Thread {
    Warp *warp;
    uint32_t lane;
} Thread;

const void *thread_read(void *thread, uint64_t address, uint32_t size);
uint64_t generic_base(const Execution *execution, Space space);
Space space_of_generic(uint64_t address);

/* Each completes what it can, after lanes have arrived or exited. */
void complete_collectives(Warp *warp); /* collective.c */
void arrive_at_barrier(Warp *warp);    /* barrier.c */
void complete_barriers(Execution *execution, ThreadBlock *block);

/* races.c */

typedef enum Touch { TOUCH_READ, TOUCH_WRITE, TOUCH_ATOMIC } Touch;

void history_create(Execution *execution, History *history);
void history_touch(Warp *warp, uint32_t lane, uint32_t offset, uint32_t size, Touch touch);
void history_barrier(const Execution *execution, History *history);
void history_signal(Warp *warp, uint32_t lanes);
void history_warp_sync(Warp *warp, uint32_t lanes);

/* fault.c */

/* Reports an error at the focused instruction that names the thread. The caller unwinds. */
void report_fault(Warp *warp, uint32_t lane, Fault kind, const char *message);
_Noreturn void fault(Warp *warp, uint32_t lane, Fault kind, const char *format, ...) PRINTF_LIKE(4, 5);
_Noreturn void fault_deadlock(Execution *execution, ThreadBlock *block);

/* For an instruction whose action is ACTION_FAULT. */
_Noreturn void execute_fault(Warp *warp);

/* "(1,0,0)" */
const char *thread_name(Execution *execution, uint32_t thread);
