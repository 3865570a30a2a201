/* Reverse postorder, and dominators by Cooper, Harvey and Kennedy, "A Simple, Fast Dominance Algorithm".
 * Post-dominators are the same computation with the edges turned round and an exit that follows every last block. */
#include "ir/analysis/flow/dominance.h"

typedef struct Edges {
    Block *const *items;
    uint32_t count;
} Edges;

static Edges edges_of(const Block *block, bool outgoing) {
    return outgoing ? (Edges){block->successors, block->successor_count}
                    : (Edges){block->predecessors.items, block->predecessors.count};
}

typedef struct Visit {
    Block *block;
    uint32_t remaining;
} Visit;

/* Postorder numbers start at 1, so that 0 is "not reached". */
typedef struct Search {
    bool forward;
    uint32_t *number; /* by block index */
    Block **order;    /* by number */
    uint32_t count;
    Visit *stack;
} Search;

static Search search_new(const Function *function, Arena *arena, bool forward) {
    size_t size = function->blocks.count + 2;
    return (Search){forward, NEW_ARRAY(arena, uint32_t, size), arena_reserve(arena, size * sizeof(Block *)), 0,
                    arena_reserve(arena, size * sizeof(Visit))};
}

static void search_from(Search *search, Block *root) {
    uint32_t depth = 0;
    search->number[root->index] = UINT32_MAX;
    search->stack[depth++] = (Visit){root, edges_of(root, search->forward).count};
    while (depth) {
        Visit *top = &search->stack[depth - 1];
        if (!top->remaining) {
            search->order[search->number[top->block->index] = ++search->count] = top->block;
            depth--;
            continue;
        }
        Block *next = edges_of(top->block, search->forward).items[--top->remaining];
        if (search->number[next->index]) continue;
        search->number[next->index] = UINT32_MAX;
        search->stack[depth++] = (Visit){next, edges_of(next, search->forward).count};
    }
}

static void discard_block(Block *block) {
    block_drop_terminator(block);
    FOR_EACH_VALUE (value, block) {
        if (value->uses) value_replace_uses(value, value_undefined(block->function, value_type(value)));
        value_remove(value);
    }
}

void function_order_blocks(Function *function) {
    if (function->is_ordered) return;
    Arena *scratch = &function->module->context->scratch;
    ArenaMark mark = arena_mark(scratch);
    Search search = search_new(function, scratch, true);
    search_from(&search, function_entry(function));
    FOR_EACH (Block *, block, &function->blocks) {
        if (!search.number[block->index]) discard_block(block);
    }
    function->blocks.count = search.count;
    for (uint32_t i = 0; i < search.count; i++) (function->blocks.items[i] = search.order[search.count - i])->index = i;
    function->is_ordered = true;
    arena_rewind(scratch, mark);
}

static uint32_t intersect(const uint32_t *parent, uint32_t a, uint32_t b) {
    while (a != b) {
        if (a < b)
            a = parent[a];
        else
            b = parent[b];
    }
    return a;
}

/* Each block's parent in the tree, by postorder number. The root is an added node, numbered last, that leads to every
 * block with no incoming edge. */
static uint32_t *find_parents(const Search *search, Arena *arena) {
    uint32_t root = search->count + 1, *parent = NEW_ARRAY(arena, uint32_t, root + 1);
    parent[root] = root;
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t node = search->count; node > 0; node--) {
            Edges incoming = edges_of(search->order[node], !search->forward);
            uint32_t found = incoming.count ? 0 : root;
            /* Latest first: many exits from one long chain then cost one walk up it. */
            while (incoming.count) {
                uint32_t other = search->number[incoming.items[--incoming.count]->index];
                if (other && parent[other]) found = found ? intersect(parent, found, other) : other;
            }
            changed |= parent[node] != found;
            parent[node] = found;
        }
    }
    return parent;
}

/* A subtree takes the numbers from its root's `tree_enter` to its root's `tree_leave`. */
static void link_tree(const Function *function) {
    FOR_EACH (Block *, block, &function->blocks) {
        block->first_dominated = block->next_dominated = NULL;
        block->tree_enter = block->tree_leave = 0;
    }
    for (uint32_t i = function->blocks.count; i-- > 1;) {
        Block *block = function->blocks.items[i];
        block->next_dominated = block->dominator->first_dominated;
        block->dominator->first_dominated = block;
        block->dominator->tree_leave += block->tree_leave + 1; /* for now, the count of descendants */
    }
    FOR_EACH (Block *, block, &function->blocks) {
        uint32_t next = block->tree_enter + 1;
        for (Block *child = block->first_dominated; child; child = child->next_dominated) {
            child->tree_enter = next;
            next += child->tree_leave + 1;
        }
        block->tree_leave += block->tree_enter;
    }
}

void function_find_dominators(Function *function) {
    if (function->has_dominators) return;
    function_order_blocks(function);
    Arena *scratch = &function->module->context->scratch;
    ArenaMark mark = arena_mark(scratch);
    Search search = search_new(function, scratch, true);
    search.count = function->blocks.count;
    FOR_EACH (Block *, block, &function->blocks)
        search.order[search.number[block_index] = search.count - block_index] = block;
    search.order[search.count + 1] = NULL;
    const uint32_t *parent = find_parents(&search, scratch);
    FOR_EACH (Block *, block, &function->blocks) block->dominator = search.order[parent[search.number[block_index]]];
    link_tree(function);
    function->has_dominators = true;
    arena_rewind(scratch, mark);
}

Block *common_dominator(Block *a, Block *b) {
    while (!block_dominates(a, b)) a = a->dominator;
    return a;
}

Block *next_in_dominator_tree(const Block *block) {
    if (block->first_dominated) return block->first_dominated;
    while (block && !block->next_dominated) block = block->dominator;
    return block ? block->next_dominated : NULL;
}

static Block **list_parents(const Function *function, Search *search, Arena *arena) {
    search->order[search->count + 1] = NULL;
    const uint32_t *parent = find_parents(search, arena);
    Block **parents = NEW_ARRAY(arena, Block *, function->blocks.count);
    for (uint32_t node = 1; node <= search->count; node++)
        parents[search->order[node]->index] = search->order[parent[node]];
    return parents;
}

Block **function_list_dominators(const Function *function, Arena *arena) {
    Search search = search_new(function, arena, true);
    search_from(&search, function_entry(function));
    return list_parents(function, &search, arena);
}

Block **function_find_post_dominators(Function *function, Arena *arena) {
    function_order_blocks(function);
    Search search = search_new(function, arena, false);
    FOR_EACH (Block *, block, &function->blocks) {
        if (!block->successor_count) search_from(&search, block);
    }
    return list_parents(function, &search, arena);
}
