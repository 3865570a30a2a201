/* Proves an allocation right without running it.
 *
 * Each block claims what its registers and stack slots hold on entry: its `entry` list, its phis, and the slots of
 * its spilled live values. Assuming only those claims, the checker follows which value each location holds through
 * the block's moves, spills and calls, and demands that
 *   - every use finds its value, in a register of its file, with vectors aligned and consecutive;
 *   - a tied use is in the register of its definition;
 *   - at the block's end, the claims of each successor hold, a phi standing for its operand on that edge.
 * The entry block may claim nothing, so by induction the claims hold on every path. Nothing that the allocator says
 * is trusted: a false claim fails at some edge, and a missing one at some use. */
#include "codegen/regalloc/regalloc.h"

/* What was written in another block is unknown. */
typedef struct Content {
    Virtual value;
    const CodeBlock *block;
} Content;

typedef struct Checker {
    Code *code;
    const RegisterSet *registers;
    const CodeBlock *block;
    Content *contents; /* registers, then stack slots */
} Checker;

static void require(const Checker *checker, bool condition, Virtual value, const char *fault) {
    if (!condition)
        fail_internal(checker->code->context, 0, "value %u in block %u %s", value, checker->block->index, fault);
}

static uint32_t slot_location(const Checker *checker, uint32_t slot) {
    require(checker, slot < checker->code->stack_slot_count, 0, "is outside the frame");
    return MAX_PLACES + slot;
}

static Virtual read_location(const Checker *checker, uint32_t location) {
    return checker->contents[location].block == checker->block ? checker->contents[location].value : 0;
}

static void write_location(Checker *checker, uint32_t location, Virtual value) {
    checker->contents[location] = (Content){value, checker->block};
}

static uint32_t register_location(const Checker *checker, Virtual value, Place place) {
    RegisterFile file = checker->registers->files[value_info(checker->code, value)->file];
    bool is_usable = place >= file.first && place < file.first + file.count && place != checker->registers->reserved;
    require(checker, is_usable, value, "is outside its register file");
    return place;
}

static uint32_t location_of(const Checker *checker, const Reference *reference) {
    return register_location(checker, reference->value, reference->place);
}

/* Assumes a claim, or checks it. */
static void claim(Checker *checker, bool assumes, uint32_t location, Virtual value) {
    if (assumes)
        write_location(checker, location, value);
    else
        require(checker, !value || read_location(checker, location) == value, value, "is misplaced at an edge");
}

static void visit_claims(Checker *checker, const CodeBlock *block, bool assumes) {
    FOR_EACH (Residence, residence, &block->entry)
        claim(checker, assumes, register_location(checker, residence.value, residence.place), residence.value);
    FOR_EACH (Virtual, value, &block->live_in) {
        const VirtualInfo *info = value_info(checker->code, value);
        if (info->is_spilled) claim(checker, assumes, slot_location(checker, info->stack_slot), value);
    }
    FOR_EACH (Node *, phi, &block->phis) {
        const Reference *result = phi->references;
        uint32_t location = result->place == NO_PLACE
                                ? slot_location(checker, value_info(checker->code, result->value)->stack_slot)
                                : location_of(checker, result);
        claim(checker, assumes, location, assumes ? result->value : node_uses(phi)[checker->block->edge].value);
    }
}

static void check_vectors(const Checker *checker, const Node *node) {
    for (const Reference *first = node->references; first < node_uses(node) + node->use_count; first++)
        for (unsigned i = 0; i < first->width; i++)
            require(checker, first->place % first->width == 0 && first[i].place == first->place + i, first[i].value,
                    "is out of line in its vector");
}

static void run_instruction(Checker *checker, const Node *node) {
    check_vectors(checker, node);
    FOR_EACH_OPERAND (use, node) {
        require(checker, read_location(checker, location_of(checker, use)) == use->value, use->value,
                "is not where it is used");
        require(checker, !use->is_tied || use->place == node->references[use - tied_uses(node)].place, use->value,
                "has come untied");
    }
    for (unsigned file = 0; file < FILE_COUNT; file++)
        for (unsigned i = 0; i < node->clobbers[file] && i < checker->registers->files[file].count; i++)
            write_location(checker, checker->registers->files[file].first + i, 0);
    FOR_EACH_DEFINITION (definition, node) write_location(checker, location_of(checker, definition), definition->value);
}

static void run_node(Checker *checker, const Node *node) {
    const Reference *first = node->references;
    switch ((NodeKind)node->kind) {
    case NODE_MOVE:
    case NODE_SWAP: {
        uint32_t to = location_of(checker, first), from = location_of(checker, first + 1);
        Virtual old = read_location(checker, to);
        write_location(checker, to, read_location(checker, from));
        if (node->kind == NODE_SWAP) write_location(checker, from, old);
        break;
    }
    case NODE_SPILL:
        write_location(checker, slot_location(checker, node->stack_slot),
                       read_location(checker, location_of(checker, first)));
        break;
    case NODE_RELOAD:
        write_location(checker, location_of(checker, first),
                       read_location(checker, slot_location(checker, node->stack_slot)));
        break;
    case NODE_REMAKE:
        require(checker, !value_info(checker->code, first->value)->definition->use_count, first->value,
                "cannot be remade");
        write_location(checker, location_of(checker, first), first->value);
        break;
    default: run_instruction(checker, node);
    }
}

void check_allocation(Code *code, const RegisterSet *registers) {
    Checker checker = {.code = code, .registers = registers, .block = code->blocks.items[0]};
    checker.contents = NEW_ARRAY(code->arena, Content, MAX_PLACES + code->stack_slot_count);
    require(&checker, !checker.block->entry.count && !checker.block->live_in.count, 0, "is used before its definition");
    FOR_EACH (CodeBlock *, block, &code->blocks) {
        checker.block = block;
        visit_claims(&checker, block, true);
        FOR_EACH (Node *, node, &block->nodes) run_node(&checker, node);
        for (uint32_t i = 0; i < block->successor_count; i++) visit_claims(&checker, block->successors[i], false);
    }
}
