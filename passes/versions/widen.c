/* Gives a run of straight code a second version for when its pointers are aligned and its arrays apart. That version
 * does all its loads first and all its stores last, so that `vectorize` can join a structure's fields into wide
 * accesses. */
#include "ir/analysis/flow/loops.h"
#include "ir/analysis/values/alias.h"
#include "passes/checks/alignment.h"
#include "passes/edit/access.h"
#include "passes/edit/edges.h"
#include "passes/loops/bounds.h"
#include "passes/versions/registers.h"

enum {
    MAX_VERSIONS = 8,
    MAX_GROUPS = 8,
    MAX_RUN_SIZE = 400,
    MAX_HELD_ACCESSES = 32,
    MAX_SPAN = 256,
    MAX_ADDRESS_DEPTH = 6,
    LEAST_SAVED = 4
};

/* The accesses at constant offsets from one address. */
typedef struct Group {
    Place place; /* covers them all */
    uint32_t loads, stores, element_size;

    unsigned width; /* of the wide accesses that it may have; 0 for none */
    Alignment alignment;
} Group;

typedef struct Run {
    Pass *pass;
    Value *first, *last; /* accesses */
    Group groups[MAX_GROUPS];
    uint32_t group_count;
    Map is_inside;
} Run;

static Group *group_of(Run *run, const Value *access) {
    for (Group *group = run->groups; group < run->groups + run->group_count; group++)
        if (group->place.address == operand(access, 0)) return group;
    return NULL;
}

/* Whether the value can be computed before the run. */
static bool is_ready(const Run *run, const Value *value, unsigned depth) {
    if (!map_get_pointer(&run->is_inside, value)) return true;
    if (!depth || !opcode_has(value_opcode(value), IS_PURE)) return false;
    for (uint32_t i = 0; i < value->operand_count; i++)
        if (!is_ready(run, operand(value, i), depth - 1)) return false;
    return true;
}

static bool is_stored_earlier(const Run *run, const Value *load) {
    for (const Value *earlier = run->first; earlier != load; earlier = earlier->next)
        if (value_is(earlier, OP_STORE) && operand(earlier, 0) == operand(load, 0) &&
            earlier->immediate == load->immediate)
            return true;
    return false;
}

static bool add_access(Run *run, Value *access) {
    Place place = access_place(access);
    Group *group = group_of(run, access);
    if (place.space != SPACE_GLOBAL || access->operation.lanes) return false;
    if (!group) {
        if (run->group_count == MAX_GROUPS || !is_ready(run, place.address, MAX_ADDRESS_DEPTH)) return false;
        *(group = &run->groups[run->group_count++]) = (Group){.place = place, .element_size = place.size};
    }
    Place whole = group->place;
    place_include(&whole, &place);
    if (whole.size > MAX_SPAN || place.size != group->element_size ||
        (value_is(access, OP_LOAD) && is_stored_earlier(run, access)))
        return false;
    group->place = whole;
    group->loads += value_is(access, OP_LOAD);
    group->stores += value_is(access, OP_STORE);
    return true;
}

/* Extends the run from its first access as far as it goes. */
static void find_run(Run *run) {
    uint32_t size = 0, accesses = 0;
    for (Value *value = run->first; size < MAX_RUN_SIZE && accesses < MAX_HELD_ACCESSES; value = value->next, size++) {
        if (is_plain_access(value) ? !add_access(run, value) : !opcode_has(value_opcode(value), IS_PURE)) return;
        map_put_pointer(run->pass->arena, &run->is_inside, value, value);
        if (is_plain_access(value)) run->last = value, accesses++;
    }
}

static uint32_t accesses_saved(const Group *group, uint32_t count) {
    uint32_t wide = (group->place.size + group->width - 1) / group->width;
    return count * group->element_size > group->place.size / 2 && count > wide ? count - wide : 0;
}

static void move_before(Run *run, Value *value) {
    if (!map_get_pointer(&run->is_inside, value)) return;
    for (uint32_t i = 0; i < value->operand_count; i++) move_before(run, operand(value, i));
    value_insert(value, run->first->block, run->first);
    map_put_pointer(run->pass->arena, &run->is_inside, value, NULL);
}

/* Chooses for each group the widest access that every thread's address can suit. */
static uint32_t plan_widths(Run *run) {
    Builder *builder = &run->pass->builder;
    uint32_t saved = 0, possible = 0;
    for (const Group *group = run->groups; group < run->groups + run->group_count; group++)
        possible += (group->loads ? group->loads - 1 : 0) + (group->stores ? group->stores - 1 : 0);
    if (possible < LEAST_SAVED) return 0;
    for (Group *group = run->groups; group < run->groups + run->group_count; group++)
        move_before(run, group->place.address);
    builder_move(builder, run->first->block, run->first);
    builder->location = run->first->location;
    for (Group *group = run->groups; group < run->groups + run->group_count; group++) {
        /* Threads that all touch the same bytes are served together anyway. */
        if (is_steady(group->place.address)) continue;
        for (group->width = MAX_ACCESS_SIZE; group->width > group->element_size; group->width /= 2)
            if (group->width <= group->place.size &&
                find_alignment(builder, group->place.address, group->width, &group->alignment))
                break;
        if (group->width <= group->element_size) group->width = 0;
        if (group->width) saved += accesses_saved(group, group->loads) + accesses_saved(group, group->stores);
    }
    return saved;
}

