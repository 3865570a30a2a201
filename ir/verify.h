/* Checks the IR's rules. A broken one is an internal error that names the context's phase. */
#pragma once

#include "ir/ir.h"

/* Orders the blocks first, which drops the unreachable ones. */
void verify_function(Function *function);
void verify_module(Module *module);

/* For IR that a user wrote: a broken rule is an ordinary error. */
void verify_input(Function *function);
