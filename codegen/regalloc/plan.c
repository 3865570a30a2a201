/* Picks registers for the groups, in the order in which they come to life. Each register keeps a list of the segments
 * booked on it, so short-lived values fill the holes in long-lived ones. Among the registers that fit, it avoids, in
 * this order: the wrong bank; those that a cold call would have to clear; one that was read a moment ago, which would
 * hold its writer back; and breaking up a free pair or quad. */
#include "codegen/regalloc/groups.h"

#include "support/bits.h"

enum {
    WORDS = MAX_PLACES / 64,
    RECENT_POSITIONS = 16,
    SHORT_LIFE = 24,
    LONG_LIFE = 48,
    FEW_HOLES = 4,
    FEW_MISFITS = 2,
    NODES_FOR_A_MISFIT = 32,
    SHAPES = 3,
    STRICTEST = 3
};

#define EVEN_BITS 0x5555555555555555U
#define LOW_PAIRS 0x3333333333333333U

/* A register is taken or given back at some position. */
typedef struct Event {
    Place place;
    struct Event *next;
} Event;

typedef struct Planner {
    const Code *code;
    RegisterSet *registers;
    Group *const *groups;
    const Segment *cold_calls;
    uint8_t cold_clobbers[FILE_COUNT];

    uint32_t now, misfits;
    Event **events;                /* by position */
    Segment *bookings[MAX_PLACES]; /* those that have not ended */
    uint64_t usable[WORDS], idle[WORDS];
    uint64_t recent[2][WORDS]; /* given back in this run of positions, and in the one before */
} Planner;

static void update_register(Planner *planner, Place place) {
    Segment **first = &planner->bookings[place];
    while (*first && (*first)->end <= planner->now && (*first)->start < planner->now) *first = (*first)->next;
    if (*first && (*first)->start <= planner->now && (*first)->end > planner->now) {
        bits_clear(planner->idle, place);
    } else {
        bits_set(planner->idle, place);
        bits_set(planner->recent[0], place);
    }
}

static void advance(Planner *planner, uint32_t position) {
    while (planner->now < position) {
        if (++planner->now % RECENT_POSITIONS == 0) {
            memcpy(planner->recent[1], planner->recent[0], sizeof planner->recent[0]);
            memset(planner->recent[0], 0, sizeof planner->recent[0]);
        }
        for (const Event *event = planner->events[planner->now]; event; event = event->next)
            update_register(planner, event->place);
    }
    while (planner->cold_calls && planner->cold_calls->end <= position) planner->cold_calls = planner->cold_calls->next;
}

static void add_event(Planner *planner, uint32_t position, Place place) {
    Event *event = arena_reserve(planner->code->arena, sizeof *event);
    *event = (Event){place, planner->events[position]};
    planner->events[position] = event;
}

static void book(Planner *planner, Place place, Segment *segments) {
    for (const Segment *segment = segments; segment; segment = segment->next) {
        if (segment->start > planner->now)
            add_event(planner, segment->start, place);
        else
            bits_clear(planner->idle, place);
        add_event(planner, segment->end, place);
    }
    planner->bookings[place] = planner->bookings[place] ? segments_unite(planner->bookings[place], segments) : segments;
}

static bool fits(const Planner *planner, const Group *group, Place base) {
    for (unsigned i = 0; i < group->width; i++) {
        const Segment *booked = planner->bookings[base + i];
        if (!bits_test(planner->usable, base + i) || (booked && segments_overlap(booked, group->lanes[i])))
            return false;
    }
    return true;
}

static uint64_t swap_bits(uint64_t bits, unsigned distance, uint64_t lower) {
    return (bits & lower) << distance | (bits >> distance & lower);
}

/* The bases in one word of idle registers, by how much they break up: nothing, a pair, or a quad. */
static uint64_t bases_of_shape(uint64_t idle, unsigned width, unsigned shape) {
    uint64_t pairs = idle & swap_bits(idle, 1, EVEN_BITS), quads = pairs & swap_bits(pairs, 2, LOW_PAIRS);
    uint64_t bases = shape == 0 ? idle & ~pairs : shape == 1 ? pairs & ~quads : quads;
    if (width == 1) return bases;
    return shape < width / 2 ? 0 : bases & EVEN_BITS & (width == 2 ? UINT64_MAX : LOW_PAIRS);
}

/* What a group would rather have. */
typedef struct Wishes {
    uint64_t bank;
    Place least; /* the first register that no cold call in its life destroys */
    unsigned strictness;
} Wishes;

