/* The runtime's state, and its errors. */
#include "emulator/runtime/runtime.h"

#include <pthread.h>
#include <stdlib.h>

static pthread_mutex_t mutex = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static Runtime state = {.limits = {[cudaLimitStackSize] = 1 << 10, [cudaLimitPrintfFifoSize] = 1 << 20}};
static _Thread_local cudaError_t last_error;

Runtime *runtime_lock(void) {
    pthread_mutex_lock(&mutex);
    if (!state.device) {
        const char *races = getenv("KCC_RACES");
        context_initialize(&state.context);
        state.context.phase = "the emulator";
        state.device = device_new(&state.context);
        state.device->output = stdout;
        state.device->ignores_races = races && strcmp(races, "ignore") == 0;
        state.limits[cudaLimitMallocHeapSize] = state.device->heap_size;
    }
    return &state;
}

void runtime_unlock(Runtime **runtime) {
    (void)runtime;
    pthread_mutex_unlock(&mutex);
}

void runtime_show_messages(Runtime *runtime) {
    Buffer *messages = &runtime->context.diagnostics;
    fflush(stdout);
    if (messages->count) fwrite(messages->items, 1, messages->count, stderr);
    messages->count = 0;
}

void runtime_stop(Runtime *runtime) {
    runtime_show_messages(runtime);
    fflush(NULL);
    _Exit(EXIT_FAILURE); /* destructors might wait for threads that wait for the lock */
}

cudaError_t failure(cudaError_t error) {
    return last_error = error;
}

cudaError_t cudaPeekAtLastError(void) {
    return last_error;
}

cudaError_t cudaGetLastError(void) {
    cudaError_t error = last_error;
    last_error = cudaSuccess;
    return error;
}

typedef struct ErrorWords {
    cudaError_t error;
    const char *name, *text;
} ErrorWords;

#define ERROR_WORDS(name, value, text) {name, #name, text},

static ErrorWords words_for(cudaError_t error) {
    static const ErrorWords all[] = {__KCC_ERRORS(ERROR_WORDS)};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        if (all[i].error == error) return all[i];
    return (ErrorWords){error, "unrecognized error code", "unrecognized error code"};
}

const char *cudaGetErrorName(cudaError_t error) {
    return words_for(error).name;
}

const char *cudaGetErrorString(cudaError_t error) {
    return words_for(error).text;
}
