/* Scheduling before allocation: list scheduling from the bottom of a block upwards.
 *
 * It keeps the order of the source wherever that costs nothing, and lifts an instruction above others until its
 * latency is covered. Going upwards, a load that waits for its turn holds its registers, so when the pressure reaches
 * the target the waiting instructions are placed early. A region whose pressure would end up above both the target
 * and what it had before is left as it was. */
#include "codegen/regalloc/liveness.h"
#include "codegen/sm90/finish/finish.h"
#include "codegen/sm90/isa/timing.h"

enum { ALIAS_WINDOW = 24, GUARD_LATENCY = 13, LONG_LATENCY = 100, PREDICATE_TARGET = PREDICATE_COUNT - 1 };

typedef struct Dependence {
    uint32_t earlier;
    uint32_t latency;
    struct Dependence *next;
} Dependence;

typedef struct Task {
    Node *node;
    Dependence *dependences;
    uint32_t waiting; /* for later tasks that depend on it */
    uint32_t ready;   /* cycles before the end of the region */
    uint32_t latency;
} Task;

typedef VECTOR(uint32_t) TaskList;

typedef struct Scheduler {
    Code *code;
    Arena *arena;
    uint32_t least, most, step; /* see order_instructions */
    uint32_t delayed_loads;     /* from global memory */
    LiveSet live;
    Virtual *successors; /* by a loop's phi: the value that it has next time round */

    Node **nodes; /* the region; a node's position is its index in it */
    Task *tasks;
    uint32_t count, now, pipe_free[PIPE_COUNT];
    TaskList ready;   /* a heap: what frees registers first, and then the latest in the source */
    TaskList delayed; /* available, but for their latency */
    uint32_t next_ready;
} Scheduler;

#define FREES_REGISTERS 0x80000000U

static bool ends_region(const Node *node) {
    if (node->kind == NODE_FIXED) return true;
    const MachineInstruction *machine = &instruction_of(node)->machine;
    const MachineOpcodeInfo *info = machine_info(machine);
    return info->effects & (EFFECT_ORDERS | EFFECT_TRANSFERS) || info->pipe == PIPE_CLOCK;
}

static void depend(Scheduler *scheduler, uint32_t later, uint32_t earlier, uint32_t latency) {
    Dependence *dependence = arena_reserve(scheduler->arena, sizeof *dependence);
    *dependence = (Dependence){earlier, latency, scheduler->tasks[later].dependences};
    scheduler->tasks[later].dependences = dependence;
    scheduler->tasks[earlier].waiting++;
}

static bool is_in_region(const Scheduler *scheduler, const Node *node) {
    return node->position < scheduler->count && scheduler->nodes[node->position] == node;
}

static Virtual address_base(const Node *node, unsigned word) {
    const Reference *uses = node_uses(node);
    return node->use_count > word && uses[word].slot == SM_RESULTS ? uses[word].value : 0;
}

static int32_t bytes_accessed(const MachineInstruction *access) {
    MachineType type = access->modifiers.type;
    if (type == DATA_U8 || type == DATA_S8) return 1;
    return type == DATA_U16 || type == DATA_S16 ? 2 : 4 * (int32_t)sm_type_width(type);
}

static bool may_alias(const Node *first, const Node *second) {
    const MachineInstruction *a = &instruction_of(first)->machine, *b = &instruction_of(second)->machine;
    unsigned spaces = machine_info(a)->effects & EFFECT_GENERIC, others = machine_info(b)->effects & EFFECT_GENERIC;
    if (!(spaces & others)) return false;
    if (spaces != others || a->modifiers.order > SM_READ_ONLY || b->modifiers.order > SM_READ_ONLY) return true;
    if (a->sources[0].kind != b->sources[0].kind || address_base(first, 0) != address_base(second, 0) ||
        address_base(first, 1) != address_base(second, 1) || a->sources[2].kind || b->sources[2].kind ||
        instruction_of(first)->is_above_frame != instruction_of(second)->is_above_frame)
        return true;
    int32_t distance = (int32_t)(b->sources[1].value - a->sources[1].value);
    return distance < bytes_accessed(a) && -distance < bytes_accessed(b);
}