static Wishes wishes_of(const Planner *planner, const Group *group, unsigned file) {
    int64_t odd_bias = group->odd_bias;
    for (const Rival *rival = group->rivals; rival; rival = rival->next) {
        Lane lane = lane_of(planner->groups, rival->value);
        if (lane.group->width == 1 && lane.group->base == NO_PLACE) continue;
        odd_bias +=
            (lane.group->width > 1 ? lane.index : lane.group->base) % 2 ? -(int64_t)rival->weight : rival->weight;
    }
    Wishes wishes = {group->width > 1 || !odd_bias ? UINT64_MAX : odd_bias > 0 ? ~EVEN_BITS : EVEN_BITS, 0, STRICTEST};
    for (unsigned i = 0; planner->cold_calls && i < group->width; i++)
        if (segments_overlap(planner->cold_calls, group->lanes[i]))
            wishes.least = planner->registers->files[file].first + planner->cold_clobbers[file];
    return wishes;
}

/* If all long-lived values wanted one bank, each would break up a pair, and leave no room for vectors. */
static bool has_too_many_holes(const Planner *planner) {
    RegisterFile file = planner->registers->files[MAIN_FILE];
    unsigned holes = 0;
    for (unsigned word = file.first / 64; word < bits_words(file.first + file.count); word++)
        holes += __builtin_popcountll(bases_of_shape(planner->idle[word], 1, 0));
    return holes > FEW_HOLES && 3 * holes + planner->code->demand > file.count;
}

static uint64_t wished_bits(const Planner *planner, Wishes wishes, unsigned word, unsigned strictness) {
    uint64_t bits = strictness > 0 ? wishes.bank : UINT64_MAX;
    if (strictness > 1 && wishes.least > 64 * word)
        bits &= wishes.least >= 64 * word + 64 ? 0 : UINT64_MAX << wishes.least % 64;
    return strictness > 2 ? bits & ~(planner->recent[0][word] | planner->recent[1][word]) : bits;
}

static Place best_base(const Planner *planner, const Group *group, RegisterFile file, Wishes wishes) {
    uint64_t tried[WORDS] = {0};
    unsigned first = file.first / 64, end = bits_words(file.first + file.count);
    for (unsigned strictness = wishes.strictness + 1; strictness--;)
        for (unsigned shape = group->width / 2; shape < SHAPES; shape++)
            for (unsigned word = first; word < end; word++) {
                uint64_t bases = bases_of_shape(planner->idle[word], group->width, shape) & ~tried[word] &
                                 wished_bits(planner, wishes, word, strictness);
                for (tried[word] |= bases; bases; bases &= bases - 1)
                    if (fits(planner, group, 64 * word + __builtin_ctzll(bases)))
                        return 64 * word + __builtin_ctzll(bases);
            }
    /* A lane that starts later may fit into a register that is busy now. */
    for (Place base = file.first; group->width > 1 && base < file.first + file.count; base += group->width)
        if (fits(planner, group, base)) return base;
    return NO_PLACE;
}

/* The place of a fixed result, or that of an operand which dies here, if taking it does no harm. */
static Place obvious_base(const Planner *planner, Lane lane, const Node *node, const Reference *result, Wishes wishes) {
    const VirtualInfo *info = value_info(planner->code, result->value);
    unsigned width = lane.group->width;
    if (node->kind == NODE_FIXED) {
        Place base = result->place - lane.index;
        return base % width == 0 && fits(planner, lane.group, base) ? base : NO_PLACE;
    }
    for (const Reference *use = node_uses(node) + node->use_count; node->kind != NODE_PHI && use-- > node_uses(node);) {
        if (!use->is_last || value_info(planner->code, use->value)->file != info->file) continue;
        Lane source = lane_of(planner->groups, use->value);
        Place base = source.group->base + source.index - lane.index;
        if (source.group->base == NO_PLACE || base % width || base < wishes.least || !(wishes.bank >> base % 64 & 1))
            continue;
        bool is_snug = bases_of_shape(planner->idle[base / 64], width, width / 2) >> base % 64 & 1;
        if ((is_snug || info->end - info->start < SHORT_LIFE) && fits(planner, lane.group, base)) return base;
    }
    return NO_PLACE;
}

/* A value that can be remade gets only what is left over, if it lives through a block that is short of registers. */
static bool is_in_the_way(const Planner *planner, const VirtualInfo *info) {
    const Code *code = planner->code;
    uint32_t count = planner->registers->files[MAIN_FILE].count;
    if (code->pressure[MAIN_FILE] < count || info->end - info->start <= SHORT_LIFE) return false;
    for (uint32_t i = info->block->index; i < code->blocks.count && code->blocks.items[i]->start < info->end; i++)
        if (!code->blocks.items[i]->is_cold && code->blocks.items[i]->pressure >= count) return true;
    return false;
}

