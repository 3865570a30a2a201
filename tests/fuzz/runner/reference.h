/* The right answers for one-thread programs, from g++. */
#pragma once

#include "tests/fuzz/runner/settings.h"

/* Fills in the number of a bare `// checksum` comment, and returns any other program as it is. Returns NULL for a
 * program that g++ refuses, that overflows a signed integer or that runs too long. */
const char *with_checksum(Context *context, const Settings *settings, const char *program);

/* The fuzzer's program for a seed, through the cache and with_checksum. */
const char *program_for_seed(Context *context, const Settings *settings, uint64_t seed);
