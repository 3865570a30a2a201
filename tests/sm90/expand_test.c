/* Each expanded operation runs in the emulator, on boundary and random operands, beside the operation itself. */
#include <math.h>

#include "codegen/sm90/expand/expand.h"
#include "support/bits.h"
#include "tests/sm90/helpers.h"
#include "tests/sm90/random/code.h"
#include "tests/unit/ir/ir_helpers.h"

enum { BLOCK = 64, THREADS = 256 * BLOCK };

/* `%a` and `%b` are loaded from the thread's two slots, and `%r` is stored in the first. */
static const char frame[] =
    "global shared @cells size 512 align 8\n"
    "kernel @k(%%p: i64 pointer) { slot $own size 8 align 8 entry:\n"
    "  %%x: i32 = thread_x  %%y: i32 = block_x  %%z: i32 = shl %%y, 6  %%i: i32 = add %%x, %%z\n"
    "  %%o: i64 = mul_wide_u %%i, 16  %%at: i64 = pointer_add %%p, %%o\n"
    "  %%c: i32 = shl %%x, 3  %%cell: i32 = pointer_add @cells, %%c\n"
    "  %%a: %1$s = load.global %%at  %%b: %1$s = load.global %%at + 8\n"
    "  %2$s\n"
    "  store.global %%at, %%r  return }\n%3$s";

#define FORMAT(...) arena_format(&test_context()->arena, __VA_ARGS__)

/* Often all ones or all zeros in the middle, where rounding is hardest. */
static uint64_t random_wide(Random *random) {
    uint64_t bits = (uint64_t)random_word(random) << 32 | random_word(random),
             run = low_mask(1 + random_below(random, 52));
    switch (random_below(random, 6)) {
    case 0: return bits | run;
    case 1: return bits & ~run;
    case 2: return bits >> random_below(random, 64);
    default: return bits;
    }
}

static const uint64_t *run(const char *type, const char *body, const char *functions, bool expands) {
    Module *module = module_from_text(FORMAT(frame, type, body, functions));
    if (expands) {
        const char *before = module_text(module);
        expand_operations(module);
        ck_assert_msg(strcmp(module_text(module), before) != 0, "nothing was expanded in: %s", body);
    }
    Device *device = device_new(test_context());
    uint64_t *slots = device_allocate(device, 16 * THREADS, MEMORY_DEVICE);
    Random random = {strlen(body)};
    for (unsigned i = 0; i < 2 * THREADS; i++) {
        do
            slots[i] = type[1] == '6'
                           ? random_wide(&random)
                           : random_word(&random) >> (random_below(&random, 4) ? 0 : random_below(&random, 32));
        while (type[0] == 'i' && !slots[i]);
    }
    Launch launch = {.grid = {THREADS / BLOCK, 1, 1}, .block = {BLOCK, 1, 1}, .parameters = &slots};
    ck_assert_msg(!kernel_launch(program_find_kernel(program_load(device, module), "k"), &launch), "%s",
                  test_diagnostics());
    const uint64_t *copy = arena_copy(&test_context()->arena, slots, 16 * THREADS);
    device_release(device);
    return copy;
}

/* `slack` is in units of the last place. One f64 NaN is as good as another. */
static void assert_agrees(const char *type, const char *body, const char *functions, uint64_t slack) {
    const uint64_t *expected = run(type, body, functions, false), *actual = run(type, body, functions, true);
    for (unsigned i = 0; i < 2 * THREADS; i++) {
        if (actual[i] - expected[i] + slack <= 2 * slack) continue;
        if (!strcmp(type, "f64") && isnan(double_from_bits(actual[i])) && isnan(double_from_bits(expected[i])))
            continue;
        ck_abort_msg("%s %s: slot %u is %lx, not %lx; the next holds %lx", type, body, i, actual[i], expected[i],
                     expected[i | 1]);
    }
}

static void assert_operation(const char *type, const char *mnemonic, const char *operands, uint64_t slack) {
    assert_agrees(type, FORMAT("%%r: %s = %s %s", type, mnemonic, operands), "", slack);
}

START_TEST(integer_divisions_and_high_products_are_exact) {
    static const char *const mnemonics[] = {"div_s", "div_u", "rem_s", "rem_u", "mul_high_s"};
    for (size_t i = 0; i < COUNT_OF(mnemonics); i++) {
        if (mnemonics[i][0] != 'm') assert_operation("i32", mnemonics[i], "%a, %b", 0);
        assert_operation("i64", mnemonics[i], "%a, %b", 0);
    }
}
END_TEST

START_TEST(float_divisions_and_roots_round_correctly) {
    static const char *const modifiers[] = {"", ".rz", ".rm", ".rp", ".ftz", ".rp.ftz"};
    for (size_t i = 0; i < 2 * COUNT_OF(modifiers); i++) {
        const char *type = i % 2 ? "f64" : "f32", *modifier = modifiers[i / 2];
        if (i % 2 && strstr(modifier, "ftz")) continue;
        assert_operation(type, FORMAT("fdiv%s", modifier), "%a, %b", 0);
        assert_operation(type, FORMAT("freciprocal%s", modifier), "%a", 0);
        assert_operation(type, FORMAT("fsqrt%s", modifier), "%a", 0);
    }

    assert_agrees("f32",
                  "%n: f32 = copy_sign 0f3fffffff, %a  %d: f32 = copy_sign 0f7f000000, %b  %r: f32 = fdiv.ftz %n, %d",
                  "", 0);
    assert_operation("f32", "fdiv", "%a, 7.0f", 0);
    assert_operation("f64", "fdiv", "%a, 0.3", 0);
    assert_agrees(
        "f32",
        "%m: f32 = fmin %a, 8.0f %w: f64 = float_convert.ftz %m %h: f64 = fmul %w, 0.25 %r: f32 = float_convert.ftz %h",
        "", 0);
}
END_TEST

