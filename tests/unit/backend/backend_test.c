/* What the built-in backend selects, and how it uses registers. The whole-program cases test that its code is right. */
#include "codegen/sm90/backend.h"
#include "tests/unit/ir/ir_helpers.h"

typedef struct Compiled {
    const char *listing;
    KernelUsage usage;
} Compiled;

static Compiled compile_module(Module *module, BackendOptions options) {
    options.check = true;
    BackendOutput output = backend_compile(module, &options);
    Buffer text = {.arena = &test_context()->arena};
    backend_print_listing(test_context(), &output, &text);
    return (Compiled){buffer_string(&text), output.kernels.items[0]};
}

static Module *kernel_module(const char *attributes, const char *body) {
    return module_from_text(arena_format(&test_context()->arena,
                                         "kernel @k(%%p: i64 pointer, %%n: i32) %s {\nentry:\n%%t: i32 = thread_x\n"
                                         "%%offset: i64 = mul_wide_u %%t, 4\n%%at: i64 = pointer_add %%p, %%offset\n"
                                         "%%x: i32 = load.global %%at\n%s}\n",
                                         attributes, body));
}

static const char *listing_of(const char *body) {
    return compile_module(kernel_module("", body), (BackendOptions){0}).listing;
}

START_TEST(three_inputs_take_one_instruction) {
    const char *listing = listing_of("%a: i32 = and %x, %t\n%b: i32 = xor %a, %n\n%c: i32 = mul %b, %b\n"
                                     "%d: i32 = add %c, %x\n%e: i32 = sub %d, %t\n%f: i32 = add %e, %b\n"
                                     "store.global %at + 8, %f\nreturn\n");
    ck_assert_uint_eq(count_occurrences(listing, "LOP3"), 1);
    ck_assert_uint_eq(count_occurrences(listing, "IADD3"), 1);
    ck_assert_uint_eq(count_occurrences(listing, "IMAD.WIDE.U32"), 1);
    assert_contains(listing, "+0x8]");
}
END_TEST

START_TEST(a_short_branch_becomes_a_guard) {
    const char *listing =
        listing_of("%c: pred = lt_s %x, %n\nbranch %c, then, join\nthen:\nstore.global %at, %t\njump join\n"
                   "join:\nstore.global %at + 4, %x\nreturn\n");
    assert_contains(listing, "@P0 STG");
    assert_lacks(listing, "BRA");
}
END_TEST

START_TEST(related_operations_share_one_instruction) {
    const char *listing = listing_of("%low: i32 = mul %x, %t\n%high: i32 = mul_high_u %x, %t\n%c: pred = lt_s %x, %n\n"
                                     "%least: i32 = min_s %low, %high\n%most: i32 = max_s %low, %high\n"
                                     "%r: i32 = select %c, %least, %most\nstore.global %at, %r\nreturn\n");
    ck_assert_uint_eq(count_occurrences(listing, "IMAD.WIDE.U32"), 2);
    ck_assert_uint_eq(count_occurrences(listing, "VIMNMX"), 1);
    assert_lacks(listing, "IMAD.HI");
    assert_lacks(listing, "SEL");
}
END_TEST

START_TEST(a_load_passes_a_store_to_the_byte_before_it) {
    const char *format =
        "store.global.%s %%at + 4, %%x\n%%y: i32 = load.global.u8 %%at + 5\nstore.global %%at + 8, %%y\nreturn\n";
    const char *apart = listing_of(arena_format(&test_context()->arena, format, "u8"));
    const char *overlapping = listing_of(arena_format(&test_context()->arena, format, "u16"));
    ck_assert(strstr(apart, "LDG.E.U8") < strstr(apart, "STG"));
    ck_assert(strstr(overlapping, "LDG.E.U8") > strstr(overlapping, "STG"));
}
END_TEST

static const char *inverse_root_of_sum(const char *term) {
    return listing_of(arena_format(&test_context()->arena,
                                   "%%f: f32 = bitcast %%x\n%%s: f32 = fadd %%f, %s\n%%r: f32 = rsqrt_approx %%s\n"
                                   "store.global %%at, %%r\nreturn\n",
                                   term));
}

