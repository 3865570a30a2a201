/* Input at the limits on nesting takes less than 4 MiB of stack. A program that embeds kcc may have far less. */
#include "support/system/stack.h"

#include <stdint.h>
#include <sys/resource.h>
#include <unistd.h>

enum { ENOUGH_STACK = 6 << 20, USUAL_STACK = 8 << 20 };

bool thread_start(pthread_t *thread, void *(*work)(void *argument), void *argument) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, USUAL_STACK);
    int error = pthread_create(thread, &attributes, work, argument);
    pthread_attr_destroy(&attributes);
    return !error;
}

/* Asking for the main thread's attributes would take longer than a compilation. */
static bool has_deep_stack(void) {
    struct rlimit limit;
    if (gettid() == getpid()) return getrlimit(RLIMIT_STACK, &limit) == 0 && limit.rlim_cur >= ENOUGH_STACK;
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes)) return false;
    void *bottom;
    size_t size;
    pthread_attr_getstack(&attributes, &bottom, &size);
    pthread_attr_destroy(&attributes);
    uintptr_t left = (uintptr_t)__builtin_frame_address(0) - (uintptr_t)bottom;
    return left >= ENOUGH_STACK && left <= size;
}

bool run_on_deep_stack(void *(*work)(void *argument), void *argument) {
    if (has_deep_stack()) return work(argument), true;
    pthread_t thread;
    return thread_start(&thread, work, argument) && pthread_join(thread, NULL) == 0;
}
