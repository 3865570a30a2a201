/* Measures how compile time and memory grow: each shape at its full size and at a tenth of it, through each interface.
 *
 *     scaling [--nvcc] [--processor-time] [--times=N] [--keep=FOLDER] [SHAPE | INTERFACE]...
 *
 * With no names it measures them all. --nvcc adds nvcc's time at the full size, or nan if it takes more than a minute.
 * --processor-time suits a busy machine. --times multiplies the sizes. --keep leaves the sources in a folder. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/system/file.h"
#include "tests/bench/compiling/measure.h"
#include "tests/bench/compiling/shapes.h"

typedef enum NvccPhase { NVCC_PTX, NVCC_CUBIN, NVCC_OBJECT, NVCC_PHASES } NvccPhase;

static const char *const nvcc_commands[NVCC_PHASES] = {"timeout 60 nvcc -ptx", "timeout 60 nvcc -cubin",
                                                       "timeout 60 nvcc -c"};

typedef struct Interface {
    const char *name, *command;
    NvccPhase counterpart;
} Interface;

static const Interface interfaces[] = {
    {"ptx", KCC " --emit=ptx", NVCC_PTX},     {"bin", KCC " --emit=bin", NVCC_CUBIN},
    {"cu", KCC " --emit=cu", NVCC_PTX},       {"explain", KCC " --explain", NVCC_CUBIN},
    {"object", KCC " -c", NVCC_OBJECT},       {"emulate", KCC " --emulate -c", NVCC_OBJECT},
    {"library", THROUGH_LIBRARY, NVCC_CUBIN},
};

typedef struct Benchmark {
    Arena arena;
    Strings shapes, interfaces; /* those asked for */
    bool runs_nvcc, uses_processor_time, has_failed;
    uint32_t times;
    const char *kept_folder, *folder, *output;
} Benchmark;

static bool is_chosen(Strings chosen, const char *name) {
    return !chosen.count || strings_contain(chosen, name);
}

static bool is_interface(const char *name) {
    for (size_t i = 0; i < COUNT_OF(interfaces); i++)
        if (strcmp(interfaces[i].name, name) == 0) return true;
    return false;
}

static bool read_argument(Benchmark *benchmark, const char *argument) {
    if (strcmp(argument, "--nvcc") == 0) return benchmark->runs_nvcc = true;
    if (strcmp(argument, "--processor-time") == 0) return benchmark->uses_processor_time = true;
    if (starts_with(argument, "--times=")) return (benchmark->times = strtoul(argument + strlen("--times="), NULL, 10));
    if (starts_with(argument, "--keep=")) return (benchmark->kept_folder = argument + strlen("--keep="));
    Strings *chosen = shape_named(argument)    ? &benchmark->shapes
                      : is_interface(argument) ? &benchmark->interfaces
                                               : NULL;
    if (chosen) vector_push(&benchmark->arena, chosen, argument);
    return chosen;
}

/* A child writes it, because the peak memory of every later child starts from ours. */
static const char *write_shape(Benchmark *benchmark, const Shape *shape, uint32_t size) {
    const char *path = arena_format(&benchmark->arena, "%s/%s%u.cu", benchmark->folder, shape->name, size);
    if (fork() == 0) {
        Buffer text = {.arena = &benchmark->arena};
        shape->write(&text, size);
        _exit(!file_write(path, text.items, text.count));
    }
    wait(NULL);
    return path;
}

/* NaNs if the compiler fails. */
static Measurement run(Benchmark *benchmark, const char *compiler, const char *file) {
    Measurement result = {NAN, NAN, NAN};
    const char *command = arena_format(&benchmark->arena, "%s -ftemplate-depth=1000", compiler);
    measure(&benchmark->arena, command, file, benchmark->output, &result);
    if (benchmark->uses_processor_time) result.milliseconds = result.processor_milliseconds;
    return result;
}

static void measure_shape(Benchmark *benchmark, const Shape *shape) {
    uint32_t size = shape->size * benchmark->times;
    const char *small_file = write_shape(benchmark, shape, size / 10);
    const char *file = write_shape(benchmark, shape, size);
    const char *title = arena_format(&benchmark->arena, "%s, %u %s", shape->name, size, shape->unit);
    Measurement nvcc[NVCC_PHASES] = {0};
    for (const Interface *interface = interfaces; interface < interfaces + COUNT_OF(interfaces); interface++) {
        if (!is_chosen(benchmark->interfaces, interface->name)) continue;
        Measurement tenth = run(benchmark, interface->command, small_file);
        Measurement full = run(benchmark, interface->command, file);
        benchmark->has_failed |= isnan(tenth.milliseconds + full.milliseconds);
        printf("%-28s %-9s %9.1f %9.1f %6.1f %8.1f %8.1f %6.1f", title, interface->name, tenth.milliseconds,
               full.milliseconds, full.milliseconds / tenth.milliseconds, tenth.megabytes, full.megabytes,
               full.megabytes / tenth.megabytes);
        Measurement *theirs = &nvcc[interface->counterpart];
        if (benchmark->runs_nvcc) {
            if (theirs->megabytes == 0) *theirs = run(benchmark, nvcc_commands[interface->counterpart], file);
            printf(" %9.0f %8.0f %7.1f", theirs->milliseconds, theirs->megabytes,
                   theirs->milliseconds / full.milliseconds);
        }
        putchar('\n');
        fflush(stdout);
    }
    if (benchmark->kept_folder) return;
    unlink(small_file);
    unlink(file);
}

int main(int count, char **arguments) {
    Benchmark benchmark = {.times = 1};
    for (int i = 1; i < count; i++)
        if (!read_argument(&benchmark, arguments[i]))
            return fprintf(stderr, "'%s' is no option, shape or interface\n", arguments[i]), 2;
    char temporary[] = "/tmp/kcc-scaling-XXXXXX";
    if (!mkdtemp(temporary)) return perror(temporary), 2;
    benchmark.folder = benchmark.kept_folder ? benchmark.kept_folder : temporary;
    benchmark.output = arena_format(&benchmark.arena, "%s/output", temporary);

    printf("%-28s %-9s %9s %9s %6s %8s %8s %6s", "shape", "interface", "tenth ms", "ms", "growth", "tenth MB", "MB",
           "growth");
    if (benchmark.runs_nvcc) printf(" %9s %8s %7s", "nvcc ms", "nvcc MB", "speedup");
    putchar('\n');
    for (uint32_t i = 0; shape_at(i); i++)
        if (is_chosen(benchmark.shapes, shape_at(i)->name)) measure_shape(&benchmark, shape_at(i));
    rmdir(temporary);
    arena_release(&benchmark.arena);
    return benchmark.has_failed;
}
