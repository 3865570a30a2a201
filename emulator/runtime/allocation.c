/* Device, managed and pinned memory. All of it is the host's; the kinds differ in which calls accept them. */
#include "emulator/runtime/runtime.h"

#include <unistd.h>

size_t host_memory_size(void) {
    return (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
}

static cudaError_t allocate(void **pointer, size_t size, MemoryKind kind) {
    BEGIN_CALL;
    REQUIRE(pointer, cudaErrorInvalidValue);
    *pointer = size ? device_allocate(runtime->device, size, kind) : NULL;
    REQUIRE(*pointer || !size, cudaErrorMemoryAllocation);
    return cudaSuccess;
}

cudaError_t cudaMalloc(void **pointer, size_t size) {
    return allocate(pointer, size, MEMORY_DEVICE);
}

cudaError_t cudaMallocAsync(void **pointer, size_t size, cudaStream_t stream) {
    PROPAGATE(cudaStreamQuery(stream));
    return cudaMalloc(pointer, size);
}

cudaError_t cudaMallocManaged(void **pointer, size_t size, unsigned flags) {
    REQUIRE(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost, cudaErrorInvalidValue);
    return allocate(pointer, size, MEMORY_MANAGED);
}

cudaError_t cudaMallocPitch(void **pointer, size_t *pitch, size_t width, size_t height) {
    size_t size;
    REQUIRE(pitch && width <= device_properties.memPitch, cudaErrorInvalidValue);
    *pitch = align_up(width, device_properties.textureAlignment);
    REQUIRE(!__builtin_mul_overflow(*pitch, height, &size), cudaErrorMemoryAllocation);
    return cudaMalloc(pointer, size);
}

cudaError_t cudaMalloc3D(struct cudaPitchedPtr *pitched, struct cudaExtent extent) {
    size_t rows;
    REQUIRE(pitched, cudaErrorInvalidValue);
    REQUIRE(!__builtin_mul_overflow(extent.height, extent.depth, &rows), cudaErrorMemoryAllocation);
    *pitched = (struct cudaPitchedPtr){.xsize = extent.width, .ysize = extent.height};
    return cudaMallocPitch(&pitched->ptr, &pitched->pitch, extent.width, rows);
}

cudaError_t cudaFree(void *pointer) {
    BEGIN_CALL;
    REQUIRE(!pointer || device_free(runtime->device, (uintptr_t)pointer, MEMORY_DEVICE) ||
                device_free(runtime->device, (uintptr_t)pointer, MEMORY_MANAGED),
            cudaErrorInvalidValue);
    return cudaSuccess;
}

cudaError_t cudaFreeAsync(void *pointer, cudaStream_t stream) {
    PROPAGATE(cudaStreamQuery(stream));
    return cudaFree(pointer);
}

cudaError_t cudaMallocHost(void **pointer, size_t size) {
    return allocate(pointer, size, MEMORY_PINNED);
}

cudaError_t cudaHostAlloc(void **pointer, size_t size, unsigned flags) {
    REQUIRE(flags <= (cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined), cudaErrorInvalidValue);
    return cudaMallocHost(pointer, size);
}

cudaError_t cudaFreeHost(void *pointer) {
    BEGIN_CALL;
    REQUIRE(!pointer || device_free(runtime->device, (uintptr_t)pointer, MEMORY_PINNED), cudaErrorInvalidValue);
    return cudaSuccess;
}

cudaError_t cudaHostRegister(void *pointer, size_t size, unsigned flags) {
    BEGIN_CALL;
    REQUIRE(pointer && size && flags < 16, cudaErrorInvalidValue);
    const Allocation *below = device_allocation_below(runtime->device, (uintptr_t)pointer + size - 1);
    REQUIRE(!below || below->address + below->size <= (uintptr_t)pointer, cudaErrorHostMemoryAlreadyRegistered);
    device_register(runtime->device, pointer, size);
    return cudaSuccess;
}

cudaError_t cudaHostUnregister(void *pointer) {
    BEGIN_CALL;
    REQUIRE(device_free(runtime->device, (uintptr_t)pointer, MEMORY_REGISTERED), cudaErrorHostMemoryNotRegistered);
    return cudaSuccess;
}

cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes, const void *pointer) {
    static const enum cudaMemoryType types[] = {
        [MEMORY_DEVICE] = cudaMemoryTypeDevice,   [MEMORY_MANAGED] = cudaMemoryTypeManaged,
        [MEMORY_PINNED] = cudaMemoryTypeHost,     [MEMORY_REGISTERED] = cudaMemoryTypeHost,
        [MEMORY_VARIABLE] = cudaMemoryTypeDevice, [MEMORY_HEAP] = cudaMemoryTypeDevice};
    BEGIN_CALL;
    REQUIRE(attributes, cudaErrorInvalidValue);
    const Allocation *found = device_find(runtime->device, (uintptr_t)pointer, 1);
    attributes->type = found ? types[found->kind] : cudaMemoryTypeUnregistered;
    attributes->device = found ? 0 : cudaInvalidDeviceId;
    attributes->devicePointer = found ? (void *)pointer : NULL;
    attributes->hostPointer = attributes->type == cudaMemoryTypeDevice ? NULL : (void *)pointer;
    return cudaSuccess;
}

cudaError_t cudaHostGetDevicePointer(void **pointer, void *host, unsigned flags) {
    struct cudaPointerAttributes attributes;
    PROPAGATE(cudaPointerGetAttributes(&attributes, host));
    REQUIRE(pointer && !flags && attributes.type == cudaMemoryTypeHost, cudaErrorInvalidValue);
    *pointer = host;
    return cudaSuccess;
}

cudaError_t cudaMemGetInfo(size_t *available, size_t *total) {
    BEGIN_CALL;
    size_t size = host_memory_size(), used = 0;
    FOR_EACH (Allocation, allocation, &runtime->device->allocations) used += allocation.size;
    if (available) *available = used < size ? size - used : 0;
    if (total) *total = size;
    return cudaSuccess;
}

/* Managed memory has nowhere to move to, so hints about it are only checked. */
static cudaError_t check_hint(const void *pointer, size_t size, bool is_valid, cudaStream_t stream) {
    BEGIN_CALL;
    const Allocation *found = device_find(runtime->device, (uintptr_t)pointer, size);
    REQUIRE(is_valid && found && (found->kind == MEMORY_MANAGED || found->kind == MEMORY_VARIABLE),
            cudaErrorInvalidValue);
    return cudaStreamQuery(stream);
}

cudaError_t cudaMemPrefetchAsync(const void *pointer, size_t size, struct cudaMemLocation to, unsigned flags,
                                 cudaStream_t stream) {
    return check_hint(pointer, size, to.type != cudaMemLocationTypeInvalid && !flags, stream);
}

cudaError_t cudaMemAdvise(const void *pointer, size_t size, enum cudaMemoryAdvise advice,
                          struct cudaMemLocation place) {
    return check_hint(pointer, size, advice <= cudaMemAdviseUnsetReadMostly || place.type != cudaMemLocationTypeInvalid,
                      NULL);
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void *pointer, size_t size, unsigned flags) {
    return check_hint(pointer, size, is_power_of_two(flags) && flags <= cudaMemAttachSingle, stream);
}
