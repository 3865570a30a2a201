/* Times whole runs of two compilers, in turn, and prints their medians, the ratio and the second one's peak memory.
 *
 *     compile_time "nvcc -ptx" "build/kcc -ptx" FILE...
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/bench/compiling/measure.h"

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
    rmdir(folder);
    return measured != count - 3;
}
