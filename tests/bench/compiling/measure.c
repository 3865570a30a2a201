/* A quick compiler runs more often than a slow one, so that both are measured about equally well. */
#include "tests/bench/compiling/measure.h"

#include <spawn.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { FEW_RUNS = 5, MOST_RUNS = 101, ENOUGH_MILLISECONDS = 300, TOO_MANY_MILLISECONDS = 3000 };

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

static double in_milliseconds(struct timeval time) {
    return (double)time.tv_sec * 1e3 + (double)time.tv_usec / 1e3;
}

static bool run_once(const Strings *command, Measurement *measurement) {
    pid_t child;
    int status;
    struct rusage usage;
    double start = now();
    if (posix_spawnp(&child, command->items[0], NULL, NULL, (char *const *)command->items, environ)) return false;
    if (wait4(child, &status, 0, &usage) < 0 || status) return false;
    *measurement = (Measurement){now() - start, in_milliseconds(usage.ru_utime) + in_milliseconds(usage.ru_stime),
                                 (double)usage.ru_maxrss / 1024};
    return true;
}

static bool has_enough(size_t runs, double spent) {
    return runs == MOST_RUNS || spent > (runs < FEW_RUNS ? TOO_MANY_MILLISECONDS : ENOUGH_MILLISECONDS);
}

static int compare_numbers(const void *a, const void *b) {
    double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

static double median_of(double *numbers, size_t count) {
    qsort(numbers, count, sizeof *numbers, compare_numbers);
    return numbers[(count - 1) / 2];
}

bool measure(Arena *arena, const char *compiler, const char *file, const char *output, Measurement *median) {
    Strings command = {0};
    char *words = arena_string(arena, compiler, strlen(compiler));
    for (char *word; (word = strsep(&words, " "));) strings_add(arena, &command, word);
    strings_add(arena, &command, "-O3", "-arch=sm_90", "-w", file, "-o", output);
    vector_push(arena, &command, NULL);
    double times[MOST_RUNS], processor_times[MOST_RUNS], sizes[MOST_RUNS];
    size_t count = 0;
    for (double spent = 0; !has_enough(count, spent); count++) {
        Measurement run;
        bool succeeded = run_once(&command, &run);
        unlink(output);
        if (!succeeded) return false;
        spent += times[count] = run.milliseconds;
        processor_times[count] = run.processor_milliseconds;
        sizes[count] = run.megabytes;
    }
    *median = (Measurement){median_of(times, count), median_of(processor_times, count), median_of(sizes, count)};
    return true;
}
