/* The register budget of passes that trade registers for speed. An optimization must never cost a launch. */
#pragma once

#include "passes/pass.h"

enum {
    FULL_BLOCK_REGISTERS = 64, /* what a thread may have for a block of 1,024 to launch */
    UNCOUNTED_REGISTERS = 6,   /* what a code generator needs beyond the estimate */
    MULTIPROCESSORS = 132,     /* of an H100, for judging whether a grid fills the device */
};

/* Roughly, the threads in the grid: for choosing between equivalent versions only. */
Value *build_thread_count(Builder *builder);

/* What the user's options allow, and no more than lets a full block launch. */
uint32_t register_limit(const Pass *pass);

/* Holds a kernel that fitted the limit before it was changed to that limit. */
void keep_launchable(Pass *pass);

/* Whether so many more fit the limit, to which the kernel is then held. It can tell only before the pass has changed
 * an edge. */
bool reserve_registers(Pass *pass, uint32_t count);
