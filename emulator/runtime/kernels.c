/* Launches, and what the host can ask and set about a kernel. */
#include "emulator/runtime/runtime.h"

typedef struct Configuration {
    dim3 grid, block;
    size_t shared_size;
    cudaStream_t stream;
} Configuration;

/* A launch's arguments may themselves launch kernels. */
enum { CONFIGURATION_DEPTH = 16 };
static _Thread_local Configuration configurations[CONFIGURATION_DEPTH];
static _Thread_local unsigned configuration_count;

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_size, cudaStream_t stream) {
    REQUIRE(configuration_count < CONFIGURATION_DEPTH, cudaErrorMemoryAllocation);
    configurations[configuration_count++] = (Configuration){grid, block, shared_size, stream};
    return cudaSuccess;
}

cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared_size, cudaStream_t *stream) {
    REQUIRE(configuration_count, cudaErrorMissingConfiguration);
    const Configuration *configuration = &configurations[--configuration_count];
    *grid = configuration->grid;
    *block = configuration->block;
    *shared_size = configuration->shared_size;
    *stream = configuration->stream;
    return cudaSuccess;
}

cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *attributes, const void *kernel) {
    BEGIN_CALL;
    REQUIRE(attributes, cudaErrorInvalidValue);
    const Kernel *found = runtime_find_kernel(runtime, kernel);
    REQUIRE(found, cudaErrorInvalidResourceHandle);
    int limit = ((Symbol *)map_get_pointer(&runtime->kernels, kernel))->dynamic_shared_limit;
    int version = device_properties.major * 10 + device_properties.minor;
    *attributes = (struct cudaFuncAttributes){
        .sharedSizeBytes = found->shared_size,
        .constSizeBytes = found->constant_size,
        .localSizeBytes = found->local_size,
        .maxThreadsPerBlock = found->max_threads ? (int)found->max_threads : MAX_BLOCK_THREADS,
        .numRegs = device_properties.regsPerMultiprocessor / MULTIPROCESSOR_THREADS,
        .ptxVersion = version,
        .binaryVersion = version,
        .maxDynamicSharedSizeBytes = limit ? limit : SHARED_LIMIT - (int)found->shared_size,
        .preferredShmemCarveout = cudaSharedmemCarveoutDefault};
    return cudaSuccess;
}

cudaError_t cudaFuncSetAttribute(const void *kernel, enum cudaFuncAttribute attribute, int value) {
    BEGIN_CALL;
    const Kernel *found = runtime_find_kernel(runtime, kernel);
    REQUIRE(found, cudaErrorInvalidResourceHandle);
    if (attribute == cudaFuncAttributePreferredSharedMemoryCarveout) return cudaSuccess;
    REQUIRE(attribute == cudaFuncAttributeMaxDynamicSharedMemorySize, cudaErrorInvalidValue);
    REQUIRE(value >= 0 && (uint32_t)value + found->shared_size <= SHARED_LIMIT_ON_REQUEST, cudaErrorInvalidValue);
    ((Symbol *)map_get_pointer(&runtime->kernels, kernel))->dynamic_shared_limit = value;
    return cudaSuccess;
}

cudaError_t cudaFuncSetCacheConfig(const void *kernel, enum cudaFuncCache preference) {
    BEGIN_CALL;
    REQUIRE(runtime_find_kernel(runtime, kernel), cudaErrorInvalidResourceHandle);
    REQUIRE(preference <= cudaFuncCachePreferEqual, cudaErrorInvalidValue);
    return cudaSuccess;
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *kernel, int threads,
                                                          size_t shared_size) {
    enum { RESERVED_SHARED_SIZE = 1024 };
    struct cudaFuncAttributes attributes;
    PROPAGATE(cudaFuncGetAttributes(&attributes, kernel));
    REQUIRE(blocks && threads > 0, cudaErrorInvalidValue);
    size_t by_threads =
        threads > attributes.maxThreadsPerBlock ? 0 : MULTIPROCESSOR_THREADS / align_up((size_t)threads, WARP_SIZE);
    size_t by_memory = MULTIPROCESSOR_SHARED_SIZE / (attributes.sharedSizeBytes + shared_size + RESERVED_SHARED_SIZE);
    size_t count = by_threads < by_memory ? by_threads : by_memory;
    *blocks = count < MULTIPROCESSOR_BLOCKS ? (int)count : MULTIPROCESSOR_BLOCKS;
    return cudaSuccess;
}

