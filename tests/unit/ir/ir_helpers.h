/* IR from and to text, for tests. */
#pragma once

#include "ir/ir.h"
#include "tests/unit/harness.h"

/* An sm_90 module that simplifies and keeps remarks. */
Module *module_from_text(const char *text);

/* Verifies the module first. */
const char *module_text(Module *module);
