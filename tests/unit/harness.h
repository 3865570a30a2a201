/* What every unit test program shares. A test file defines its tests and ends with, for instance,
 * TEST_SUITE("map", finds_what_was_put, grows) */
#pragma once

#include <check.h>
#undef fail /* Check's old spelling of ck_abort_msg */

#include "support/context.h"

Suite *test_suite(void);
Suite *suite_of(const char *name, const TTest *const *tests, size_t count);

#define TEST_SUITE(name, ...)                                                                                          \
    Suite *test_suite(void) {                                                                                          \
        const TTest *const tests[] = {__VA_ARGS__};                                                                    \
        return suite_of(name, tests, COUNT_OF(tests));                                                                 \
    }

/* A fresh context for each test. A `fail` outside context_run fails the test with its message. */
Context *test_context(void);

/* Everything reported so far. */
const char *test_diagnostics(void);

#define assert_contains(text, part) ck_assert_msg(strstr(text, part), "'%s' is not in:\n%.3000s", part, text)
#define assert_lacks(text, part) ck_assert_msg(!strstr(text, part), "'%s' is in:\n%.3000s", part, text)

unsigned count_occurrences(const char *text, const char *part);
