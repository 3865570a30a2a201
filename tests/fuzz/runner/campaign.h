/* Runs many trials, in processes that may crash. */
#pragma once

#include "tests/fuzz/runner/trial.h"

/* Tries the fuzzer's programs from the first seed on until enough have been tried, and prints a summary. Each one that
 * fails is printed and kept in the current folder. Returns whether all passed. */
bool run_campaign(Context *context, const Settings *settings);

/* Tries one program in a process of its own. */
Verdict run_isolated(Context *context, const Settings *settings, const char *program);
