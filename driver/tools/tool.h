/* Running other programs for a driver: -v and --dryrun, their messages, and their failures. */
#pragma once

#include "driver/driver.h"
#include "support/system/process.h"

typedef struct {
    Process process;
    Buffer output, errors;
    int status;
} Tool;

/* `input` may be NULL. Both output streams are captured. Under --dryrun the tool succeeds with no output. */
Tool *tool_start(Driver *driver, Strings command, const Buffer *input);

/* Returns whether it succeeded, and reports nothing. */
bool tool_wait(Driver *driver, Tool *tool);

/* Waits, passes its messages on, and fails if it did. */
void tool_finish(Driver *driver, Tool *tool);

/* Runs a tool whose output is files, so that whatever it prints is passed on. */
void tool_run(Driver *driver, Strings command, const Buffer *input);

/* Under -v or --dryrun, prints `#$ ` and the line, as nvcc does. */
void show_step(Driver *driver, const char *format, ...) PRINTF_LIKE(2, 3);

/* The words as a shell would have to be given them. */
const char *quote_command(Arena *arena, Strings command);

/* The path of the program on PATH, or NULL. A name with a slash is its own path. */
const char *find_program(Arena *arena, const char *name);
