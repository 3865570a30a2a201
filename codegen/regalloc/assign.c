/* Walks the code once, in order, and puts each operand and result in a register. Where the plan holds, that takes no
 * instruction. Elsewhere it moves values aside, evicts them and reloads them, so it succeeds whatever the pressure.
 * A value keeps its name wherever it goes, so the code stays in SSA form. */
#include "codegen/regalloc/allocator.h"

enum { COST_FETCH = 1, COST_DISPLACE = 3, COST_LOCKED = 1000 };

static bool is_locked(const Allocator *allocator, Place place) {
    return allocator->locks[place] == allocator->step;
}

static void lock(Allocator *allocator, Place base, unsigned width) {
    for (unsigned i = 0; i < width; i++) allocator->locks[base + i] = allocator->step;
}

static Place make_room(Allocator *allocator, Virtual value) {
    Place planned = planned_place(allocator, value);
    Virtual squatter = planned == NO_PLACE ? 0 : allocator->holders[planned];
    if (squatter && value_info(allocator->code, squatter)->can_remake && !is_locked(allocator, planned) &&
        !value_info(allocator->code, value)->can_remake)
        release(allocator, squatter);
    Place place = find_free_place(allocator, value, 0);
    if (place == NO_PLACE && value_info(allocator->code, value)->file == MAIN_FILE) place = evict(allocator, 0);
    if (place == NO_PLACE) fail_internal(allocator->code->context, 0, "an instruction needs too many registers");
    return place;
}

static void bring(Allocator *allocator, Virtual value, Place to) {
    Place from = allocator->places[value];
    if (from == to) return;
    if (from == NO_PLACE)
        add_recovery(allocator, value, to);
    else
        add_register_move(allocator, NODE_MOVE, value, to, from);
    release(allocator, value);
    occupy(allocator, value, to);
}

/* Empties a register, which is locked so that nothing else comes into it. */
static void displace(Allocator *allocator, Place place) {
    Virtual value = allocator->holders[place];
    const VirtualInfo *info = value_info(allocator->code, value);
    Place to = find_free_place(allocator, value, 0);
    if (to == NO_PLACE && !info->can_remake && info->file == MAIN_FILE) {
        allocator->locks[place] = 0; /* it may itself be the best one to evict */
        to = evict(allocator, 0);
        lock(allocator, place, 1);
    }
    if (to != NO_PLACE && to != place) {
        bring(allocator, value, to);
    } else {
        keep_outside_registers(allocator, value);
        release(allocator, value);
    }
}

/* The registers of last uses are free but still locked: a result may take them, and nothing else may. */
static unsigned vector_cost(const Allocator *allocator, const Reference *vector, Place base, bool is_result) {
    unsigned cost = 0;
    for (unsigned i = 0; i < vector->width; i++) {
        Place place = base + i;
        if (allocator->holders[place] == vector[i].value || (is_result && is_free(allocator, place))) continue;
        if (is_locked(allocator, place) || place == allocator->registers->reserved) return COST_LOCKED;
        Virtual holder = allocator->holders[place];
        cost += !holder ? COST_FETCH : value_info(allocator->code, holder)->can_remake ? COST_FETCH + 1 : COST_DISPLACE;
    }
    return cost;
}

static Place choose_vector_base(Allocator *allocator, const Reference *vector, bool is_result) {
    RegisterFile file = file_of(allocator, vector->value);
    Place best = planned_place(allocator, vector->value);
    unsigned least = best == NO_PLACE ? COST_LOCKED : vector_cost(allocator, vector, best, is_result);
    for (Place base = file.first + file.count - file.count % vector->width; least && base > file.first;) {
        base -= vector->width;
        unsigned cost = vector_cost(allocator, vector, base, is_result);
        if (cost < least) least = cost, best = base;
    }
    if (least >= COST_LOCKED) fail_internal(allocator->code->context, 0, "no room for a vector");
    return best;
}

static void place_vector(Allocator *allocator, Reference *vector, bool is_result) {
    Place base = allocator->places[vector->value];
    if (base == NO_PLACE || base % vector->width || vector_cost(allocator, vector, base, false))
        base = choose_vector_base(allocator, vector, is_result);
    lock(allocator, base, vector->width);
    for (unsigned i = 0; i < vector->width; i++)
        if (allocator->holders[base + i] && allocator->holders[base + i] != vector[i].value)
            displace(allocator, base + i);
    for (unsigned i = 0; i < vector->width; i++) {
        vector[i].place = base + i;
        if (is_result)
            occupy(allocator, vector[i].value, base + i);
        else
            bring(allocator, vector[i].value, base + i);
    }
}

/* The usual case. */
static bool find_operands_in_place(const Allocator *allocator, Node *node) {
    FOR_EACH_OPERAND (use, node) {
        Place place = use->place = allocator->places[use->value];
        if (place == NO_PLACE || (use->width ? place & (use->width - 1) : place != use[-1].place + 1)) return false;
    }
    return true;
}

static void bring_operands(Allocator *allocator, Node *node) {
    for (unsigned width = MAX_VECTOR; width > 1; width /= 2)
        FOR_EACH_OPERAND (use, node)
            if (use->width == width) place_vector(allocator, use, false);
    FOR_EACH_OPERAND (use, node)
        if (allocator->places[use->value] != NO_PLACE) lock(allocator, allocator->places[use->value], 1);
    FOR_EACH_OPERAND (use, node) {
        if (allocator->places[use->value] == NO_PLACE) bring(allocator, use->value, make_room(allocator, use->value));
        use->place = allocator->places[use->value];
        lock(allocator, use->place, 1);
    }
}

