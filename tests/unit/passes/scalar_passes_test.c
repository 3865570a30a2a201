/* The passes of passes/scalar/, on IR text. */
#include "tests/unit/passes/pass_helpers.h"

/* A kernel that stores %r, computed from two unknown integers and two unknown floats. */
static const char *storing(const char *body) {
    return arena_format(&test_context()->arena,
                        "kernel @k(%%p: i64 pointer, %%x: i32, %%y: i32, %%f: f32, %%g: f32) {\n"
                        "entry:\n%s\n store.global %%p, %%r\n return\n}\n",
                        body);
}

START_TEST(merges_equal_values_and_drops_dead_ones) {
    const char *text = after_passes("simplify", storing("%a: i32 = mul %x, %y\n %b: i32 = mul %y, %x\n"
                                                        "%dead: i32 = div_s %x, %y\n %r: i32 = add %a, %b"));
    assert_count(text, "= mul", 1);
    assert_lacks(text, "div_s");
}
END_TEST

START_TEST(decides_a_branch_from_the_one_above) {
    const char *text = after_passes("simplify", storing("%c: pred = lt_s %x, 10\n branch %c, small, done\n"
                                                        "small:\n %d: pred = lt_s %x, 20\n branch %d, yes, no\n"
                                                        "yes:\n store.global %p, 111\n jump done\n"
                                                        "no:\n store.global %p, 222\n jump done\n"
                                                        "done:\n %r: i32 = add %x, %y"));
    assert_contains(text, "111");
    assert_lacks(text, "222");
}
END_TEST

static const char *threadable(const char *between) {
    return storing(arena_format(&test_context()->arena,
                                "%%c: pred = lt_s %%x, %%y\n branch %%c, a, b\n"
                                "a:\n store.global %%p, 1\n jump join\n b:\n store.global %%p, 2\n jump join\n"
                                "join:\n %%flag: pred = phi a true, b false\n %s\n branch %%flag, yes, done\n"
                                "yes:\n store.global %%p + 4, 3\n jump done\n done:\n %%r: i32 = add %%x, %%y",
                                between));
}

START_TEST(threads_jumps_but_never_copies_a_barrier) {
    assert_count(after_passes("simplify", threadable("")), "branch", 1);
    const char *text = after_passes("simplify", threadable("barrier"));
    assert_count(text, "barrier", 1);
    assert_count(text, "branch", 2);
}
END_TEST

START_TEST(turns_a_short_branch_into_a_select) {
    const char *text = after_passes("branches", storing("%c: pred = flt %f, %g\n branch %c, a, done\n"
                                                        "a:\n %s: i32 = add %x, %y\n jump done\n"
                                                        "done:\n %r: i32 = phi entry %x, a %s"));
    assert_contains(text, "select");
    assert_lacks(text, "branch");
}
END_TEST

START_TEST(never_speculates_a_load) {
    const char *text = optimized(3, storing("%c: pred = flt %f, %g\n branch %c, a, done\n"
                                            "a:\n %s: i32 = load.global %p + 8\n jump done\n"
                                            "done:\n %r: i32 = phi entry %x, a %s"));
    assert_contains(text, "branch");
}
END_TEST

static const char *const calls =
    "function @twice(%x: i32) -> i32 { entry:\n %r: i32 = add %x, %x\n return %r\n }\n"
    "function @kept(%x: i32) -> i32 noinline { entry:\n %r: i32 = mul %x, %x\n return %r\n }\n"
    "function @again(%x: i32) -> i32 { entry:\n %r: i32 = call @again, %x\n return %r\n }\n"
    "kernel @k(%p: i64 pointer) { entry:\n %a: i32 = call @twice, 21\n"
    "%b: i32 = call @kept, %a\n %c: i32 = call @again, %b\n store.global %p, %c\n return\n }";

START_TEST(inlines_all_but_noinline_and_recursive_functions) {
    const char *text = optimized(1, calls);
    assert_lacks(text, "@twice");
    assert_contains(text, "call @kept, 42");
    assert_count(text, "call @again", 2);
    assert_contains(optimized(0, calls), "call @twice");
}
END_TEST

START_TEST(contracts_only_where_both_operations_allow_it) {
    assert_contains(optimized(1, storing("%m: f32 = fmul.contract %f, %g\n %r: f32 = fsub.contract %f, %m")), "fma");
    assert_lacks(optimized(1, storing("%m: f32 = fmul %f, %g\n %r: f32 = fadd.contract %f, %m")), "fma");
}
END_TEST

START_TEST(divides_by_constants_without_dividing) {
    const char *text = optimized(1, storing("%q: i32 = div_s %x, 7\n %m: i32 = rem_s %x, 7\n %r: i32 = xor %q, %m"));
    assert_count(text, "mul_high_s", 1);
    assert_lacks(text, "div_s");
    assert_lacks(text, "rem_s");
}
END_TEST

START_TEST(sinks_a_value_into_the_arm_that_uses_it) {
    const char *text =
        after_passes("sink", storing("%q: i32 = div_s %x, %y\n %c: pred = flt %f, %g\n branch %c, a, done\n"
                                     "a:\n store.global %p, %q\n jump done\n done:\n %r: i32 = add %x, %y"));
    ck_assert(strstr(text, "branch") < strstr(text, "div_s"));
}
END_TEST

