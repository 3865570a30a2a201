/* List scheduling after register allocation. A region runs up to a label, a transfer of control or a fence. Within it
 * the clock is simulated: of the instructions whose operands and pipe are ready soonest, the one on the longest path
 * to the region's end goes first, less what its register banks would cost. */
#include "codegen/sm90/isa/timing.h"
#include "codegen/sm90/schedule/schedule.h"

enum {
    LONGEST_REGION = 1024, /* these three keep the time linear */
    CANDIDATES = 8,
    MEMORY_WINDOW = 16,
    SOURCE_READ_LATENCY = 8,
    BANK_CYCLE_WEIGHT = 6, /* a cycle lost for certain, against a cycle of a path that may not be critical */
    NONE = UINT16_MAX,
};

typedef struct Link {
    uint16_t node, latency;
    uint32_t next; /* 0 ends a list */
} Link;

typedef struct Node {
    uint32_t successors;
    uint32_t height, earliest;
    uint16_t waiting; /* predecessors not yet issued */
    uint16_t latency;
    uint8_t interval;
    Collectors collectors;
} Node;

typedef struct Region {
    Arena *arena;
    MachineInstruction *code;
    Accesses *accesses;
    uint32_t count;
    Node *nodes;
    VECTOR(Link) links;
    uint16_t writer[RESOURCE_COUNT];
    uint32_t readers[RESOURCE_COUNT];
    uint16_t memory[MEMORY_WINDOW], memory_count; /* the accesses since the last that all later ones follow */
    uint16_t last_in_order;
    uint16_t *base_writer; /* of each memory access's address register */
    uint16_t *ready, *order;
} Region;

static uint32_t later(uint32_t a, uint32_t b) {
    return a > b ? a : b;
}

static void push_link(Region *region, uint32_t *list, unsigned node, unsigned latency) {
    vector_push(region->arena, &region->links, (Link){node, latency, *list});
    *list = region->links.count - 1;
}

static void depend(Region *region, unsigned first, unsigned second, unsigned latency) {
    if (first == NONE || first == second) return;
    uint32_t *successors = &region->nodes[first].successors;
    Link *latest = &region->links.items[*successors];
    if (*successors && latest->node == second) {
        latest->latency = later(latest->latency, latency);
        return;
    }
    push_link(region, successors, second, latency);
    region->nodes[second].waiting++;
}

static void depend_on_registers(Region *region, unsigned node) {
    const Accesses *accesses = &region->accesses[node];
    for (unsigned i = accesses->count; i-- > 0;) {
        unsigned resource = accesses->resources[i], writer = region->writer[resource];
        if (writer != NONE) {
            MachinePipe pipe = region->accesses[writer].pipe;
            MachineOperandKind file = resource_file(resource);
            depend(region, writer, node,
                   pipe >= PIPE_SPECIAL   ? region->nodes[writer].latency
                   : i < accesses->writes ? write_distance(pipe, file, accesses->pipe)
                                          : read_distance(pipe, file, accesses->pipe, is_guard(accesses, i)));
        }
        if (i >= accesses->writes) {
            push_link(region, &region->readers[resource], node, 0);
            continue;
        }
        for (uint32_t link = region->readers[resource]; link; link = region->links.items[link].next) {
            unsigned reader = region->links.items[link].node;
            bool read_late = region->accesses[reader].pipe >= PIPE_SPECIAL && resource < FIRST_PREDICATE;
            depend(region, reader, node, read_late ? SOURCE_READ_LATENCY : 1);
        }
        region->readers[resource] = 0;
        region->writer[resource] = node;
    }
}

/* Whether two accesses are known to be apart: the same value of one register, and offsets at least a size apart. */
static bool are_apart(const Region *region, unsigned first, unsigned second) {
    const MachineInstruction *a = &region->code[first], *b = &region->code[second];
    if (a->sources[2].kind || b->sources[2].kind || region->base_writer[first] != region->base_writer[second] ||
        memcmp(&a->sources[0], &b->sources[0], sizeof a->sources[0]) != 0)
        return false;
    int64_t gap = (int64_t)(int32_t)b->sources[1].value - (int32_t)a->sources[1].value;
    return gap >= 4 * sm_type_width(a->modifiers.type) || -gap >= 4 * sm_type_width(b->modifiers.type);
}

