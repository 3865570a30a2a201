/* Makes control flow reducible. The edges into all the entries of a cycle go to one new header instead, with a number
 * that says which entry they meant, and a chain of tests leads on from there. Nothing is copied. Every entry could be
 * reached without passing through the cycle, so no block loses a dominator and only the entries' phis have to move. */
#include "codegen/ptx/prepare/prepare.h"
#include "ir/analysis/flow/dominance.h"
#include "ir/builder.h"

typedef struct Search {
    Arena *arena;
    const Block **reaches; /* by block index: the latest first block of a cycle that it was found to lead to */
    const Block **cycles;  /* by block index: the first block of the tangled cycle that holds it */
} Search;

static bool starts_tangled_cycle(const Block *block) {
    FOR_EACH (Block *, predecessor, &block->predecessors)
        if (predecessor->index >= block->index && !block_dominates(block, predecessor)) return true;
    return false;
}

static void mark_ways_to(Search *search, Block *first) {
    BlockList found = {0};
    vector_push(search->arena, &found, first);
    FOR_EACH (Block *, block, &found)
        FOR_EACH (Block *, predecessor, &block->predecessors) {
            if (predecessor->index <= first->index || search->reaches[predecessor->index] == first) continue;
            search->reaches[predecessor->index] = first;
            vector_push(search->arena, &found, predecessor);
        }
}

/* The cycle is the later blocks that both lead to its first one and are reached from there. */
static BlockList find_entries(Search *search, Block *first) {
    mark_ways_to(search, first);
    BlockList cycle = {0}, entries = {0};
    search->cycles[first->index] = first;
    vector_push(search->arena, &cycle, first);
    FOR_EACH (Block *, block, &cycle)
        for (uint32_t i = 0; i < block->successor_count; i++) {
            Block *next = block->successors[i];
            if (search->reaches[next->index] != first || search->cycles[next->index]) continue;
            search->cycles[next->index] = first;
            vector_push(search->arena, &cycle, next);
        }
    FOR_EACH (Block *, block, &cycle) {
        bool is_entry = false;
        FOR_EACH (Block *, predecessor, &block->predecessors) is_entry |= search->cycles[predecessor->index] != first;
        if (is_entry) vector_push(search->arena, &entries, block);
    }
    return entries;
}

typedef struct Header {
    Block *block;
    Value *choice;             /* the number of the entry that was meant */
    ValueList phis, stand_ins; /* those of the entries, and one of the header's for each */
} Header;

static Header new_header(const BlockList *entries, Arena *arena) {
    Header header = {.block = block_new(entries->items[0]->function, "entries")};
    header.choice = block_add_phi(header.block, IR_I32);
    FOR_EACH (Block *, entry, entries)
        FOR_EACH_PHI (phi, entry) {
            vector_push(arena, &header.phis, phi);
            vector_push(arena, &header.stand_ins, block_add_phi(header.block, value_type(phi)));
        }
    return header;
}

static void divert_edges(Header *header, Block *entry, uint32_t number) {
    Function *function = entry->function;
    while (entry->predecessors.count) {
        uint32_t edge = entry->predecessors.count - 1;
        Block *from = entry->predecessors.items[edge];
        if (from->successor_count == 2) from = block_split_edge(from, from->successors[0] != entry);
        value_append_operand(function, header->choice, value_constant(function, IR_I32, number));
        FOR_EACH (Value *, phi, &header->phis)
            value_append_operand(function, header->stand_ins.items[phi_index],
                                 phi->block == entry ? operand(phi, edge) : value_undefined(function, value_type(phi)));
        block_redirect_edge(from, 0, header->block);
    }
}

static void join_entries(const BlockList *entries, Arena *arena) {
    Header header = new_header(entries, arena);
    FOR_EACH (Block *, entry, entries) divert_edges(&header, entry, entry_index);
    FOR_EACH (Value *, phi, &header.phis) value_replace(phi, header.stand_ins.items[phi_index]);

    Builder builder;
    builder_initialize(&builder, header.block->function, arena);
    builder.simplifies = false;
    builder.location = entries->items[0]->last->location;
    Block *test = header.block;
    for (uint32_t i = 0; i + 1 < entries->count; i++) {
        Block *next = i + 2 == entries->count ? entries->items[i + 1] : block_new(builder.function, NULL);
        builder_move(&builder, test, NULL);
        build_branch(&builder, build_with_constant(&builder, OP_EQ, header.choice, i), entries->items[i], next);
        test = next;
    }
}

/* Returns whether there were any. All are found before an edge changes. */
static bool untangle_outermost(Function *function, Arena *arena) {
    function_find_dominators(function);
    Search search = {arena, NEW_ARRAY(arena, const Block *, function->blocks.count),
                     NEW_ARRAY(arena, const Block *, function->blocks.count)};
    VECTOR(BlockList) tangles = {0};
    FOR_EACH (Block *, block, &function->blocks)
        if (!search.cycles[block->index] && starts_tangled_cycle(block))
            vector_push(arena, &tangles, find_entries(&search, block));
    FOR_EACH (BlockList, entries, &tangles) join_entries(&entries, arena);
    return tangles.count;
}

void untangle_cycles(Function *function, Arena *arena) {
    while (untangle_outermost(function, arena)) continue;
}