static Value *build_end(Builder *builder, const Group *group, bool is_high) {
    return build_with_constant(builder, OP_POINTER_ADD, group->place.address,
                               (uint64_t)(group->place.offset + (is_high ? group->place.size : 0)));
}

/* Whether a store of the one comes before any access of the other, so that the new order may swap the two. */
static bool store_precedes(const Run *run, const Group *storing, const Group *other) {
    bool has_stored = false;
    for (const Value *value = run->first; value != run->last->next; value = value->next) {
        has_stored |= value_is(value, OP_STORE) && operand(value, 0) == storing->place.address;
        if (has_stored && is_plain_access(value) && operand(value, 0) == other->place.address) return true;
    }
    return false;
}

static Value *build_conditions(Run *run) {
    Builder *builder = &run->pass->builder;
    Value *stray_bits = build_i32(builder, 0), *are_apart = build_predicate(builder, true);
    for (const Group *a = run->groups; a < run->groups + run->group_count; a++) {
        if (a->width) stray_bits = build_binary(builder, OP_OR, stray_bits, a->alignment.stray_bits);
        for (const Group *b = run->groups; b < a; b++) {
            if (!places_may_share_object(builder->function, &a->place, &b->place)) continue;
            if (!store_precedes(run, a, b) && !store_precedes(run, b, a)) continue;
            Value *is_below = build_binary(builder, OP_LE_U, build_end(builder, a, true), build_end(builder, b, false));
            Value *is_above = build_binary(builder, OP_LE_U, build_end(builder, b, true), build_end(builder, a, false));
            are_apart = build_binary(builder, OP_AND, are_apart, build_binary(builder, OP_OR, is_below, is_above));
        }
    }
    return build_binary(builder, OP_AND, are_apart, build_with_constant(builder, OP_EQ, stray_bits, 0));
}

static void copy_reordered(Run *run, Map *copies, Value *value) {
    Value *operands[3];
    for (uint32_t i = 0; i < value->operand_count; i++) {
        Value *copy = map_get_pointer(copies, operand(value, i));
        operands[i] = copy ? copy : operand(value, i);
    }
    Value *copy = build_copy_of(&run->pass->builder, value, operands);
    const Group *group = is_plain_access(copy) && is_plain_access(value) ? group_of(run, value) : NULL;
    if (group && group->width)
        copy->operation.alignment = alignment_of(group->width | (group->alignment.offset + (uint64_t)value->immediate));
    map_put_pointer(run->pass->arena, copies, value, copy);
}

static void add_version(Run *run) {
    Pass *pass = run->pass;
    Builder *builder = &pass->builder;
    Value *holds = build_conditions(run);
    Block *rest = split_before(pass, run->last->next);
    build_jump(builder, rest);
    Block *as_written = split_before(pass, run->first);
    continue_if(builder, holds, as_written);
    builder->block->label = "aligned";
    as_written->is_cold = true;

    Map copies = {0};
    FOR_EACH_VALUE (value, as_written)
        if (value_is(value, OP_LOAD)) copy_reordered(run, &copies, value);
    FOR_EACH_VALUE (value, as_written)
        if (opcode_has(value_opcode(value), IS_PURE)) copy_reordered(run, &copies, value);
    for (const Group *group = run->groups; group < run->groups + run->group_count; group++)
        FOR_EACH_VALUE (value, as_written)
            if (value_is(value, OP_STORE) && operand(value, 0) == group->place.address)
                copy_reordered(run, &copies, value);
    build_jump(builder, rest);

    FOR_EACH_VALUE (value, as_written) {
        Value *phi = NULL;
        FOR_EACH_USE (use, value) {
            if (use->user->block == as_written) continue;
            if (!phi) phi = block_add_phi(rest, value_type(value));
            value_set_operand(use->user, use_index(use), phi);
        }
        if (!phi) continue;
        phi->variable = value->variable;
        value_append_operand(pass->function, phi, value);
        value_append_operand(pass->function, phi, map_get_pointer(&copies, value));
    }
}

static uint32_t loaded_words(const Run *run) {
    uint32_t bytes = 0;
    for (const Group *group = run->groups; group < run->groups + run->group_count; group++)
        bytes += group->loads * group->element_size;
    return bytes / WORD_SIZE;
}

bool widen_straight_code(Pass *pass) {
    Function *function = pass->function;
    /* Where threads work together, their author has chosen how they share out the accesses. */
    if (function->properties & IS_CONVERGENT) return false;
    function_find_loops(function, pass->arena);
    uint32_t versions = 0;
    for (uint32_t i = 0, count = function->blocks.count; i < count; i++) {
        const Block *block = function->blocks.items[i];
        if (block->is_cold || block->loop) continue;
        for (Value *value = block->first, *next; value && versions < MAX_VERSIONS; value = next) {
            Run run = {.pass = pass, .first = value};
            if (is_plain_access(value)) find_run(&run);
            next = run.last ? run.last->next : value->next;
            if (!run.last || plan_widths(&run) < LEAST_SAVED) continue;
            if (!versions && !reserve_registers(pass, loaded_words(&run))) return false;
            remark(function, true, value->location, NULL,
                   "these accesses are joined into wide ones, after a check for alignment");
            add_version(&run);
            versions++;
        }
    }
    return versions;
}