START_TEST(loads_overlap_in_a_cold_block) {
    const char *listing = listing_of("%c: pred = lt_s %x, %n\nbranch %c, rare, done\nrare: cold\n"
                                     "%a: i32 = load.global %at + 4\n%b: i32 = mul %a, %a\nstore.global %at + 4, %b\n"
                                     "%d: i32 = load.global %at + 8\n%e: i32 = mul %d, %d\nstore.global %at + 8, %e\n"
                                     "barrier\njump done\ndone:\nreturn\n");
    assert_lacks(strstr(listing, "STG"), "LDG");
}
END_TEST

START_TEST(a_sum_with_a_coarse_constant_is_never_denormal) {
    assert_lacks(inverse_root_of_sum("0.00001f"), "FSETP");
    assert_contains(inverse_root_of_sum("0f00800000"), "FSETP");
}
END_TEST

START_TEST(many_cheap_invariants_take_few_registers) {
    enum { COUNT = 100 };
    Buffer body = {.arena = &test_context()->arena};
    for (unsigned i = 0; i < COUNT; i++)
        buffer_text(&body, arena_format(body.arena, "%%k%u: i32 = xor %%x, %u\n", i, i + 1));
    buffer_text(&body, "jump loop\nloop:\n%s0: i32 = phi entry %t, loop %s100\n");
    for (unsigned i = 0; i < COUNT; i++)
        buffer_text(&body, arena_format(body.arena, "%%s%u: i32 = mul %%s%u, %%k%u\n", i + 1, i, i));
    buffer_text(&body,
                "%more: pred = lt_s %s100, %n\nbranch %more, loop, done\ndone:\nstore.global %at, %s100\nreturn\n");
    Compiled compiled = compile_module(kernel_module("", buffer_string(&body)), (BackendOptions){0});
    ck_assert_uint_le(compiled.usage.registers, 32);
    assert_lacks(compiled.listing, "STL");
}
END_TEST

static const char *loop_up_to(const char *bound, const char *load) {
    return listing_of(
        arena_format(&test_context()->arena,
                     "jump loop\nloop:\n%%i: i32 = phi entry 0, loop %%next\n%%y: i32 = %s %%at\n%%z: i32 = mul %%y, "
                     "%%i\nstore.global %%at + 4, %%z\n"
                     "%%next: i32 = add %%i, 1\n%%more: pred = lt_s %%next, %s\nbranch %%more, loop, done\n"
                     "done:\n%%s: i32 = shuffle_xor %%x, 1, 31, -1\nstore.global %%at, %%s\nreturn\n",
                     load, bound));
}

START_TEST(a_uniform_loop_needs_no_barrier) {
    const char *listing = loop_up_to("%n", "load.global.volatile");
    assert_lacks(listing, "SYNC");
    assert_lacks(listing, "YIELD");
}
END_TEST

START_TEST(lanes_meet_after_a_divergent_loop) {
    const char *listing = loop_up_to("%x", "load.global");
    assert_contains(listing, "BSYNC B0");
    assert_lacks(listing, "WARPSYNC");
}
END_TEST

START_TEST(a_loop_that_may_spin_yields) {
    const char *listing = loop_up_to("%y", "load.global.volatile");
    assert_contains(listing, "YIELD");
    assert_contains(listing, "WARPSYNC");
}
END_TEST

START_TEST(a_loop_reads_a_uniform_invariant_from_a_uniform_register) {
    const char *listing =
        listing_of("%u: i32 = mul %n, %n\njump loop\nloop:\n%i: i32 = phi entry %x, loop %next\n"
                   "%next: i32 = add %i, %u\n%more: pred = lt_s %next, 999\nbranch %more, loop, done\n"
                   "done:\nstore.global %at, %next\nreturn\n");
    assert_contains(listing, "R2UR UR0");
}
END_TEST

