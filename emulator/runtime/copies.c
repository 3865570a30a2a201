/* Copies and fills. The device's side of one must lie within a single allocation. */
#include "emulator/runtime/runtime.h"

static bool is_valid_range(const Runtime *runtime, const void *pointer, size_t size, bool must_be_on_device) {
    const Allocation *found = device_find(runtime->device, (uintptr_t)pointer, 1);
    return found ? allocation_holds(found, (uintptr_t)pointer, size) : pointer && !must_be_on_device;
}

cudaError_t cudaMemcpy2D(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width, size_t height,
                         enum cudaMemcpyKind kind) {
    BEGIN_CALL;
    REQUIRE(kind <= cudaMemcpyDefault, cudaErrorInvalidMemcpyDirection);
    if (!width || !height) return cudaSuccess;
    REQUIRE(width <= to_pitch && width <= from_pitch, cudaErrorInvalidPitchValue);
    bool is_within_device = kind == cudaMemcpyDeviceToDevice;
    REQUIRE(is_valid_range(runtime, to, (height - 1) * to_pitch + width,
                           is_within_device || kind == cudaMemcpyHostToDevice) &&
                is_valid_range(runtime, from, (height - 1) * from_pitch + width,
                               is_within_device || kind == cudaMemcpyDeviceToHost),
            cudaErrorInvalidValue);
    for (size_t row = 0; row < height; row++)
        memmove((char *)to + row * to_pitch, (const char *)from + row * from_pitch, width);
    return cudaSuccess;
}

cudaError_t cudaMemcpy(void *to, const void *from, size_t size, enum cudaMemcpyKind kind) {
    return cudaMemcpy2D(to, size, from, size, size, 1, kind);
}

cudaError_t cudaMemcpyPeer(void *to, int to_device, const void *from, int from_device, size_t size) {
    REQUIRE(to_device == 0 && from_device == 0, cudaErrorInvalidDevice);
    return cudaMemcpy(to, from, size, cudaMemcpyDeviceToDevice);
}

static char *slice_start(struct cudaPitchedPtr pitched, struct cudaPos position, size_t slice) {
    return (char *)pitched.ptr + ((position.z + slice) * pitched.ysize + position.y) * pitched.pitch + position.x;
}

cudaError_t cudaMemcpy3D(const struct cudaMemcpy3DParms *copy) {
    REQUIRE(copy && copy->srcPtr.ptr && copy->dstPtr.ptr, cudaErrorInvalidValue);
    for (size_t slice = 0; slice < copy->extent.depth; slice++)
        PROPAGATE(cudaMemcpy2D(slice_start(copy->dstPtr, copy->dstPos, slice), copy->dstPtr.pitch,
                               slice_start(copy->srcPtr, copy->srcPos, slice), copy->srcPtr.pitch, copy->extent.width,
                               copy->extent.height, copy->kind));
    return cudaSuccess;
}

cudaError_t cudaMemset2D(void *to, size_t pitch, int byte, size_t width, size_t height) {
    BEGIN_CALL;
    if (!width || !height) return cudaSuccess;
    REQUIRE(width <= pitch && is_valid_range(runtime, to, (height - 1) * pitch + width, true), cudaErrorInvalidValue);
    for (size_t row = 0; row < height; row++) memset((char *)to + row * pitch, byte, width);
    return cudaSuccess;
}

cudaError_t cudaMemset(void *to, int byte, size_t size) {
    return cudaMemset2D(to, size, byte, size, 1);
}

cudaError_t cudaMemset3D(struct cudaPitchedPtr to, int byte, struct cudaExtent extent) {
    for (size_t slice = 0; slice < extent.depth; slice++)
        PROPAGATE(
            cudaMemset2D(slice_start(to, (struct cudaPos){0}, slice), to.pitch, byte, extent.width, extent.height));
    return cudaSuccess;
}

/* Variables. */

