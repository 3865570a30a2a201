/* A probe is a device pointer that is added to the end of a file, and initialized with a kernel or the address of a
 * variable. It makes the front end compile that, and tells its name. Probes are numbered from 0. */
#pragma once

#include "ir/ir.h"
#include "support/strings.h"

const char *add_expression_probes(Context *context, const char *text, Strings expressions);

/* Returns the name of what each one points at. */
Strings remove_probes(Module *module, uint32_t count);