/* Effects stay in their order, so a load need only be tied to the nearest one on each side that it may alias. */
static void order_access(Scheduler *scheduler, uint32_t index, TaskList *effects, TaskList *loads) {
    const Node *node = scheduler->nodes[index];
    const MachineInstruction *machine = &instruction_of(node)->machine;
    if (node->has_effect) {
        if (effects->count) depend(scheduler, index, vector_last(effects), 0);
        vector_push(scheduler->arena, effects, index);
        uint32_t kept = 0;
        FOR_EACH (uint32_t, load, loads) {
            if (loads->count - load_index > ALIAS_WINDOW || may_alias(scheduler->nodes[load], node))
                depend(scheduler, index, load, 0);
            else
                loads->items[kept++] = load;
        }
        loads->count = kept;
    } else if (machine_info(machine)->effects & EFFECT_LOADS && machine->modifiers.order != SM_READ_ONLY) {
        uint32_t i = effects->count;
        while (i && effects->count - i < ALIAS_WINDOW && !may_alias(scheduler->nodes[effects->items[i - 1]], node)) i--;
        if (i) depend(scheduler, index, effects->items[i - 1], 0);
        vector_push(scheduler->arena, loads, index);
    }
}

/* The next value of a phi shares its register only if it comes after the phi's uses. */
static void keep_after_uses(Scheduler *scheduler, uint32_t index, Virtual phi) {
    Virtual next = scheduler->successors[phi];
    const Node *definition = next ? value_info(scheduler->code, next)->definition : NULL;
    if (definition && is_in_region(scheduler, definition) && definition->position > index)
        depend(scheduler, definition->position, index, 0);
}

static void find_dependences(Scheduler *scheduler) {
    for (uint32_t i = 0; i < scheduler->count; i++) {
        Node *node = scheduler->nodes[i];
        node->position = i;
        Task *task = &scheduler->tasks[i];
        *task = (Task){.node = node, .latency = expected_latency(&instruction_of(node)->machine)};
        FOR_EACH_DEFINITION (result, node) {
            if (!live_set_has(&scheduler->live, result->value)) continue;
            task->ready =
                value_info(scheduler->code, result->value)->file == FILE_PREDICATE ? GUARD_LATENCY : task->latency;
        }
    }
    TaskList effects = {0}, loads = {0};
    for (uint32_t i = 0; i < scheduler->count; i++) {
        FOR_EACH_OPERAND (use, scheduler->nodes[i]) {
            const Node *definition = value_info(scheduler->code, use->value)->definition;
            if (definition->kind == NODE_PHI) keep_after_uses(scheduler, i, use->value);
            if (!is_in_region(scheduler, definition)) continue;
            bool is_guard = use->slot == SM_OPERANDS - 1;
            depend(scheduler, i, definition->position,
                   is_guard ? GUARD_LATENCY : scheduler->tasks[definition->position].latency);
        }
        order_access(scheduler, i, &effects, &loads);
    }
}

/* How the pressure of a file above the node differs from that below it. */
static int growth(const Scheduler *scheduler, const Node *node, unsigned file) {
    int change = 0;
    FOR_EACH_DEFINITION (result, node)
        change -=
            live_set_has(&scheduler->live, result->value) && value_info(scheduler->code, result->value)->file == file;
    FOR_EACH_OPERAND (use, node)
        change += !live_set_has(&scheduler->live, use->value) && value_info(scheduler->code, use->value)->file == file;
    return change;
}

static void push_ready(Scheduler *scheduler, uint32_t index) {
    uint32_t key = index | (growth(scheduler, scheduler->nodes[index], FILE_GENERAL) < 0 ? FREES_REGISTERS : 0);
    uint32_t *heap = scheduler->ready.items, at = scheduler->ready.count++;
    for (; at && heap[(at - 1) / 2] < key; at = (at - 1) / 2) heap[at] = heap[(at - 1) / 2];
    heap[at] = key;
}

static void pop_ready(Scheduler *scheduler) {
    uint32_t *heap = scheduler->ready.items, key = vector_pop(&scheduler->ready), count = scheduler->ready.count,
             at = 0;
    for (uint32_t child = 1; child < count; at = child, child = 2 * at + 1) {
        child += child + 1 < count && heap[child + 1] > heap[child];
        if (heap[child] < key) break;
        heap[at] = heap[child];
    }
    heap[at] = key;
}

static void make_available(Scheduler *scheduler, uint32_t index) {
    uint32_t ready = scheduler->tasks[index].ready;
    if (ready <= scheduler->now) {
        push_ready(scheduler, index);
        return;
    }
    scheduler->delayed.items[scheduler->delayed.count++] = index;
    scheduler->delayed_loads += scheduler->tasks[index].latency >= LONG_LATENCY;
    if (ready < scheduler->next_ready) scheduler->next_ready = ready;
}

static void wake_delayed(Scheduler *scheduler) {
    uint32_t count = scheduler->delayed.count;
    scheduler->delayed.count = scheduler->delayed_loads = 0;
    scheduler->next_ready = UINT32_MAX;
    for (uint32_t i = 0; i < count; i++) make_available(scheduler, scheduler->delayed.items[i]);
}

