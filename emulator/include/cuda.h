/* The emulator has no driver API. Many programs include this header and use only the runtime. */
#pragma once

#include <stdint.h>
#include <stdlib.h>

#define CUDA_VERSION 13000
