/* Which register holds which value, and which one to give up when none is free: after Belady, the one whose next use
 * is farthest away. */
#include "codegen/regalloc/allocator.h"

/* Merits come in classes; within one, distance decides. */
enum {
    MERIT_CLASS = 1 << 26,
    MERIT_ORDINARY = 2 * MERIT_CLASS, /* below this, variables that are declared `register` */
    MERIT_REMAKEABLE = 4 * MERIT_CLASS,
};

/* The positions at which each value is used. The allocator only moves forwards, and so does each cursor. */
typedef struct UseTable {
    uint32_t *positions, *starts, *cursors;
} UseTable;

void save_state(const Allocator *allocator, ResidenceList *state) {
    Residence residences[MAX_PLACES];
    uint32_t count = 0;
    for (unsigned file = 0; file < FILE_COUNT; file++) {
        RegisterFile range = allocator->registers->files[file];
        for (Place place = range.first; place < range.first + range.count; place++)
            if (allocator->holders[place]) residences[count++] = (Residence){allocator->holders[place], place};
    }
    *state = (ResidenceList){arena_copy(allocator->code->arena, residences, count * sizeof *residences), count, count};
}

void change_state(Allocator *allocator, const ResidenceList *from, const ResidenceList *to) {
    FOR_EACH (Residence, residence, from) release(allocator, residence.value);
    FOR_EACH (Residence, residence, to) occupy(allocator, residence.value, residence.place);
}

static bool is_available(const Allocator *allocator, Place place) {
    return is_free(allocator, place) && allocator->locks[place] != allocator->step;
}

/* The plan fills a file from the bottom, so whatever has no place in it is least in the way at the top. */
Place find_free_place(Allocator *allocator, Virtual value, unsigned skip) {
    RegisterFile file = file_of(allocator, value);
    Place planned = planned_place(allocator, value), any = NO_PLACE;
    if (planned != NO_PLACE && planned >= file.first + skip && is_available(allocator, planned)) return planned;
    Lane lane = lane_of(allocator->groups, value);
    for (Place place = file.first + file.count; place-- > file.first + skip;) {
        if (!is_available(allocator, place)) continue;
        if (any == NO_PLACE) any = place;
        Place base = place - place % lane.group->width;
        bool has_room = place == base + lane.index && base + lane.group->width <= file.first + file.count;
        for (unsigned i = 0; has_room && i < lane.group->width; i++) has_room = is_available(allocator, base + i);
        if (!has_room) continue;
        if (!allocator->block->is_cold) lane.group->base = base;
        return place;
    }
    return any;
}

void keep_outside_registers(Allocator *allocator, Virtual value) {
    VirtualInfo *info = value_info(allocator->code, value);
    if (info->file != MAIN_FILE) fail_internal(allocator->code->context, 0, "a register file has overflowed");
    if (!info->can_remake) info->is_spilled = allocator->has_spills = true;
}

static void visit_use(UseTable *table, Virtual value, uint32_t position) {
    if (table->positions)
        table->positions[table->cursors[value]++] = position;
    else
        table->starts[value + 1]++;
}

static void visit_uses(const Code *code, UseTable *table) {
    FOR_EACH (CodeBlock *, block, &code->blocks) {
        FOR_EACH (Node *, node, &block->nodes)
            if (node->kind <= NODE_COPY)
                FOR_EACH_OPERAND (use, node) visit_use(table, use->value, node->position);
        if (block->successor_count != 1) continue;
        FOR_EACH (Node *, phi, &block->successors[0]->phis)
            visit_use(table, node_uses(phi)[block->edge].value, block->end - 1);
    }
}

/* Moves the value's cursor to its next use. */
static const UseTable *uses_from_here(Allocator *allocator, Virtual value) {
    UseTable *table = allocator->uses;
    if (!table) {
        const Code *code = allocator->code;
        uint32_t count = code->values.count;
        table = allocator->uses = NEW(code->arena, UseTable);
        table->starts = NEW_ARRAY(code->arena, uint32_t, count + 1);
        visit_uses(code, table);
        for (uint32_t i = 0; i < count; i++) table->starts[i + 1] += table->starts[i];
        table->positions = NEW_ARRAY(code->arena, uint32_t, table->starts[count]);
        table->cursors = arena_copy(code->arena, table->starts, count * sizeof(uint32_t));
        visit_uses(code, table);
        memcpy(table->cursors, table->starts, count * sizeof(uint32_t));
    }
    uint32_t *cursor = &table->cursors[value];
    while (*cursor < table->starts[value + 1] && table->positions[*cursor] < allocator->position) ++*cursor;
    return table;
}

/* MERIT_CLASS or more if the innermost loop does not use the value again. */
static uint32_t next_use_distance(Allocator *allocator, Virtual value) {
    const UseTable *table = uses_from_here(allocator, value);
    uint32_t cursor = table->cursors[value], here = allocator->position;
    uint32_t next = cursor < table->starts[value + 1] ? table->positions[cursor] : here + MERIT_CLASS / 2;
    const CodeBlock *loop = allocator->block->loop;
    if (!loop || next < loop->loop_last->end) return next - here;
    bool comes_round = cursor > table->starts[value] && table->positions[cursor - 1] >= loop->start &&
                       value_info(allocator->code, value)->start < loop->start;
    if (comes_round) return loop->loop_last->end - here + table->positions[cursor - 1] - loop->start;
    return MERIT_CLASS + next - here;
}

bool is_used_in_loop(Allocator *allocator, Virtual value) {
    return next_use_distance(allocator, value) < MERIT_CLASS;
}

uint32_t eviction_merit(Allocator *allocator, Virtual value) {
    const VirtualInfo *info = value_info(allocator->code, value);
    uint32_t distance = next_use_distance(allocator, value);
    if (!distance) return 0;
    if (info->variable && info->variable->is_register) return distance;
    return distance + (info->can_remake ? MERIT_REMAKEABLE : MERIT_ORDINARY);
}

Place evict(Allocator *allocator, unsigned skip) {
    RegisterFile file = allocator->registers->files[MAIN_FILE];
    Place best = NO_PLACE;
    uint32_t greatest = 0;
    for (Place place = file.first + skip; place < file.first + file.count; place++) {
        if (!allocator->holders[place] || allocator->locks[place] == allocator->step) continue;
        uint32_t merit = eviction_merit(allocator, allocator->holders[place]);
        if (merit >= greatest) greatest = merit, best = place;
    }
    if (best == NO_PLACE) return best;
    keep_outside_registers(allocator, allocator->holders[best]);
    release(allocator, allocator->holders[best]);
    return best;
}

static Node *add_node(Allocator *allocator, NodeKind kind, unsigned reference_count, Virtual value, Place place) {
    Node *node = node_new(allocator->code, kind, kind != NODE_SPILL, reference_count - (kind != NODE_SPILL));
    node->references[0] = (Reference){.value = value, .place = place};
    vector_push(allocator->code->arena, allocator->output, node);
    return node;
}

void add_register_move(Allocator *allocator, NodeKind kind, Virtual value, Place to, Place from) {
    add_node(allocator, kind, 2, value, to)->references[1] = (Reference){.value = value, .place = from};
}

void add_stack_access(Allocator *allocator, NodeKind kind, Virtual value, Place place, Virtual slot) {
    add_node(allocator, kind, 1, value, place)->stack_slot = slot;
}

void add_recovery(Allocator *allocator, Virtual value, Place place) {
    if (value_info(allocator->code, value)->is_spilled)
        add_stack_access(allocator, NODE_RELOAD, value, place, value);
    else
        add_node(allocator, NODE_REMAKE, 1, value, place);
}
