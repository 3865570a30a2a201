/* Runs plans on a GPU through the driver API, which is loaded at run time so that the fuzzer builds without CUDA.
 *
 * Clients take turns at one request in shared memory. A fault or a hang ruins the server's CUDA context, so it answers
 * and exits, and its parent starts another. */
#include <dlfcn.h>
#include <errno.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/fuzz/devices/devices.h"

enum { MAX_IMAGE_SIZE = 1 << 26, SECONDS_TO_FINISH = 3 };

struct Gpu {
    sem_t turn, asked, answered;
    pid_t keeper;
    bool is_ready;
    char error[200], kernel[64];
    Plan plan;
    uint8_t memory[MAX_MEMORY_SIZE];
    _Alignas(16) char image[MAX_IMAGE_SIZE];
};

/* The result of each is 0 for success. */
#define DRIVER_FUNCTIONS(X)                                                                                            \
    X(cuInit, unsigned)                                                                                                \
    X(cuGetErrorName, int, const char **)                                                                              \
    X(cuDevicePrimaryCtxRetain, void **, int)                                                                          \
    X(cuCtxSetCurrent, void *)                                                                                         \
    X(cuCtxSetLimit, int, size_t)                                                                                      \
    X(cuMemAlloc_v2, uint64_t *, size_t)                                                                               \
    X(cuMemcpyHtoD_v2, uint64_t, const void *, size_t)                                                                 \
    X(cuMemcpyDtoH_v2, void *, uint64_t, size_t)                                                                       \
    X(cuModuleLoadData, void **, const void *)                                                                         \
    X(cuModuleGetFunction, void **, void *, const char *)                                                              \
    X(cuModuleUnload, void *)                                                                                          \
    X(cuLaunchKernel, void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, void *, void **,   \
      void **)

typedef struct Server {
    Gpu *gpu;
    uint64_t memory;
#define DECLARE(name, ...) int (*name)(__VA_ARGS__);
    DRIVER_FUNCTIONS(DECLARE)
} Server;

static void wait_for(sem_t *semaphore) {
    while (sem_wait(semaphore) && errno == EINTR) continue;
}

static void check(Server *server, const char *function, int result) {
    if (!result) return;
    const char *name = "an unknown error";
    server->cuGetErrorName(result, &name);
    snprintf(server->gpu->error, sizeof server->gpu->error, "%s: %s", function, name);
    _exit(1);
}

#define CALL(function, ...) check(server, #function, server->function(__VA_ARGS__))

static void open_device(Server *server) {
    enum { LIMIT_STACK_SIZE = 0, STACK_SIZE = 4096 };
    void *library = dlopen("libcuda.so.1", RTLD_NOW), *context;
    if (!library) {
        snprintf(server->gpu->error, sizeof server->gpu->error, "%s", dlerror());
        _exit(1);
    }
#define LOOK_UP(name, ...) *(void **)&server->name = dlsym(library, #name);
    DRIVER_FUNCTIONS(LOOK_UP)
    CALL(cuInit, 0);
    CALL(cuDevicePrimaryCtxRetain, &context, 0);
    CALL(cuCtxSetCurrent, context);
    CALL(cuCtxSetLimit, LIMIT_STACK_SIZE, STACK_SIZE);
    CALL(cuMemAlloc_v2, &server->memory, MAX_MEMORY_SIZE);
}

static void launch(Server *server, void *kernel, const PlannedLaunch *planned) {
    enum { PARAMETERS = 1, PARAMETER_SIZE = 2 };
    uint64_t addresses[MAX_BUFFERS], arguments[MAX_ARGUMENTS];
    for (uint32_t i = 0; i < planned->buffer_count; i++) addresses[i] = server->memory + planned->buffers[i].offset;
    size_t size = plan_pack_arguments(planned, addresses, arguments);
    void *extra[] = {(void *)PARAMETERS, arguments, (void *)PARAMETER_SIZE, &size, NULL};
    const uint32_t *grid = planned->grid, *block = planned->block;
    CALL(cuLaunchKernel, kernel, grid[0], grid[1], grid[2], block[0], block[1], block[2], 0, NULL, NULL, extra);
}

static void answer(Server *server) {
    Gpu *gpu = server->gpu;
    void *module, *kernel;
    CALL(cuModuleLoadData, &module, gpu->image);
    CALL(cuModuleGetFunction, &kernel, module, gpu->kernel);
    CALL(cuMemcpyHtoD_v2, server->memory, gpu->memory, gpu->plan.memory_size);
    alarm(SECONDS_TO_FINISH);
    for (uint32_t i = 0; i < gpu->plan.launch_count; i++) launch(server, kernel, &gpu->plan.launches[i]);
    CALL(cuMemcpyDtoH_v2, gpu->memory, server->memory, gpu->plan.memory_size);
    alarm(0);
    CALL(cuModuleUnload, module);
}

static _Noreturn void serve(Gpu *gpu) {
    Server server = {.gpu = gpu};
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    open_device(&server);
    if (!gpu->is_ready) {
        gpu->is_ready = true;
        sem_post(&gpu->answered);
    }
    for (;;) {
        wait_for(&gpu->asked);
        answer(&server);
        sem_post(&gpu->answered);
    }
}

/* A server exits only while someone waits for its answer. */
static _Noreturn void keep_serving(Gpu *gpu) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (;;) {
        pid_t server = fork();
        if (!server) serve(gpu);
        int status = 0;
        waitpid(server, &status, 0);
        if (WIFSIGNALED(status))
            snprintf(gpu->error, sizeof gpu->error, "%s",
                     WTERMSIG(status) == SIGALRM ? "the kernel does not finish" : "the driver crashed");
        sem_post(&gpu->answered);
        if (!gpu->is_ready) _exit(1);
    }
}

Gpu *gpu_start(Context *context) {
    Gpu *gpu = mmap(NULL, sizeof *gpu, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (gpu == MAP_FAILED) fail(context, 0, "cannot share memory: %s", strerror(errno));
    sem_init(&gpu->turn, true, 1);
    sem_init(&gpu->asked, true, 0);
    sem_init(&gpu->answered, true, 0);
    pid_t keeper = fork();
    if (keeper < 0) fail(context, 0, "cannot start a process: %s", strerror(errno));
    if (!keeper) keep_serving(gpu);
    gpu->keeper = keeper;
    wait_for(&gpu->answered);
    if (!gpu->is_ready) fail(context, 0, "cannot use a GPU: %s", gpu->error);
    return gpu;
}

void gpu_stop(Gpu *gpu) {
    kill(gpu->keeper, SIGKILL);
    waitpid(gpu->keeper, NULL, 0);
    munmap(gpu, sizeof *gpu);
}

void run_on_gpu(Context *context, Gpu *gpu, const Image *image, const Plan *plan, uint8_t *memory) {
    if (image->size >= MAX_IMAGE_SIZE) fail(context, 0, "the module is too large");
    wait_for(&gpu->turn);
    gpu->error[0] = 0;
    gpu->plan = *plan;
    snprintf(gpu->kernel, sizeof gpu->kernel, "%s", image->kernel);
    memcpy(gpu->image, image->bytes, image->size + 1);
    memcpy(gpu->memory, memory, plan->memory_size);
    sem_post(&gpu->asked);
    wait_for(&gpu->answered);
    memcpy(memory, gpu->memory, plan->memory_size);
    const char *error = arena_string(&context->arena, gpu->error, strlen(gpu->error));
    sem_post(&gpu->turn);
    if (*error) fail(context, 0, "%s", error);
}
