/* Nests the blocks into ifs and loops by their dominator tree (Ramsey, "Beyond Relooper"). A block with one way in is
 * written where it is reached. Any other follows the block that dominates it, or the loop that it is the way out of,
 * and is reached by goto; tidy.c then removes those gotos that C has a better word for. */
#include "codegen/cuda/printer.h"
#include "ir/analysis/flow/dominance.h"
#include "ir/analysis/flow/loops.h"

typedef struct Edge {
    const Block *from, *to;
} Edge;

typedef struct Node {
    Condition condition;
    Edge edges[2];
    uint32_t entry_count; /* the edges into it, but for those of its own loop */
    const Block *owner;   /* itself, or the block whose condition has absorbed it */
    bool is_labelled;
    BlockList followers, loop_followers;
} Node;

typedef struct Structurer {
    Printer *printer;
    Node *nodes; /* by a block's index */
} Structurer;

static bool is_header(const Block *block) {
    return block->loop && block->loop->header == block;
}

static void describe_block(Structurer *structurer, const Block *block) {
    Printer *printer = structurer->printer;
    Node *node = &structurer->nodes[block->index];
    node->owner = block;
    FOR_EACH (Block *, predecessor, &block->predecessors) node->entry_count += !block_dominates(block, predecessor);
    for (uint32_t i = 0; i < block->successor_count; i++) node->edges[i] = (Edge){block, block->successors[i]};
    if (block->successor_count < 2) return;
    node->condition.is_true = read_condition(printer, operand(block->last, 0), true);
    node->condition.is_false = read_condition(printer, operand(block->last, 0), false);
    node->condition.mentions = printer->mentions;
    printer->mentions = (LocalList){0};
}

static bool make_same_moves(const Printer *printer, Edge a, Edge b) {
    uint32_t first = block_predecessor_index(a.to, a.from), second = block_predecessor_index(b.to, b.from);
    FOR_EACH_PHI (phi, a.to)
        if (operand(phi, first) != operand(phi, second))
            return !edge_has_moves(printer, a.from, a.to) && !edge_has_moves(printer, b.from, b.to);
    return true;
}

/* Makes `a && b` of a branch to a block that only branches again, if both fail to the same place. */
static bool absorb_test(Structurer *structurer, const Block *block, unsigned side) {
    Printer *printer = structurer->printer;
    Node *node = &structurer->nodes[block->index];
    const Block *next = node->edges[side].to;
    Node *second = &structurer->nodes[next->index];
    Edge failure = node->edges[!side];
    unsigned second_side = second->edges[0].to == failure.to;
    if (next->successor_count != 2 || next->predecessors.count != 1 || next->loop != block->loop ||
        second->edges[!second_side].to != failure.to || value_is(next->first, OP_PHI) ||
        block_has_statements(printer, next) || !make_same_moves(printer, failure, second->edges[!second_side]))
        return false;
    Condition a = side ? negated(node->condition) : node->condition,
              b = second_side ? negated(second->condition) : second->condition;
    FOR_EACH (Local *, local, &b.mentions) vector_push(printer->arena, &a.mentions, local);
    node->condition = (Condition){binary(printer, a.is_true, "&&", b.is_true, a.is_true.type),
                                  binary(printer, a.is_false, "||", b.is_false, a.is_true.type), a.mentions};
    node->edges[0] = second->edges[second_side];
    node->edges[1] = failure;
    second->owner = block;
    structurer->nodes[failure.to->index].entry_count -= !block_dominates(failure.to, next);
    return true;
}

static const Block *owner_of(const Structurer *structurer, const Block *block) {
    while (structurer->nodes[block->index].owner != block) block = structurer->nodes[block->index].owner;
    return block;
}

/* The outermost loop that is left on the way from the block's dominator to it, or NULL. */
static const Loop *loop_left_for(const Block *block) {
    const Loop *left = NULL;
    for (const Loop *loop = block->dominator->loop; loop && !loop_contains(loop, block); loop = loop->parent)
        left = loop;
    return left;
}

static bool only_returns(const Printer *printer, const Block *block) {
    return !block->successor_count && !block_has_statements(printer, block);
}

static void add_follower(Structurer *structurer, Block *block, const Loop *left) {
    structurer->nodes[block->index].is_labelled = true;
    Node *leader = &structurer->nodes[(left ? left->header : owner_of(structurer, block->dominator))->index];
    vector_push(structurer->printer->arena, left ? &leader->loop_followers : &leader->followers, block);
}

