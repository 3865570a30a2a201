/* Which values the analysis takes to differ between the lanes of a warp. */
#include "ir/analysis/flow/uniformity.h"
#include "tests/unit/ir/ir_helpers.h"

/* One letter for each store, in block order: whether its data is divergent or uniform. */
static const char *stored_values(const char *body) {
    Arena *arena = &test_context()->arena;
    Module *module = module_from_text(
        arena_format(arena, "kernel @k(%%p: i64 pointer, %%n: i32) {\nentry:\n%%t: i32 = thread_x\n%s}\n", body));
    Function *function = module->functions.items[0];
    Uniformity uniformity = function_find_uniformity(function, arena);
    Buffer letters = {.arena = arena};
    FOR_EACH (Block *, block, &function->blocks)
        FOR_EACH_VALUE (value, block)
            if (value_is(value, OP_STORE))
                buffer_char(&letters, value_is_divergent(&uniformity, operand(value, 1)) ? 'd' : 'u');
    return buffer_string(&letters);
}

static const char *after_branch_on(const char *value) {
    return stored_values(arena_format(&test_context()->arena,
                                      "%%c: pred = lt_s %s, 5\nbranch %%c, then, join\nthen:\njump join\njoin:\n%%x: "
                                      "i32 = phi entry 1, then 2\nstore.global %%p, %%x\nreturn\n",
                                      value));
}

START_TEST(a_phi_follows_its_branch) {
    ck_assert_str_eq(after_branch_on("%n"), "u");
    ck_assert_str_eq(after_branch_on("%t"), "d");
}
END_TEST

static const char *in_and_after_loop_up_to(const char *bound) {
    return stored_values(
        arena_format(&test_context()->arena,
                     "%%c: pred = lt_s %%t, 5\nbranch %%c, loop, other\nother:\nstore.global %%p, %%n\nreturn\n"
                     "loop:\n%%i: i32 = phi entry 0, loop %%next\nstore.global %%p, %%i\n%%next: i32 = add %%i, "
                     "1\n%%more: pred = lt_s %%next, %s\n"
                     "branch %%more, loop, done\ndone:\n%%last: i32 = add %%i, %%n\nstore.global %%p, %%last\nreturn\n",
                     bound));
}

START_TEST(a_counter_differs_only_after_a_divergent_exit) {
    ck_assert_str_eq(in_and_after_loop_up_to("%n"), "uuu");
    ck_assert_str_eq(in_and_after_loop_up_to("%t"), "udu");
}
END_TEST

START_TEST(a_vote_pools_the_lanes) {
    ck_assert_str_eq(stored_values("%c: pred = lt_s %t, 5\n%all: i32 = ballot %c, -1\n%some: i32 = ballot %c, %t\n"
                                   "store.global %p, %all\nstore.global %p, %some\nreturn\n"),
                     "ud");
}
END_TEST

TEST_SUITE("uniformity", a_phi_follows_its_branch, a_counter_differs_only_after_a_divergent_exit,
           a_vote_pools_the_lanes)