static uint32_t general_pressure(const Scheduler *scheduler) {
    return scheduler->live.pressure[FILE_GENERAL] - scheduler->live.remakeable;
}

/* The file that the node would overfill, or FILE_COUNT. */
static unsigned overfilled_file(const Scheduler *scheduler, const Node *node) {
    const LiveSet *live = &scheduler->live;
    int room =
        (int)(scheduler->delayed_loads || scheduler->least > scheduler->most ? scheduler->most : scheduler->least) -
        (int)general_pressure(scheduler);
    if (room < (int)node->use_count && growth(scheduler, node, FILE_GENERAL) > (room > 0 ? room : 0))
        return FILE_GENERAL;
    if (live->pressure[FILE_PREDICATE] >= PREDICATE_TARGET && growth(scheduler, node, FILE_PREDICATE) > 0)
        return FILE_PREDICATE;
    return FILE_COUNT;
}

/* The first load from an address frees nothing, because the address comes to life, but it lets the others. */
static bool brings_relief(const Scheduler *scheduler, const Node *node, unsigned file) {
    bool is_load = machine_info(&instruction_of(node)->machine)->effects & EFFECT_LOADS;
    return (is_load && file == FILE_GENERAL) || growth(scheduler, node, file) < 0;
}

/* Among the delayed tasks, the soonest that frees a register, or else the latest in the source if it is after
 * `rival`. Returns its place in the list, or the list's length. */
static uint32_t find_relief(const Scheduler *scheduler, unsigned file, uint32_t rival) {
    uint32_t soonest = scheduler->delayed.count, latest = soonest, least = UINT32_MAX;
    FOR_EACH (uint32_t, task, &scheduler->delayed) {
        if (task > rival) rival = task, latest = task_index;
        if (scheduler->tasks[task].ready < least && brings_relief(scheduler, scheduler->nodes[task], file))
            least = scheduler->tasks[task].ready, soonest = task_index;
    }
    return least == UINT32_MAX ? latest : soonest;
}

static uint32_t pick(Scheduler *scheduler) {
    while (!scheduler->ready.count || scheduler->next_ready <= scheduler->now) {
        if (scheduler->now < scheduler->next_ready) scheduler->now = scheduler->next_ready;
        wake_delayed(scheduler);
    }
    uint32_t first = scheduler->ready.items[0] & ~FREES_REGISTERS;
    unsigned file = overfilled_file(scheduler, scheduler->nodes[first]);
    uint32_t relief = file == FILE_COUNT ? scheduler->delayed.count : find_relief(scheduler, file, first);
    if (relief == scheduler->delayed.count) {
        pop_ready(scheduler);
        return first;
    }
    uint32_t index = scheduler->delayed.items[relief];
    scheduler->delayed.items[relief] = vector_pop(&scheduler->delayed);
    scheduler->delayed_loads -= scheduler->tasks[index].latency >= LONG_LATENCY;
    if (scheduler->now < scheduler->tasks[index].ready) scheduler->now = scheduler->tasks[index].ready;
    return index;
}

static uint32_t excess(const Scheduler *scheduler) {
    uint32_t general = general_pressure(scheduler), predicates = scheduler->live.pressure[FILE_PREDICATE];
    return (general > scheduler->most ? general - scheduler->most : 0) +
           (predicates > PREDICATE_COUNT ? predicates - PREDICATE_COUNT : 0);
}

/* The worst excess of the region in its given order, starting from the values live at its end. */
static uint32_t excess_as_given(Scheduler *scheduler, const Virtual *live_out, uint32_t count) {
    LiveSet *live = &scheduler->live;
    while (live->count) live_set_remove(live, live->members[live->count - 1]);
    for (uint32_t i = 0; i < count; i++) live_set_add(live, live_out[i]);
    uint32_t worst = 0;
    for (uint32_t i = scheduler->count; i--;) {
        live_set_step_back(live, scheduler->nodes[i]);
        if (excess(scheduler) > worst) worst = excess(scheduler);
    }
    return worst;
}

/* Pressure that only comes from waiting out a short latency is no reason to allow more. */
static void raise_least(Scheduler *scheduler) {
    if (scheduler->delayed.count && !scheduler->delayed_loads) return;
    while (general_pressure(scheduler) > scheduler->least && scheduler->least < scheduler->most)
        scheduler->least += scheduler->step;
}

