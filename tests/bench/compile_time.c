/* Times whole runs of two compilers, in turn, and prints their medians, the ratio and the second one's peak memory.
 *
 *     compile_time "nvcc -ptx" "build/kcc -ptx" FILE...
 */
#include <math.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "support/strings.h"

/* A quick compiler runs more often, so that both are measured about equally well. */
enum { FEWEST_RUNS = 3, MOST_RUNS = 101, ENOUGH_MILLISECONDS = 300 };

typedef struct Measurement {
    double milliseconds, megabytes;
} Measurement;

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

static bool run_once(const Strings *command, Measurement *measurement) {
    pid_t child;
    int status;
    struct rusage usage;
    double start = now();
    if (posix_spawnp(&child, command->items[0], NULL, NULL, (char *const *)command->items, environ)) return false;
    if (wait4(child, &status, 0, &usage) < 0 || status) return false;
    *measurement = (Measurement){now() - start, (double)usage.ru_maxrss / 1024};
    return true;
}

static int compare_times(const void *a, const void *b) {
    double left = ((const Measurement *)a)->milliseconds, right = ((const Measurement *)b)->milliseconds;
    return (left > right) - (left < right);
}

static bool measure(Arena *arena, const char *compiler, const char *file, const char *output, Measurement *median) {
    Strings command = {0};
    char *words = arena_string(arena, compiler, strlen(compiler));
    for (char *word; (word = strsep(&words, " "));) strings_add(arena, &command, word);
    strings_add(arena, &command, "-O3", "-arch=sm_90", "-w", file, "-o", output);
    vector_push(arena, &command, NULL);
    Measurement runs[MOST_RUNS];
    size_t count = 0;
    for (double spent = 0; count < FEWEST_RUNS || (count < MOST_RUNS && spent < ENOUGH_MILLISECONDS);
         spent += runs[count++].milliseconds) {
        unlink(output);
        if (!run_once(&command, &runs[count])) return false;
    }
    qsort(runs, count, sizeof *runs, compare_times);
    *median = runs[count / 2];
    return true;
}

int main(int count, char **arguments) {
    char folder[] = "/tmp/kcc-compile-time-XXXXXX";
    if (count < 4 || !mkdtemp(folder)) return fprintf(stderr, "usage: %s BASELINE COMPILER FILE...\n", arguments[0]), 2;
    Arena arena = {0};
    const char *output = arena_format(&arena, "%s/output", folder);
    double logarithms[2] = {0, 0}, most_memory = 0;
    int measured = 0;
    printf("%-28s %12s %10s %8s %8s\n", "file", "baseline ms", "ms", "ratio", "MB");
    for (int i = 3; i < count; i++) {
        const char *name = basename(arguments[i]);
        Measurement baseline, ours;
        if (!measure(&arena, arguments[1], arguments[i], output, &baseline) ||
            !measure(&arena, arguments[2], arguments[i], output, &ours)) {
            printf("%-28s failed\n", name);
            continue;
        }
        printf("%-28s %12.1f %10.2f %8.1f %8.1f\n", name, baseline.milliseconds, ours.milliseconds,
               baseline.milliseconds / ours.milliseconds, ours.megabytes);
        logarithms[0] += log(baseline.milliseconds);
        logarithms[1] += log(ours.milliseconds);
        most_memory = fmax(most_memory, ours.megabytes);
        measured++;
    }
    double baseline = exp(logarithms[0] / measured), ours = exp(logarithms[1] / measured);
    printf("%-28s %12.1f %10.2f %8.1f %8.1f at most\n", "geometric mean", baseline, ours, baseline / ours, most_memory);
    unlink(output);
    rmdir(folder);
    return measured != count - 3;
}
