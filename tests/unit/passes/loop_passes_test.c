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

START_TEST(unrolls_a_walk_over_constant_memory_but_not_a_lookup) {
    const char *walk = "%place: i32 = shl %i, 2\n %x: f32 = load.const %place\n %new: f32 = fadd %sum, %x";
    const char *lookup = "%place: i32 = bitcast %sum\n %new: f32 = load.const %place";
    assert_count(after_passes("simplify unroll", counted("", "256", walk)), "load.const", 256);
    assert_count(after_passes("simplify unroll", counted("", "257", walk)), "load.const", 1);
    assert_count(after_passes("simplify unroll", counted("", "256", lookup)), "load.const", 1);
}
END_TEST

START_TEST(promotes_among_dozens_of_read_only_lookups) {
    Buffer body = {.arena = &test_context()->arena};
    buffer_text(&body, "%p0: i64 = load.global %out\n");
    for (unsigned i = 0; i < 40; i++) buffer_format(&body, " %%p%u: i64 = load.global.nc %%p%u\n", i + 1, i);
    buffer_text(&body, " store.global %out, %p40\n %new: f32 = fadd %sum, 1.0f");
    assert_contains(after_passes("simplify rotate promote", counted("", "%n", buffer_string(&body))),
                    "kept in a register during the loop\n");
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
    assert_count(text, "load.global.v4", 4);
    assert_contains(text, "max_registers 32");
    assert_lacks(optimized(2, counted("", "%n", summing)), ".v4");
}
END_TEST

START_TEST(batches_a_local_array_without_widening_it) {
    const char *text =
        optimized(3, "kernel @k(%out: i64 pointer, %n: i32) {\n slot $row size 260 align 4\nentry:\n jump loop\n"
                     "loop:\n %i: i32 = phi entry 0, loop %next\n %offset: i32 = shl.nsw %i, 2\n"
                     " %at: i32 = pointer_add $row, %offset\n store.local %at, %i\n %next: i32 = add.nsw %i, 1\n"
                     " %more: pred = lt_s %next, %n\n branch %more, loop, done\n"
                     "done:\n %x: i32 = load.local $row + 8\n store.global %out, %x\n return\n}\n");
    assert_contains(text, "16 trips at a time");
    assert_lacks(text, ".v4");
}
END_TEST

START_TEST(tests_a_batch_of_square_roots_at_once) {
    const char *text =
        optimized(3, counted("", "%n", "%x: f32 = load.global %at\n %r: f32 = fsqrt %x\n %new: f32 = fadd %sum, %r"));
    assert_contains(text, "rsqrt_approx");
    assert_contains(text, "replay");
}
END_TEST

START_TEST(tests_a_batch_of_double_divisions_at_once) {
    const char *text = optimized(3, counted("", "%n",
                                            "%x: f64 = load.global %at\n %q: f64 = fdiv 3.0, %x\n"
                                            "%r: f32 = float_convert %q\n %new: f32 = fadd %sum, %r"));
    assert_contains(text, "f64 = reciprocal_approx");
    assert_contains(text, "replay");
}
END_TEST

static const char *const neighbours = "%x: f32 = load.global %at\n %y: f32 = load.global %at + 4\n"
                                      "%z: f32 = fmul %x, %y\n %new: f32 = fadd %sum, %z\n";

START_TEST(carries_a_load_along_a_stream_that_nothing_else_stores) {
    const char *text = after_passes("simplify rotate carry", counted("", "%n", neighbours));
    assert_count(strstr(text, "phi"), "load.global", 1);
    assert_lacks(text, "as_written");

    const char *storing = arena_format(&test_context()->arena, "%s store.global %%out, %%z", neighbours);
    text = after_passes("simplify rotate carry", counted("", "%n", storing));
    assert_count(strstr(text, "phi"), "load.global", 2);
}
END_TEST

START_TEST(carries_a_load_to_an_index_that_trails) {
    const char *text = after_passes(
        "carry",
        "kernel @k(%out: i64 pointer, %in: i64 pointer, %n: i32) {\n"
        "entry:\n jump loop\n"
        "loop:\n %i: i32 = phi entry 0, loop %next\n %before: i32 = phi entry %n, loop %i\n"
        " %sum: i32 = phi entry 0, loop %new\n %u: i64 = mul_wide_s %i, 4\n %v: i64 = mul_wide_s %before, 4\n"
        " %a: i64 = pointer_add %in, %u\n %b: i64 = pointer_add %in, %v\n %x: i32 = load.global %a\n"
        " %y: i32 = load.global %b\n %z: i32 = mul %x, %y\n %new: i32 = add %sum, %z\n %next: i32 = add.nsw %i, 1\n"
        " %more: pred = lt_s %next, %n\n branch %more, loop, done\n"
        "done:\n store.global %out, %new\n return\n}\n");
    assert_count(text, "load.global", 2);
    assert_count(strstr(text, "phi"), "load.global", 1);
}
END_TEST