/* Loads that many values and stores them in the opposite order, with a barrier between. */
static Module *crowded_module(const char *attributes, unsigned count) {
    Buffer body = {.arena = &test_context()->arena};
    for (unsigned i = 0; i < count; i++) buffer_format(&body, "%%v%u: i32 = load.global %%at + %u\n", i, 128 * i);
    buffer_text(&body, "barrier\n");
    for (unsigned i = 0; i < count; i++)
        buffer_format(&body, "store.global %%at + %u, %%v%u\n", 128 * i, count - 1 - i);
    buffer_text(&body, "return\n");
    return kernel_module(attributes, buffer_string(&body));
}

START_TEST(register_limits_are_kept) {
    KernelUsage free = compile_module(crowded_module("", 100), (BackendOptions){0}).usage;
    ck_assert(free.registers > 100 && !free.stack_size);
    KernelUsage limited = compile_module(crowded_module("", 100), (BackendOptions){.max_registers = 40}).usage;
    ck_assert(limited.registers == 40 && limited.spill_stores && limited.stack_size);
    ck_assert_uint_eq(compile_module(crowded_module("max_threads 1024", 100), (BackendOptions){0}).usage.registers, 64);
    ck_assert_uint_eq(
        compile_module(crowded_module("max_threads 256 min_blocks 3", 100), (BackendOptions){0}).usage.registers, 80);
    ck_assert_uint_eq(compile_module(crowded_module("", 63), (BackendOptions){0}).usage.registers, 64);
}
END_TEST

START_TEST(a_register_variable_is_spilled_last) {
    for (int is_register = 0; is_register < 2; is_register++) {
        Module *module = crowded_module("", 40);
        Variable variable = {.name = intern_string(test_context(), "first"), .is_register = is_register};
        Value *value = function_entry(module->functions.items[0])->first;
        while (!value_is(value, OP_LOAD) || !value->uses) value = value->next;
        value->variable = &variable;
        KernelUsage usage =
            compile_module(module, (BackendOptions){.max_registers = 24, .track_variables = true}).usage;
        const VariablePlace *place = usage.places.items;
        while (place->variable != &variable) place++;
        ck_assert(place->is_live_at_peak);
        ck_assert_int_eq(place->is_spilled, !is_register);
    }
}
END_TEST

START_TEST(what_is_not_covered_is_named) {
    Location location;
    Module *module = kernel_module("", "return\n");
    ck_assert_ptr_null(backend_find_unsupported(module, &location));
    module->architecture = 80;
    assert_contains(backend_find_unsupported(module, &location), "sm_80");

    module = kernel_module("", "assembly \"{ .reg .b32 t; brkpt; }\" \"\" \"\" volatile\nreturn\n");
    assert_contains(backend_find_unsupported(module, &location), "the inline PTX that starts with 'brkpt'");
    module = module_from_text("function @elsewhere()\nkernel @k() { entry: call @elsewhere\nreturn }");
    assert_contains(backend_find_unsupported(module, &location), "the external function 'elsewhere'");
}
END_TEST

START_TEST(usage_is_printed_as_ptxas_prints_it) {
    BackendOutput output = backend_compile(crowded_module("", 100), &(BackendOptions){.max_registers = 40});
    Buffer text = {.arena = &test_context()->arena};
    backend_print_usage(&output, &text);
    assert_contains(buffer_string(&text), "ptxas info    : Compiling entry function 'k' for 'sm_90'\n");
    assert_contains(buffer_string(&text), "ptxas info    : Used 40 registers, used 1 barriers, ");
}
END_TEST

TEST_SUITE("backend", three_inputs_take_one_instruction, a_short_branch_becomes_a_guard,
           related_operations_share_one_instruction, a_load_passes_a_store_to_the_byte_before_it,
           loads_overlap_in_a_cold_block, a_sum_with_a_coarse_constant_is_never_denormal,
           many_cheap_invariants_take_few_registers, a_uniform_loop_needs_no_barrier, lanes_meet_after_a_divergent_loop,
           a_loop_that_may_spin_yields, a_loop_reads_a_uniform_invariant_from_a_uniform_register,
           register_limits_are_kept, a_register_variable_is_spilled_last, what_is_not_covered_is_named,
           usage_is_printed_as_ptxas_prints_it)
