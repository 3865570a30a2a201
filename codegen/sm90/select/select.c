/* Instruction selection: the walk over a function's blocks, with their phis, branches and convergence barriers. */
#include "codegen/sm90/select/selector.h"

enum { COLD_WEIGHT = 1, PLAIN_WEIGHT = 16, LOOP_WEIGHT_SHIFT = 3, HEAVIEST_DEPTH = 3 };

static void make_phis(Selector *selector, const Block *block) {
    FOR_EACH_PHI (phi, block) {
        Words *words = &selector->words[phi->id];
        *words = value_type(phi) == IR_PREDICATE ? one_word(fresh_predicate(selector))
                                                 : split(selector, fresh_register(selector, 1 + is_wide(phi)));
        for (unsigned i = 0; i <= is_wide(phi); i++) {
            Node *node = node_new(selector->code, NODE_PHI, 1, phi->operand_count);
            node->references[0] = (Reference){.value = i ? words->high.value : words->low.value, .width = 1};
            node_define(selector->code, node, selector->blocks[block->index]);
            vector_push(selector->arena, &selector->blocks[block->index]->phis, node);
        }
    }
}

static void link_block(Selector *selector, const Block *block) {
    CodeBlock **blocks = selector->blocks, *own = blocks[block->index];
    FOR_EACH (Block *, predecessor, &block->predecessors) {
        blocks[predecessor->index]->edge = predecessor_index;
        vector_push(selector->arena, &own->predecessors, blocks[predecessor->index]);
    }
    own->successor_count = block->successor_count;
    for (uint32_t i = 0; i < block->successor_count; i++) own->successors[i] = blocks[block->successors[i]->index];
    own->loop = block->loop ? blocks[block->loop->header->index] : NULL;
    for (const Loop *loop = block->loop; loop; loop = loop->parent) blocks[loop->header->index]->loop_last = own;
    uint32_t depth = block_loop_depth(block) < HEAVIEST_DEPTH ? block_loop_depth(block) : HEAVIEST_DEPTH;
    own->is_cold = block->dominator && (block->is_cold || (blocks[block->dominator->index]->is_cold));
    own->weight = own->is_cold ? COLD_WEIGHT : PLAIN_WEIGHT << LOOP_WEIGHT_SHIFT * depth;
}

static void make_blocks(Selector *selector) {
    const BlockList *order = &selector->routine->convergence->order;
    CodeBlock *blocks = NEW_ARRAY(selector->arena, CodeBlock, order->count);
    vector_reserve(selector->arena, &selector->code->blocks, order->count);
    uint32_t total = 0;
    FOR_EACH (Block *, block, order) {
        uint32_t count = 0;
        for (const Value *value = block->first; value; value = value->next) count++;
        vector_reserve(selector->arena, &blocks[block_index].nodes, count + count / 2);
        total += count;
        blocks[block_index].index = block_index;
        selector->blocks[block->index] = &blocks[block_index];
        vector_push(selector->arena, &selector->code->blocks, &blocks[block_index]);
    }
    vector_reserve(selector->arena, &selector->code->values, total + total / 2);
    FOR_EACH (Block *, block, order) {
        link_block(selector, block);
        make_phis(selector, block);
    }
}

static void feed_phis(Selector *selector, const Block *successor) {
    Node **node = selector->blocks[successor->index]->phis.items;
    uint32_t edge = selector->block->edge;
    FOR_EACH_PHI (phi, successor) {
        Value *input = operand(phi, edge);
        Words words = words_of(selector, input);
        for (unsigned i = 0; i <= is_wide(phi); i++, node++)
            if (!value_is(input, OP_UNDEFINED))
                node_uses(*node)[edge].value = as_virtual(selector, i ? words.high : words.low);
    }
}

/* A jump is no instruction yet, and a branch has no target: the layout decides those. */
static void select_terminator(Selector *selector, const Value *value) {
    if (value_is(value, OP_JUMP)) {
        feed_phis(selector, value->block->successors[0]);
    } else if (value_is(value, OP_BRANCH)) {
        PERFORM(selector, SM_BRA, .guard = operand_word(selector, value, 0));
    } else if (value_is(value, OP_RETURN) && !selector->function->is_kernel) {
        select_return(selector, value);
    } else {
        if (value_is(value, OP_TRAP)) PERFORM(selector, SM_TRAP, .sources = {sm_immediate(1)});
        PERFORM(selector, SM_EXIT, );
    }
}

