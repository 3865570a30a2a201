/* Allocates random programs with loops, branches, vectors and calls, and has the checker judge them. Then spoils
 * allocations, to see that the checker notices. */
#include "codegen/regalloc/liveness.h"
#include "codegen/regalloc/regalloc.h"
#include "tests/unit/harness.h"

enum { FIRST = 64, VARIABLES = 40 };

/* A program over a fixed number of variables, each of which names its latest value. */
typedef struct Generator {
    Code code;
    uint64_t state;
    CodeBlock *block, *loop;
    unsigned variable_count;
    Virtual variables[VARIABLES];
} Generator;

static unsigned roll(Generator *generator, unsigned sides) {
    generator->state = hash_mix(generator->state, 0x2545f491);
    return (generator->state >> 20) % sides;
}

static CodeBlock *start_block(Generator *generator) {
    CodeBlock *block = generator->block = NEW(generator->code.arena, CodeBlock);
    *block =
        (CodeBlock){.index = generator->code.blocks.count, .loop = generator->loop, .weight = 1 + roll(generator, 4)};
    vector_push(generator->code.arena, &generator->code.blocks, block);
    return block;
}

static void connect(Generator *generator, CodeBlock *from, CodeBlock *to) {
    from->successors[from->successor_count++] = to;
    from->edge = to->predecessors.count;
    vector_push(generator->code.arena, &to->predecessors, from);
}

static CodeBlock *start_after(Generator *generator, CodeBlock *from) {
    connect(generator, from, start_block(generator));
    return generator->block;
}

static Virtual *any_variable(Generator *generator) {
    return &generator->variables[roll(generator, generator->variable_count)];
}

static void finish_node(Generator *generator, Node *node, NodeList *list) {
    FOR_EACH_DEFINITION (result, node) result->value = code_new_value(&generator->code, MAIN_FILE);
    node->has_effect = node->kind != NODE_PHI;
    node_define(&generator->code, node, generator->block);
    vector_push(generator->code.arena, list, node);
}

static Virtual add_constant(Generator *generator) {
    Node *node = node_new(&generator->code, NODE_INSTRUCTION, 1, 0);
    node->references->width = 1;
    finish_node(generator, node, &generator->block->nodes);
    value_info(&generator->code, node->references->value)->can_remake = roll(generator, 2);
    return node->references->value;
}

static void add_instruction(Generator *generator) {
    unsigned results = 1U << roll(generator, 3) >> roll(generator, 2), vector = 1U << roll(generator, 3),
             second = 1 + roll(generator, 2);
    unsigned tied = roll(generator, 3) || (results == MAX_VECTOR && vector == MAX_VECTOR) ? 0 : results;
    unsigned last = tied ? tied : results < MAX_VECTOR;
    Node *node = node_new(&generator->code, NODE_INSTRUCTION, results, vector + second + last);
    Reference *uses = node_uses(node);
    FOR_EACH_OPERAND (use, node) *use = (Reference){.value = *any_variable(generator), .uses_bank = roll(generator, 2)};
    if (results) node->references->width = results;
    uses[0].width = vector;
    uses[vector].width = second;
    if (last) uses[vector + second].width = last;
    for (unsigned i = 0; i < tied; i++) uses[vector + second + i].is_tied = true;
    finish_node(generator, node, &generator->block->nodes);
    FOR_EACH_DEFINITION (result, node) *any_variable(generator) = result->value;
}

static void add_call(Generator *generator) {
    Node *node = node_new(&generator->code, NODE_FIXED, roll(generator, 3), roll(generator, 7));
    node->clobbers[MAIN_FILE] = roll(generator, 3) ? 10 : CLOBBERS_ALL;
    FOR_EACH_OPERAND (use, node)
        *use = (Reference){.value = *any_variable(generator), .width = 1, .place = FIRST + 4 + (use - node_uses(node))};
    FOR_EACH_DEFINITION (result, node)
        *result = (Reference){.width = 1, .place = FIRST + 4 + (result - node->references)};
    finish_node(generator, node, &generator->block->nodes);
    FOR_EACH_DEFINITION (result, node) *any_variable(generator) = result->value;
}

static Virtual add_phi(Generator *generator, Virtual first, Virtual second) {
    Node *phi = node_new(&generator->code, NODE_PHI, 1, 2);
    phi->references->width = 1;
    node_uses(phi)[0].value = first;
    node_uses(phi)[1].value = second;
    finish_node(generator, phi, &generator->block->phis);
    return phi->references->value;
}

static void add_statements(Generator *generator, unsigned depth);

static void add_branch(Generator *generator, unsigned depth) {
    CodeBlock *fork = generator->block;
    Generator before = *generator;
    start_after(generator, fork)->is_cold = !roll(generator, 4);
    add_statements(generator, depth + 1);
    Generator first = *generator;
    memcpy(generator->variables, before.variables, sizeof before.variables);
    start_after(generator, fork);
    add_statements(generator, depth + 1);
    CodeBlock *second_end = generator->block;
    connect(generator, second_end, start_after(generator, first.block));
    for (unsigned i = 0; i < generator->variable_count; i++)
        if (first.variables[i] != generator->variables[i])
            generator->variables[i] = add_phi(generator, first.variables[i], generator->variables[i]);
}

