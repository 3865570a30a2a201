/* --emit=cu: the source file again, with each kernel's body replaced by its optimized code. */
#pragma once

#include "driver/compile.h"

/* The module must keep remarks, and is of no other use afterwards. A kernel that stays as written gets a warning. */
void write_optimized_source(Buffer *out, Module *module, const TranslationUnit *unit, const CompileOptions *options);
