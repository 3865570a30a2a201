/* ptxas, with its complaints traced back to the source. */
#pragma once

#include "driver/tools/tool.h"

/* PTX to assemble, and where it came from if kcc made it. */
typedef struct {
    const char *path; /* of the source */
    Buffer text;
    Module *module; /* or NULL */
    PtxPrintOptions origins;
} Ptx;

/* The options that the PTX needs wherever it is assembled, in the driver too. */
Strings ptxas_options(Driver *driver);

/* Whether the user asks to see each kernel's registers and memory. */
bool wants_resource_usage(const Driver *driver);

Tool *ptxas_start(Driver *driver, const Ptx *ptx, Architecture architecture);

/* Returns the cubin. */
Buffer ptxas_finish(Driver *driver, const Ptx *ptx, Tool *tool);
