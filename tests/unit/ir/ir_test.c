/* The text form, the verifier, SSA construction, value numbering and the control-flow analyses. */
#include "ir/analysis/flow/dominance.h"
#include "ir/analysis/flow/loops.h"
#include "ir/builder.h"
#include "ir/ssa.h"
#include "tests/unit/ir/ir_helpers.h"

static const char everything[] =
    "global shared @tile size 1024 align 4\n"
    "global global @table size 10 align 8 external host data \"ab\\000\\000\\000\\000\\000\\000\\000\\377\" address 0 "
    "@tile+8\n"
    "\n"
    "kernel @scale(%p: i64 pointer restrict, %n: i32 s16) max_threads 256 {\n"
    "    slot $pair size 8 align 4\n"
    "entry:\n"
    "    jump loop\n"
    "loop: unroll 4\n"
    "    %i: i32 = phi entry 0, loop %next\n"
    "    %0: f32 = load.global.v2 %p + -16\n"
    "    %x: f32 = extract %0, 1\n"
    "    %x.1: f32 = fma.ftz %x, 1.5f, 0f7f800000\n"
    "    store.shared @tile+4 + 8, %x.1\n"
    "    store.local.u8 $pair, undefined.i32\n"
    "    %next: i32 = add.nsw %i, -1\n"
    "    %more: pred = lt_s %next, %n\n"
    "    branch %more, loop, done\n"
    "done: cold\n"
    "    %r: tuple = call @swap, 7l, 2.0\n"
    "    %1: i32 = call_indirect (i32) -> i32, @swap, 3\n"
    "    %2: tuple = assembly \"add.u32 %0, %0, 1;\" \"r\" \"r\" tie 0 0 volatile, %1\n"
    "    return\n"
    "}\n"
    "\n"
    "function @swap(aggregate 16 align 8 (i64 at 0, f64 at 8)) -> aggregate 16 align 8 (f64 at 0, i64 at 8) noinline\n";

START_TEST(text_survives_a_round_trip) {
    ck_assert_str_eq(module_text(module_from_text(everything)), everything);
}
END_TEST

static void read_text(void *text) {
    module_from_text(text);
}

static void assert_refused(const char *body, const char *message) {
    test_context()->diagnostics.count = 0;
    ck_assert(!context_run(test_context(), read_text,
                           arena_format(&test_context()->arena, "kernel @k(%%a: i32) {\n%s }", body)));
    assert_contains(test_diagnostics(), message);
    ck_assert(!test_context()->internal_error);
}

START_TEST(broken_rules_are_named) {
    assert_refused("e: %b: i32 = add %a, 1l return", "wrong type");
    assert_refused("e: %b: i32 = add %c, 1 %c: i32 = add %a, 1 return", "does not dominate");
    assert_refused("e: branch true, x, y x: %b: i32 = abs %a jump y y: %c: i32 = abs %b return", "does not dominate");
    assert_refused("e: %b: i32 = fadd %a, %a return", "not defined on this type");
    assert_refused("e: jump x x: %b: i32 = phi x 1 return", "does not lead to the phi");
    assert_refused("e: %b: i32 = extract %t, 0 %t: tuple = abs %a return", "no such element");
    assert_refused("e: branch true, e, x x: return", "the entry has a predecessor");
    assert_refused("e: %b: i32 = abs %a", "no terminator");
    assert_refused("e: %b: i32 = abs %z return", "test.ir:2:18: error: '%z' is not defined");
}
END_TEST

static Block *labelled(const Function *function, const char *label) {
    FOR_EACH (Block *, block, &function->blocks) {
        if (strcmp(block->label, label) == 0) return block;
    }
    return NULL;
}

static const char nest[] =
    "kernel @k(%c: pred) { entry: jump outer\n outer: branch %c, done, inner\n inner: branch %c, left, right\n"
    "left: jump join\n right: jump join\n join: branch %c, inner, latch\n latch: jump outer\n"
    "done: return\n dead: jump join }";

