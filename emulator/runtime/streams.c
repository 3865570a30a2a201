/* Streams and events. Work runs as soon as it is issued, which is one of the orders that any streams allow. */
#include "emulator/runtime/runtime.h"

#include <stdlib.h>
#include <time.h>

struct CUstream_st {
    unsigned flags;
};

struct CUevent_st {
    unsigned flags;
    bool is_recorded;
    struct timespec time;
};

static void *create_handle(Runtime *runtime, Map *handles, size_t size) {
    void *handle = calloc(1, size);
    if (handle) map_put_pointer(&runtime->context.arena, handles, handle, handle);
    return handle;
}

static bool exists(const Map *handles, const void *handle) {
    return (intptr_t)handle > 0 && map_get_pointer(handles, handle);
}

static cudaError_t destroy_handle(Runtime *runtime, Map *handles, void *handle) {
    REQUIRE(exists(handles, handle), cudaErrorInvalidResourceHandle);
    map_put_pointer(&runtime->context.arena, handles, handle, NULL);
    free(handle);
    return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags) {
    BEGIN_CALL;
    REQUIRE(stream && flags <= cudaStreamNonBlocking, cudaErrorInvalidValue);
    *stream = create_handle(runtime, &runtime->streams, sizeof **stream);
    REQUIRE(*stream, cudaErrorMemoryAllocation);
    (*stream)->flags = flags;
    return cudaSuccess;
}

cudaError_t cudaStreamCreate(cudaStream_t *stream) {
    return cudaStreamCreateWithFlags(stream, cudaStreamDefault);
}

/* A priority is clamped to the device's range, which has only 0 in it. */
cudaError_t cudaStreamCreateWithPriority(cudaStream_t *stream, unsigned flags, int priority) {
    (void)priority;
    return cudaStreamCreateWithFlags(stream, flags);
}

cudaError_t cudaDeviceGetStreamPriorityRange(int *least, int *greatest) {
    if (least) *least = 0;
    if (greatest) *greatest = 0;
    return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
    BEGIN_CALL;
    return destroy_handle(runtime, &runtime->streams, stream);
}

static bool is_default_stream(cudaStream_t stream) {
    return !stream || stream == cudaStreamLegacy || stream == cudaStreamPerThread;
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
    BEGIN_CALL;
    REQUIRE(is_default_stream(stream) || exists(&runtime->streams, stream), cudaErrorInvalidResourceHandle);
    return cudaSuccess;
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned *flags) {
    PROPAGATE(cudaStreamQuery(stream));
    REQUIRE(flags, cudaErrorInvalidValue);
    *flags = is_default_stream(stream) ? cudaStreamDefault : stream->flags;
    return cudaSuccess;
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int *priority) {
    PROPAGATE(cudaStreamQuery(stream));
    REQUIRE(priority, cudaErrorInvalidValue);
    return cudaDeviceGetStreamPriorityRange(priority, NULL);
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    return cudaStreamQuery(stream);
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
    REQUIRE(flags <= 1, cudaErrorInvalidValue);
    PROPAGATE(cudaStreamQuery(stream));
    return cudaEventQuery(event);
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void *data, unsigned flags) {
    REQUIRE(callback && !flags, cudaErrorInvalidValue);
    PROPAGATE(cudaStreamQuery(stream));
    callback(stream, cudaSuccess, data);
    return cudaSuccess;
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void *data) {
    REQUIRE(function, cudaErrorInvalidValue);
    PROPAGATE(cudaStreamQuery(stream));
    function(data);
    return cudaSuccess;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags) {
    BEGIN_CALL;
    REQUIRE(event && flags <= (cudaEventBlockingSync | cudaEventDisableTiming), cudaErrorInvalidValue);
    *event = create_handle(runtime, &runtime->events, sizeof **event);
    REQUIRE(*event, cudaErrorMemoryAllocation);
    (*event)->flags = flags;
    return cudaSuccess;
}

cudaError_t cudaEventCreate(cudaEvent_t *event) {
    return cudaEventCreateWithFlags(event, cudaEventDefault);
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
    BEGIN_CALL;
    return destroy_handle(runtime, &runtime->events, event);
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
    BEGIN_CALL;
    REQUIRE(exists(&runtime->events, event), cudaErrorInvalidResourceHandle);
    return cudaSuccess;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
    return cudaEventQuery(event);
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
    PROPAGATE(cudaStreamWaitEvent(stream, event, 0));
    event->is_recorded = true;
    clock_gettime(CLOCK_MONOTONIC, &event->time);
    return cudaSuccess;
}

cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t end) {
    REQUIRE(milliseconds, cudaErrorInvalidValue);
    PROPAGATE(cudaEventQuery(start));
    PROPAGATE(cudaEventQuery(end));
    REQUIRE(start->is_recorded && end->is_recorded && !((start->flags | end->flags) & cudaEventDisableTiming),
            cudaErrorInvalidResourceHandle);
    *milliseconds = (float)((double)(end->time.tv_sec - start->time.tv_sec) * 1e3 +
                            (double)(end->time.tv_nsec - start->time.tv_nsec) / 1e6);
    return cudaSuccess;
}
