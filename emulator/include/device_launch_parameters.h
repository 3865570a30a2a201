/* The emulator declares all of its runtime in one header. */
#include "cuda_runtime.h"
