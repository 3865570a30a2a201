/* Puts a function's edges into the forms that reconvergence and register allocation rely on. */
#include "codegen/sm90/flow/flow.h"

#include "ir/analysis/flow/dominance.h"
#include "ir/builder.h"

static Builder builder_at_end(Block *block, Location location) {
    Builder builder;
    builder_initialize(&builder, block->function, &block->function->module->context->scratch);
    builder_move(&builder, block, NULL);
    builder.location = location;
    return builder;
}

static void copy_exit(Block *exit) {
    while (exit->predecessors.count > 1) {
        Block *from = vector_last(&exit->predecessors), *copy = block_new(exit->function, NULL);
        Value *end = value_new(exit->function, exit->last->operation, 0);
        end->location = exit->last->location;
        value_insert(end, copy, NULL);
        block_redirect_edge(from, from->successors[0] != exit, copy);
    }
}

/* Nothing then lives across the call, and no lane waits for it. */
static void end_at_failed_assertion(Block *block) {
    FOR_EACH_VALUE (value, block) {
        if (!value_is(value, OP_CALL) || !name_is(value->function->name, "__assertfail")) continue;
        block_split(value->next);
        Builder builder = builder_at_end(block, value->location);
        build_nullary(&builder, OP_TRAP);
        block->is_cold = true;
        return;
    }
}

void shape_returns(Function *function) {
    FOR_EACH (Block *, block, &function->blocks) end_at_failed_assertion(block);
    function_order_blocks(function);
    FOR_EACH (Block *, block, &function->blocks)
        if (block->first == block->last && block_ends_lanes(block)) copy_exit(block);
    /* Lanes must leave a function together, and a join is what makes them. */
    if (!function->is_kernel) function_merge_returns(function, &function->module->context->scratch);
}

/* Leads the edges from `sources` to `target` through one new block. */
static void funnel(Block *target, const BlockList *sources, Arena *arena) {
    Function *function = target->function;
    Block *middle = block_new(function, NULL);
    middle->is_cold = target->is_cold;
    ValueList merged = {0};
    FOR_EACH_PHI (phi, target) {
        Value *part = block_add_phi(middle, value_type(phi));
        part->variable = phi->variable;
        vector_push(arena, &merged, part);
    }
    FOR_EACH (Block *, source, sources) {
        uint32_t edge = block_predecessor_index(target, source), i = 0;
        FOR_EACH_PHI (phi, target) value_append_operand(function, merged.items[i++], operand(phi, edge));
        block_redirect_edge(source, source->successors[0] != target, middle);
    }
    Builder builder = builder_at_end(middle, target->last->location);
    build_jump(&builder, target);
    uint32_t i = 0;
    FOR_EACH_PHI (phi, target) value_append_operand(function, phi, merged.items[i++]);
}

/* The edges are sorted before any is changed, because a change puts the loops out of date. */
static void shape_loops(Function *function, Arena *arena) {
    LoopList loops = function_find_loops(function, arena);
    BlockList *entries = NEW_ARRAY(arena, BlockList, loops.count);
    FOR_EACH (Loop *, loop, &loops)
        FOR_EACH (Block *, predecessor, &loop->header->predecessors)
            if (!loop_contains(loop, predecessor)) vector_push(arena, &entries[loop_index], predecessor);
    FOR_EACH (Loop *, loop, &loops) {
        if (entries[loop_index].count > 1) funnel(loop->header, &entries[loop_index], arena);
        if (loop->latches.count > 1) funnel(loop->header, &loop->latches, arena);
    }
}

/* A loop that may roll back keeps its old values until the test. If the last step towards each new value comes after
 * the test, it can overwrite the old one, and no move is needed. */
static void sink_past_cold_branch(const Block *fork, Block *edge) {
    const Block *join = edge->successors[0];
    uint32_t index = block_predecessor_index(join, edge);
    FOR_EACH_PHI (phi, join) {
        Value *value = operand(phi, index);
        if (value->block == fork && value_has_one_use(value) && opcode_has(value_opcode(value), IS_PURE) &&
            !opcode_has(value_opcode(value), IS_APPROXIMATE))
            value_insert(value, edge, edge->last);
    }
}

void shape_edges(Function *function, Arena *arena) {
    shape_loops(function, arena);
    FOR_EACH (Block *, block, &function->blocks) {
        if (block->predecessors.count == 1)
            FOR_EACH_PHI (phi, block) value_replace(phi, operand(phi, 0));
        for (uint32_t i = 0; block->successor_count == 2 && i < 2; i++) {
            if (block->successors[i]->predecessors.count == 1) continue;
            Block *edge = block_split_edge(block, i);
            if (block->loop && block->successors[!i]->is_cold) sink_past_cold_branch(block, edge);
        }
    }
}
