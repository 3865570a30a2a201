/* An unrolled loop may read dozens of invariants that are all a few steps from one word: i + 1, i + 2 and so on. Kept
 * in registers they would cost resident warps, or spill, so they are computed again where they are used. */
#include "codegen/sm90/flow/flow.h"

#include "ir/analysis/flow/loops.h"
#include "ir/builder.h"
#include "support/map.h"

enum { MOST_STEPS = 4, MANY_REGISTERS = 48 };

typedef struct Sinker {
    Builder builder;
    Arena *arena;
    const Loop *loop;
    Map copies; /* the latest of each step */
} Sinker;

/* One instruction on a word and a constant, outside the loop. */
static bool is_step(const Loop *loop, const Value *value) {
    if (!value->block || loop_contains(loop, value->block) || value_type(value) != IR_I32) return false;
    switch (value_opcode(value)) {
    case OP_ADD:
    case OP_MUL:
    case OP_AND:
    case OP_OR:
    case OP_XOR:
    case OP_SHL:
    case OP_SHR_S:
    case OP_SHR_U: return value_is(operand(value, 1), OP_CONSTANT);
    default: return false;
    }
}

static bool is_new(Arena *arena, Map *seen, const Value *value) {
    if (map_get_pointer(seen, value)) return false;
    map_put_pointer(arena, seen, value, seen);
    return true;
}

static int registers_saved(const Loop *loop, Arena *arena) {
    Map steps = {0}, roots = {0};
    int saved = 0;
    FOR_EACH (Block *, block, &loop->blocks)
        for (Value *user = block_first_after_phis(block); block->loop == loop && user; user = user->next)
            for (uint32_t i = 0; i < user->operand_count; i++) {
                const Value *value = operand(user, i);
                if (!is_step(loop, value) || !is_new(arena, &steps, value)) continue;
                for (unsigned depth = 0; depth < MOST_STEPS && is_step(loop, value); depth++) value = operand(value, 0);
                saved += !is_new(arena, &roots, value);
            }
    return saved;
}

static Value *computed_here(Sinker *sinker, Value *value, unsigned depth) {
    if (!depth || !is_step(sinker->loop, value)) return value;
    Value *copy = map_get_pointer(&sinker->copies, value);
    if (copy && copy->block == sinker->builder.block) return copy;
    Value *operands[] = {computed_here(sinker, operand(value, 0), depth - 1), operand(value, 1)};
    copy = build_copy_of(&sinker->builder, value, operands);
    map_put_pointer(sinker->arena, &sinker->copies, value, copy);
    return copy;
}

void sink_invariants(Function *function, Arena *arena) {
    LoopList loops = function_find_loops(function, arena);
    Sinker sinker = {.arena = arena};
    builder_initialize(&sinker.builder, function, arena);
    sinker.builder.simplifies = false;
    FOR_EACH (Loop *, loop, &loops) {
        if (registers_saved(loop, arena) < MANY_REGISTERS) continue;
        sinker.loop = loop;
        FOR_EACH (Block *, block, &loop->blocks)
            for (Value *user = block_first_after_phis(block); block->loop == loop && user; user = user->next) {
                builder_move(&sinker.builder, block, user);
                for (uint32_t i = 0; i < user->operand_count; i++)
                    value_set_operand(user, i, computed_here(&sinker, operand(user, i), MOST_STEPS));
            }
    }
}
