/* Times source to cubin within one process, for warm NVRTC and for libkcc: time_nvrtc FILE.cu...
 *
 * NVRTC refuses host code, so each benchmark is cut off at its first host function, and loses its #include lines. */
#include <kcc.h>
#include <math.h>
#include <nvrtc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { USUAL_OPTIONS = 3, ALL_OPTIONS = 5, RUNS = 3, LARGEST_SOURCE = 1 << 16 };

static const char *const options[] = {"-DINFINITY=__int_as_float(0x7f800000)", "-DFLT_MAX=3.40282347e38f",
                                      "-arch=sm_90", "-minimal", "-Ofc=max"};

static int is_host_function(const char *line) {
    return strncmp(line, "int main", 8) == 0 ||
           (strncmp(line, "static ", 7) == 0 && strchr(line, '(') && !strstr(line, "__"));
}

static int read_kernels(const char *path, char *source) {
    FILE *file = fopen(path, "r");
    if (!file) return 0;
    char *line = source;
    while (fgets(line, (int)(source + LARGEST_SOURCE - line), file) && *line && !is_host_function(line))
        if (strncmp(line, "#include", 8) != 0) line += strlen(line);
    *line = '\0';
    return fclose(file) == 0;
}

static int run_nvrtc(const char *source, int option_count) {
    nvrtcProgram program;
    nvrtcCreateProgram(&program, source, NULL, 0, NULL, NULL);
    nvrtcResult result = nvrtcCompileProgram(program, option_count, options);
    nvrtcDestroyProgram(&program);
    return result == NVRTC_SUCCESS;
}

static int run_kcc(const char *source, int option_count) {
    const kcc_result *result = kcc_compile(&(kcc_request){
        .source = source, .outputs = KCC_CUBIN, .options = options, .option_count = (size_t)option_count});
    int succeeded = result->status == KCC_SUCCESS;
    kcc_release(result);
    return succeeded;
}

static double milliseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

/* NaN if the compiler refuses the source. */
static double best_time(int (*run)(const char *, int), const char *source, int option_count) {
    double best = INFINITY;
    for (int i = 0; i < RUNS; i++) {
        double start = milliseconds();
        if (!run(source, option_count)) return NAN;
        best = fmin(best, milliseconds() - start);
    }
    return best;
}

int main(int count, char **paths) {
    static char source[LARGEST_SOURCE];
    double usual_logarithms = 0, quickest_logarithms = 0;
    setenv("CUDA_CACHE_DISABLE", "1", 1);
    printf("%-20s %9s %9s %9s\n", "milliseconds", "NVRTC", "quickest", "libkcc");
    for (int i = 1; i < count; i++) {
        if (!read_kernels(paths[i], source)) return perror(paths[i]), 1;
        double usual = best_time(run_nvrtc, source, USUAL_OPTIONS),
               quickest = best_time(run_nvrtc, source, ALL_OPTIONS), kcc = best_time(run_kcc, source, USUAL_OPTIONS);
        printf("%-20s %9.2f %9.2f %9.2f\n", basename(paths[i]), usual, quickest, kcc);
        usual_logarithms += log(usual / kcc);
        quickest_logarithms += log(quickest / kcc);
    }
    printf("%-20s %9.1f %9.1f\n", "times libkcc's", exp(usual_logarithms / (count - 1)),
           exp(quickest_logarithms / (count - 1)));
    return isnan(usual_logarithms + quickest_logarithms);
}
