/* Where blocks meet: chooses each block's state on entry, and adds the copies that lead to it from each predecessor. */
#include "codegen/regalloc/allocator.h"

#include <stdlib.h>

typedef struct Entrant {
    Virtual value;
    Place old_place; /* in the predecessor that the block follows */
    Reference *phi;
    uint32_t merit;
} Entrant;

typedef VECTOR(Entrant) EntrantList;

/* The copies on other edges are then the ones that run least. */
static const CodeBlock *hottest_predecessor(const CodeBlock *block) {
    const CodeBlock *best = NULL;
    FOR_EACH (CodeBlock *, predecessor, &block->predecessors)
        if (predecessor->index < block->index && (!best || predecessor->weight >= best->weight)) best = predecessor;
    return best;
}

/* A phi in memory can share its slot with the value that comes round the loop, if it is dead by then. */
static void keep_phi_in_memory(Allocator *allocator, Reference *phi) {
    const VirtualInfo *info = value_info(allocator->code, phi->value);
    phi->place = NO_PLACE;
    keep_outside_registers(allocator, phi->value);
    if (allocator->block->loop != allocator->block || info->definition->use_count != 2) return;
    FOR_EACH_OPERAND (use, info->definition) {
        const VirtualInfo *next = value_info(allocator->code, use->value);
        if (next->block && next->block->loop == allocator->block && next->start >= info->end &&
            next->definition->kind != NODE_PHI)
            allocator->slot_sharers[use->value] = phi->value;
    }
}

static void leave_out(Allocator *allocator, const Entrant *entrant) {
    if (entrant->phi)
        keep_phi_in_memory(allocator, entrant->phi);
    else
        keep_outside_registers(allocator, entrant->value);
}

static int compare_merit(const void *left, const void *right) {
    const Entrant *a = left, *b = right;
    if (a->merit != b->merit) return a->merit < b->merit ? -1 : 1;
    return a->value < b->value ? -1 : 1;
}

/* How many more values of the main file there are than registers, with and without those that can be remade. */
typedef struct Excess {
    int32_t all, lasting;
} Excess;

static void count_towards(Excess *excess, const VirtualInfo *info, int32_t change) {
    if (info->file != MAIN_FILE) return;
    excess->all += change;
    if (!info->can_remake) excess->lasting += change;
}

/* Nothing is spilled merely to make room for what can be remade. */
static void shed(Allocator *allocator, EntrantList *entrants, Excess excess) {
    for (uint32_t i = 0; i < entrants->count; i++) {
        Entrant *entrant = &entrants->items[i];
        bool can_go = value_info(allocator->code, entrant->value)->file == MAIN_FILE;
        entrant->merit = can_go ? 1 + eviction_merit(allocator, entrant->value) : 0;
    }
    qsort(entrants->items, entrants->count, sizeof(Entrant), compare_merit);
    while (excess.all > 0 && entrants->count && vector_last(entrants).merit) {
        const VirtualInfo *info = value_info(allocator->code, vector_last(entrants).value);
        if (!info->can_remake && excess.lasting <= 0) return;
        count_towards(&excess, info, -1);
        leave_out(allocator, &vector_pop(entrants));
    }
}

static Excess loop_pressure(const Code *code, const CodeBlock *header) {
    Excess most = {(int32_t)header->pressure, (int32_t)header->demand};
    for (uint32_t i = header->index; i <= header->loop_last->index; i++) {
        const CodeBlock *block = code->blocks.items[i];
        if (!block->is_cold && (int32_t)block->pressure > most.all) most.all = (int32_t)block->pressure;
        if (!block->is_cold && (int32_t)block->demand > most.lasting) most.lasting = (int32_t)block->demand;
    }
    return most;
}

/* A loop takes in what it uses, and gives up beforehand what it has no room for, so that neither is done inside it. */
static EntrantList choose_entrants(Allocator *allocator) {
    const CodeBlock *block = allocator->block;
    Arena *arena = allocator->code->arena;
    bool is_header = block->loop == block;
    EntrantList entrants = {0};
    vector_reserve(arena, &entrants, block->phis.count + block->live_in.count);
    FOR_EACH (Node *, phi, &block->phis)
        vector_push(arena, &entrants, (Entrant){phi->references->value, NO_PLACE, phi->references, 0});
    Excess excess = is_header ? loop_pressure(allocator->code, block) : (Excess){0};
    FOR_EACH (Virtual, value, &block->live_in) {
        if (allocator->places[value] != NO_PLACE || (is_header && is_used_in_loop(allocator, value)))
            vector_push(arena, &entrants, (Entrant){value, allocator->places[value], NULL, 0});
        else if (is_header)
            count_towards(&excess, value_info(allocator->code, value), -1);
    }
    if (!is_header)
        FOR_EACH (Entrant, entrant, &entrants) count_towards(&excess, value_info(allocator->code, entrant.value), 1);
    int32_t room = allocator->registers->files[MAIN_FILE].count - 1;
    if (excess.all > room) shed(allocator, &entrants, (Excess){excess.all - room, excess.lasting - room});
    return entrants;
}

