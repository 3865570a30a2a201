/* The one change that the optimizer makes to globals. It comes before the kernels, which may share them, go their
 * separate ways. */
#pragma once

#include "ir/ir.h"

/* Aligns arrays in shared memory for the widest accesses. */
void align_shared_arrays(Module *module);
