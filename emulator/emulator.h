/* Runs kernels on the CPU, within the calling process. Nothing here prints a message or exits.
 *
 *     Device *device = device_new(context);
 *     Program *program = program_read(device, source_add(context, "scale.ptx", text, length));
 *     float *data = device_allocate(device, 4096, MEMORY_DEVICE);
 *     Launch launch = {.grid = {4, 1, 1}, .block = {256, 1, 1}, .parameters = &data};
 *     Fault fault = kernel_launch(program_find_kernel(program, "scale"), &launch);
 *     device_release(device);
 */
#pragma once

#include "emulator/device.h"
#include "ir/ir.h"

typedef struct Program Program;

typedef struct KernelParameter {
    uint32_t offset, size;
} KernelParameter;

typedef struct Kernel {
    const char *name;
    const KernelParameter *parameters;
    uint32_t parameter_count, parameter_size;
    uint32_t shared_size, local_size, constant_size; /* static bytes */
    uint32_t max_threads;                            /* 0 without launch bounds */
    void *code;
} Kernel;

typedef struct Launch {
    uint32_t grid[3], block[3]; /* none of them 0 */
    uint32_t dynamic_shared_size;
    const void *parameters; /* each at its offset, as in a C struct */
    void *grid_workspace;   /* of a cooperative launch: two zeroed words of device memory, found through %envreg */
} Launch;

/* Both return NULL after reporting an error. A module must belong to the device's context, and is the emulator's from
 * then on. */
Program *program_read(Device *device, const Source *ptx);
Program *program_load(Device *device, Module *module);

/* NULL if there is none of that name, or after reporting an error. The first call links the programs that have been
 * loaded so far, so that one may use what another defines, and gives their variables memory. */
const Kernel *program_find_kernel(Program *program, const char *name);
void *program_find_variable(Program *program, const char *name, size_t *size);

/* Runs the whole grid. Shared and local memory, and undefined values, start out as garbage. */
Fault kernel_launch(const Kernel *kernel, const Launch *launch);
