/* Picks registers for the groups, in the order in which they come to life. Each register keeps a list of the segments
 * booked on it, so short-lived values fill the holes in long-lived ones. Among the registers that fit, it avoids the
 * wrong bank, breaking up a free pair or quad, and one that was read a moment ago, which would hold back its writer. */
#include "codegen/regalloc/groups.h"
#include "codegen/regalloc/liveness.h"

enum { COST_SPLIT = 2, COST_RECENT = 3, COST_BANK = 8, COST_UNFIT = 1000, RECENT_POSITIONS = 24 };

typedef struct Planner {
    const Code *code;
    const RegisterSet *registers;
    Group *const *groups;
    uint32_t now;
    bool is_crowded; /* values that can be remade get only what is left over */
    Segment *bookings[MAX_PLACES];
    uint32_t freed[MAX_PLACES]; /* the end of the latest booking that has begun */
} Planner;

static bool is_taken_now(Planner *planner, Place place) {
    if (planner->freed[place] > planner->now) return true;
    for (Segment **next = &planner->bookings[place]; *next && (*next)->start <= planner->now; *next = (*next)->next)
        planner->freed[place] = (*next)->end;
    return planner->freed[place] > planner->now;
}

static bool fits(Planner *planner, const Group *group, Place base) {
    for (unsigned i = 0; i < group->width; i++) {
        const Segment *lane = group->lanes[i];
        if (!lane) continue;
        is_taken_now(planner, base + i);
        if (lane->start < planner->freed[base + i] || segments_overlap(planner->bookings[base + i], lane)) return false;
    }
    return true;
}

static unsigned cost_at(Planner *planner, const Group *group, Place base) {
    if (!fits(planner, group, base)) return COST_UNFIT;
    unsigned cost = 0;
    uint32_t freed = planner->freed[base];
    if (freed && freed < planner->now && planner->now - freed < RECENT_POSITIONS) cost += COST_RECENT;
    if (group->width == 1) {
        if (base % 2 ? group->odd_bias < 0 : group->odd_bias > 0) cost += COST_BANK;
        if (is_taken_now(planner, base ^ 1)) return cost;
        cost += COST_SPLIT;
    }
    Place other_pair = (base ^ 2) & ~1;
    if (group->width < 4 && !is_taken_now(planner, other_pair) && !is_taken_now(planner, other_pair + 1)) cost++;
    return cost;
}

static void count_rivals(const Planner *planner, Group *group) {
    for (const Rival *rival = group->rivals; rival; rival = rival->next) {
        Lane lane = lane_of(planner->groups, rival->value);
        if (lane.group->width == 1 && lane.group->base == NO_PLACE) continue;
        unsigned is_odd = (lane.group->width > 1 ? lane.index : lane.group->base) % 2;
        group->odd_bias += is_odd ? -(int32_t)rival->weight : (int32_t)rival->weight;
    }
}

/* The place of a fixed result, or that of an operand which dies here and leaves a hole of the right shape. */
static Place obvious_base(Planner *planner, Lane lane, const Node *node, const Reference *definition) {
    if (node->kind == NODE_FIXED) {
        bool is_aligned = definition->place % lane.group->width == lane.index;
        return is_aligned && fits(planner, lane.group, definition->place - lane.index) ? definition->place - lane.index
                                                                                       : NO_PLACE;
    }
    if (node->kind == NODE_PHI) return NO_PLACE;
    unsigned file = value_info(planner->code, definition->value)->file;
    for (const Reference *use = node_uses(node) + node->use_count; use-- > node_uses(node);) {
        if (!use->is_last || value_info(planner->code, use->value)->file != file) continue;
        Lane source = lane_of(planner->groups, use->value);
        Place place = source.group->base + source.index;
        if (source.group->base == NO_PLACE || place % lane.group->width != lane.index) continue;
        if (!cost_at(planner, lane.group, place - lane.index)) return place - lane.index;
    }
    return NO_PLACE;
}

static Place cheapest_base(Planner *planner, const Group *group, RegisterFile file) {
    Place best = NO_PLACE;
    unsigned least = COST_UNFIT;
    uint32_t start = group->lanes[0] ? group->lanes[0]->start : UINT32_MAX;
    for (Place base = file.first; least && base + group->width <= file.first + file.count; base += group->width) {
        if (planner->freed[base] > start) continue;
        unsigned cost = cost_at(planner, group, base);
        if (cost < least) least = cost, best = base;
    }
    return best;
}

static void plan_node(Planner *planner, const Node *node) {
    FOR_EACH_DEFINITION(definition, node) {
        const VirtualInfo *info = value_info(planner->code, definition->value);
        Lane lane = lane_of(planner->groups, definition->value);
        Group *group = lane.group;
        if (group->is_planned) continue;
        group->is_planned = true;
        if (planner->is_crowded && info->can_remake && info->end - info->start > RECENT_POSITIONS) continue;
        planner->now = info->start;
        count_rivals(planner, group);
        group->base = obvious_base(planner, lane, node, definition);
        if (group->base == NO_PLACE) group->base = cheapest_base(planner, group, planner->registers->files[info->file]);
        for (unsigned i = 0; group->base != NO_PLACE && i < group->width; i++)
            planner->bookings[group->base + i] = segments_unite(planner->bookings[group->base + i], group->lanes[i]);
    }
}

/* Keeps what lives across a call out of the callee's registers. Around a cold call it can be moved instead.
 * The booking is the one position at which neither the call's last uses nor its results are live, in effect: they
 * end and begin there, so an empty segment touches only what passes through. */
static void book_call(Planner *planner, const Node *call) {
    for (unsigned file = 0; file < FILE_COUNT; file++) {
        RegisterFile range = planner->registers->files[file];
        if (call->clobbers[file] >= range.count) continue;
        for (Place place = range.first; place < range.first + call->clobbers[file]; place++) {
            if (place == planner->registers->reserved) continue;
            Segment *moment = arena_reserve(planner->code->arena, sizeof *moment);
            *moment = (Segment){call->position + 1, call->position + 1, planner->bookings[place]};
            planner->bookings[place] = moment;
        }
    }
}

void plan_registers(const Code *code, const RegisterSet *registers, Group *const *groups) {
    Planner planner = {.code = code, .registers = registers, .groups = groups};
    planner.is_crowded = code->pressure[MAIN_FILE] >= registers->files[MAIN_FILE].count;
    planner.freed[registers->reserved] = UINT32_MAX;
    RegisterFile file = registers->files[MAIN_FILE];
    bool is_tight = code->pressure[MAIN_FILE] + 2 * MAX_VECTOR > file.count;
    for (Place end = file.first + file.count; is_tight && end % MAX_VECTOR; end++)
        planner.freed[end] = UINT32_MAX; /* the last quad is broken already, and so is the first to be used up */
    for (uint32_t i = code->blocks.count; i--;) {
        const CodeBlock *block = code->blocks.items[i];
        for (uint32_t j = block->is_cold ? 0 : block->nodes.count; j--;)
            if (block->nodes.items[j]->kind == NODE_FIXED) book_call(&planner, block->nodes.items[j]);
    }
    FOR_EACH (CodeBlock *, block, &code->blocks) {
        FOR_EACH (Node *, phi, &block->phis) plan_node(&planner, phi);
        FOR_EACH (Node *, node, &block->nodes) plan_node(&planner, node);
    }
}
