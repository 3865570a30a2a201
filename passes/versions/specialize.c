/* Gives a nest a copy for each of the smallest values of the bound of its inner loop: the dimension of a point, or the
 * radius of a filter. `unroll` then turns that loop into straight code, and `hoist` finds what the outer trips share.
 *
 *     if (dimension < 1 || dimension > 3) the nest as it was;
 *     else if (dimension == 1) the nest with 1 in its place;
 *     ...
 *
 * A copy runs only when the bound equals the constant that stands for it, so it computes what the nest would. The bound
 * is the same for all threads, which therefore stay together. */
#include "passes/checks/checks.h"
#include "passes/edit/edges.h"
#include "passes/loops/bounds.h"

enum { MAX_NEST_SIZE = 100, FUNCTION_BUDGET = 300, MAX_COPIES = 3, MAX_DEPTH = 6 };

typedef struct Specializer {
    Pass *pass;
    const LoopList *loops;
    const Loop *nest;
    Bound bound;
    int64_t least, most; /* the values that get a copy */
    Map restated;        /* for each value from outside the nest, the same in terms of `stand_in` */
    Value *stand_in;     /* a phi of the bound, which each copy binds to its constant */
} Specializer;

/* Of a loop, once those that the bound governs have been unrolled. */
static int64_t unrolled_size(const Specializer *specializer, const Loop *loop, int64_t value) {
    int64_t size = blocks_size(&loop->blocks);
    FOR_EACH (const Loop *, inner, specializer->loops)
        if (inner->parent == loop) size += unrolled_size(specializer, inner, value) - blocks_size(&inner->blocks);
    Bound bound = find_bound(loop);
    if (bound.value == specializer->bound.value) size *= bound_trips(&bound, value);
    return size < INT32_MAX ? size : INT32_MAX;
}

/* The outermost loop around this one that can be copied and leaves the bound alone, or NULL. */
static const Loop *widest_nest(const Pass *pass, const Loop *loop, const Value *bound) {
    const Loop *nest = NULL;
    for (loop = loop->parent; loop && loop_is_invariant(loop, bound) && can_version(pass, loop, MAX_NEST_SIZE);
         loop = loop->parent)
        nest = loop;
    return nest;
}

static bool choose_values(Specializer *specializer, int64_t *budget) {
    specializer->least = bound_for_trips(&specializer->bound, 1);
    specializer->most = specializer->least - 1;
    for (int64_t value = specializer->least; value < specializer->least + MAX_COPIES; value++) {
        int64_t size = unrolled_size(specializer, specializer->nest, value);
        if (size > *budget) break;
        *budget -= size;
        specializer->most = value;
    }
    return specializer->most >= specializer->least;
}

/* Builds the value again from the stand-in, if a few pure operations lead to it from the bound. */
static Value *restate(Specializer *specializer, Value *value, unsigned depth) {
    if (value == specializer->bound.value) return specializer->stand_in;
    if (!depth || !value->block || !opcode_has(value_opcode(value), IS_PURE)) return value;
    Value *result = map_get_pointer(&specializer->restated, value), *operands[3];
    if (result) return result;
    bool differs = false;
    for (uint32_t i = 0; i < value->operand_count; i++) {
        operands[i] = restate(specializer, operand(value, i), depth - 1);
        differs |= operands[i] != operand(value, i);
    }
    if (!differs) return value;
    result = build_copy_of(&specializer->pass->builder, value, operands);
    map_put_pointer(specializer->pass->arena, &specializer->restated, value, result);
    return result;
}

/* What was hoisted out of the nest has to fold in the copies too. `simplify` undoes this for the nest itself. */
static void restate_invariants(Specializer *specializer, Block *top) {
    const Loop *nest = specializer->nest;
    specializer->stand_in = block_add_phi(top, value_type(specializer->bound.value));
    value_append_operand(top->function, specializer->stand_in, specializer->bound.value);
    builder_move(&specializer->pass->builder, top, top->last);
    FOR_EACH (Block *, block, &nest->blocks)
        FOR_EACH_VALUE (value, block)
            for (uint32_t i = 0; i < value->operand_count; i++)
                if (loop_is_invariant(nest, operand(value, i)))
                    value_set_operand(value, i, restate(specializer, operand(value, i), MAX_DEPTH));
}

