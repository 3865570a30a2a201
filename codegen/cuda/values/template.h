/* One operation as the text of an asm statement. */
#pragma once

#include "ir/ir.h"

/* The results are %0 and up, and then come the operands that are not constants. A predicate among either is an int. */
const char *ptx_template(Arena *arena, const Value *value);
