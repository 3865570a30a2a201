/* What the fuzzer was asked to do. */
#pragma once

#include "support/strings.h"
#include "tests/fuzz/devices/devices.h"

typedef struct Fuzzer {
    const char *name;
    char *(*generate)(Context *context, uint64_t seed);
} Fuzzer;

/* One way to compile a program: kcc's options, or "nvcc" and its options. */
typedef struct Variant {
    const char *text;
    Strings words;
} Variant;

typedef struct Settings {
    const Fuzzer *fuzzer;
    uint64_t seed, count, jobs;
    uint64_t seconds; /* stop early after these; 0 for never */
    VECTOR(Variant) variants;
    const char *include_folder;
    const char *cache_folder; /* of programs with their checksums; may be NULL */
    Gpu *gpu;                 /* NULL to emulate */
} Settings;
