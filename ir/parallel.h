/* Work on all of a module's kernels at once. Nothing calls a kernel, so each can be changed on a thread of its own. */
#pragma once

#include "ir/ir.h"

/* May change the kernel, and read the other functions and the globals. It may allocate, remark and fail through
 * `kernel->module`, which for the time being is a copy that belongs to the thread. `number` counts the defined
 * kernels. */
typedef void KernelTask(Function *kernel, uint32_t number, void *argument);

/* Runs the task on each defined kernel; on several threads if there is work enough for them. Remarks and errors come
 * out as they would with one. */
void for_each_kernel(Module *module, KernelTask *task, void *argument);
