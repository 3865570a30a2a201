/* The passes of passes/loops/, on IR text. */
#include "tests/unit/passes/pass_helpers.h"

/* for (i = 0; i < limit; i++) body, where %at is &in[i] and the body leaves the next sum in %new. */
static const char *counted(const char *hint, const char *limit, const char *body) {
    return arena_format(&test_context()->arena,
                        "kernel @k(%%out: i64 pointer, %%in: i64 pointer, %%n: i32) {\n"
                        "entry:\n jump test\n"
                        "test: %s\n %%i: i32 = phi entry 0, body %%next\n %%sum: f32 = phi entry 0.0f, body %%new\n"
                        " %%more: pred = lt_s %%i, %s\n branch %%more, body, done\n"
                        "body:\n %%offset: i64 = mul_wide_s %%i, 4\n %%at: i64 = pointer_add %%in, %%offset\n %s\n"
                        " %%next: i32 = add.nsw %%i, 1\n jump test\n"
                        "done:\n store.global %%out + 64, %%sum\n return\n}\n",
                        hint, limit, body);
}

static const char *const summing = "%x: f32 = load.global %at\n %new: f32 = fadd %sum, %x";

START_TEST(unrolls_a_constant_loop_into_offsets) {
    const char *text = optimized(2, counted("", "5", summing));
    assert_count(text, "load.global", 5);
    assert_contains(text, "+ 16");
    assert_lacks(text, "branch");
}
END_TEST

START_TEST(obeys_a_request_not_to_unroll) {
    assert_count(optimized(3, counted("unroll 1", "5", summing)), "load.global", 1);
}
END_TEST

START_TEST(hoists_a_load_behind_the_guard_only) {
    const char *text = after_passes("simplify rotate hoist",
                                    counted("", "%n", "%x: f32 = load.global %in\n %new: f32 = fadd %sum, %x"));
    const char *load = strstr(text, "load.global");
    ck_assert(strstr(text, "branch") < load && load < strstr(text, "phi"));
}
END_TEST

START_TEST(leaves_a_load_in_a_loop_with_a_barrier) {
    const char *text =
        optimized(3, counted("", "%n", "%x: f32 = load.global %in\n barrier\n %new: f32 = fadd %sum, %x"));
    ck_assert(strstr(text, "phi") < strstr(text, "load.global"));
    assert_count(text, "  barrier", 1);
}
END_TEST

static const char *const accumulating = "%x: f32 = load.global %at\n %old: f32 = load.global %out\n"
                                        "%new: f32 = fadd %old, %x\n store.global %out, %new";

START_TEST(promotes_behind_a_check_and_keeps_the_loop_as_written) {
    const char *text = after_passes("simplify rotate promote", counted("", "%n", accumulating));
    assert_contains(text, "after a check for overlap");
    assert_contains(text, "as_written");
}
END_TEST

START_TEST(keeps_the_stores_where_it_may_not_check) {
    const char *text = optimized(2, counted("", "%n", accumulating));
    assert_contains(text, "though still stored");
    assert_lacks(text, "as_written");
}
END_TEST

START_TEST(batches_and_widens_loads) {
    const char *text = optimized(3, counted("", "%n", summing));
    assert_contains(text, "16 trips at a time, loads first, 128 bits wide");
    assert_count(text, "load.global.v4", 5);
    assert_contains(text, "max_registers 64");
    assert_lacks(optimized(2, counted("", "%n", summing)), ".v4");
}
END_TEST

START_TEST(tests_a_batch_of_square_roots_at_once) {
    const char *text =
        optimized(3, counted("", "%n", "%x: f32 = load.global %at\n %r: f32 = fsqrt %x\n %new: f32 = fadd %sum, %r"));
    assert_contains(text, "rsqrt_approx");
    assert_contains(text, "replay");
}
END_TEST

START_TEST(does_not_speculate_towards_an_address) {
    const char *text = optimized(
        3, counted("", "%n",
                   "%x: f32 = load.global %at\n %r: f32 = fsqrt %x\n %j: i64 = float_to_s %r\n"
                   "%there: i64 = pointer_add %out, %j\n %y: f32 = load.global %there\n %new: f32 = fadd %sum, %y"));
    assert_lacks(text, "rsqrt_approx");
}
END_TEST

START_TEST(divides_by_an_invariant_through_its_reciprocal) {
    const char *text =
        after_passes("simplify rotate divide",
                     counted("", "%n", "%q: i32 = div_s %i, %n\n %x: f32 = s_to_float %q\n %new: f32 = fadd %sum, %x"));
    ck_assert(strstr(text, "div_u") < strstr(text, "phi"));
    assert_contains(text, "mul_high_u");
}
END_TEST

TEST_SUITE("loop passes", unrolls_a_constant_loop_into_offsets, obeys_a_request_not_to_unroll,
           hoists_a_load_behind_the_guard_only, leaves_a_load_in_a_loop_with_a_barrier,
           promotes_behind_a_check_and_keeps_the_loop_as_written, keeps_the_stores_where_it_may_not_check,
           batches_and_widens_loads, tests_a_batch_of_square_roots_at_once, does_not_speculate_towards_an_address,
           divides_by_an_invariant_through_its_reciprocal)
