/* Running the optimizer on IR text, with the verifier after every pass. */
#pragma once

#include "tests/unit/ir/ir_helpers.h"

/* The module's text after the whole pipeline, followed by its remarks. */
const char *optimized(unsigned level, const char *text);

/* The same at level 3, with all passes disabled but `sweep` and those named in a list such as "inline simplify". */
const char *after_passes(const char *names, const char *text);

#define assert_count(text, part, expected)                                                                             \
    ck_assert_msg(count_occurrences(text, part) == (expected), "'%s' is %u times, not %u, in:\n%.3000s", part,         \
                  count_occurrences(text, part), (unsigned)(expected), text)
