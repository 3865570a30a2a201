/* Tasks on several threads. */
#include "support/system/workers.h"

#include <fenv.h>
#include <locale.h>

#include "tests/unit/harness.h"

enum { TASK_COUNT = 500, THREAD_COUNT = 8 };

typedef struct Batch {
    Task *task;
    const char *texts[TASK_COUNT];
} Batch;

static void run_batch(void *argument) {
    Batch *batch = argument;
    run_tasks(test_context(), TASK_COUNT, THREAD_COUNT, batch->task, batch);
}

static void write_number(Context *context, uint32_t index, void *batch) {
    ((Batch *)batch)->texts[index] = arena_format(&context->arena, "%u", index);
}

START_TEST(what_tasks_allocate_outlives_them) {
    Batch first = {.task = write_number}, second = first;
    run_batch(&first);
    run_batch(&second);
    for (uint32_t i = 0; i < TASK_COUNT; i++) {
        ck_assert_str_eq(first.texts[i], arena_format(&test_context()->arena, "%u", i));
        ck_assert_str_eq(second.texts[i], first.texts[i]);
    }
}
END_TEST

/* The first to fail takes long over it. */
static void fail_from_the_middle(Context *context, uint32_t index, void *batch) {
    (void)batch;
    if (index == TASK_COUNT / 2) arena_allocate(&context->arena, 32 << 20);
    if (index >= TASK_COUNT / 2) fail_unsupported(context, 3, "task %u", index);
}

START_TEST(only_the_first_failure_is_reported) {
    source_add(test_context(), "a.cu", "a\nb\n", 4);
    ck_assert(!context_run(test_context(), run_batch, &(Batch){.task = fail_from_the_middle}));
    ck_assert_str_eq(test_diagnostics(), "a.cu:2:1: error: task 250\n    2 | b\n      | ^\n");
    ck_assert_uint_eq(test_context()->error_count, 1);
    ck_assert(test_context()->unsupported);
}
END_TEST

static void exhaust_memory(Context *context, uint32_t index, void *batch) {
    (void)batch;
    if (index == TASK_COUNT / 2) arena_reserve(&context->scratch, SIZE_MAX / 2);
}

START_TEST(exhausted_memory_comes_back) {
    ck_assert(!context_run(test_context(), run_batch, &(Batch){.task = exhaust_memory}));
    assert_contains(test_diagnostics(), "out of memory");
    ck_assert(test_context()->out_of_memory);
}
END_TEST

static void check_environment(Context *context, uint32_t index, void *batch) {
    (void)index, (void)batch;
    if (fegetround() != FE_TONEAREST || uselocale((locale_t)0) == LC_GLOBAL_LOCALE)
        fail(context, 0, "it is the host's");
}

START_TEST(the_hosts_rounding_and_locale_are_set_aside) {
    fesetround(FE_UPWARD);
    ck_assert(context_run(test_context(), run_batch, &(Batch){.task = check_environment}));
    ck_assert_int_eq(fegetround(), FE_UPWARD);
    ck_assert(uselocale((locale_t)0) == LC_GLOBAL_LOCALE);
    fesetround(FE_TONEAREST);
}
END_TEST

TEST_SUITE("workers", what_tasks_allocate_outlives_them, only_the_first_failure_is_reported,
           exhausted_memory_comes_back, the_hosts_rounding_and_locale_are_set_aside)