/* The headers of the loops that will remain in a copy. Batches of those are not worth their code. */
static BlockList find_lasting_loops(const Specializer *specializer) {
    BlockList headers = {0};
    FOR_EACH (const Loop *, loop, specializer->loops)
        if (loop_contains(specializer->nest, loop->header) && !loop->header->unroll &&
            find_bound(loop).value != specializer->bound.value)
            vector_push(specializer->pass->arena, &headers, loop->header);
    return headers;
}

static void copy_for_value(const Specializer *specializer, Copier *copier, const BlockList *lasting, Value *constant) {
    copier_bind(copier, specializer->stand_in, constant);
    copy_blocks(copier, &copier->region_blocks);
    FOR_EACH (const Block *, header, lasting) {
        Block *copy = copier->blocks.items[header->index].copy;
        if (copy) copy->unroll = UNROLL_NEVER;
    }
}

static void specialize_nest(Specializer *specializer, Copier *copier) {
    Pass *pass = specializer->pass;
    Builder *builder = &pass->builder;
    const Loop *nest = specializer->nest;
    Value *bound = specializer->bound.value;
    BlockList lasting = find_lasting_loops(specializer), region = {0};
    close_loop(pass, nest);
    Block *top = split_before(pass, loop_preheader(nest)->last);
    builder->location = loop_location(nest);
    Value *excess = build_with_constant(builder, OP_ADD, bound, (uint64_t)-specializer->least);
    uint64_t most_excess = (uint64_t)(specializer->most - specializer->least);
    continue_if(builder, build_with_constant(builder, OP_LE_U, excess, most_excess), top);
    Block *rest = builder->block;
    restate_invariants(specializer, top);

    vector_push(pass->arena, &region, top);
    FOR_EACH (Block *, block, &nest->blocks) vector_push(pass->arena, &region, block);
    copier_begin(copier, &region);
    for (int64_t value = specializer->least; value <= specializer->most; value++) {
        Value *constant = value_constant(pass->function, value_type(bound), (uint64_t)value);
        builder_move(builder, rest, NULL);
        builder->location = loop_location(nest);
        if (value < specializer->most) {
            rest = block_new(pass->function, NULL);
            continue_if(builder, build_binary(builder, OP_EQ, bound, constant), rest);
        }
        copy_for_value(specializer, copier, &lasting, constant);
    }
}

static const Loop *outermost_loop(const Loop *loop) {
    while (loop->parent) loop = loop->parent;
    return loop;
}

static bool is_candidate(const Loop *loop) {
    return loop->is_innermost && loop->parent && !loop->header->unroll && !loop->header->is_cold &&
           loop_contents(loop).exit_count == 1;
}

bool specialize_nests(Pass *pass) {
    LoopList loops = prepare_loops(pass);
    Copier copier = {.builder = &pass->builder, .arena = pass->arena};
    Map changed = {0};
    int64_t budget = FUNCTION_BUDGET;
    FOR_EACH (const Loop *, loop, &loops) {
        if (map_get_pointer(&changed, outermost_loop(loop)) || !is_candidate(loop)) continue;
        Specializer specializer = {.pass = pass, .loops = &loops, .bound = find_bound(loop)};
        if (!specializer.bound.value) continue;
        specializer.nest = widest_nest(pass, loop, specializer.bound.value);
        if (!specializer.nest || !choose_values(&specializer, &budget)) {
            remark(pass->function, false, loop_location(loop), NULL,
                   "loop stays a loop when it is short: its nest is too large to copy, or synchronizes");
            continue;
        }
        remark(pass->function, true, loop_location(loop), NULL,
               "loop becomes straight code when its trips are at most %d",
               (int)bound_trips(&specializer.bound, specializer.most));
        specialize_nest(&specializer, &copier);
        mark_nest_changed(pass, &changed, loop);
    }
    return changed.count;
}