START_TEST(approximations_keep_denormals) {
    static const char *const mnemonics[] = {"reciprocal_approx", "rsqrt_approx", "sqrt_approx", "exp2_approx",
                                            "log2_approx"};
    for (size_t i = 0; i < COUNT_OF(mnemonics); i++) assert_operation("f32", mnemonics[i], "%a", 2);
    assert_operation("f32", "fdiv_approx", "0.5f, %b", 2);
    assert_operation("f32", "fdiv_full", "3.0f, %b", 2);
    assert_operation("f64", "rsqrt_approx", "%a", 2);
}
END_TEST

/* The cell starts as `%a`; what it ends as goes to the second slot. */
static void assert_atomic(const char *type, const char *atomic, const char *space, const char *operands) {
    bool is_local = !strcmp(space, ".local");
    const char *cell = is_local ? ".local $own" : ".shared %cell", *address = *space ? strchr(cell, ' ') : " %generic";
    assert_agrees(type,
                  FORMAT("store%s, %%a  %%generic: i64 = to_generic.shared %%cell  %%r: %s = %s%s%s%s\n"
                         "%%end: %s = load%s  store.global %%at + 8, %%end",
                         cell, type, atomic, space, address, operands, type, cell),
                  "", 0);
}

START_TEST(missing_atomics_become_loops) {
    static const char *const spaces[] = {".shared", "", ".local"};
    static const char *const wide[] = {"atomic_add", "atomic_min_s", "atomic_max_u", "atomic_xor"};
    for (size_t i = 0; i < COUNT_OF(spaces); i++) {
        for (size_t j = 0; j < COUNT_OF(wide); j++) assert_atomic("i64", wide[j], spaces[i], ", %b");
        assert_atomic("f64", "atomic_fadd", spaces[i], ", %b");
        assert_atomic("i32", "atomic_half_add.pair", spaces[i], ", %b");
        assert_atomic("i32", "atomic_half_add.u16", spaces[i], " + 2, %b");
        assert_atomic("i32", "atomic_compare_exchange.u16", spaces[i], ", %a, %b");
    }
    assert_atomic("i32", "atomic_increment", ".local", ", %b");
    assert_atomic("i32", "atomic_decrement", ".local", ", %b");
    assert_agrees("f64", "%r: f64 = atomic_fadd %at + 8, %a", "", 0);
    assert_agrees("i64",
                  "store.shared %cell, 0l  barrier  %old: i64 = atomic_add.shared @cells, %a  barrier  %r: i64 = "
                  "load.shared @cells",
                  "", 0);
}
END_TEST

START_TEST(indirect_calls_find_their_functions) {
    assert_agrees("i32",
                  "%odd: pred = lt_s %a, 0  %big: pred = lt_s %b, 9  %f: i64 = select %odd, @first, @second\n"
                  "%g: i64 = select %big, %f, @third  %r: i32 = call_indirect (i32) -> i32, %g, %b",
                  "function @first(%n: i32) -> i32 { e: %r: i32 = add %n, 1 return %r }\n"
                  "function @second(%n: i32) -> i32 { e: %r: i32 = mul %n, 3 return %r }\n"
                  "function @third(%n: i32) -> i32 { e: return 7 }\n",
                  0);
}
END_TEST

START_TEST(what_folding_makes_is_expanded_too) {
    Module *module =
        module_from_text("function @f(%x: f32) -> f32 { entry: %w: f64 = float_convert %x  %y: f64 = freciprocal %w\n"
                         "%r: f32 = float_convert.ftz %y  return %r }");
    expand_operations(module);
    assert_lacks(module_text(module), "freciprocal");
}
END_TEST

START_TEST(a_divisor_is_inverted_once_and_before_its_loop) {
    Module *module =
        module_from_text("kernel @k(%p: i64, %n: i32) { entry: jump loop\n"
                         "loop: %i: i32 = phi entry 0, loop %next  %q: i32 = div_u %i, %n  %r: i32 = rem_u %i, %n\n"
                         "store.global.v2 %p, %q, %r  %next: i32 = add %i, 1  %more: pred = lt_u %next, 99\n"
                         "branch %more, loop, done  done: return }");
    expand_operations(module);
    const char *text = module_text(module), *loop = strstr(text, "loop:");
    ck_assert_uint_eq(count_occurrences(text, "reciprocal_approx"), 1);
    assert_lacks(loop, "reciprocal_approx");
    ck_assert_uint_eq(count_occurrences(loop, "mul_high_u"), 1);
}
END_TEST

TEST_SUITE("expand", integer_divisions_and_high_products_are_exact, float_divisions_and_roots_round_correctly,
           approximations_keep_denormals, missing_atomics_become_loops, indirect_calls_find_their_functions,
           what_folding_makes_is_expanded_too, a_divisor_is_inverted_once_and_before_its_loop)