/* Offsets tell accesses apart only on the stack: elsewhere another lane's address may overlap. */
static bool may_swap(const Region *region, unsigned first, unsigned second) {
    const MachineInstruction *a = &region->code[first], *b = &region->code[second];
    unsigned a_effects = machine_info(a)->effects, b_effects = machine_info(b)->effects;
    if (!((a_effects | b_effects) & EFFECT_STORES) || !(a_effects & b_effects & EFFECT_GENERIC)) return true;
    return ((a_effects | b_effects) & EFFECT_GENERIC) == EFFECT_LOCAL && are_apart(region, first, second);
}

static void depend_on_memory(Region *region, unsigned node) {
    const MachineInstruction *instruction = &region->code[node];
    unsigned effects = machine_info(instruction)->effects;
    if (!(effects & (EFFECT_UPDATES | EFFECT_COLLECTIVE)) || instruction->modifiers.order == SM_READ_ONLY) return;

    MachineOperand base = instruction->sources[0];
    region->base_writer[node] = base.kind == SM_REGISTER && base.value < SM_RZ ? region->writer[base.value] : NONE;
    bool in_order = instruction->modifiers.order != SM_WEAK || !(effects & EFFECT_UPDATES) ||
                    (effects & EFFECT_UPDATES) == EFFECT_UPDATES || region->memory_count == MEMORY_WINDOW;
    depend(region, region->last_in_order, node, 1);
    for (unsigned i = 0; i < region->memory_count; i++)
        if (in_order || !may_swap(region, region->memory[i], node)) depend(region, region->memory[i], node, 1);
    if (in_order) {
        region->last_in_order = node;
        region->memory_count = 0;
    } else {
        region->memory[region->memory_count++] = node;
    }
}

static void build_graph(Region *region) {

    memset(region->writer, 0xff, sizeof region->writer);
    memset(region->readers, 0, sizeof region->readers);
    region->links.count = 1;
    region->memory_count = 0;
    region->last_in_order = NONE;
    for (unsigned node = 0; node < region->count; node++) {
        const MachineInstruction *instruction = &region->code[node];
        region->nodes[node] = (Node){.latency = expected_latency(instruction),
                                     .interval = region->accesses[node].interval,
                                     .collectors = region->accesses[node].collectors};
        depend_on_memory(region, node);
        depend_on_registers(region, node);
    }
    for (unsigned index = region->count; index-- > 0;) {
        Node *node = &region->nodes[index];
        node->height = region->accesses[index].writes ? node->latency : 0;
        for (uint32_t link = node->successors; link; link = region->links.items[link].next) {
            Link edge = region->links.items[link];
            node->height = later(node->height, edge.latency + region->nodes[edge.node].height);
        }
    }
}

typedef struct Simulation {
    uint32_t now, pipe_free[PIPE_COUNT];
    Collectors held[2]; /* from each bank */
} Simulation;

/* The extra cycles to fetch the sources: a bank gives one register a cycle, and a collector may still hold its own. */
static unsigned bank_cycles(const Simulation *simulation, Collectors wanted) {
    unsigned reads[2] = {0, 0}, cycles = wanted.are_pairs ? 2 : 1;
    for (unsigned i = 0; i < COUNT_OF(wanted.registers); i++) {
        unsigned number = wanted.registers[i];
        reads[number & 1] += number != SM_RZ && number != simulation->held[number & 1].registers[i];
    }
    return later(cycles, later(reads[0], reads[1])) - cycles;
}

static uint32_t issue_time(const Region *region, const Simulation *simulation, unsigned node) {
    uint32_t time = later(simulation->now, region->nodes[node].earliest);
    return region->nodes[node].interval > 1 ? later(time, simulation->pipe_free[region->accesses[node].pipe]) : time;
}

/* `ready` is in the original order, which breaks ties. */
static unsigned choose(const Region *region, const Simulation *simulation, unsigned ready_count) {
    unsigned best = 0;
    uint32_t best_time = UINT32_MAX;
    int64_t best_worth = 0;
    for (unsigned i = 0; i < ready_count && i < CANDIDATES; i++) {
        const Node *node = &region->nodes[region->ready[i]];
        uint32_t time = issue_time(region, simulation, region->ready[i]);
        if (time > best_time || (time == best_time && node->height <= best_worth)) continue;
        int64_t worth = node->height;
        if (node->interval == 1 || node->collectors.are_pairs)
            worth -= BANK_CYCLE_WEIGHT * (int64_t)bank_cycles(simulation, node->collectors);
        if (time == best_time && worth <= best_worth) continue;
        best = i;
        best_time = time;
        best_worth = worth;
    }
    return best;
}