START_TEST(scales_an_index_once_for_each_address) {
    const char *text =
        after_passes("rescale", storing("%u: i64 = mul_wide_s %x, 4\n %c: pred = lt_s %x, %y\n branch %c, next, "
                                        "other\n other:\n return\n next:\n %a: i64 = pointer_add %p, %u\n"
                                        "%b: i64 = pointer_add %a, %u\n %r: i32 = load.global %b"));
    assert_count(text, "mul_wide_s", 2);
}
END_TEST

START_TEST(survives_a_cycle_that_only_dead_edges_enter) {
    const char *text = after_passes(
        "simplify", storing("%never: pred = ne %x, %x\n branch %never, fork, done\n"
                            "fork:\n %c: pred = lt_s %x, %y\n branch %c, a, b\n"
                            "a:\n %i: i32 = phi fork 0, b %k\n %j: i32 = add %i, 1\n store.global %p, %j\n jump b\n"
                            "b:\n %m: i32 = phi fork 0, a %j\n %k: i32 = add %m, 1\n store.global %p, %k\n jump a\n "
                            "done:\n %r: i32 = add %x, %y"));
    assert_count(text, "store", 1);
}
END_TEST

START_TEST(computes_with_a_constant_only_where_a_branch_has_shown_it) {
    const char *text = after_passes("equalities", storing("%c: pred = ne %x, 7\n branch %c, done, seven\n"
                                                          "seven:\n %a: i32 = xor %y, %x\n store.global %p, %a\n"
                                                          " jump done\n done:\n %r: i32 = add %y, %x"));
    assert_contains(text, "xor %y, 7");
    assert_contains(text, "add %y, %x");
}
END_TEST

START_TEST(keeps_only_the_narrowing_that_shows) {
    const char *text = after_passes("narrowings", "kernel @k(%out: i64 pointer, %a: i32, %b: i32) {\n"
                                                  "entry:\n %x: i32 = sign_extend8 %a\n %y: i32 = and %b, 65535\n"
                                                  " %sum: i32 = add.nsw %x, %y\n %byte: i32 = and %sum, 255\n"
                                                  " store.global %out, %byte\n %high: i32 = shr_u %y, 9\n"
                                                  " store.global.u8 %out + 4, %high\n return\n}\n");
    assert_contains(text, "= add %a, %b");
    assert_contains(text, "and %sum, 255");
    assert_contains(text, "shr_u %y, 9");
    assert_count(text, "sign extension removed", 1);
    assert_lacks(text, "mask removed");
}
END_TEST

START_TEST(adds_in_32_bits_unless_the_wide_sum_is_used) {
    const char *text =
        after_passes("simplify", "kernel @k(%out: i64 pointer, %a: i32, %b: i64) {\n"
                                 "entry:\n %x: i64 = extend_s %a\n %sum: i64 = add %x, %b\n"
                                 " %low: i32 = truncate %sum\n store.global %out, %low\n"
                                 " %kept: i64 = sub %x, %b\n %half: i32 = truncate %kept\n"
                                 " store.global %out + 4, %half\n store.global %out + 8, %kept\n return\n}\n");
    assert_count(text, "i32 = add", 1);
    assert_lacks(text, "i64 = add");
    assert_lacks(text, "i32 = sub");
}
END_TEST

static const char *called_twice(const char *effect) {
    return arena_format(&test_context()->arena,
                        "function @f(%%x: i32) -> i32 {\n"
                        "entry:\n %s\n %%small: pred = lt_s %%x, 9\n branch %%small, yes, no\n"
                        "yes:\n return 1\nno:\n return %%x\n}\n"
                        "kernel @k(%%out: i64 pointer, %%n: i32) {\n"
                        "entry:\n %%a: i32 = add %%n, 1\n %%x: i32 = call @f, %%a\n %%b: i32 = add %%n, 1\n"
                        " %%y: i32 = call @f, %%b\n %%z: i32 = call @f, %%n\n"
                        " store.global.v4 %%out, %%x, %%y, %%z, %%z\n return\n}\n",
                        effect);
}

START_TEST(repeats_a_call_only_if_it_may_give_another_result) {
    assert_count(after_passes("calls", called_twice("")), "call @f", 2);
    assert_count(after_passes("calls", called_twice("sleep %x")), "call @f", 3);
}
END_TEST

TEST_SUITE("scalar passes", adds_in_32_bits_unless_the_wide_sum_is_used, keeps_only_the_narrowing_that_shows,
           repeats_a_call_only_if_it_may_give_another_result, computes_with_a_constant_only_where_a_branch_has_shown_it,
           survives_a_cycle_that_only_dead_edges_enter, scales_an_index_once_for_each_address,
           merges_equal_values_and_drops_dead_ones, decides_a_branch_from_the_one_above,
           threads_jumps_but_never_copies_a_barrier, turns_a_short_branch_into_a_select, never_speculates_a_load,
           inlines_all_but_noinline_and_recursive_functions, contracts_only_where_both_operations_allow_it,
           divides_by_constants_without_dividing, sinks_a_value_into_the_arm_that_uses_it)