static void try_place(Allocator *allocator, Virtual value, Place place) {
    if (allocator->places[value] == NO_PLACE && place != NO_PLACE && is_free(allocator, place))
        occupy(allocator, value, place);
}

void enter_block(Allocator *allocator) {
    CodeBlock *block = allocator->block;
    const CodeBlock *predecessor = hottest_predecessor(block);
    if (!predecessor) return;
    const ResidenceList *before = &allocator->exits[predecessor->index];
    change_state(allocator, &NO_RESIDENCES, before);
    if (block->predecessors.count == 1) {
        vector_reserve(allocator->code->arena, &block->entry, block->live_in.count);
        FOR_EACH (Virtual, value, &block->live_in)
            if (allocator->places[value] != NO_PLACE)
                block->entry.items[block->entry.count++] = (Residence){value, allocator->places[value]};
        change_state(allocator, before, &block->entry);
        return;
    }
    EntrantList entrants = choose_entrants(allocator);
    change_state(allocator, before, &NO_RESIDENCES);
    FOR_EACH (Entrant, entrant, &entrants)
        if (entrant.phi || block->loop == block)
            try_place(allocator, entrant.value, planned_place(allocator, entrant.value));
    FOR_EACH (Entrant, entrant, &entrants) try_place(allocator, entrant.value, entrant.old_place);
    vector_reserve(allocator->code->arena, &block->entry, entrants.count);
    FOR_EACH (Entrant, entrant, &entrants) {
        if (allocator->places[entrant.value] == NO_PLACE)
            try_place(allocator, entrant.value, find_free_place(allocator, entrant.value, 0));
        Place place = allocator->places[entrant.value];
        if (place == NO_PLACE)
            leave_out(allocator, &entrant);
        else if (entrant.phi)
            entrant.phi->place = place;
        else
            vector_push(allocator->code->arena, &block->entry, (Residence){entrant.value, place});
    }
}

/* Moves whose target nothing still reads go first. What remains then is cycles, which swaps undo. */
static void add_moves(Allocator *allocator, const Residence *wanted, uint32_t count) {
    Place sources[MAX_PLACES];
    uint16_t readers[MAX_PLACES + 1] = {0};
    bool is_pending[MAX_PLACES] = {0};
    for (uint32_t i = 0; i < count; i++) {
        Place to = wanted[i].place, from = sources[to] = allocator->places[wanted[i].value];
        is_pending[to] = from != NO_PLACE && from != to;
        readers[from] += is_pending[to];
    }
    for (uint32_t i = 0; i < count; i++)
        for (Place to = wanted[i].place; is_pending[to] && !readers[to]; to = sources[to]) {
            add_register_move(allocator, NODE_MOVE, allocator->holders[sources[to]], to, sources[to]);
            is_pending[to] = false;
            readers[sources[to]]--;
        }
    for (uint32_t i = 0; i < count; i++)
        for (Place to = wanted[i].place; is_pending[to]; to = sources[to]) {
            is_pending[to] = false;
            if (is_pending[sources[to]])
                add_register_move(allocator, NODE_SWAP, allocator->holders[sources[to]], to, sources[to]);
        }
}

void add_parallel_copy(Allocator *allocator, const Residence *wanted, uint32_t count) {
    add_moves(allocator, wanted, count);
    for (uint32_t i = 0; i < count; i++)
        if (allocator->places[wanted[i].value] == NO_PLACE) add_recovery(allocator, wanted[i].value, wanted[i].place);
}

/* One edge's work on the stack. */
typedef struct Edge {
    Allocator *allocator;
    const CodeBlock *from, *to;
    Virtual *slots; /* by phi: where its operand has been put out of harm's way, or 0 */
    Place spare;    /* a register that carries values from slot to slot */
    Virtual lender, lender_slot;
} Edge;

static Virtual new_edge_slot(const Edge *edge) {
    Code *code = edge->allocator->code;
    Virtual slot = code_new_value(code, MAIN_FILE);
    *value_info(code, slot) = (VirtualInfo){.start = edge->from->end - 1, .end = edge->from->end, .is_spilled = true};
    return slot;
}

static Place spare_register(Edge *edge) {
    if (edge->spare != NO_PLACE) return edge->spare;
    RegisterFile file = edge->allocator->registers->files[MAIN_FILE];
    for (Place place = file.first; place < file.first + file.count; place++)
        if (is_free(edge->allocator, place)) return edge->spare = place;
    edge->spare = file.first + file.count - 1;
    edge->lender = edge->allocator->holders[edge->spare];
    edge->lender_slot = new_edge_slot(edge);
    add_stack_access(edge->allocator, NODE_SPILL, edge->lender, edge->spare, edge->lender_slot);
    return edge->spare;
}