START_TEST(dominators_and_loops_of_a_nest) {
    Function *function = module_from_text(nest)->functions.items[0];
    Arena *arena = &test_context()->arena;
    LoopList loops = function_find_loops(function, arena);
    Block *inner = labelled(function, "inner"), *join = labelled(function, "join"),
          *latch = labelled(function, "latch");
    ck_assert_ptr_null(labelled(function, "dead"));
    ck_assert_ptr_eq(join->dominator, inner);
    ck_assert_ptr_eq(function_find_post_dominators(function, arena)[inner->index], join);
    ck_assert(!block_dominates(labelled(function, "left"), join) && block_dominates(inner, latch));
    ck_assert_uint_eq(loops.count, 2);
    ck_assert(loops.items[0]->header == inner && loops.items[0]->parent == loops.items[1]);
    ck_assert(loops.items[0]->blocks.count == 4 && loops.items[1]->blocks.count == 6 &&
              !loop_contains(loops.items[0], latch));
    ck_assert_str_eq(function_layout(function, arena).items[7]->label, "done");
}
END_TEST

START_TEST(ssa_places_only_the_phis_that_merge) {
    Module *module = module_from_text(nest);
    Function *function = module->functions.items[0];
    SsaBuilder ssa;
    Builder builder;
    ssa_initialize(&ssa, function, module->arena);
    builder_initialize(&builder, function, module->arena);
    SsaVariable *fixed = ssa_new_variable(&ssa, IR_I32, NULL), *changed = ssa_new_variable(&ssa, IR_I32, NULL);
    Block *latch = labelled(function, "latch");
    ssa_write(&ssa, fixed, function_entry(function), build_i32(&builder, 7));
    ssa_write(&ssa, changed, function_entry(function), build_i32(&builder, 1));
    builder_move(&builder, latch, latch->last);
    Value *sum = build_binary(&builder, OP_ADD, ssa_read(&ssa, changed, latch), ssa_read(&ssa, fixed, latch));
    ssa_write(&ssa, changed, latch, sum);
    ssa_finish(&ssa);
    ck_assert_uint_eq(count_occurrences(module_text(module), "phi"), 1);
    assert_contains(module_text(module), "%0: i32 = phi entry 1, latch %1");
    ck_assert(value_is_constant(operand(sum, 0), 7) || value_is_constant(operand(sum, 1), 7));
}
END_TEST

START_TEST(equal_values_merge_and_keep_common_promises) {
    Module *module = module_from_text("kernel @k(%a: i32, %b: i32) { entry: return }");
    Function *function = module->functions.items[0];
    Value *a = function->parameters.items[0], *b = function->parameters.items[1];
    Builder builder;
    builder_initialize(&builder, function, module->arena);
    builder_move(&builder, function_entry(function), function_entry(function)->last);
    Value *sum = build_flagged(&builder, OP_ADD, FLAG_NO_SIGNED_WRAP, a, b);
    ck_assert_ptr_eq(build_binary(&builder, OP_ADD, b, a), sum);
    ck_assert(!value_has_flag(sum, FLAG_NO_SIGNED_WRAP));
    ck_assert_ptr_ne(build_binary(&builder, OP_SUB, a, b), build_binary(&builder, OP_SUB, b, a));
    builder_move(&builder, function_entry(function), sum);
    ck_assert_ptr_ne(build_binary(&builder, OP_ADD, a, b), sum);
}
END_TEST

START_TEST(unused_functions_and_globals_go) {
    Module *module = module_from_text(
        "global global @kept size 8 align 8 host address 0 @pointed\n global shared @lost size 4 align 4\n"
        "function @pointed() { e: return } function @unused() { e: store.shared @lost, 1 return }");
    module_remove_unused(module);
    assert_contains(module_text(module), "function @pointed");
    assert_lacks(module_text(module), "@lost");
}
END_TEST

TEST_SUITE("ir", text_survives_a_round_trip, broken_rules_are_named, dominators_and_loops_of_a_nest,
           ssa_places_only_the_phis_that_merge, equal_values_merge_and_keep_common_promises,
           unused_functions_and_globals_go)
