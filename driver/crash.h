/* A crash of the program is reported as an internal error, with the step that it happened in. */
#pragma once

#include "driver/driver.h"

/* The handler runs on this, so that it survives an overflow of the usual stack, and finds the driver at its start. */
typedef struct {
    const Driver *driver;
    char room[1 << 15];
} CrashStack;

/* Both must last as long as the process. */
void report_crashes(CrashStack *stack, const Driver *driver);
