/* Shrinks a failing program. */
#pragma once

#include "tests/fuzz/runner/trial.h"

/* Returns a program, often far smaller, that fails in the same way. It may have gained undefined behaviour that the
 * emulator cannot see, so read it before blaming the compiler. */
const char *reduce(Context *context, const Settings *settings, const char *program, const Verdict *verdict);
