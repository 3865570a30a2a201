/* The passes of passes/memory/, on IR text. */
#include "tests/unit/passes/pass_helpers.h"

static const char *kernel(const char *slots, const char *body) {
    return arena_format(&test_context()->arena,
                        "global shared @tile size 1024 align 16\n"
                        "kernel @k(%%p: i64 pointer, %%q: i64 pointer, %%only: i64 pointer restrict, %%x: i32) {\n"
                        "%s\nentry:\n%s\n return\n}\n",
                        slots, body);
}

START_TEST(reads_a_union_from_registers) {
    const char *text =
        optimized(1, kernel("slot $word size 4 align 4", "store.local $word, 1.0f\n store.local.u8 $word + 3, 191\n"
                                                         "%f: f32 = load.local $word\n store.global %p, %f"));
    assert_contains(text, "-1");
    assert_lacks(text, "local");
}
END_TEST

START_TEST(keeps_an_escaping_slot) {
    const char *text =
        optimized(1, kernel("slot $word size 4 align 4", "store.local $word, 5\n"
                                                         "%a: i64 = to_generic.local $word\n store.global %p, %a"));
    assert_contains(text, "store.local");
}
END_TEST

static const char *indexed(unsigned size) {
    Arena *arena = &test_context()->arena;
    return kernel(arena_format(arena, "slot $a size %u align 4", size),
                  "store.local $a, 5\n store.local $a + 4, 6\n %i: i32 = shl %x, 2\n %at: i32 = pointer_add $a, %i\n"
                  "%v: i32 = load.local %at\n store.global %p, %v");
}

START_TEST(selects_among_the_elements_of_a_small_array_only) {
    assert_lacks(optimized(1, indexed(8)), ".local");
    assert_contains(optimized(1, indexed(1024)), "load.local");
}
END_TEST

START_TEST(finds_the_space_of_a_pointer_that_a_loop_advances) {
    const char *text = optimized(1, kernel("", "%start: i64 = to_generic.shared @tile\n jump loop\n"
                                               "loop:\n %at: i64 = phi entry %start, loop %next\n"
                                               "%v: i32 = load %at\n store %p, %v\n %next: i64 = pointer_add %at, 4l\n"
                                               "%more: pred = ne %v, 0\n branch %more, loop, done\n done:"));
    assert_contains(text, "load.shared");
    assert_contains(text, "store.global");
    assert_lacks(text, "to_generic");
}
END_TEST

START_TEST(leaves_a_pointer_into_either_of_two_spaces_generic) {
    const char *text = optimized(1, kernel("", "%s: i64 = to_generic.shared @tile\n %c: pred = ne %x, 0\n"
                                               "%at: i64 = select %c, %s, %p\n store %at, 1"));
    assert_lacks(text, "store.");
}
END_TEST

START_TEST(copies_aligned_bytes_with_wide_accesses_at_every_level) {
    const char *text = optimized(0, kernel("", "copy.align16 %p, %q, 32l"));
    assert_count(text, "load.v4", 2);
    assert_count(text, "store.v4", 2);
}
END_TEST

static unsigned loads_around(const char *between) {
    const char *body = arena_format(&test_context()->arena,
                                    "%%a: i32 = load.global %%p\n %s\n %%b: i32 = load.global %%p\n"
                                    "%%s: i32 = mul %%a, %%b\n store.global %%q + 64, %%s",
                                    between);
    return count_occurrences(optimized(1, kernel("", body)), "load.global");
}

START_TEST(reloads_only_what_may_have_changed) {
    ck_assert_uint_eq(loads_around("store.global %p + 4, 1"), 1);
    ck_assert_uint_eq(loads_around("store.shared @tile, 1"), 1);
    ck_assert_uint_eq(loads_around("store.global %only, 1"), 1);
    ck_assert_uint_eq(loads_around("store.global.u8 %p + 3, 1"), 2);
    ck_assert_uint_eq(loads_around("store.global %q, 1"), 2);
    ck_assert_uint_eq(loads_around("barrier"), 2);
}
END_TEST

START_TEST(drops_a_store_only_if_nothing_can_see_it) {
    assert_lacks(optimized(1, kernel("", "store.global %p, 111\n store.global %p, 2")), "111");
    assert_contains(optimized(1, kernel("", "store.global %p, 111\n %v: i32 = load.global %q\n store.global %p, %v")),
                    "111");
}
END_TEST

static const char *neighbours(const char *flag) {
    return kernel("", arena_format(&test_context()->arena,
                                   "%%i: i32 = mul.nsw %%x, 3\n %%j: i32 = add%s %%x, 5\n %%k: i32 = mul%s %%j, 3\n"
                                   "%%u: i64 = mul_wide_s %%i, 4\n %%v: i64 = mul_wide_s %%k, 4\n"
                                   "%%a: i64 = pointer_add %%p, %%u\n %%b: i64 = pointer_add %%p, %%v\n"
                                   "store.global %%a, 1\n store.global %%b, 2",
                                   flag, flag));
}

START_TEST(shares_an_address_unless_the_index_may_wrap) {
    assert_contains(optimized(1, neighbours(".nsw")), "+ 60");
    assert_count(optimized(1, neighbours("")), "pointer_add", 2);
}
END_TEST

START_TEST(marks_loads_of_unwritten_restrict_memory) {
    assert_contains(optimized(1, kernel("", "%v: i32 = load %only\n store %p, %v")), ".nc");
    assert_lacks(optimized(1, kernel("", "%v: i32 = load %only\n store %only + 4, %v")), ".nc");
}
END_TEST

