/* The emulator's scheduling, memory and checks, on kernels written as IR. */
#include "emulator/emulator.h"
#include "tests/unit/ir/ir_helpers.h"

enum { WORDS = 256 };

typedef struct Run {
    Fault fault;
    uint32_t words[WORDS];
    char output[256];
} Run;

/* The body finds the thread's number in %t, and the address of its word of %words in %mine. */
static Run run_with(const char *declarations, const char *slots, const char *body, uint32_t blocks, uint32_t threads) {
    Context *context = test_context();
    context->diagnostics.count = 0;
    Module *module = module_from_text(arena_format(
        &context->arena,
        "global shared @tile size 256 align 16 global shared @next size 4 align 4\n%s\nkernel @k(%%words: i64) { %s\n"
        "entry: %%t: i32 = thread_x %%offset: i64 = mul_wide_u %%t, 4\n"
        "%%mine: i64 = pointer_add %%words, %%offset\n%s }",
        declarations, slots, body));
    Run run = {0};
    Device *device = device_new(context);
    device->instruction_limit = 10000000;
    device->output = fmemopen(run.output, sizeof run.output, "w");
    void *words = device_allocate(device, sizeof run.words, MEMORY_DEVICE);
    Launch launch = {.grid = {blocks, 1, 1}, .block = {threads, 1, 1}, .parameters = &words};
    run.fault = kernel_launch(program_find_kernel(program_load(device, module), "k"), &launch);
    memcpy(run.words, words, sizeof run.words);
    fclose(device->output);
    device_release(device);
    return run;
}

static Run run(const char *body, uint32_t threads) {
    Run result = run_with("", "", body, 1, threads);
    ck_assert_msg(!result.fault, "%s", test_diagnostics());
    return result;
}

static void assert_faults(const char *body, uint32_t threads, Fault fault, const char *message) {
    ck_assert_int_eq(run_with("", "slot $pair size 8 align 4", body, 1, threads).fault, fault);
    assert_contains(test_diagnostics(), message);
}

START_TEST(phis_swap_and_lanes_meet_after_a_loop) {
    Run result =
        run("jump loop\n"
            "loop: %i: i32 = phi entry 0, loop %next %a: i32 = phi entry 1, loop %b %b: i32 = phi entry 2, loop %a\n"
            "%next: i32 = add %i, 1 %more: pred = lt_u %i, %t branch %more, loop, done\n"
            "done: %active: i32 = active_mask %sum: i32 = add %active, %a store.global %mine, %sum return",
            40);
    for (uint32_t t = 0; t < 40; t++) ck_assert_uint_eq(result.words[t], (t < 32 ? UINT32_MAX : 0xff) + 1 + t % 2);
}
END_TEST

START_TEST(a_spinning_lane_lets_the_others_run) {
    Run result = run("jump spin\n"
                     "spin: %turn: i32 = load.global.volatile %words + 1020 %late: i32 = sub 63, %t\n"
                     "%go: pred = eq %turn, %late branch %go, work, spin\n"
                     "work: %old: i32 = atomic_add.global %words + 1020, 1 store.global %mine, %old return",
                     64);
    for (uint32_t t = 0; t < 64; t++) ck_assert_uint_eq(result.words[t], 63 - t);
}
END_TEST

START_TEST(a_block_may_wait_for_later_ones) {
    Run result =
        run_with("", "",
                 "%old: i32 = atomic_add.global %words, 1 jump spin\n"
                 "spin: %count: i32 = load.global.volatile %words %all: pred = eq %count, 20 branch %all, done, spin\n"
                 "done: %last: i32 = atomic_add.global %words + 4, %old return",
                 20, 1);
    ck_assert_int_eq(result.fault, FAULT_NONE);
    ck_assert_uint_eq(result.words[1], 19 * 20 / 2);
}
END_TEST

