/* The part of `simplify` that works on the flow graph. */
#pragma once

#include "passes/pass.h"

/* Folds decided branches, joins blocks, skips empty ones and threads jumps. Leaves the blocks in order. */
bool simplify_flow(Pass *pass);
