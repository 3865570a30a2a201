/* The driver's files: temporary ones, kept ones, and outputs, which appear whole or not at all. */
#pragma once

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

/* The file's name without its folder and its extension, followed by the suffix. */
const char *derive_name(Arena *arena, const char *path, const char *suffix);

/* The path that -o gives, or else this name, in the folder that -odir gives. */
const char *output_path(Driver *driver, const char *default_name);

/* A path of NULL or "-" is standard output. */
void publish(Driver *driver, const char *path, const Buffer *contents);
void publish_file(Driver *driver, const char *path, const char *temporary);

/* Under --keep, saves an intermediate result under the source's name with this suffix. */
void keep(Driver *driver, const char *source, const char *suffix, const Buffer *contents);

void remove_tree(const char *path);
