/* Rewrites that keep a module away from what ptxas compiles wrongly. None changes what the module computes.
 * docs/backend.md lists the faults. */
#pragma once

#include "ir/ir.h"

/* prepare.c: all of them. A second run changes nothing. */
void ptx_prepare(Module *module);

/* untangle.c: gives every cycle of blocks one entry. */
void untangle_cycles(Function *function, Arena *arena);