static cudaError_t find_variable(const void *symbol, char **address, size_t *size) {
    BEGIN_CALL;
    REQUIRE(address && size, cudaErrorInvalidValue);
    *address = runtime_find_variable(runtime, symbol, size);
    REQUIRE(*address, cudaErrorInvalidSymbol);
    return cudaSuccess;
}

cudaError_t cudaGetSymbolAddress(void **pointer, const void *symbol) {
    return find_variable(symbol, (char **)pointer, &(size_t){0});
}

cudaError_t cudaGetSymbolSize(size_t *size, const void *symbol) {
    return find_variable(symbol, &(char *){NULL}, size);
}

static cudaError_t find_part(const void *symbol, size_t offset, size_t size, char **part) {
    size_t whole;
    PROPAGATE(find_variable(symbol, part, &whole));
    REQUIRE(offset <= whole && size <= whole - offset, cudaErrorInvalidValue);
    *part += offset;
    return cudaSuccess;
}

cudaError_t cudaMemcpyToSymbol(const void *symbol, const void *from, size_t size, size_t offset,
                               enum cudaMemcpyKind kind) {
    char *part;
    PROPAGATE(find_part(symbol, offset, size, &part));
    REQUIRE(kind != cudaMemcpyHostToHost && kind != cudaMemcpyDeviceToHost, cudaErrorInvalidMemcpyDirection);
    return cudaMemcpy(part, from, size, kind);
}

cudaError_t cudaMemcpyFromSymbol(void *to, const void *symbol, size_t size, size_t offset, enum cudaMemcpyKind kind) {
    char *part;
    PROPAGATE(find_part(symbol, offset, size, &part));
    REQUIRE(kind != cudaMemcpyHostToHost && kind != cudaMemcpyHostToDevice, cudaErrorInvalidMemcpyDirection);
    return cudaMemcpy(to, part, size, kind);
}

/* On a stream. */

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t size, enum cudaMemcpyKind kind, cudaStream_t stream) {
    PROPAGATE(cudaStreamQuery(stream));
    return cudaMemcpy(to, from, size, kind);
}

cudaError_t cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
                              size_t height, enum cudaMemcpyKind kind, cudaStream_t stream) {
    PROPAGATE(cudaStreamQuery(stream));
    return cudaMemcpy2D(to, to_pitch, from, from_pitch, width, height, kind);
}

cudaError_t cudaMemcpy3DAsync(const struct cudaMemcpy3DParms *copy, cudaStream_t stream) {
    PROPAGATE(cudaStreamQuery(stream));
    return cudaMemcpy3D(copy);
}

cudaError_t cudaMemcpyPeerAsync(void *to, int to_device, const void *from, int from_device, size_t size,
                                cudaStream_t stream) {
    PROPAGATE(cudaStreamQuery(stream));
    return cudaMemcpyPeer(to, to_device, from, from_device, size);
}

cudaError_t cudaMemset2DAsync(void *to, size_t pitch, int byte, size_t width, size_t height, cudaStream_t stream) {
    PROPAGATE(cudaStreamQuery(stream));
    return cudaMemset2D(to, pitch, byte, width, height);
}

cudaError_t cudaMemsetAsync(void *to, int byte, size_t size, cudaStream_t stream) {
    PROPAGATE(cudaStreamQuery(stream));
    return cudaMemset(to, byte, size);
}

cudaError_t cudaMemcpyToSymbolAsync(const void *symbol, const void *from, size_t size, size_t offset,
                                    enum cudaMemcpyKind kind, cudaStream_t stream) {
    PROPAGATE(cudaStreamQuery(stream));
    return cudaMemcpyToSymbol(symbol, from, size, offset, kind);
}

cudaError_t cudaMemcpyFromSymbolAsync(void *to, const void *symbol, size_t size, size_t offset,
                                      enum cudaMemcpyKind kind, cudaStream_t stream) {
    PROPAGATE(cudaStreamQuery(stream));
    return cudaMemcpyFromSymbol(to, symbol, size, offset, kind);
}
