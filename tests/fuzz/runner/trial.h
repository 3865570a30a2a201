/* Compiles one program in every variant, runs each, and compares the results. */
#pragma once

#include "tests/fuzz/runner/settings.h"

typedef enum Stage { STAGE_PASSED, STAGE_COMPILING, STAGE_RUNNING, STAGE_COMPARING } Stage;

/* It is kept up to date during the trial, so if it lies in shared memory it says where a crash happened. */
typedef struct Verdict {
    Stage stage;
    uint32_t variant;
    char message[600];
} Verdict;

/* nvcc takes most of a second to start, so it compiles several programs at once. */
enum { BATCH_SIZE = 12 };

typedef struct Batch {
    Context *context;
    const char *programs[BATCH_SIZE]; /* NULL where one was dropped */
    Image *nvcc_images;               /* one for each variant, made on first use */
} Batch;

/* The first variant gives the right answer, unless the program states its checksum. The process is killed if kcc or the
 * emulator hangs. */
void run_trial(const Settings *settings, Batch *batch, uint32_t index, Verdict *verdict);

/* For a process that ended during a trial. */
void verdict_record_death(Verdict *verdict, int wait_status);

void verdict_print(const Settings *settings, const char *path, const Verdict *verdict);
