/* What the host can ask and set about the device: one GPU with an H100's limits, but few multiprocessors. */
#include "emulator/runtime/runtime.h"

const struct cudaDeviceProp device_properties = {
    .name = "kcc emulator",
    .major = 9,
    .multiProcessorCount = MULTIPROCESSOR_COUNT,
    .warpSize = WARP_SIZE,
    .clockRate = 1000000,
    .memoryClockRate = 1000000,
    .memoryBusWidth = 64,
    .l2CacheSize = 1 << 20,
    .totalConstMem = 64 << 10,
    .memPitch = INT32_MAX,
    .textureAlignment = 512,
    .sharedMemPerBlock = SHARED_LIMIT,
    .sharedMemPerBlockOptin = SHARED_LIMIT_ON_REQUEST,
    .sharedMemPerMultiprocessor = MULTIPROCESSOR_SHARED_SIZE,
    .regsPerBlock = 64 << 10,
    .regsPerMultiprocessor = 64 << 10,
    .maxThreadsPerBlock = MAX_BLOCK_THREADS,
    .maxThreadsDim = {1024, 1024, 64},
    .maxGridSize = {INT32_MAX, UINT16_MAX, UINT16_MAX},
    .maxThreadsPerMultiProcessor = MULTIPROCESSOR_THREADS,
    .maxBlocksPerMultiProcessor = MULTIPROCESSOR_BLOCKS,
    .cooperativeLaunch = 1,
    .canMapHostMemory = 1,
    .unifiedAddressing = 1,
    .managedMemory = 1,
    .concurrentManagedAccess = 1,
    .memoryPoolsSupported = 1,
};

static cudaError_t answer(int *place, int value) {
    REQUIRE(place, cudaErrorInvalidValue);
    *place = value;
    return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int *count) {
    return answer(count, 1);
}

cudaError_t cudaGetDevice(int *device) {
    return answer(device, 0);
}

cudaError_t cudaChooseDevice(int *device, const struct cudaDeviceProp *wanted) {
    REQUIRE(wanted, cudaErrorInvalidValue);
    return cudaGetDevice(device);
}

cudaError_t cudaSetDevice(int device) {
    REQUIRE(device == 0, cudaErrorInvalidDevice);
    return cudaSuccess;
}

cudaError_t cudaDriverGetVersion(int *version) {
    return answer(version, CUDART_VERSION);
}

cudaError_t cudaRuntimeGetVersion(int *version) {
    return answer(version, CUDART_VERSION);
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *properties, int device) {
    PROPAGATE(cudaSetDevice(device));
    REQUIRE(properties, cudaErrorInvalidValue);
    *properties = device_properties;
    properties->totalGlobalMem = host_memory_size();
    return cudaSuccess;
}

#define ANSWER_ATTRIBUTE(name, number, property)                                                                       \
    case cudaDevAttr##name: return answer(value, (int)device_properties.property);

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attribute, int device) {
    PROPAGATE(cudaSetDevice(device));
    switch (attribute) { __KCC_ATTRIBUTES(ANSWER_ATTRIBUTE) }
    return failure(cudaErrorInvalidValue);
}

cudaError_t cudaDeviceGetLimit(size_t *value, enum cudaLimit limit) {
    BEGIN_CALL;
    REQUIRE(value, cudaErrorInvalidValue);
    REQUIRE(limit < COUNT_OF(runtime->limits), cudaErrorInvalidValue);
    *value = runtime->limits[limit];
    return cudaSuccess;
}

cudaError_t cudaDeviceSetLimit(enum cudaLimit limit, size_t value) {
    BEGIN_CALL;
    REQUIRE(limit < COUNT_OF(runtime->limits), cudaErrorInvalidValue);
    runtime->limits[limit] = value;
    runtime->device->heap_size = runtime->limits[cudaLimitMallocHeapSize];
    return cudaSuccess;
}

cudaError_t cudaDeviceSynchronize(void) {
    return cudaStreamSynchronize(NULL);
}

cudaError_t cudaDeviceReset(void) {
    LOCK_RUNTIME;
    device_release(runtime->device);
    runtime_reload_images(runtime);
    runtime->sticky_error = cudaSuccess;
    return cudaSuccess;
}

/* A lone device has no peer. */

cudaError_t cudaDeviceCanAccessPeer(int *can_access, int device, int peer) {
    REQUIRE(device == 0 && peer == 0, cudaErrorInvalidDevice);
    return answer(can_access, 0);
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned flags) {
    return flags ? failure(cudaErrorInvalidValue) : cudaDeviceDisablePeerAccess(peer);
}

cudaError_t cudaDeviceDisablePeerAccess(int peer) {
    (void)peer;
    return failure(cudaErrorInvalidDevice);
}

/* These change only how fast a GPU runs, or what a profiler sees. */

cudaError_t cudaSetDeviceFlags(unsigned flags) {
    BEGIN_CALL;
    REQUIRE(flags <= UINT8_MAX, cudaErrorInvalidValue);
    runtime->device_flags = flags;
    return cudaSuccess;
}

cudaError_t cudaGetDeviceFlags(unsigned *flags) {
    BEGIN_CALL;
    return answer((int *)flags, (int)runtime->device_flags | cudaDeviceMapHost);
}

cudaError_t cudaDeviceSetCacheConfig(enum cudaFuncCache preference) {
    BEGIN_CALL;
    REQUIRE(preference <= cudaFuncCachePreferEqual, cudaErrorInvalidValue);
    runtime->cache_preference = preference;
    return cudaSuccess;
}

cudaError_t cudaDeviceGetCacheConfig(enum cudaFuncCache *preference) {
    BEGIN_CALL;
    return answer((int *)preference, (int)runtime->cache_preference);
}

cudaError_t cudaDeviceSetSharedMemConfig(enum cudaSharedMemConfig preference) {
    REQUIRE(preference <= cudaSharedMemBankSizeEightByte, cudaErrorInvalidValue);
    return cudaSuccess;
}

cudaError_t cudaDeviceGetSharedMemConfig(enum cudaSharedMemConfig *configuration) {
    REQUIRE(configuration, cudaErrorInvalidValue);
    *configuration = cudaSharedMemBankSizeFourByte;
    return cudaSuccess;
}

cudaError_t cudaProfilerStart(void) {
    return cudaDeviceSynchronize();
}

cudaError_t cudaProfilerStop(void) {
    return cudaDeviceSynchronize();
}
