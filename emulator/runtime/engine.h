/* What the CUDA runtime needs of whatever executes kernels. engine.c provides it with the PTX emulator; a test program
 * links its own definitions instead to run machine code. The functions mean what those of emulator.h do. */
#pragma once

#include "emulator/emulator.h"

typedef enum ImageKind { IMAGE_PTX = 1, IMAGE_CUBIN = 2 } ImageKind;

/* Which entry of a fat binary engine_load wants. */
extern const ImageKind engine_image_kind;

void *engine_load(Device *device, const void *image, size_t size);
const Kernel *engine_find_kernel(void *program, const char *name);
void *engine_find_variable(void *program, const char *name, size_t *size);
Fault engine_launch(const Kernel *kernel, const Launch *launch);