/* A group or two without a place, or more in a long block, cost a few moves, which is less than a larger file does. */
static bool grow_main_file(Planner *planner, const CodeBlock *block) {
    RegisterFile *file = &planner->registers->files[MAIN_FILE];
    if (file->count >= planner->registers->most ||
        ++planner->misfits <= FEW_MISFITS + block->nodes.count / NODES_FOR_A_MISFIT)
        return false;
    for (unsigned i = 0; i < planner->registers->step && file->count < planner->registers->most; i++, file->count++) {
        bits_set(planner->usable, file->first + file->count);
        bits_set(planner->idle, file->first + file->count);
    }
    return true;
}

static void plan_node(Planner *planner, const Node *node) {
    FOR_EACH_DEFINITION (result, node) {
        const VirtualInfo *info = value_info(planner->code, result->value);
        Lane lane = lane_of(planner->groups, result->value);
        Group *group = lane.group;
        if (group->is_planned) continue;
        group->is_planned = true;
        if (info->can_remake && is_in_the_way(planner, info)) continue;
        advance(planner, info->start);
        Wishes wishes = wishes_of(planner, group, info->file);
        if (info->end - info->start > LONG_LIFE && info->file == MAIN_FILE) {
            wishes.strictness--; /* where it lies matters for longer than a moment's wait */
            if (~wishes.bank && has_too_many_holes(planner)) wishes.bank = UINT64_MAX;
        }
        group->base = obvious_base(planner, lane, node, result, wishes);
        if (group->base == NO_PLACE)
            group->base = best_base(planner, group, planner->registers->files[info->file], wishes);
        if (group->base == NO_PLACE && info->file == MAIN_FILE && !info->block->is_cold &&
            grow_main_file(planner, info->block))
            group->base = best_base(planner, group, planner->registers->files[MAIN_FILE], wishes);
        for (unsigned i = 0; group->base != NO_PLACE && i < group->width; i++)
            book(planner, group->base + i, group->lanes[i]);
    }
}

/* A call's last uses end where its results begin, so an empty segment there touches only what lives across it. */
static Segment *moment_of(const Planner *planner, const Node *call, const Segment *next) {
    Segment *moment = arena_reserve(planner->code->arena, sizeof *moment);
    *moment = (Segment){call->position + 1, call->position + 1, (Segment *)next};
    return moment;
}

/* Keeps what lives across a call out of the callee's registers. Around a cold call it can be moved instead. */
static void note_call(Planner *planner, const Node *call, bool is_cold) {
    if (!call->clobbers[MAIN_FILE] || call->clobbers[MAIN_FILE] >= planner->registers->files[MAIN_FILE].count) return;
    if (is_cold) planner->cold_calls = moment_of(planner, call, planner->cold_calls);
    for (unsigned file = 0; file < FILE_COUNT; file++) {
        Place first = planner->registers->files[file].first;
        if (is_cold && call->clobbers[file] > planner->cold_clobbers[file])
            planner->cold_clobbers[file] = call->clobbers[file];
        for (Place place = first; !is_cold && place < first + call->clobbers[file]; place++)
            planner->bookings[place] = moment_of(planner, call, planner->bookings[place]);
    }
}

/* The registers past the last whole quad count as snug, so they would be used first. They wait until needed. */
static void find_usable(Planner *planner) {
    for (unsigned file = 0; file < FILE_COUNT; file++) {
        RegisterFile range = planner->registers->files[file];
        bool has_plenty = file != MAIN_FILE || planner->code->pressure[file] + 2 * MAX_VECTOR < range.count;
        for (unsigned i = 0; i < range.count; i++) bits_set(planner->usable, range.first + i);
        for (unsigned i = range.count; has_plenty && i % MAX_VECTOR; i++) bits_set(planner->idle, range.first + i);
    }
    bits_clear(planner->usable, planner->registers->reserved);
    for (unsigned word = 0; word < WORDS; word++) planner->idle[word] |= planner->usable[word];
}

void plan_registers(const Code *code, RegisterSet *registers, Group *const *groups) {
    Planner planner = {.code = code, .registers = registers, .groups = groups};

    planner.events = NEW_ARRAY(code->arena, Event *, vector_last(&code->blocks)->end + 1);
    find_usable(&planner);
    for (uint32_t i = code->blocks.count; i--;) {
        const CodeBlock *block = code->blocks.items[i];
        for (uint32_t j = block->nodes.count; j--;)
            if (block->nodes.items[j]->kind == NODE_FIXED) note_call(&planner, block->nodes.items[j], block->is_cold);
    }
    FOR_EACH (CodeBlock *, block, &code->blocks) {
        FOR_EACH (Node *, phi, &block->phis) plan_node(&planner, phi);
        FOR_EACH (Node *, node, &block->nodes) plan_node(&planner, node);
    }
}