static const char *forked(const char *tested, const char *shared) {
    return arena_format(&test_context()->arena,
                        "kernel @k(%%out: i64 pointer, %%n: i32) {\n"
                        "entry:\n %%lane: i32 = thread_x\n %%flag: pred = lt_s %s, 7\n jump loop\n"
                        "loop:\n %%i: i32 = phi entry 0, latch %%next\n %s\n branch %%flag, yes, latch\n"
                        "yes:\n store.global.volatile %%out, %%i\n jump latch\n"
                        "latch:\n %%next: i32 = add.nsw %%i, 1\n %%more: pred = lt_s %%next, %%n\n"
                        " branch %%more, loop, done\ndone:\n return\n}\n",
                        tested, shared);
}

START_TEST(unswitches_unless_a_warp_would_run_much_twice) {
    const char *work = "%q: i32 = div_s %n, %i\n %r: i32 = div_s %q, %i\n store.global %out + 4, %r";
    const char *text = after_passes("unswitch simplify", forked("%n", work));
    assert_count(text, "div_s", 4);
    assert_count(text, "volatile", 1);
    assert_contains(after_passes("unswitch", forked("%lane", "")), "chooses between two loops");
    assert_contains(after_passes("unswitch", forked("%lane", work)), "threads may disagree");
    assert_contains(after_passes("unswitch", forked("%n", "barrier")), "synchronizes");
}
END_TEST

START_TEST(counts_cleared_bits_without_a_loop) {
    const char *text =
        optimized(2, "kernel @k(%out: i64 pointer, %word: i32) {\n"
                     "entry:\n jump test\n"
                     "test:\n %x: i32 = phi entry %word, body %rest\n %count: i32 = phi entry 0, body %byte\n"
                     " %more: pred = ne %x, 0\n branch %more, body, done\n"
                     "body:\n %less: i32 = add %x, -1\n %rest: i32 = and %x, %less\n"
                     " %next: i32 = add.nsw %count, 1\n %byte: i32 = sign_extend8 %next\n jump test\n"
                     "done:\n store.global %out, %count\n return\n}\n");
    assert_contains(text, "popcount");
    assert_lacks(text, "= and ");
    assert_contains(text, "loop removed");
}
END_TEST

static const char *row_sum(const char *pitch) {
    return arena_format(&test_context()->arena,
                        "kernel @k(%%out: i64 pointer, %%in: i64 pointer, %%n: i32) {\n"
                        "entry:\n %%lane: i32 = thread_x\n %%start: i32 = mul.nsw %%lane, %s\n jump loop\n"
                        "loop:\n %%i: i32 = phi entry 0, loop %%next\n %%sum: i32 = phi entry 0, loop %%new\n"
                        " %%index: i32 = add.nsw %%start, %%i\n %%offset: i64 = mul_wide_s %%index, 4\n"
                        " %%at: i64 = pointer_add %%in, %%offset\n %%x: i32 = load.global %%at\n"
                        " %%new: i32 = add %%sum, %%x\n %%next: i32 = add.nsw %%i, 1\n"
                        " %%more: pred = lt_s %%next, %%n\n branch %%more, loop, done\n"
                        "done:\n store.global %%out, %%new\n return\n}\n",
                        pitch);
}

START_TEST(aligns_a_row_by_single_trips_unless_neighbours_share_it) {
    const char *text = optimized(3, row_sum("1001"));
    assert_contains(text, "peel:");
    assert_count(text, "load.global.v4", 4);
    assert_lacks(optimized(3, row_sum("1")), "peel:");
}
END_TEST