START_TEST(a_wait_for_the_clock_is_no_deadlock) {
    Run result = run("jump spin\n spin: %now: i32 = clock %ticks: i32 = shr_u %now, 16 %late: i32 = min_u %ticks, 1\n"
                     "%early: pred = eq %late, 0 branch %early, spin, done\n done: store.global %mine, 1 return",
                     1);
    ck_assert_uint_eq(result.words[0], 1);
}
END_TEST

START_TEST(a_shuffle_joins_lanes_at_different_instructions) {
    Run result = run("%low: pred = lt_u %t, 16 branch %low, left, right\n"
                     "left: %a: i32 = shuffle_xor %t, 16, 31, -1 store.global %mine, %a return\n"
                     "right: %u: i32 = add %t, 100 %b: i32 = shuffle_xor %u, 16, 31, -1 store.global %mine, %b return",
                     32);
    for (uint32_t t = 0; t < 32; t++) ck_assert_uint_eq(result.words[t], t < 16 ? t + 116 : t - 16);
}
END_TEST

START_TEST(a_barrier_does_not_wait_for_exited_threads) {
    Run result = run("%stays: pred = lt_u %t, 37 branch %stays, wait, leave\n leave: return\n"
                     "wait: %big: pred = lt_u 9, %t %count: i32 = barrier_count %big store.global %mine, %count return",
                     96);
    for (uint32_t t = 0; t < 96; t++) ck_assert_uint_eq(result.words[t], t < 37 ? 27 : 0);
}
END_TEST

START_TEST(recursion_keeps_each_frame) {
    Run result =
        run_with("function @sum(%n: i32) -> i32 { slot $kept size 4 align 4\n"
                 "entry: store.local $kept, %n %done: pred = eq %n, 0 branch %done, base, step\n base: return 0\n"
                 "step: %less: i32 = sub %n, 1 %rest: i32 = call @sum, %less %own: i32 = load.local $kept\n"
                 "%total: i32 = add %rest, %own return %total }",
                 "", "%s: i32 = call @sum, %t store.global %mine, %s return", 1, 50);
    for (uint32_t t = 0; t < 50; t++) ck_assert_uint_eq(result.words[t], t * (t + 1) / 2);

    const char *endless = "function @again() { entry: call @again return }";
    ck_assert_int_eq(run_with(endless, "", "call @again return", 1, 1).fault, FAULT_STACK_OVERFLOW);
}
END_TEST

START_TEST(printf_reads_aligned_arguments) {
    Run result = run_with("global global @format size 24 align 1 data \"%hhd|%*.1f|%.2s|%%|%q\\n\\000\\000\"\n"
                          "function @vprintf(i64, i64) -> i32",
                          "slot $list size 24 align 8",
                          "store.local $list, 255 store.local $list + 4, 5 store.local $list + 8, 2.25\n"
                          "store.local $list + 16, @format %list: i64 = to_generic.local $list\n"
                          "%count: i32 = call @vprintf, @format, %list store.global %mine, %count return",
                          1, 1);
    ck_assert_str_eq(result.output, "-1|  2.2|%h|%|%q\n");
    ck_assert_uint_eq(result.words[0], 4);
}
END_TEST

START_TEST(bad_addresses_name_the_line_and_the_thread) {
    assert_faults("store.global %mine + 1000, 1 return", 8, FAULT_ADDRESS,
                  "test.ir:6:1: error: out-of-bounds 4-byte write at offset 1024 in an allocation of 1024 bytes, in "
                  "thread (6,0,0)");
    assert_faults("%x: i32 = load.global %words + -4 return", 1, FAULT_ADDRESS, "read at offset -4 in an allocation");
    assert_faults("%x: i32 = load 0l return", 1, FAULT_ADDRESS, "at 0x0, which is not device memory");
    assert_faults("store.shared @tile + 256, 1 store.shared @next, 1 return", 1, FAULT_ADDRESS,
                  "offset 256 in a shared variable of 256 bytes");
    assert_faults("store.local $pair + 8, 1 return", 1, FAULT_ADDRESS, "the thread's local memory");
    assert_faults("store.global %mine, 1l return", 2, FAULT_ALIGNMENT, "misaligned 8-byte write");
    assert_faults("%x: i32 = call_indirect () -> i32, %words return", 1, FAULT_ADDRESS, "not a device function");
}
END_TEST

