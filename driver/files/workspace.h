/* The workspace: a private temporary folder for what the tools read and write. */
#pragma once

#include <signal.h>

#include "driver/driver.h"

/* Runs the work in a child process with a fresh workspace, which is removed however the child ends.
 * Returns the exit status; if a signal ended the child, it is raised here too. */
int run_in_workspace(Driver *driver, int (*work)(Driver *driver));

/* Gives a short piece of work a workspace if the run has none. Interruptions wait until it is removed. */
void borrow_workspace(Driver *driver, void (*work)(void *argument), void *argument);

/* A new path in the workspace, ending in the name. */
const char *temporary_path(Driver *driver, const char *name);
const char *write_temporary(Driver *driver, const char *name, const Buffer *contents);
void write_or_fail(Driver *driver, const char *path, const void *data, size_t size);
_Noreturn void fail_to_write(Driver *driver, const char *path);

void remove_tree(const char *path);

/* The signals with which a user stops a build. */
sigset_t interruptions(void);