static const char *fields(const char *alignment) {
    return kernel("", arena_format(&test_context()->arena,
                                   "%%a: i32 = load.global.align8 %%p\n store.global%s %%q, %%a\n"
                                   "%%b: i32 = load.global %%p + 4\n store.global %%q + 4, %%b",
                                   alignment));
}

START_TEST(joins_fields_past_a_store_to_another_field) {
    assert_count(optimized(1, fields(".align8")), ".v2", 2);
    assert_lacks(optimized(1, fields("")), ".v2");
}
END_TEST

START_TEST(joins_neighbours_only_where_aligned) {
    assert_contains(optimized(1, kernel("", "store.global.align8 %p, 1\n store.global %p + 4, %x")), ".v2");
    assert_lacks(optimized(1, kernel("", "store.global %p, 1\n store.global %p + 4, %x")), ".v2");
}
END_TEST

static const char *with_structure(const char *body) {
    return arena_format(
        &test_context()->arena,
        "kernel @k(aggregate 256 align 4 (%%s: i32), %%p: i64 pointer, %%x: i32) {\n slot $copy size 256 align 4\n"
        "entry:\n %%from: i64 = to_generic.param %%s\n %%to: i64 = to_generic.local $copy\n copy.align4 %%to, %%from, "
        "256l\n"
        "%%at: i32 = pointer_add $copy, %%x\n %s\n %%v: i32 = load.local %%at\n store.global %%p, %%v\n return\n}",
        body);
}

START_TEST(indexes_a_structure_parameter_in_place_unless_it_is_written) {
    assert_lacks(optimized(1, with_structure("")), ".local");
    assert_contains(optimized(1, with_structure("store.local $copy + 8, 1")), "load.local");
}
END_TEST

/* Two loads of one place, with many other loads and then `between` between them. */
static unsigned loads_left_of_two(const char *between) {
    Buffer text = {.arena = &test_context()->arena};
    buffer_text(
        &text,
        "kernel @k(%p: i64 pointer, %s: i32) {\nentry:\n %first: i32 = load.shared %s\n %sum0: i32 = add %first, 1\n");
    for (int i = 1; i <= 200; i++)
        buffer_format(&text, " %%x%d: i32 = load.global %%p + %d\n %%sum%d: i32 = add %%sum%d, %%x%d\n", i, 4 * i, i,
                      i - 1, i);
    buffer_format(&text,
                  " %s\n %%second: i32 = load.shared %%s\n store.global.v2 %%p, %%second, %%sum200\n return\n}\n",
                  between);
    return count_occurrences(after_passes("accesses", buffer_string(&text)), "load.shared");
}

START_TEST(finds_a_load_from_far_back_unless_its_space_was_written) {
    ck_assert_uint_eq(loads_left_of_two("store.global %p + 8, 1"), 1);
    ck_assert_uint_eq(loads_left_of_two("store.shared %first, 1"), 2);
    ck_assert_uint_eq(loads_left_of_two("store %p, 1"), 2);
    ck_assert_uint_eq(loads_left_of_two("barrier"), 2);
}
END_TEST

START_TEST(loads_once_what_both_ways_of_a_branch_load) {
    const char *kernel = "kernel @k(%%p: i64 pointer, %%n: i32) {\n"
                         "entry:\n %%c: pred = lt_s %%n, 3\n branch %%c, arm, join\n"
                         "arm:\n %%x: i32 = load.global %%p\n jump join\n"
                         "join:\n %%z: i32 = phi entry 0, arm %%x\n %s\n %%y: i32 = load.global %%p\n"
                         " store.global.v2 %%p + 8, %%y, %%z\n return\n}\n";
    assert_count(after_passes("accesses", arena_format(&test_context()->arena, kernel, "")), "load.global", 1);
    assert_count(after_passes("accesses", arena_format(&test_context()->arena, kernel, "barrier")), "load.global", 2);
}
END_TEST

START_TEST(hoists_a_reload_whose_checks_all_fold) {
    const char *text = optimized(3, "kernel @k(%n: i32) {\n"
                                    "entry:\n %more: pred = lt_s %n, 0\n jump loop\n"
                                    "loop:\n %index: i32 = load.global 8l\n %at: i64 = mul_wide_s %index, 4\n"
                                    " %x: f32 = load.global %at\n store.global undefined.i64, %x\n"
                                    " branch %more, loop, done\n"
                                    "done:\n return\n}\n");
    assert_contains(text, "loads its pointers and limits once");
    assert_count(text, "load.global 8l", 1);
}
END_TEST

TEST_SUITE("memory passes", hoists_a_reload_whose_checks_all_fold,
           finds_a_load_from_far_back_unless_its_space_was_written, loads_once_what_both_ways_of_a_branch_load,
           indexes_a_structure_parameter_in_place_unless_it_is_written, reads_a_union_from_registers,
           keeps_an_escaping_slot, selects_among_the_elements_of_a_small_array_only,
           finds_the_space_of_a_pointer_that_a_loop_advances, leaves_a_pointer_into_either_of_two_spaces_generic,
           copies_aligned_bytes_with_wide_accesses_at_every_level, reloads_only_what_may_have_changed,
           drops_a_store_only_if_nothing_can_see_it, shares_an_address_unless_the_index_may_wrap,
           marks_loads_of_unwritten_restrict_memory, joins_fields_past_a_store_to_another_field,
           joins_neighbours_only_where_aligned)
