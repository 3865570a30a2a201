/* Makes control flow reducible. The edges into all the entries of a cycle go to one new header instead, with a number
 * that says which entry they meant, and a chain of tests leads on from there. Nothing is copied. Every entry could be
 * reached without passing through the cycle, so no block loses a dominator and only the entries' phis have to move. */
#include "codegen/ptx/prepare/prepare.h"
#include "ir/analysis/flow/dominance.h"
#include "ir/builder.h"

enum { MOST_DEPTH = 128 }; /* each level of nesting takes a walk over all the blocks */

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

/* No entry's phis are live on the way to another entry, so the entries share the header's. */
typedef struct Header {
    Block *block;
    Value *choice;                 /* the number of the entry that was meant */
    ValueList stand_ins[IR_TUPLE]; /* by type: as many as any one entry has phis */
} Header;

static Header new_header(const BlockList *entries, Arena *arena) {
    Header header = {.block = block_new(entries->items[0]->function, "entries")};
    header.choice = block_add_phi(header.block, IR_I32);
    FOR_EACH (Block *, entry, entries) {
        uint32_t taken[IR_TUPLE] = {0};
        FOR_EACH_PHI (phi, entry) {
            ValueType type = value_type(phi);
            if (++taken[type] > header.stand_ins[type].count)
                vector_push(arena, &header.stand_ins[type], block_add_phi(header.block, type));
        }
    }
    return header;
}

static void pass_operands(const Header *header, const Block *entry, uint32_t edge) {
    Function *function = entry->function;
    uint32_t taken[IR_TUPLE] = {0};
    FOR_EACH_PHI (phi, entry) {
        ValueType type = value_type(phi);
        value_append_operand(function, header->stand_ins[type].items[taken[type]++], operand(phi, edge));
    }
    for (ValueType type = 0; type < IR_TUPLE; type++)
        while (taken[type] < header->stand_ins[type].count)
            value_append_operand(function, header->stand_ins[type].items[taken[type]++],
                                 value_undefined(function, type));
}

static void divert_edges(const Header *header, Block *entry, uint32_t number) {
    Function *function = entry->function;
    while (entry->predecessors.count) {
        uint32_t edge = entry->predecessors.count - 1;
        Block *from = entry->predecessors.items[edge];
        if (from->successor_count == 2) from = block_split_edge(from, from->successors[0] != entry);
        value_append_operand(function, header->choice, value_constant(function, IR_I32, number));
        pass_operands(header, entry, edge);
        block_redirect_edge(from, 0, header->block);
    }
}

static void replace_phis(const Header *header, Block *entry) {
    uint32_t taken[IR_TUPLE] = {0};
    while (value_is(entry->first, OP_PHI)) {
        ValueType type = value_type(entry->first);
        value_replace(entry->first, header->stand_ins[type].items[taken[type]++]);
    }
}

static void join_entries(const BlockList *entries, Arena *arena) {
    Header header = new_header(entries, arena);
    FOR_EACH (Block *, entry, entries) divert_edges(&header, entry, entry_index);
    FOR_EACH (Block *, entry, entries) replace_phis(&header, entry);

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
    ArenaMark mark = arena_mark(arena);
    Search search = {arena, NEW_ARRAY(arena, const Block *, function->blocks.count),
                     NEW_ARRAY(arena, const Block *, function->blocks.count)};
    VECTOR(BlockList) tangles = {0};
    FOR_EACH (Block *, block, &function->blocks)
        if (!search.cycles[block->index] && starts_tangled_cycle(block))
            vector_push(arena, &tangles, find_entries(&search, block));
    FOR_EACH (BlockList, entries, &tangles) join_entries(&entries, arena);
    arena_rewind(arena, mark);
    return tangles.count;
}

void untangle_cycles(Function *function, Arena *arena) {
    for (unsigned depth = 1; untangle_outermost(function, arena); depth++)
        if (depth > MOST_DEPTH)
            fail(function->module->context, function->location,
                 "'%s' nests loops with several entries too deeply; the limit is %d", function->name->text, MOST_DEPTH);
}
