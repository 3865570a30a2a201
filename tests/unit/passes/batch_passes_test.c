/* The passes that work across an outer loop, across threads or on straight code, on IR text. */
#include "tests/unit/passes/pass_helpers.h"

static const char *elementwise(const char *body) {
    return arena_format(&test_context()->arena,
                        "kernel @k(%%out: i64 pointer, %%in: i64 pointer, %%n: i32) {\n"
                        "entry:\n %%i: i32 = block_x\n %%inside: pred = lt_s %%i, %%n\n branch %%inside, work, done\n"
                        "work:\n %%offset: i64 = mul_wide_s %%i, 16\n %%from: i64 = pointer_add %%in, %%offset\n"
                        " %%to: i64 = pointer_add %%out, %%offset\n %%x: i32 = load.global %%from\n %s\n jump done\n"
                        "done:\n return\n}\n",
                        body);
}

START_TEST(merges_blocks_with_all_their_loads_first) {
    const char *text = after_passes("merge-blocks simplify", elementwise("store.global %to, %x"));
    assert_count(text, "load.global", 5);
    ck_assert(strstr(text, "load.global.owner4") < strstr(text, "store.global.owner1"));
    assert_contains(text, "max_registers 64");
}
END_TEST

START_TEST(does_not_merge_threads_that_may_communicate_or_disagree) {
    assert_lacks(optimized(3, elementwise("barrier\n store.global %to, %x")), "merged");
    assert_lacks(optimized(3, elementwise("store.global.volatile %to, %x")), "merged");
    assert_lacks(optimized(3, elementwise("%old: i32 = atomic_add.global %out, %x")), "merged");
    assert_lacks(optimized(3, elementwise("%c: pred = eq %x, 0\n branch %c, zero, done\n zero:\n store.global %to, 1")),
                 "merged");
}
END_TEST

START_TEST(widens_a_structure_behind_a_check) {
    const char *text = after_passes(
        "widen vectorize sweep",
        elementwise("store.global %to, %x\n %y: i32 = load.global %from + 4\n store.global %to + 4, %y\n %z: i32 = "
                    "load.global %from + 8\n"
                    "store.global %to + 8, %z\n %w: i32 = load.global %from + 12\n store.global %to + 12, %w"));
    assert_count(text, ".v4", 2);
    assert_count(text, "le_u", 2);
    assert_count(text, "store.global", 5);
}
END_TEST

/* for (row) { sum = start; for (k) sum += shared[k] * rows[row * n + k]; best = max(best, sum); } */
static const char *nest(const char *start) {
    return arena_format(
        &test_context()->arena,
        "kernel @k(%%out: i64 pointer, %%shared: i64 pointer, %%rows: i64 pointer, %%n: i32) {\n"
        "entry:\n jump outer\n"
        "outer:\n %%row: i32 = phi entry 0, after %%next_row\n %%best: f32 = phi entry 0.0f, after %%better\n"
        " %%first: i32 = mul.nsw %%row, %%n\n jump inner\n"
        "inner:\n %%k: i32 = phi outer 0, inner %%next_k\n %%sum: f32 = phi outer %s, inner %%new\n"
        " %%at: i32 = add.nsw %%first, %%k\n %%u: i64 = mul_wide_s %%k, 4\n %%v: i64 = mul_wide_s %%at, 4\n"
        " %%a: i64 = pointer_add %%shared, %%u\n %%b: i64 = pointer_add %%rows, %%v\n"
        " %%x: f32 = load.global %%a\n %%y: f32 = load.global %%b\n %%new: f32 = fma %%x, %%y, %%sum\n"
        " %%next_k: i32 = add.nsw %%k, 1\n %%more: pred = lt_s %%next_k, %%n\n branch %%more, inner, after\n"
        "after:\n %%better: f32 = fmax %%best, %%new\n %%next_row: i32 = add.nsw %%row, 1\n"
        " %%again: pred = lt_s %%next_row, %%n\n branch %%again, outer, done\n"
        "done:\n store.global %%out, %%better\n return\n}\n",
        start);
}

START_TEST(jams_four_trips_around_one_shared_load) {
    const char *text = after_passes("jam simplify", nest("0.0f"));
    assert_count(text, "= fma ", 5);
    assert_count(text, "load.global", 7);
}
END_TEST

START_TEST(does_not_jam_trips_that_feed_each_other) {
    assert_lacks(after_passes("jam simplify", nest("%best")), "jammed");
}
END_TEST

START_TEST(copies_a_nest_for_each_small_bound) {
    const char *text = after_passes("specialize unroll simplify", nest("0.0f"));
    assert_contains(text, "straight code when its trips are at most 3");
    assert_count(text, "= fma ", 1 + 1 + 2 * 2 + 3 * 3);
}
END_TEST

START_TEST(does_not_copy_a_nest_whose_bound_differs_between_threads) {
    char *text = arena_format(&test_context()->arena, "%s", nest("0.0f"));
    const char *entry = strstr(text, "entry:\n") + strlen("entry:\n");
    strstr(text, "%n: i32")[1] = 'm';
    text = arena_format(&test_context()->arena, "%.*s %%n: i32 = thread_x\n%s", (int)(entry - text), text, entry);
    assert_count(after_passes("specialize unroll simplify", text), "= fma ", 1);
}
END_TEST

TEST_SUITE("batch passes", copies_a_nest_for_each_small_bound, does_not_copy_a_nest_whose_bound_differs_between_threads,
           merges_blocks_with_all_their_loads_first, does_not_merge_threads_that_may_communicate_or_disagree,
           widens_a_structure_behind_a_check, jams_four_trips_around_one_shared_load,
           does_not_jam_trips_that_feed_each_other)
