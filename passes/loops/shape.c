/* Canonical loops. */
#include "passes/loops/shape.h"

#include "ir/analysis/flow/dominance.h"
#include "ir/ssa.h"
#include "passes/edit/edges.h"

enum { EXPENSIVE_SIZE = 8, CALL_SIZE = 16 };

Block *loop_exit_of(const Loop *loop, const Block *block) {
    for (uint32_t i = 0; i < block->successor_count; i++)
        if (!loop_contains(loop, block->successors[i])) return block->successors[i];
    return NULL;
}

static BlockList predecessors_where(Pass *pass, const Block *block, const Loop *loop, bool inside) {
    BlockList found = {0};
    FOR_EACH (Block *, predecessor, &block->predecessors)
        if (loop_contains(loop, predecessor) == inside) vector_push(pass->arena, &found, predecessor);
    return found;
}

/* A block added on the way into `block` from `loop` belongs to the innermost loop that holds both. */
static void gather(Pass *pass, Block *block, const BlockList *predecessors, Loop *loop) {
    Block *gathered = gather_predecessors(pass, block, predecessors);
    while (loop && !loop_contains(loop, block)) loop = loop->parent;
    gathered->loop = loop;
    for (; loop; loop = loop->parent) vector_push(pass->arena, &loop->blocks, gathered);
}

static void prepare_loop(Pass *pass, Loop *loop) {
    Map is_dedicated = {0};
    for (uint32_t i = 0; i < loop->blocks.count; i++) {
        Block *block = loop->blocks.items[i];
        for (uint32_t j = 0; j < block->successor_count; j++) {
            Block *exit = block->successors[j];
            if (exit->predecessors.count == 1 || loop_contains(loop, exit) || map_get_pointer(&is_dedicated, exit))
                continue;
            BlockList inside = predecessors_where(pass, exit, loop, true);
            if (inside.count < exit->predecessors.count) gather(pass, exit, &inside, loop);
            map_put_pointer(pass->arena, &is_dedicated, block->successors[j], loop);
        }
    }
    BlockList entries = predecessors_where(pass, loop->header, loop, false);
    if (entries.count > 1 || entries.items[0]->successor_count > 1) gather(pass, loop->header, &entries, loop->parent);
    BlockList latches = predecessors_where(pass, loop->header, loop, true);
    /* A latch inside an inner loop would be copied with that loop. */
    if (latches.count > 1 || latches.items[0]->loop != loop) gather(pass, loop->header, &latches, loop);
}

LoopList prepare_loops(Pass *pass) {
    LoopList loops = function_find_loops(pass->function, pass->arena);
    FOR_EACH (Loop *, loop, &loops) prepare_loop(pass, loop);
    return pass->function->has_dominators ? loops : function_find_loops(pass->function, pass->arena);
}

static Value *exit_phi(Pass *pass, Block *exit, Value *value) {
    Value *phi = block_add_phi(exit, value_type(value));
    phi->variable = value->variable;
    for (uint32_t i = 0; i < exit->predecessors.count; i++) value_append_operand(pass->function, phi, value);
    return phi;
}

typedef struct OutsideUse {
    Value *user;
    uint32_t index;
} OutsideUse;

void close_loop(Pass *pass, const Loop *loop) {
    BlockList exits = {0};
    FOR_EACH (Block *, block, &loop->blocks) {
        Block *exit = loop_exit_of(loop, block);
        if (exit && exit->predecessors.items[0] == block) vector_push(pass->arena, &exits, exit);
    }
    SsaBuilder ssa;
    ssa_initialize(&ssa, pass->function, pass->arena);
    VECTOR(OutsideUse) outside = {0};
    FOR_EACH (Block *, block, &loop->blocks)
        FOR_EACH_VALUE (value, block) {
            outside.count = 0;
            FOR_EACH_USE (use, value)
                if (!loop_contains(loop, use_block(use)))
                    vector_push(pass->arena, &outside, (OutsideUse){use->user, use_index(use)});
            if (!outside.count) continue;
            Value *only = exits.count == 1 ? exit_phi(pass, exits.items[0], value) : NULL;
            SsaVariable *variable = only ? NULL : ssa_new_variable(&ssa, value_type(value), value->variable);
            FOR_EACH (Block *, exit, &exits) {
                if (only) break;
                bool is_reached = block_dominates(block, exit);
                ssa_write(&ssa, variable, exit,
                          is_reached ? exit_phi(pass, exit, value)
                                     : value_undefined(pass->function, value_type(value)));
            }
            FOR_EACH (OutsideUse, use, &outside)
                value_set_operand(use.user, use.index,
                                  only ? only : ssa_read(&ssa, variable, use_block(&use.user->operands[use.index])));
        }
    if (ssa.phis.count) ssa_finish(&ssa);
}

Location loop_location(const Loop *loop) {
    const Block *latch = loop_latch(loop);
    return (latch->successor_count == 2 ? latch : loop->header)->last->location;
}

static uint32_t value_size(const Value *value) {
    if (opcode_has(value_opcode(value), IS_EXPENSIVE)) return EXPENSIVE_SIZE;
    /* Assembly with many operands, such as a matrix product, is several instructions. */
    if (value_is(value, OP_ASSEMBLY)) return 1 + value->operand_count / 2;
    return value_is(value, OP_CALL) ? CALL_SIZE : !value_is(value, OP_EXTRACT);
}

uint32_t blocks_size(const BlockList *blocks) {
    uint32_t size = 0;
    FOR_EACH (Block *, block, blocks)
        for (const Value *value = block_first_after_phis(block); value; value = value->next) size += value_size(value);
    return size;
}

LoopContents loop_contents(const Loop *loop) {
    LoopContents contents = {.size = blocks_size(&loop->blocks)};
    FOR_EACH (Block *, block, &loop->blocks) {
        contents.exit_count += loop_exit_of(loop, block) != NULL;
        for (uint32_t i = 0; i < block->successor_count; i++) {
            const Block *next = block->successors[i];
            contents.is_tangled |=
                next->index <= block->index && loop_contains(loop, next) && !block_dominates(next, block);
        }
        FOR_EACH_VALUE (value, block) contents.properties |= value_properties(value);
    }
    return contents;
}

bool loop_always_runs(const Loop *loop, const Block *block) {
    if (!block_dominates(block, loop_latch(loop))) return false;
    FOR_EACH (Block *, earlier, &loop->blocks) {
        if (earlier == block) break;
        if (loop_exit_of(loop, earlier)) return false;
    }
    return true;
}

void mark_nest_changed(Pass *pass, Map *changed, const Loop *loop) {
    for (; loop && !map_get_pointer(changed, loop); loop = loop->parent)
        map_put_pointer(pass->arena, changed, loop, loop);
}
