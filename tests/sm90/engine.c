/* Puts the interpreter behind the emulator's CUDA runtime, in place of the PTX emulator. */
#include "emulator/runtime/engine.h"

#include "tests/sm90/interpreter.h"

const ImageKind engine_image_kind = IMAGE_CUBIN;

void *engine_load(Device *device, const void *image, size_t size) {
    return sm90_load(device, image, size);
}
const Kernel *engine_find_kernel(void *program, const char *name) {
    return sm90_find_kernel(program, name);
}
void *engine_find_variable(void *program, const char *name, size_t *size) {
    return sm90_find_variable(program, name, size);
}
Fault engine_launch(const Kernel *kernel, const Launch *launch) {
    return sm90_launch(kernel, launch);
}
