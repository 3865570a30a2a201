/* The GPU architectures that kcc compiles for. */
#pragma once

#include <stdint.h>

/* In ascending order. */
static const uint32_t known_architectures[] = {75, 80, 86, 87, 88, 89, 90, 100, 103, 110, 120, 121};

#define FOR_EACH_ARCHITECTURE(number)                                                                                  \
    for (const uint32_t *number = known_architectures; number < known_architectures + COUNT_OF(known_architectures);   \
         number++)
