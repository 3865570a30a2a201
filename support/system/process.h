/* Runs other programs, never through a shell. Their input and captured output pass through memory files,
 * so several can run at once and none blocks on a pipe. */
#pragma once

#include <sys/types.h>

#include "support/context.h"

typedef struct Process {
    const char *const *arguments; /* NULL-terminated; the first is looked up on PATH */
    const void *input;            /* standard input; inherited if NULL */
    size_t input_size;
    Buffer *output, *errors; /* what the program writes is appended; inherited if NULL */

    pid_t id;
    int descriptors[3];
} Process;

/* Fails, naming the program, if it cannot be started. */
void process_start(Context *context, Process *process);

/* Returns the exit status, or 128 plus the number of the signal that ended the program. */
int process_wait(Process *process);

int process_run(Context *context, Process *process);