START_TEST(drops_a_clamp_in_the_interior) {
    const char *clamped = "%j: i32 = add.nsw %i, -5\n %k: i32 = max_s %j, 0\n %u: i64 = mul_wide_s %k, 4\n"
                          "%p: i64 = pointer_add %in, %u\n %x: f32 = load.global %p\n %new: f32 = fadd %sum, %x";
    assert_lacks(after_passes("simplify rotate interior", counted("", "%n", clamped)), "vote_all");
    const char *shifted = "%lane: i32 = thread_x\n %j: i32 = add.nsw %i, %lane\n %k: i32 = min_s %j, %n\n"
                          "%u: i64 = mul_wide_s %k, 4\n %p: i64 = pointer_add %in, %u\n"
                          "%x: f32 = load.global %p\n %new: f32 = fadd %sum, %x";
    const char *text = after_passes("simplify rotate hoist interior", counted("", "%n", shifted));
    assert_count(text, "load.global", 2);
    assert_count(text, "min_s", 1);
    assert_count(text, "vote_all", 1);
}
END_TEST

START_TEST(does_not_unroll_past_the_caches_unless_given_a_count) {
    const char *body = "%x: f32 = load.global %at\n %q: f32 = fdiv %sum, %x\n %new: f32 = fdiv %q, %x";
    assert_count(after_passes("simplify unroll", counted("unroll 2147483647", "500", body)), "load.global", 500);
    assert_count(after_passes("simplify unroll", counted("unroll 2147483647", "1500", body)), "load.global", 1);
    assert_count(after_passes("simplify unroll", counted("unroll 1500", "1500", body)), "load.global", 1500);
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

START_TEST(removes_a_loop_only_if_it_does_nothing) {
    const char *text =
        "kernel @k(%n: i32) {\nentry:\n jump loop\nloop:\n %i: i32 = phi entry 0, loop %next\n"
        "%next: i32 = add %i, 1\n %more: pred = lt_s %next, %n\n branch %more, loop, done\ndone:\n return\n}";
    assert_lacks(optimized(2, text), "branch");
    assert_contains(optimized(2, counted("", "%n", "%new: f32 = fadd %sum, 1.0f")), "branch");
}
END_TEST

START_TEST(loads_a_pointer_once_if_the_stores_through_it_miss_it) {
    const char *body = "%row: i64 = load.global %in\n %to: i64 = pointer_add %row, %offset\n"
                       "store %to, %i\n %new: f32 = fadd %sum, 1.0f";
    const char *text = optimized(3, counted("", "%n", body));
    assert_contains(text, "loads its pointers and limits once");
    assert_contains(text, "store.global.v4");
    assert_contains(optimized(3, counted("", "12", body)), "loads its pointers and limits once");
}
END_TEST

/* Each term is a value of its own once it is hoisted, though the loop as written needs few registers. */
static const char *sum_of_invariants(unsigned count) {
    Arena *arena = &test_context()->arena;
    const char *body = "%s0: f32 = load.global.volatile %at\n";
    for (unsigned k = 1; k <= count; k++)
        body = arena_format(arena,
                            "%s %%a%u: i32 = xor %%n, %u\n %%f%u: f32 = s_to_float %%a%u\n"
                            " %%s%u: f32 = fmul %%s%u, %%f%u\n",
                            body, k, k, k, k, k, k - 1, k);
    return counted("unroll 1", "%n", arena_format(arena, "%s %%new: f32 = fadd %%sum, %%s%u", body, count));
}

START_TEST(binds_a_kernel_that_hoisting_takes_past_a_full_block) {
    assert_contains(optimized(3, sum_of_invariants(70)), "max_registers 64");
    assert_lacks(optimized(3, sum_of_invariants(5)), "max_registers");
}
END_TEST

START_TEST(batches_a_loop_that_leaves_out_one_trip) {
    const char *loop =
        "kernel @k(%%p: i64 pointer, %%n: i32, %%self: i32) {\nentry:\n jump loop\n"
        "loop:\n %%j: i32 = phi entry 0, latch %%next\n %%sum: i32 = phi entry 0, latch %%new\n"
        "%%other: pred = %s %%j, %%self\n branch %%other, body, latch\n"
        "body:\n %%u: i64 = mul_wide_s %%j, 4\n %%at: i64 = pointer_add %%p, %%u\n %%x: i32 = load %%at\n"
        "%%more: i32 = add %%sum, %%x\n jump latch\n"
        "latch:\n %%new: i32 = phi loop %%sum, body %%more\n %%next: i32 = add.nsw %%j, 1\n"
        "%%again: pred = lt_s %%next, %%n\n branch %%again, loop, done\ndone:\n store %%p, %%new\n return\n}";
    assert_contains(optimized(3, arena_format(&test_context()->arena, loop, "ne")), ".v4");
    assert_lacks(optimized(3, arena_format(&test_context()->arena, loop, "eq")), ".v4");
}
END_TEST

START_TEST(unrolls_a_loop_with_a_barrier_when_asked) {
    assert_count(optimized(2, counted("unroll 3", "%n", "barrier\n %new: f32 = fadd %sum, 1.0f")), "  barrier", 3);
}
END_TEST

START_TEST(carries_a_store_into_the_next_trip) {
    const char *column =
        "%here: i32 = mul.nsw %i, %n\n %above: i32 = sub.nsw %here, %n\n %u: i64 = mul_wide_s %here, 4\n"
        "%v: i64 = mul_wide_s %above, 4\n %to: i64 = pointer_add %in, %u\n %from: i64 = pointer_add %in, %v\n"
        "%x: f32 = load.global %from\n %new: f32 = fadd %sum, %x\n store.global %to, %new";
    assert_contains(after_passes("simplify rotate carry", counted("", "%n", column)), "comes from the previous trip");
}
END_TEST

START_TEST(totals_atomics_unless_their_results_are_used) {
    const char *unused = "%old: i32 = atomic_add.global %out, %i\n %new: f32 = fadd %sum, 1.0f";
    const char *used = "%old: i32 = atomic_add.global %out, %i\n %new: f32 = s_to_float %old";
    assert_contains(optimized(3, counted("", "%n", unused)), "totalled in each thread");
    assert_lacks(optimized(3, counted("", "%n", used)), "totalled");
    const char *watched = "%old: i32 = atomic_add.global.sys %out, %i\n %new: f32 = fadd %sum, 1.0f";
    assert_lacks(optimized(3, counted("", "%n", watched)), "totalled");
}
END_TEST

START_TEST(counts_a_small_table_with_ballots) {
    const char *text = optimized(
        3,
        counted(
            "", "%n",
            "%byte: i32 = load.global.u8 %at\n %u: i64 = mul_wide_s %byte, 4\n"
            "%bin: i64 = pointer_add %out, %u\n %old: i32 = atomic_add.global %bin, 1\n %new: f32 = fadd %sum, 1.0f"));
    assert_count(text, "= popcount", 8);
    assert_lacks(text, "shared");
}
END_TEST

START_TEST(divides_wide_indices_in_32_bits) {
    const char *text =
        after_passes("simplify rotate narrow", counted("", "%n",
                                                       "%q: i64 = div_u %offset, %out\n"
                                                       "%x: f32 = u_to_float %q\n %new: f32 = fadd %sum, %x"));
    assert_count(text, "i32 = div_u", 1);
    assert_count(text, "i64 = div_u", 1);
}
END_TEST

TEST_SUITE("loop passes", promotes_among_dozens_of_read_only_lookups,
           unrolls_a_walk_over_constant_memory_but_not_a_lookup, drops_a_clamp_in_the_interior,
           does_not_unroll_past_the_caches_unless_given_a_count,
           aligns_a_row_by_single_trips_unless_neighbours_share_it, carries_a_load_to_an_index_that_trails,
           unswitches_unless_a_warp_would_run_much_twice, counts_cleared_bits_without_a_loop,
           tests_a_batch_of_double_divisions_at_once, carries_a_load_along_a_stream_that_nothing_else_stores,
           batches_a_local_array_without_widening_it, binds_a_kernel_that_hoisting_takes_past_a_full_block,
           removes_a_loop_only_if_it_does_nothing, batches_a_loop_that_leaves_out_one_trip,
           loads_a_pointer_once_if_the_stores_through_it_miss_it, unrolls_a_loop_with_a_barrier_when_asked,
           carries_a_store_into_the_next_trip, totals_atomics_unless_their_results_are_used,
           counts_a_small_table_with_ballots, divides_wide_indices_in_32_bits, unrolls_a_constant_loop_into_offsets,
           obeys_a_request_not_to_unroll, hoists_a_load_behind_the_guard_only, leaves_a_load_in_a_loop_with_a_barrier,
           promotes_behind_a_check_and_keeps_the_loop_as_written, keeps_the_stores_where_it_may_not_check,
           batches_and_widens_loads, tests_a_batch_of_square_roots_at_once, does_not_speculate_towards_an_address,
           divides_by_an_invariant_through_its_reciprocal)
