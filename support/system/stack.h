/* Threads with stack enough for the deepest nesting that kcc accepts. */
#pragma once

#include <pthread.h>
#include <stdbool.h>

/* Returns false if the system refuses. */
bool thread_start(pthread_t *thread, void *(*work)(void *argument), void *argument);

/* Runs the work on this thread if its stack is deep enough, and otherwise on a new one, which it waits for. Returns
 * false if the system refuses that one. */
bool run_on_deep_stack(void *(*work)(void *argument), void *argument);