static void fetch_operand(const Edge *edge, uint32_t phi, Virtual value, Place place) {
    if (edge->slots[phi])
        add_stack_access(edge->allocator, NODE_RELOAD, value, place, edge->slots[phi]);
    else
        add_recovery(edge->allocator, value, place);
}

/* Whether the value's stack slot is that of one of the block's phis in memory, and so is written on its edges. */
static bool is_in_phi_slot(const Edge *edge, Virtual value) {
    Virtual owner = edge->allocator->slot_sharers[value] ? edge->allocator->slot_sharers[value] : value;
    const VirtualInfo *info = value_info(edge->allocator->code, owner);
    return info->block == edge->to && info->definition->kind == NODE_PHI &&
           info->definition->references->place == NO_PLACE;
}

static bool is_in_slot_of(const Edge *edge, Virtual value, const Node *phi) {
    Virtual result = phi->references->value;
    return value == result ||
           (edge->allocator->slot_sharers[value] == result && value_info(edge->allocator->code, value)->is_spilled);
}

/* The operand that has to be brought to the phi on this edge, or 0. */
static Virtual operand_to_bring(const Edge *edge, const Node *phi) {
    Virtual value = node_uses(phi)[edge->from->edge].value;
    return phi->references->place == NO_PLACE && is_in_slot_of(edge, value, phi) ? 0 : value;
}

static void store_phis(Edge *edge) {
    Allocator *allocator = edge->allocator;
    FOR_EACH (Node *, phi, &edge->to->phis) {
        Virtual value = operand_to_bring(edge, phi);
        if (!value || allocator->places[value] != NO_PLACE || !is_in_phi_slot(edge, value)) continue;
        add_recovery(allocator, value, spare_register(edge));
        add_stack_access(allocator, NODE_SPILL, value, edge->spare, edge->slots[phi_index] = new_edge_slot(edge));
    }
    FOR_EACH (Node *, phi, &edge->to->phis) {
        Virtual value = operand_to_bring(edge, phi);
        if (!value || phi->references->place != NO_PLACE || allocator->places[value] != NO_PLACE) continue;
        fetch_operand(edge, phi_index, value, spare_register(edge));
        add_stack_access(allocator, NODE_SPILL, value, edge->spare, phi->references->value);
    }
    if (edge->lender) add_stack_access(allocator, NODE_RELOAD, edge->lender, edge->spare, edge->lender_slot);
    FOR_EACH (Node *, phi, &edge->to->phis) {
        Virtual value = operand_to_bring(edge, phi);
        if (value && phi->references->place == NO_PLACE && allocator->places[value] != NO_PLACE)
            add_stack_access(allocator, NODE_SPILL, value, allocator->places[value], phi->references->value);
    }
}

static void resolve_edge(Edge *edge) {
    Allocator *allocator = edge->allocator;
    if (allocator->has_spills) store_phis(edge);
    Residence wanted[MAX_PLACES];
    uint32_t count = 0;
    FOR_EACH (Residence, residence, &edge->to->entry)
        if (allocator->places[residence.value] != residence.place) wanted[count++] = residence;
    FOR_EACH (Node *, phi, &edge->to->phis) {
        Residence residence = {operand_to_bring(edge, phi), phi->references->place};
        if (residence.value && residence.place != NO_PLACE && !edge->slots[phi_index] &&
            allocator->places[residence.value] != residence.place)
            wanted[count++] = residence;
    }
    if (count) add_parallel_copy(allocator, wanted, count);
    FOR_EACH (Node *, phi, &edge->to->phis)
        if (edge->slots[phi_index] && phi->references->place != NO_PLACE)
            fetch_operand(edge, phi_index, operand_to_bring(edge, phi), phi->references->place);
}

/* A value that reaches a join outside registers on any edge has been marked as spilled there. One that the block
 * left out was marked on entry. */
void resolve_edges(Allocator *allocator, const CodeBlock *block) {
    FOR_EACH (CodeBlock *, predecessor, &block->predecessors) {
        change_state(allocator, &NO_RESIDENCES, &allocator->exits[predecessor->index]);
        allocator->output = &predecessor->nodes;
        Virtual *slots = NEW_ARRAY(allocator->code->arena, Virtual, block->phis.count);
        resolve_edge(
            &(Edge){.allocator = allocator, .from = predecessor, .to = block, .slots = slots, .spare = NO_PLACE});
        change_state(allocator, &allocator->exits[predecessor->index], &NO_RESIDENCES);
    }
}