static void add_loop(Generator *generator, unsigned depth) {
    CodeBlock *outer = generator->loop, *header = start_after(generator, generator->block);
    generator->loop = header->loop = header;
    unsigned changing = roll(generator, generator->variable_count + 1);
    for (unsigned i = 0; i < changing; i++) generator->variables[i] = add_phi(generator, generator->variables[i], 0);
    add_statements(generator, depth + 1);
    CodeBlock *fork = generator->block;
    connect(generator, header->loop_last = start_after(generator, fork), header);
    for (unsigned i = 0; i < changing; i++) node_uses(header->phis.items[i])[1].value = generator->variables[i];
    generator->loop = outer;
    start_after(generator, fork);
}

static void add_statements(Generator *generator, unsigned depth) {
    for (unsigned count = roll(generator, 7); count--;) {
        unsigned kind = roll(generator, depth < 3 ? 12 : 9);
        Virtual *variable = any_variable(generator), *other = any_variable(generator), value = *variable;
        if (kind == 0) *variable = add_constant(generator);
        if (kind == 1) add_call(generator);
        if (kind == 2 || kind == 3) *variable = *other, *other = value;
        if (kind > 3 && kind < 9) add_instruction(generator);
        if (kind == 9) add_loop(generator, depth);
        if (kind > 9) add_branch(generator, depth);
    }
}

static RegisterSet allocate_program(Generator *generator, uint64_t seed) {
    *generator = (Generator){.state = seed};
    code_initialize(&generator->code, test_context(), &test_context()->scratch);
    generator->variable_count = 2 + roll(generator, VARIABLES - 1);
    start_block(generator);
    for (unsigned i = 0; i < generator->variable_count; i++) generator->variables[i] = add_constant(generator);
    for (unsigned i = 0; i < 4; i++) add_statements(generator, 0);
    for (unsigned i = 0; i < 8; i++) add_instruction(generator);
    code_remove_dead(&generator->code);
    find_live_values(&generator->code);
    measure_live_ranges(&generator->code);
    RegisterSet registers = {.files[MAIN_FILE] = {FIRST, 16 + roll(generator, 24)}, .reserved = FIRST + 1};
    allocate_registers(&generator->code, &registers);
    return registers;
}

START_TEST(random_programs_are_allocated_right) {
    unsigned spilling = 0;
    for (uint64_t seed = 1; seed <= 1500; seed++) {
        ArenaMark mark = arena_mark(&test_context()->scratch);
        Generator generator;
        RegisterSet registers = allocate_program(&generator, seed);
        check_allocation(&generator.code, &registers);
        spilling += generator.code.stack_slot_count > 0;
        arena_rewind(&test_context()->scratch, mark);
    }
    ck_assert_uint_gt(spilling, 500);
    ck_assert_uint_lt(spilling, 1500);
}
END_TEST

typedef struct Trial {
    Code *code;
    RegisterSet registers;
} Trial;

static void run_checker(void *argument) {
    Trial *trial = argument;
    check_allocation(trial->code, &trial->registers);
}

START_TEST(the_checker_notices_a_missing_reload) {
    unsigned trials = 0;
    for (uint64_t seed = 1; seed <= 60; seed++) {
        Generator generator;
        Trial trial = {&generator.code, allocate_program(&generator, seed)};
        NodeList *nodes = &vector_last(&generator.code.blocks)->nodes;
        uint32_t kept = 0;
        FOR_EACH (Node *, node, nodes)
            if (node->kind != NODE_RELOAD) nodes->items[kept++] = node;
        if (kept + 4 > nodes->count) continue;
        nodes->count = kept;
        ck_assert(!context_run(test_context(), run_checker, &trial));
        trials++;
    }
    ck_assert_uint_gt(trials, 10);
    assert_contains(test_diagnostics(), "is not where it is used");
}
END_TEST

START_TEST(the_checker_notices_a_wrong_edge) {
    unsigned trials = 0;
    for (uint64_t seed = 1; seed <= 60; seed++) {
        Generator generator;
        Trial trial = {&generator.code, allocate_program(&generator, seed)};
        FOR_EACH (CodeBlock *, block, &generator.code.blocks) {
            Reference *inputs = block->phis.count ? node_uses(block->phis.items[0]) : NULL;
            if (!inputs || inputs[0].value == inputs[1].value) continue;
            Virtual right = inputs[0].value;
            inputs[0].value = inputs[1].value;
            ck_assert(!context_run(test_context(), run_checker, &trial));
            inputs[0].value = right;
            trials++;
        }
    }
    ck_assert_uint_gt(trials, 10);
    assert_contains(test_diagnostics(), "is misplaced at an edge");
}
END_TEST

TEST_SUITE("regalloc", random_programs_are_allocated_right, the_checker_notices_a_missing_reload,
           the_checker_notices_a_wrong_edge)
