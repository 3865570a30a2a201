/* The state behind the CUDA runtime's calls. Their interface has no context to pass, so a process has one of these. */
#pragma once

#include "emulator/include/cuda_runtime_api.h"
#include "emulator/runtime/engine.h"

typedef struct Image Image;

/* A kernel or a variable, as the host has registered it. */
typedef struct Symbol {
    Image *image;
    const char *name;
    void **managed_pointer;   /* where the host expects a managed variable's address */
    int dynamic_shared_limit; /* 0 until it is set */
} Symbol;

/* The device code of one source file. It is loaded when first used. */
struct Image {
    const void *fat_binary;
    void *program;
    VECTOR(Symbol *) managed_variables;
};

typedef struct Runtime {
    Context context;
    Device *device;
    VECTOR(Image *) images;
    Map kernels, variables; /* Symbol, by the host's address */
    Map streams, events;    /* those that exist, by their own address */
    size_t limits[cudaLimitMallocHeapSize + 1];
    unsigned device_flags;
    enum cudaFuncCache cache_preference;
    cudaError_t sticky_error; /* a kernel has failed, so every call does */
} Runtime;

/* The limits of an H100. */
enum {
    SHARED_LIMIT = 48 << 10,
    SHARED_LIMIT_ON_REQUEST = 227 << 10,
    MULTIPROCESSOR_SHARED_SIZE = 228 << 10,
    MULTIPROCESSOR_THREADS = 2048,
    MULTIPROCESSOR_BLOCKS = 32
};

extern const struct cudaDeviceProp device_properties;

Runtime *runtime_lock(void);
void runtime_unlock(Runtime **runtime);

/* Declares `runtime`, which no other host thread can use until the scope ends. */
#define LOCK_RUNTIME __attribute__((cleanup(runtime_unlock), unused)) Runtime *runtime = runtime_lock()

/* How most calls begin. */
#define BEGIN_CALL                                                                                                     \
    LOCK_RUNTIME;                                                                                                      \
    if (runtime->sticky_error) return failure(runtime->sticky_error)

/* Remembers the error for cudaGetLastError, and returns it. */
cudaError_t failure(cudaError_t error);

#define REQUIRE(condition, error)                                                                                      \
    if (!(condition)) return failure(error)

#define PROPAGATE(call)                                                                                                \
    do {                                                                                                               \
        cudaError_t error_ = (call);                                                                                   \
        if (error_) return error_;                                                                                     \
    } while (0)

/* Prints the context's diagnostics. The second then ends the program. */
void runtime_show_messages(Runtime *runtime);
_Noreturn void runtime_stop(Runtime *runtime);

/* images.c. Each gives NULL for an address that is not registered. */
const Kernel *runtime_find_kernel(Runtime *runtime, const void *host_address);
void *runtime_find_variable(Runtime *runtime, const void *host_address, size_t *size);

/* After the device's memory has been released. */
void runtime_reload_images(Runtime *runtime);

size_t host_memory_size(void);