static void make_ready(Region *region, unsigned *ready_count, unsigned node) {
    unsigned place = (*ready_count)++;
    for (; place && region->ready[place - 1] > node; place--) region->ready[place] = region->ready[place - 1];
    region->ready[place] = node;
}

/* The region's last instruction stays where it is. */
static void simulate(Region *region) {
    Simulation simulation = {0};
    unsigned last = region->count - 1, ready_count = 0;
    for (unsigned node = 0; node < last; node++)
        if (!region->nodes[node].waiting) region->ready[ready_count++] = node;
    for (unsigned position = 0; position < last; position++) {
        unsigned chosen = choose(region, &simulation, ready_count), index = region->ready[chosen];
        memmove(&region->ready[chosen], &region->ready[chosen + 1], sizeof *region->ready * (--ready_count - chosen));
        region->order[position] = index;

        const Node *node = &region->nodes[index];
        uint32_t time = issue_time(region, &simulation, index);
        simulation.now = time + 1;
        for (unsigned i = 0; i < COUNT_OF(node->collectors.registers); i++) {
            unsigned number = node->collectors.registers[i];
            if (number != SM_RZ) simulation.held[number & 1].registers[i] = number;
        }
        if (node->interval > 1) simulation.pipe_free[region->accesses[index].pipe] = time + node->interval;
        for (uint32_t link = node->successors; link; link = region->links.items[link].next) {
            Link edge = region->links.items[link];
            Node *successor = &region->nodes[edge.node];
            successor->earliest = later(successor->earliest, time + edge.latency);
            if (!--successor->waiting && edge.node != last) make_ready(region, &ready_count, edge.node);
        }
    }
}

/* Follows each cycle of the permutation, so that an instruction is copied once. */
static void permute(Region *region) {
    for (unsigned start = 0; start + 1 < region->count; start++) {
        if (region->order[start] == start) continue;
        MachineInstruction instruction = region->code[start];
        Accesses accesses = region->accesses[start];
        unsigned to = start;
        for (unsigned from = region->order[to]; from != start; to = from, from = region->order[to]) {
            region->code[to] = region->code[from];
            region->accesses[to] = region->accesses[from];
            region->order[to] = to;
        }
        region->code[to] = instruction;
        region->accesses[to] = accesses;
        region->order[to] = to;
    }
}

/* Code that is being timed must stay between the readings of the clock. BSSY only notes which lanes are present. */
static bool ends_region(const MachineInstruction *instruction) {
    if (instruction->opcode == SM_CS2R) return instruction->sources[0].value != SR_ZERO;
    return machine_info(instruction)->effects & (EFFECT_ORDERS | EFFECT_TRANSFERS) && instruction->opcode != SM_BSSY;
}

void reorder_blocks(Schedule *schedule) {
    Arena *arena = schedule->arena;
    size_t most = schedule->count < LONGEST_REGION ? schedule->count : LONGEST_REGION;
    Region *region = arena_reserve(arena, sizeof(Region));
    region->arena = arena;
    region->links = (__typeof__(region->links)){0};
    vector_reserve(arena, &region->links, 4 * most + 1);
    region->nodes = arena_reserve(arena, sizeof(Node) * most);
    region->ready = arena_reserve(arena, sizeof(uint16_t) * most);
    region->order = arena_reserve(arena, sizeof(uint16_t) * most);
    region->base_writer = arena_reserve(arena, sizeof(uint16_t) * most);
    for (uint32_t start = 0, end = 0; end < schedule->count; end++) {
        region->count = end + 1 - start;
        if (!ends_region(&schedule->code[end]) && region->count < LONGEST_REGION) continue;
        region->code = schedule->code + start;
        region->accesses = schedule->accesses + start;
        start = end + 1;
        if (region->count < 3 || region->code->is_cold) continue;
        build_graph(region);
        simulate(region);
        permute(region);
    }
}
