/* The runtime's usual engine: the PTX emulator. */
#include "emulator/runtime/engine.h"

const ImageKind engine_image_kind = IMAGE_PTX;

void *engine_load(Device *device, const void *image, size_t size) {
    return program_read(device, source_add(device->context, "<embedded PTX>", image, strnlen(image, size)));
}

const Kernel *engine_find_kernel(void *program, const char *name) {
    return program_find_kernel(program, name);
}

void *engine_find_variable(void *program, const char *name, size_t *size) {
    return program_find_variable(program, name, size);
}

Fault engine_launch(const Kernel *kernel, const Launch *launch) {
    return kernel_launch(kernel, launch);
}