/* opcodes.def lists the operations family by family. */
static Words select_value(Selector *selector, Value *value) {
    Opcode opcode = value_opcode(value);
    if (opcode <= OP_EXTRACT || (opcode == OP_ASSEMBLY && is_empty_assembly(value))) return selector->words[value->id];
    if (opcode_has(opcode, IS_EXPENSIVE) || opcode == OP_COPY || opcode == OP_FILL || opcode > OP_CALL)
        fail_internal(selector->code->context, value->location, "'%s' has not been expanded",
                      opcode_table[opcode].mnemonic);
    if (selector->words[value->id].low.kind) return selector->words[value->id]; /* an earlier value has given it */
    if (opcode == OP_SELECT) return select_choice(selector, value);
    if (opcode <= OP_POINTER_ADD) return select_arithmetic(selector, value);
    if (opcode <= OP_XOR) return select_logic(selector, value);
    if (opcode <= OP_REVERSE_BITS) return select_bits(selector, value);
    if (opcode <= OP_FUNORDERED) return select_comparison(selector, value);
    if (opcode <= OP_TANH_APPROX) return select_float(selector, value);
    if (opcode <= OP_FROM_HALF) return select_half(selector, value);
    if (opcode <= OP_BITCAST) return select_bits(selector, value);
    if (opcode <= OP_U_TO_FLOAT) return select_conversion(selector, value);
    if (opcode <= OP_IS_IN_SPACE) return select_window(selector, value);
    if (opcode <= OP_GLOBAL_TIMER) return select_position(selector, value);
    if (opcode_has(opcode, IS_ACCESS)) return select_access(selector, value);
    if (opcode == OP_CALL) return select_call(selector, value);
    if (opcode == OP_FENCE)
        select_fence(selector, value->operation.ordering == ORDER_SEQUENTIAL ? FN_SEQUENTIAL : FN_ACQUIRE_RELEASE,
                     value->operation.scope, true);
    else if (opcode == OP_SLEEP)
        PERFORM(selector, SM_NANOSLEEP, .sources = {operand_word(selector, value, 0)});
    else
        return select_collective(selector, value);
    return (Words){0};
}

/* The last value that has a word says whether it is uniform: a guarded load shares its words with a later select. */
static void describe_word(Selector *selector, MachineOperand word, const Value *value) {
    if (!(word.flags & SM_VIRTUAL)) return;
    VirtualInfo *info = value_info(selector->code, word.value);
    if (!info->variable) info->variable = value->variable;
    if (word.kind == SM_REGISTER && selector->is_whole && info->block == selector->block)
        info->is_uniform = !value_is_divergent(&selector->routine->convergence->uniformity, value);
}

/* A variable that is declared `register` is read from its constant bank once, and kept. */
static void keep_in_register(Selector *selector, MachineOperand *word) {
    if (word->kind == SM_CONSTANT) *word = COMPUTE(selector, SM_MOV, .sources = {*word});
}

static void describe_value(Selector *selector, const Value *value) {
    if (value->variable && value->variable->is_register) {
        keep_in_register(selector, &selector->words[value->id].low);
        keep_in_register(selector, &selector->words[value->id].high);
    }
    describe_word(selector, selector->words[value->id].low, value);
    describe_word(selector, selector->words[value->id].high, value);
}

/* `labels` holds the label that follows the next join of each barrier. */
static void select_block(Selector *selector, const Block *block, uint32_t *labels) {
    BlockConvergence convergence = selector->routine->convergence->blocks[block->index];
    selector->block = selector->blocks[block->index];
    bool hoists = block->loop && !selector->block->is_cold;
    selector->constant_block = hoists ? selector->blocks[preheader_of(block->loop)->index] : selector->block;
    selector->is_whole = convergence.is_whole;
    selector->synchronized_mask = NULL;
    if (block->first->location) selector->location = block->first->location;
    if (!block->predecessors.count) {
        select_entry(selector);
        FOR_EACH (Value *, parameter, &selector->function->parameters) describe_value(selector, parameter);
    }
    for (unsigned rest = convergence.breaks; rest; rest &= rest - 1)
        PERFORM(selector, SM_BREAK, .sources = {sm_barrier(__builtin_ctz(rest))});
    if (convergence.waits) {
        PERFORM(selector, SM_BSYNC, .sources = {sm_barrier(__builtin_ctz(convergence.waits))});
        PERFORM(selector, SM_LABEL, .sources = {sm_target(labels[__builtin_ctz(convergence.waits)])});
    }
    if (convergence.yields) PERFORM(selector, SM_YIELD, );
    for (Value *value = block->first; value != block->last; value = value->next) {
        if (value->location) selector->location = value->location;
        if (!value->uses && opcode_has(value_opcode(value), IS_PURE)) continue;
        selector->words[value->id] = select_value(selector, value);
        describe_value(selector, value);
    }
    if (block->last->location) selector->location = block->last->location;
    for (unsigned rest = convergence.opens; rest; rest &= rest - 1) {
        unsigned barrier = __builtin_ctz(rest);
        labels[barrier] = fresh_label(selector);
        PERFORM(selector, SM_BSSY, .sources = {sm_target(labels[barrier]), sm_barrier(barrier)});
    }
    select_terminator(selector, block->last);
}

void select_routine(Routine *routine, const Placement *placement, Context *context) {
    Arena *arena = &context->scratch;
    Function *function = routine->function;
    code_initialize(&routine->code, context, arena);
    Selector selector = {.routine = routine,
                         .placement = placement,
                         .function = function,
                         .code = &routine->code,
                         .arena = arena,
                         .words = NEW_ARRAY(arena, Words, function->value_count),
                         .slot_offsets = NEW_ARRAY(arena, uint32_t, function->slots.count ? function->value_count : 0),
                         .blocks = NEW_ARRAY(arena, CodeBlock *, function->blocks.count),
                         .location = function->location};
    make_blocks(&selector);
    uint32_t labels[SM_BARRIER_COUNT];
    FOR_EACH (Block *, block, &routine->convergence->order) select_block(&selector, block, labels);
    code_remove_dead(&routine->code);
}
