/* The emulator's headers and runtime library, which are embedded in kcc and unpacked for the host compiler. */
#pragma once

#include "driver/driver.h"

/* Under --emulate; and without a toolkit, when the host compiler is only asked for the kernels' instances. */
bool uses_emulator_headers(Driver *driver);

bool emulator_has_header(const char *name);

/* Both return a path in the workspace. */
const char *emulator_headers(Driver *driver);
const char *emulator_library(Driver *driver);
