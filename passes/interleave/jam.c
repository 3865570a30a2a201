/* Unroll and jam: runs four trips of an outer loop through its inner loops together, so that what all four would load
 * is loaded once. Each trip's arithmetic keeps its order.
 *
 * The body is a head, which holds the inner loops, and a tail. The heads are interleaved, so they may depend on the
 * outer counters but on nothing else that an earlier trip computes, and must agree on every branch. The tails follow
 * one by one. No trip may store what another's head touches, which is checked before the loop where it cannot be
 * proved. */
#include "ir/analysis/flow/dominance.h"
#include "ir/analysis/flow/pressure.h"
#include "passes/batch/stages.h"
#include "passes/checks/streams.h"
#include "passes/interleave/repeat.h"
#include "passes/versions/registers.h"

enum { MAX_NEST_SIZE = 80, MAX_PRESSURE = 24, MAX_STREAMS = 8 };

typedef struct Jam {
    Pass *pass;
    const Loop *loop;
    Counter counter;
    BlockList head, tail;
    ValueList head_values; /* without the header's phis, and with those of the tail's first block */
    Streams streams;
} Jam;

/* The tail starts at the first block after the inner loops that every trip reaches. */
static bool split_body(Jam *jam) {
    const Loop *loop = jam->loop;
    uint32_t start = 0;
    FOR_EACH (Block *, block, &loop->blocks) {
        if (block->loop != loop && block->loop->parent != loop) return false;
        if (block->loop != loop) start = block_index + 1;
    }
    while (start < loop->blocks.count && !block_dominates(loop->blocks.items[start], loop_latch(loop))) start++;
    jam->head = (BlockList){loop->blocks.items, start, 0};
    jam->tail = (BlockList){loop->blocks.items + start, loop->blocks.count - start, 0};
    FOR_EACH (Block *, block, &jam->tail)
        if (!block_dominates(jam->tail.items[0], block)) return false;
    return jam->tail.count;
}

static bool is_in_head(const Jam *jam, const Value *value) {
    const Block *tail = jam->tail.items[0];
    return value->block->index < tail->index || (value->block == tail && value_is(value, OP_PHI));
}

static void list_head_values(Jam *jam) {
    FOR_EACH (Block *, block, &jam->loop->blocks) {
        Value *value = block == jam->loop->header ? block_first_after_phis(block) : block->first;
        for (; value && is_in_head(jam, value); value = value->next)
            vector_push(jam->pass->arena, &jam->head_values, value);
    }
}

/* What in the head depends on the header's counters, or on its other phis. */
static Map head_dependents(const Jam *jam, bool of_counters) {
    Map found = {0};
    FOR_EACH_PHI (phi, jam->loop->header)
        if (is_affine(jam->loop, phi) == of_counters) map_put_pointer(jam->pass->arena, &found, phi, phi);
    for (uint32_t before = UINT32_MAX; before != found.count;) {
        before = found.count;
        FOR_EACH (Value *, value, &jam->head_values)
            for (uint32_t i = 0; i < value->operand_count; i++)
                if (map_get_pointer(&found, operand(value, i))) map_put_pointer(jam->pass->arena, &found, value, value);
    }
    return found;
}

static bool heads_can_share(const Jam *jam) {
    Map varying = head_dependents(jam, true), chained = head_dependents(jam, false);
    bool shares_load = false;
    FOR_EACH (Value *, value, &jam->head_values) {
        bool varies = map_get_pointer(&varying, value);
        if (map_get_pointer(&chained, value) || (varies && value_is(value, OP_BRANCH)) || !can_repeat(value))
            return false;
        shares_load |= value_is(value, OP_LOAD) && !varies && value->block->loop != jam->loop &&
                       value->operation.space <= SPACE_GLOBAL;
    }
    return shares_load;
}

static bool reaches_head(const Jam *jam, const Stream *stream) {
    return is_in_head(jam, stream->accesses.items[0]);
}

static bool must_be_apart(const Jam *jam, const Stream *a, const Stream *b) {
    return streams_conflict(jam->pass->function, a, b) && (reaches_head(jam, a) || reaches_head(jam, b));
}

/* A stream that the head stores must move on by its whole size every trip. */
static bool can_interleave(const Jam *jam) {
    const StreamList *all = &jam->streams.list;
    if (!jam->streams.is_complete || jam->streams.others.count || all->count > MAX_STREAMS) return false;
    FOR_EACH (const Stream *, a, all) {
        if (a->stores && reaches_head(jam, a) && a->motion != MOTION_AFFINE) return false;
        FOR_EACH (const Stream *, b, all)
            if (a_index < b_index && must_be_apart(jam, a, b) && !can_check_apart(a, b)) return false;
    }
    return true;
}

