/* What the two passes that take slots out of memory share. */
#pragma once

#include "passes/pass.h"

/* Whether the use is the address of a plain load or store in local memory. */
bool is_local_access(const Use *use);
