/* Checks finished code for instructions that could meet a register too early. */
#pragma once

#include "codegen/sm90/machine.h"

/* Returns NULL, or describes the first hazard. `labels` gives each label's index in `code`; without it, a label's
 * number is its index. */
const char *find_hazard(Arena *arena, const MachineInstruction *code, uint32_t count, const uint32_t *labels);

/* A hazard is an internal error. */
void check_hazards(Context *context, const MachineKernel *kernel);
