/* Runs sm_90 cubins on the CPU. The functions mean what those of emulator/emulator.h do.
 *
 * Lanes that part stay apart until an instruction joins them, and registers, shared and local memory start as garbage.
 * Timing is not simulated; instead a kernel with a hazard is refused when it is first launched. */
#pragma once

#include "emulator/emulator.h"

typedef struct LoadedCubin LoadedCubin;

/* The image is copied. */
LoadedCubin *sm90_load(Device *device, const void *image, size_t size);
const Kernel *sm90_find_kernel(const LoadedCubin *cubin, const char *name);
void *sm90_find_variable(const LoadedCubin *cubin, const char *name, size_t *size);
Fault sm90_launch(const Kernel *kernel, const Launch *launch);
