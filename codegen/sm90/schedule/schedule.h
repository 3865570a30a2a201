/* What the steps that order a kernel's instructions and set their control codes share. */
#pragma once

#include "codegen/sm90/machine.h"

/* Every register, predicate and convergence barrier has one number. */
enum {
    FIRST_UNIFORM = SM_RZ + 1,
    FIRST_PREDICATE = FIRST_UNIFORM + SM_URZ + 1,
    FIRST_UNIFORM_PREDICATE = FIRST_PREDICATE + SM_PT + 1,
    FIRST_BARRIER = FIRST_UNIFORM_PREDICATE + SM_PT + 1,
    FENCE_RESOURCE = FIRST_BARRIER + SM_BARRIER_COUNT, /* held while a fence within the block is under way */
    RESOURCE_COUNT,
};

static inline MachineOperandKind resource_file(unsigned resource) {
    return resource < FIRST_UNIFORM             ? SM_REGISTER
           : resource < FIRST_PREDICATE         ? SM_UNIFORM
           : resource < FIRST_UNIFORM_PREDICATE ? SM_PREDICATE
           : resource < FIRST_BARRIER           ? SM_UNIFORM_PREDICATE
                                                : SM_BARRIER;
}

/* Which register each of the three operand collectors fetches for an arithmetic instruction, or SM_RZ. */
typedef struct Collectors {
    uint8_t registers[3];
    bool are_pairs;
} Collectors;

/* The resources that an instruction touches: first those written, then those read, the guard last. */
typedef struct Accesses {
    uint8_t writes, count, pipe, interval;
    bool guarded, reads_uniform;
    Collectors collectors;
    uint16_t resources[14];
} Accesses;

static inline bool is_guard(const Accesses *accesses, unsigned i) {
    return accesses->guarded && i + 1 == accesses->count;
}

typedef struct Schedule {
    Arena *arena;
    MachineInstruction *code;
    Accesses *accesses; /* one for each instruction */
    uint32_t count, label_count, register_count;
    uint32_t *labels; /* the index of each SM_LABEL */
} Schedule;

Schedule schedule_begin(Context *context, MachineKernel *kernel);

/* The index that a direct branch goes to. */
static inline uint32_t branch_target(const Schedule *schedule, const MachineInstruction *branch) {
    return schedule->labels[branch->sources[0].value];
}

/* Memory accesses after such a fence must wait for its scoreboard. The wider ones end in ERRBAR instead. */
static inline bool is_block_fence(const MachineInstruction *instruction) {
    return instruction->opcode == SM_MEMBAR && instruction->modifiers.order == SM_SCOPE_BLOCK;
}

/* These read their sources in order, so one may overwrite the sources of those before it without a wait. */
static inline bool is_in_global_queue(const MachineInstruction *instruction) {
    return instruction->opcode == SM_LDG || instruction->opcode == SM_STG;
}

bool falls_through(const MachineInstruction *instruction);

/* Whether an instruction of variable latency has anything for a write scoreboard, or a read scoreboard, to cover.
 * Predicates are always read at once. */
bool writes_late(const MachineInstruction *instruction, const Accesses *accesses);
bool reads_late(const MachineInstruction *instruction, const Accesses *accesses);

/* Moves work from the integer pipe, where a block has too much of it, to the multiplier's. */
void balance_pipes(MachineKernel *kernel);
void reorder_blocks(Schedule *schedule);
void share_scoreboards(Schedule *schedule);
void set_waits(Schedule *schedule);

/* Sets the reuse flags too. The waits come first. */
void set_stalls(Schedule *schedule);
void serialize(Schedule *schedule);