/* After a loop comes the block where its exits meet or, if they never do, its last exit. The others stay inside. */
static void find_followers(Structurer *structurer) {
    const Printer *printer = structurer->printer;
    FOR_EACH (Block *, block, &printer->layout) {
        const Node *node = &structurer->nodes[block->index];
        if (node->entry_count > 1 && !only_returns(printer, block))
            add_follower(structurer, block, loop_left_for(block));
    }
    for (uint32_t i = printer->layout.count; i-- > 1;) {
        Block *block = printer->layout.items[i];
        const Loop *left = loop_left_for(block);
        const Node *node = &structurer->nodes[block->index];
        if (left && !structurer->nodes[left->header->index].loop_followers.count && node->entry_count == 1 &&
            node->owner == block &&
            (is_header(block->dominator) || block->dominator == vector_last(&left->latches) ||
             !only_returns(printer, block)))
            add_follower(structurer, block, left);
    }
}

static void add_block(Structurer *structurer, Sequence *sequence, const Block *block);

/* Whether the edge only sets variables to constants, which nothing on the other edge or in the test would notice. */
static bool can_move_early(const Structurer *structurer, const Node *node, unsigned side) {
    const Printer *printer = structurer->printer;
    Edge edge = node->edges[side], other = node->edges[!side];
    if (!structurer->nodes[edge.to->index].is_labelled || block_dominates(edge.to, edge.from) ||
        edge.from != other.from)
        return false;
    FOR_EACH_PHI (phi, edge.to) {
        const Value *source = operand(phi, block_predecessor_index(edge.to, edge.from));
        const Local *local = local_of(printer, phi);
        if (!value_is_floating(source) && local_of(printer, source) == local) continue;
        if (!value_is_floating(source) || group_is_live_into(printer->coalescing, phi, other.to)) return false;
        FOR_EACH (Local *, tested, &node->condition.mentions)
            if (tested == local) return false;
        FOR_EACH_PHI (rival, other.to)
            if (local_of(printer, operand(rival, block_predecessor_index(other.to, other.from))) == local) return false;
    }
    return true;
}

static void add_edge(Structurer *structurer, Sequence *sequence, Edge edge, bool has_moved) {
    if (!has_moved) add_edge_moves(structurer->printer, sequence, edge.from, edge.to);
    if (structurer->nodes[edge.to->index].is_labelled || block_dominates(edge.to, edge.from)) {
        Statement *jump = add_statement(structurer->printer, sequence, STATEMENT_GOTO, NULL);
        jump->block = edge.to;
    } else {
        add_block(structurer, sequence, edge.to);
    }
}

static void add_followers(Structurer *structurer, Sequence *sequence, const BlockList *followers) {
    FOR_EACH (Block *, follower, followers) add_block(structurer, sequence, follower);
}

static void add_contents(Structurer *structurer, Sequence *sequence, const Block *block) {
    Printer *printer = structurer->printer;
    const Node *node = &structurer->nodes[block->index];
    add_values(printer, sequence, block);
    if (block->successor_count == 2) {
        int early = can_move_early(structurer, node, 0) ? 0 : can_move_early(structurer, node, 1) ? 1 : -1;
        if (early >= 0) add_edge_moves(printer, sequence, node->edges[early].from, node->edges[early].to);
        Statement *branch = add_statement(printer, sequence, STATEMENT_IF, NULL);
        branch->condition = node->condition;
        branch->location = block->last->location;
        add_edge(structurer, &branch->body, node->edges[0], early == 0);
        add_edge(structurer, &branch->otherwise, node->edges[1], early == 1);
    } else if (block->successor_count) {
        add_edge(structurer, sequence, node->edges[0], false);
    } else {
        add_departure(printer, sequence, block->last);
    }
    add_followers(structurer, sequence, &node->followers);
}

static void add_block(Structurer *structurer, Sequence *sequence, const Block *block) {
    const Node *node = &structurer->nodes[block->index];
    if (node->is_labelled || is_header(block))
        add_statement(structurer->printer, sequence, STATEMENT_LABEL, NULL)->block = block;
    if (!is_header(block)) {
        add_contents(structurer, sequence, block);
        return;
    }
    Statement *loop = add_statement(structurer->printer, sequence, STATEMENT_LOOP, NULL);
    const Block *latch = vector_last(&block->loop->latches);
    loop->block = block;
    loop->location = (latch->successor_count == 2 ? latch : block)->last->location;
    add_contents(structurer, &loop->body, block);
    add_followers(structurer, sequence, &node->loop_followers);
}

Sequence structure_function(Printer *printer) {
    Structurer structurer = {printer, NEW_ARRAY(printer->arena, Node, printer->layout.count)};
    FOR_EACH (Block *, block, &printer->layout) describe_block(&structurer, block);
    for (uint32_t i = printer->layout.count; i--;) {
        const Block *block = printer->layout.items[i];
        while (block->successor_count == 2 &&
               (absorb_test(&structurer, block, 0) || absorb_test(&structurer, block, 1)))
            continue;
    }
    find_followers(&structurer);
    Sequence body = {0};
    add_block(&structurer, &body, function_entry(printer->function));
    return body;
}