static bool fits(dim3 size, const int *limits) {
    return size.x - 1 < (unsigned)limits[0] && size.y - 1 < (unsigned)limits[1] && size.z - 1 < (unsigned)limits[2];
}

static cudaError_t check_configuration(const void *kernel, const Configuration *configuration) {
    struct cudaFuncAttributes attributes;
    PROPAGATE(cudaFuncGetAttributes(&attributes, kernel));
    dim3 block = configuration->block;
    REQUIRE(fits(configuration->grid, device_properties.maxGridSize) && fits(block, device_properties.maxThreadsDim),
            cudaErrorInvalidValue);
    REQUIRE(block.x * block.y * block.z <= (unsigned)attributes.maxThreadsPerBlock, cudaErrorInvalidValue);
    REQUIRE(configuration->shared_size <= (size_t)attributes.maxDynamicSharedSizeBytes, cudaErrorInvalidValue);
    return cudaStreamQuery(configuration->stream);
}

/* A program may expect its own assertion or trap, and sees it as on a GPU. Any other fault stops it. */
static void handle_fault(Runtime *runtime, Fault fault) {
    if (fault == FAULT_RACE) report(&runtime->context, SEVERITY_NOTE, 0, "to run on past races, set KCC_RACES=ignore");
    if (fault != FAULT_ASSERTION && fault != FAULT_TRAP) runtime_stop(runtime);
    runtime_show_messages(runtime);
    runtime->sticky_error = fault == FAULT_ASSERTION ? cudaErrorAssert : cudaErrorLaunchFailure;
}

static cudaError_t run_kernel(const void *stub, Configuration configuration, void **arguments, void *grid_workspace) {
    BEGIN_CALL;
    PROPAGATE(check_configuration(stub, &configuration));
    const Kernel *kernel = runtime_find_kernel(runtime, stub);
    Arena *scratch = &runtime->context.scratch;
    ArenaMark mark = arena_mark(scratch);
    char *parameters = arena_allocate(scratch, kernel->parameter_size);
    for (uint32_t i = 0; i < kernel->parameter_count; i++)
        memcpy(parameters + kernel->parameters[i].offset, arguments[i], kernel->parameters[i].size);
    dim3 grid = configuration.grid, block = configuration.block;
    Launch launch = {{grid.x, grid.y, grid.z},
                     {block.x, block.y, block.z},
                     (uint32_t)configuration.shared_size,
                     parameters,
                     grid_workspace};
    Fault fault = engine_launch(kernel, &launch);
    arena_rewind(scratch, mark);
    if (fault) handle_fault(runtime, fault);
    return cudaSuccess;
}

cudaError_t cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments, size_t shared_size,
                             cudaStream_t stream) {
    return run_kernel(kernel, (Configuration){grid, block, shared_size, stream}, arguments, NULL);
}

cudaError_t cudaLaunchCooperativeKernel(const void *kernel, dim3 grid, dim3 block, void **arguments, size_t shared_size,
                                        cudaStream_t stream) {
    enum { H100_MULTIPROCESSORS = 132 }; /* a grid that is written for the real thing runs too */
    BEGIN_CALL;
    int blocks;
    PROPAGATE(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, (int)(block.x * block.y * block.z),
                                                            shared_size));
    REQUIRE((uint64_t)grid.x * grid.y * grid.z <= (uint64_t)blocks * H100_MULTIPROCESSORS,
            cudaErrorCooperativeLaunchTooLarge);
    void *workspace;
    PROPAGATE(cudaMalloc(&workspace, 2 * sizeof(uint32_t)));
    cudaError_t error = run_kernel(kernel, (Configuration){grid, block, shared_size, stream}, arguments, workspace);
    device_free(runtime->device, (uintptr_t)workspace, MEMORY_DEVICE);
    return error;
}

/* The other attributes only say when a kernel may start. */
cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *configuration, const void *kernel, void **arguments) {
    REQUIRE(configuration, cudaErrorInvalidValue);
    bool is_cooperative = false;
    for (unsigned i = 0; i < configuration->numAttrs; i++)
        if (configuration->attrs[i].id == cudaLaunchAttributeCooperative)
            is_cooperative = configuration->attrs[i].val.cooperative;
    return (is_cooperative ? cudaLaunchCooperativeKernel
                           : cudaLaunchKernel)(kernel, configuration->gridDim, configuration->blockDim, arguments,
                                               configuration->dynamicSmemBytes, configuration->stream);
}
