/* Runs a plan on the CPU: PTX in the emulator, and cubins in the sm_90 interpreter.
 * Every buffer is an allocation of its own, so an access past its end is a fault. */
#include "emulator/emulator.h"
#include "tests/fuzz/devices/devices.h"
#include "tests/sm90/interpreter.h"

/* Far more than any generated program needs in one launch. */
enum { THREAD_INSTRUCTION_LIMIT = 400000000 };

static Fault emulate(Device *device, const Image *image, const Kernel *kernel, const PlannedLaunch *planned,
                     uint8_t *memory) {
    void *buffers[MAX_BUFFERS];
    uint64_t addresses[MAX_BUFFERS], arguments[MAX_ARGUMENTS];
    for (uint32_t i = 0; i < planned->buffer_count; i++) {
        buffers[i] = device_allocate(device, planned->buffers[i].size, MEMORY_DEVICE);
        memcpy(buffers[i], memory + planned->buffers[i].offset, planned->buffers[i].size);
        addresses[i] = (uintptr_t)buffers[i];
    }
    plan_pack_arguments(planned, addresses, arguments);
    Launch launch = {.parameters = arguments};
    memcpy(launch.grid, planned->grid, sizeof launch.grid);
    memcpy(launch.block, planned->block, sizeof launch.block);
    Fault fault = image->is_cubin ? sm90_launch(kernel, &launch) : kernel_launch(kernel, &launch);
    for (uint32_t i = 0; i < planned->buffer_count; i++)
        memcpy(memory + planned->buffers[i].offset, buffers[i], planned->buffers[i].size);
    return fault;
}

static const Kernel *load_kernel(Device *device, const Image *image) {
    if (image->is_cubin) {
        LoadedCubin *cubin = sm90_load(device, image->bytes, image->size);
        return cubin ? sm90_find_kernel(cubin, image->kernel) : NULL;
    }
    Program *program = program_read(device, source_add(device->context, "fuzz.ptx", image->bytes, image->size));
    return program ? program_find_kernel(program, image->kernel) : NULL;
}

void run_on_cpu(Context *context, const Image *image, const Plan *plan, uint8_t *memory) {
    Device *device = device_new(context);
    device->instruction_limit = THREAD_INSTRUCTION_LIMIT;
    const Kernel *kernel = load_kernel(device, image);
    bool succeeded = kernel;
    for (uint32_t i = 0; succeeded && i < plan->launch_count; i++)
        succeeded = emulate(device, image, kernel, &plan->launches[i], memory) == FAULT_NONE;
    device_release(device);
    if (!kernel && !context->error_count) fail(context, 0, "there is no kernel named '%s'", image->kernel);
    if (!succeeded) unwind(context);
}
