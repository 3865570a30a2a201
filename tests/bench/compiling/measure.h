/* Times whole runs of a compiler. */
#pragma once

#include "support/strings.h"

typedef struct Measurement {
    double milliseconds;           /* by the clock on the wall */
    double processor_milliseconds; /* of all its threads and children */
    double megabytes;              /* the peak of its largest process */
} Measurement;

/* Runs `compiler`, a program and its options with spaces between them, on `file` for sm_90, and gives the median of
 * each figure. `output` is written and removed again. Returns false if a run fails. */
bool measure(Arena *arena, const char *compiler, const char *file, const char *output, Measurement *median);
