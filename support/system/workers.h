/* Runs independent tasks on several threads, with the outcome that running them in turn would have. */
#pragma once

#include "support/context.h"

/* A task allocates from the context that it is given, and may fail in it; what it allocates lives as long as the
 * caller's context. It must not warn, intern a name or add a source. */
typedef void Task(Context *context, uint32_t index, void *argument);

/* Runs the task for each index below `count`, on at most `thread_count` threads, the caller's among them. If some
 * fail, so does this, with the errors of the first. */
void run_tasks(Context *context, uint32_t count, uint32_t thread_count, Task *task, void *argument);

/* How many processors this process may use. */
uint32_t processor_count(void);
