/* Two versions of a loop, and checks that choose between them. */
#pragma once

#include "passes/edit/copier.h"
#include "passes/loops/induction.h"

/* Threads that take different versions could not meet at a barrier or a warp operation. */
bool can_version(const Pass *pass, const Loop *loop, uint32_t max_size);

/* Ends the checks of a closed loop. The loop itself runs when they hold, and a cold copy of it otherwise. */
void add_fallback(Checks *checks, Copier *copier);
