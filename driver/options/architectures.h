/* The GPU architectures that kcc compiles for. Which there are depends on the toolkit's CUDART_VERSION. */
#pragma once

#include <stdint.h>

/* The one after `number` among those of that toolkit, or 0 after the last. The first comes after 0. */
uint32_t next_architecture(uint32_t runtime_version, uint32_t number);

#define FOR_EACH_ARCHITECTURE(number, runtime_version)                                                                 \
    for (uint32_t number = 0; (number = next_architecture(runtime_version, number));)