/* Returns the node's cycle. Work in a slow pipe covers more latency, and so needs fewer registers to do it. */
static uint32_t issue(Scheduler *scheduler, const Node *node) {
    const MachineInstruction *machine = &instruction_of(node)->machine;
    MachinePipe pipe = machine_info(machine)->pipe;
    if (pipe > PIPE_F64) return scheduler->now++;
    if (scheduler->now < scheduler->pipe_free[pipe]) scheduler->now = scheduler->pipe_free[pipe];
    scheduler->pipe_free[pipe] = scheduler->now + issue_interval(machine);
    return scheduler->now++;
}

static void order_region(Scheduler *scheduler, Node **nodes, uint32_t count) {
    Arena *arena = scheduler->arena;
    ArenaMark mark = arena_mark(arena);
    uint32_t live_count = scheduler->live.count, worst = 0;
    const Virtual *live_out = arena_copy(arena, scheduler->live.members, live_count * sizeof(Virtual));
    Node **order = arena_reserve(arena, count * sizeof *order);
    scheduler->nodes = nodes;
    scheduler->count = count;
    scheduler->now = 0;
    memset(scheduler->pipe_free, 0, sizeof scheduler->pipe_free);
    scheduler->next_ready = UINT32_MAX;
    scheduler->tasks = arena_reserve(arena, count * sizeof(Task));
    scheduler->ready = (TaskList){.items = arena_reserve(arena, count * sizeof(uint32_t))};
    scheduler->delayed = (TaskList){.items = arena_reserve(arena, count * sizeof(uint32_t))};
    find_dependences(scheduler);
    for (uint32_t i = 0; i < count; i++)
        if (!scheduler->tasks[i].waiting) make_available(scheduler, i);

    for (uint32_t left = count; left--;) {
        Task *task = &scheduler->tasks[pick(scheduler)];
        order[left] = task->node;
        live_set_step_back(&scheduler->live, task->node);
        if (excess(scheduler) > worst) worst = excess(scheduler);
        raise_least(scheduler);
        uint32_t issued = issue(scheduler, task->node);
        for (const Dependence *dependence = task->dependences; dependence; dependence = dependence->next) {
            Task *earlier = &scheduler->tasks[dependence->earlier];
            if (issued + dependence->latency > earlier->ready) earlier->ready = issued + dependence->latency;
            if (!--earlier->waiting) make_available(scheduler, dependence->earlier);
        }
    }
    if (!worst || worst <= excess_as_given(scheduler, live_out, live_count))
        memcpy(nodes, order, count * sizeof *order);
    arena_rewind(arena, mark);
}

static void note_successors(Scheduler *scheduler, const CodeBlock *block) {
    if (block->loop != block || block->predecessors.count != 2) return;
    unsigned latch = block->predecessors.items[1]->index >= block->index;
    FOR_EACH (Node *, phi, &block->phis) scheduler->successors[phi->references->value] = node_uses(phi)[latch].value;
}

static void order_block(Scheduler *scheduler, CodeBlock *block) {
    if (block->nodes.count < 2) return;
    live_set_start_at_end(&scheduler->live, block);
    Node **nodes = block->nodes.items;
    for (uint32_t end = block->nodes.count; end;) {
        uint32_t start = end;
        while (start && !ends_region(nodes[start - 1])) start--;
        if (start < end)
            order_region(scheduler, nodes + start, end - start);
        else
            live_set_step_back(&scheduler->live, nodes[--start]);
        end = start;
    }
}

static bool is_rare(const CodeBlock *block) {
    return block->is_cold && !block->loop;
}

static bool has_loads_to_overlap(const CodeBlock *block) {
    unsigned loads = 0;
    FOR_EACH (Node *, node, &block->nodes)
        loads += node->kind == NODE_INSTRUCTION && instruction_of(node)->machine.opcode == SM_LDG;
    return loads > 1;
}

void order_instructions(Code *code, uint32_t least, uint32_t most, uint32_t step) {
    ArenaMark mark = arena_mark(code->arena);
    Scheduler scheduler = {.code = code, .arena = code->arena, .least = least, .most = most, .step = step};
    scheduler.successors = NEW_ARRAY(code->arena, Virtual, code->values.count);
    live_set_initialize(&scheduler.live, code);
    FOR_EACH (CodeBlock *, block, &code->blocks) {
        note_successors(&scheduler, block);
        if (!is_rare(block)) order_block(&scheduler, block);
    }
    /* The fallback for misaligned data is cold, yet some launches take nothing else. It may use the registers that the
     * rest has taken. */
    if (scheduler.least < scheduler.most) scheduler.most = scheduler.least;
    FOR_EACH (CodeBlock *, block, &code->blocks)
        if (is_rare(block) && has_loads_to_overlap(block)) order_block(&scheduler, block);
    arena_rewind(code->arena, mark);
}