START_TEST(waits_that_cannot_end_are_faults) {
    assert_faults("%low: pred = lt_u %t, 4 branch %low, a, b\n a: warp_sync -1 return\n b: barrier return", 32,
                  FAULT_SYNCHRONIZATION, "can never complete");
    assert_faults("%low: pred = lt_u %t, 4 branch %low, a, b\n a: barrier return\n b: barrier return", 32,
                  FAULT_SYNCHRONIZATION, "the other barrier is here");
    assert_faults("named_barrier 1, 64 return", 32, FAULT_SYNCHRONIZATION, "this barrier can never complete");
    assert_faults("warp_sync 1 return", 2, FAULT_SYNCHRONIZATION, "mask 0x00000001 leaves it out");
    assert_faults("jump loop loop: jump loop", 1, FAULT_SYNCHRONIZATION, "this loop can never complete");
    assert_faults("%first: pred = eq %t, 0 branch %first, spin, set\n set: barrier store.global %words, 1 return\n"
                  "spin: %flag: i32 = load.global.volatile %words %clear: pred = eq %flag, 0 branch %clear, spin, set",
                  64, FAULT_SYNCHRONIZATION, "thread (0,0,0) loops here");
    assert_faults("jump loop loop: %i: i32 = phi entry 0, loop %next %next: i32 = add %i, 1 jump loop", 1,
                  FAULT_INSTRUCTION_LIMIT, "limit");
}
END_TEST

static const char *exchange(uint32_t distance, const char *between) {
    return arena_format(&test_context()->arena,
                        "%%own: i32 = shl %%t, 2 %%to: i32 = pointer_add @tile, %%own store.shared %%to, %%t %s\n"
                        "%%other: i32 = xor %%own, %u %%from: i32 = pointer_add @tile, %%other\n"
                        "%%x: i32 = load.shared %%from store.global %%mine, %%x return",
                        between, 4 * distance);
}

START_TEST(races_need_a_missing_barrier) {
    ck_assert_uint_eq(run(exchange(32, "barrier"), 64).words[5], 37);
    ck_assert_uint_eq(run(exchange(1, "warp_sync -1"), 64).words[5], 4);
    run("store.shared @tile, 7 return", 64);
    assert_faults(exchange(1, ""), 64, FAULT_RACE, "read at offset 4, which thread (1,0,0) wrote");
    assert_faults(exchange(32, "warp_sync -1"), 64, FAULT_RACE, "write at offset 128, which thread (0,0,0) read");
    assert_faults("%late: pred = eq %t, 32 branch %late, write, count\n"
                  "write: store.shared @tile + 4, 1 return\n count: %x: i32 = load.shared @tile + 4 warp_sync -1\n"
                  "%old: i32 = atomic_add.global %words, %x return",
                  33, FAULT_RACE, "write at offset 4");
    assert_faults("store.shared @tile, %t return", 2, FAULT_RACE, "thread (0,0,0) wrote it here");
}
END_TEST

TEST_SUITE("emulator", phis_swap_and_lanes_meet_after_a_loop, a_spinning_lane_lets_the_others_run,
           a_block_may_wait_for_later_ones, a_wait_for_the_clock_is_no_deadlock,
           a_shuffle_joins_lanes_at_different_instructions, a_barrier_does_not_wait_for_exited_threads,
           recursion_keeps_each_frame, printf_reads_aligned_arguments, bad_addresses_name_the_line_and_the_thread,
           waits_that_cannot_end_are_faults, races_need_a_missing_barrier)
