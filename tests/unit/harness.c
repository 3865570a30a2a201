/* The main function of every unit test program, and the context that its tests run in. */
#include "tests/unit/harness.h"

static Context context;
static jmp_buf recovery;

Context *test_context(void) {
    return &context;
}

const char *test_diagnostics(void) {
    return buffer_string(&context.diagnostics);
}

unsigned count_occurrences(const char *text, const char *part) {
    unsigned count = 0;
    for (; (text = strstr(text, part)); text++) count++;
    return count;
}

static const TTest **registered;

static void run_in_context(int index) {
    context_initialize(&context);
    context.recovery = &recovery;
    if (setjmp(recovery)) ck_abort_msg("%s: %.3000s", registered[index]->name, test_diagnostics());
    registered[index]->fn(0);
    context_release(&context);
}

Suite *suite_of(const char *name, const TTest *const *tests, size_t count) {
    Suite *suite = suite_create(name);
    TCase *group = tcase_create(name);
    static Arena arena;
    TTest *wrapped = NEW_ARRAY(&arena, TTest, count);
    registered = arena_copy(&arena, tests, count * sizeof *tests);
    tcase_set_timeout(group, 120);
    for (size_t i = 0; i < count; i++) {
        wrapped[i] = (TTest){tests[i]->name, run_in_context, tests[i]->file, tests[i]->line};
        tcase_add_loop_test(group, &wrapped[i], (int)i, (int)i + 1);
    }
    suite_add_tcase(suite, group);
    return suite;
}

int main(void) {
    SRunner *runner = srunner_create(test_suite());
    srunner_run_all(runner, CK_ENV);
    bool passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
    srunner_free(runner);
    return !passed;
}