static void require_trips_apart(const Jam *jam, Checks *checks) {
    const StreamList *all = &jam->streams.list;
    FOR_EACH (const Stream *, a, all) {
        if (a->stores && reaches_head(jam, a)) {
            require_no_wrap(checks, a->place.address, false);
            require_moves_on(checks, a);
        }
        FOR_EACH (const Stream *, b, all)
            if (a_index < b_index && must_be_apart(jam, a, b)) require(checks, build_are_apart(checks, a, b));
    }
}

static Block *choose_in_jam(Copier *copier, const Block *block) {
    const Jam *jam = copier->client;
    return stay_at_latch(jam->loop, block);
}

static void seed_counters(const Jam *jam, Copier *copier, Map *instances, ValueList *seeds) {
    Builder *builder = copier->builder;
    Block *top = builder->block, *body = block_new(builder->function, NULL);
    build_jump(builder, body);
    FOR_EACH_PHI (phi, jam->loop->header) {
        if (!is_affine(jam->loop, phi)) continue;
        builder_move(builder, top, top->last);
        Instances values = {{copy_of(copier, phi)}};
        Value *step = build_step(builder, jam->loop, phi);
        const Value *next = operand(phi, block_predecessor_index(phi->block, loop_latch(jam->loop)));
        Operation advance = value_is(next, OP_SUB) ? (Operation){.opcode = OP_ADD} : next->operation;
        for (unsigned i = 1; i < INSTANCE_COUNT; i++)
            values.of[i] = build_operation(builder, advance, values.of[i - 1], step, NULL);
        builder_move(builder, body, NULL);
        copier_bind(copier, phi, add_seed(jam->pass, instances, seeds, &values));
    }
    builder_move(builder, body, NULL);
}

static void emit_jam(Jam *jam, Copier *copier) {
    Pass *pass = jam->pass;
    const Loop *loop = jam->loop;
    Stages stages;
    begin_stages(&stages, pass, copier, loop, &jam->counter, INSTANCE_COUNT);
    require_trips_apart(jam, &stages.checks);
    open_stage(&stages, "jammed", INSTANCE_COUNT, build_predicate(&pass->builder, true));
    read_carried(&stages);
    Map instances = {0};
    ValueList seeds = {0}, copies = {0};
    seed_counters(jam, copier, &instances, &seeds);
    copier->client = jam;
    copy_blocks(copier, &jam->head);
    copier_start_block(copier, jam->tail.items[0]);
    Block *tail = pass->builder.block;
    repeat_dependents(pass, &instances, &seeds, false);

    FOR_EACH (Value *, value, &jam->head_values) vector_push(pass->arena, &copies, copy_of(copier, value));
    builder_move(&pass->builder, tail, NULL);
    for (unsigned instance = 0; instance < INSTANCE_COUNT; instance++) {
        if (instance) copier_enter_loop(copier, loop, loop_latch(loop));
        FOR_EACH (Value *, original, &jam->head_values)
            copier_bind(copier, original, instance_of(&instances, copies.items[original_index], instance));
        copy_blocks(copier, &jam->tail);
        builder_advance(&pass->builder, copier->continuation, NULL);
    }
    write_carried(&stages);
    close_stage(&stages);
    end_stages(&stages);
}

static bool plan_jam(Jam *jam) {
    const Loop *loop = jam->loop;
    if (loop->is_innermost || loop->header->unroll || !can_version(jam->pass, loop, MAX_NEST_SIZE)) return false;
    if (!find_counter(loop, &jam->counter) || jam->counter.other || loop_contents(loop).exit_count != 1) return false;
    if (!split_body(jam)) return false;
    list_head_values(jam);
    if (!heads_can_share(jam)) return false;
    jam->streams = find_streams(jam->pass, loop, &loop->blocks);
    return can_interleave(jam);
}

bool jam_loops(Pass *pass) {
    LoopList loops = prepare_loops(pass);
    Copier copier = {.builder = &pass->builder, .arena = pass->arena, .choose = choose_in_jam, .keeps_paths = true};
    Map changed = {0};
    FOR_EACH (Loop *, loop, &loops) {
        Jam jam = {.pass = pass, .loop = loop};
        if (map_get_pointer(&changed, loop) || !plan_jam(&jam)) continue;
        if (!changed.count && (register_limit(pass) < FULL_BLOCK_REGISTERS || !pass->function->is_kernel ||
                               function_pressure(pass->function, pass->arena).peak > MAX_PRESSURE))
            return false;
        remark(pass->function, true, loop_location(loop), NULL, "%d trips of this loop share its inner loop's loads",
               INSTANCE_COUNT);
        emit_jam(&jam, &copier);
        mark_nest_changed(pass, &changed, loop);
        keep_launchable(pass);
    }
    return changed.count;
}