static Place place_for_result(Allocator *allocator, const Node *node, Virtual value) {
    Place planned = planned_place(allocator, value);
    if (planned != NO_PLACE && is_free(allocator, planned)) return planned;
    if (lane_of(allocator->groups, value).group->width == 1)
        FOR_EACH_OPERAND (use, node)
            if (is_free(allocator, use->place) &&
                file_of(allocator, use->value).first == file_of(allocator, value).first)
                return use->place;
    return make_room(allocator, value);
}

static void release_last_uses(Allocator *allocator, const Reference *references, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        if (references[i].is_last) release(allocator, references[i].value);
}

static bool find_results_free(const Allocator *allocator, Node *node) {
    FOR_EACH_DEFINITION (result, node) {
        result->place = planned_place(allocator, result->value);
        if (result->place == NO_PLACE || !is_free(allocator, result->place)) return false;
    }
    return node->definition_count == 1 || node->references->width == node->definition_count;
}

static void assign_instruction(Allocator *allocator, Node *node) {
    if (!find_operands_in_place(allocator, node)) bring_operands(allocator, node);
    release_last_uses(allocator, node_uses(node), node->use_count);
    const Reference *tied = tied_uses(node);
    for (unsigned i = 0; tied && i < node->definition_count; i++) node->references[i].place = tied[i].place;
    if (tied || !node->definition_count || find_results_free(allocator, node)) {
        FOR_EACH_DEFINITION (result, node) occupy(allocator, result->value, result->place);
        return;
    }
    FOR_EACH_OPERAND (use, node) lock(allocator, use->place, 1);
    FOR_EACH_DEFINITION (result, node) {
        if (result->width > 1) place_vector(allocator, result, true);
        if (result->width != 1) continue;
        result->place = place_for_result(allocator, node, result->value);
        occupy(allocator, result->value, result->place);
        lock(allocator, result->place, 1);
    }
}

/* The state is rearranged first, and then one parallel copy gets there from the old one. */
static void assign_fixed(Allocator *allocator, Node *node) {
    ResidenceList before, after;
    save_state(allocator, &before);
    release_last_uses(allocator, node_uses(node), node->use_count);
    FOR_EACH (Residence, residence, &before) {
        const VirtualInfo *info = value_info(allocator->code, residence.value);
        unsigned clobbers = node->clobbers[info->file];
        if (allocator->places[residence.value] != residence.place ||
            residence.place >= file_of(allocator, residence.value).first + clobbers)
            continue;
        release(allocator, residence.value);
        Place to = info->can_remake ? NO_PLACE : find_free_place(allocator, residence.value, clobbers);
        if (to == NO_PLACE && !info->can_remake && info->file == MAIN_FILE) to = evict(allocator, clobbers);
        if (to == NO_PLACE)
            keep_outside_registers(allocator, residence.value);
        else
            occupy(allocator, residence.value, to);
    }
    save_state(allocator, &after);
    ResidenceList wanted = after;
    FOR_EACH_OPERAND (use, node) vector_push(allocator->code->arena, &wanted, (Residence){use->value, use->place});
    change_state(allocator, &after, &before);
    add_parallel_copy(allocator, wanted.items, wanted.count);
    change_state(allocator, &before, &after);
    FOR_EACH_DEFINITION (result, node) occupy(allocator, result->value, result->place);
}

static void assign_block(Allocator *allocator, CodeBlock *block) {
    NodeList output = {0};
    vector_reserve(allocator->code->arena, &output, block->nodes.count);
    allocator->block = block;
    allocator->position = block->start;
    allocator->output = &output;
    allocator->step++;
    enter_block(allocator);
    FOR_EACH (Node *, node, &block->nodes) {
        allocator->position = node->position;
        allocator->step++;
        if (node->kind == NODE_FIXED)
            assign_fixed(allocator, node);
        else
            assign_instruction(allocator, node);
        vector_push(allocator->code->arena, &output, node);
        release_last_uses(allocator, node->references, node->definition_count);
    }
    block->nodes = output;
    allocator->output = NULL;
    save_state(allocator, &allocator->exits[block->index]);
    change_state(allocator, &allocator->exits[block->index], &NO_RESIDENCES);
}

void allocate_registers(Code *code, RegisterSet *registers) {
    Allocator allocator = {.code = code, .registers = registers, .groups = form_groups(code)};
    plan_registers(code, registers, allocator.groups);
    allocator.places = NEW_ARRAY(code->arena, Place, code->values.count);
    for (Virtual value = 0; value < code->values.count; value++) allocator.places[value] = NO_PLACE;
    allocator.slot_sharers = NEW_ARRAY(code->arena, Virtual, code->values.count);
    allocator.exits = NEW_ARRAY(code->arena, ResidenceList, code->blocks.count);

    FOR_EACH (CodeBlock *, block, &code->blocks) assign_block(&allocator, block);
    FOR_EACH (CodeBlock *, block, &code->blocks)
        if (block->predecessors.count > 1) resolve_edges(&allocator, block);
    if (!allocator.has_spills) return;
    store_spilled_values(&allocator);
    share_stack_slots(&allocator);
}
