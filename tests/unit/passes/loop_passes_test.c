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
    assert_count(text, "barrier", 1);
}
END_TEST

TEST_SUITE("loop passes", unrolls_a_constant_loop_into_offsets, obeys_a_request_not_to_unroll,
           hoists_a_load_behind_the_guard_only, leaves_a_load_in_a_loop_with_a_barrier)
