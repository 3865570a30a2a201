/* libkcc. KCC_COMPILATIONS sets how many compilations the threads make in all. */
#include <kcc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "tests/library/run_tests.h"

enum { THREAD_COUNT = 8 };

static const char scale[] =
    "#include \"factor.h\"\n#include <stdint.h>\n__constant__ int table[2];\n"
    "template <class T> __global__ void scale(T *p) { p[threadIdx.x] *= FACTOR * EXTRA + uint8_t(256); }\n";

static const kcc_result *compile(const char *source, const char *option, unsigned outputs) {
    static const kcc_header header = {"factor.h", "#define FACTOR 1001"};
    static const char *const expressions[] = {"scale<int>", "&table"};
    return kcc_compile(&(kcc_request){.source = source,
                                      .name = "k.cu",
                                      .outputs = outputs,
                                      .options = &option,
                                      .option_count = 1,
                                      .headers = &header,
                                      .header_count = 1,
                                      .name_expressions = expressions,
                                      .name_expression_count = source == scale ? 2 : 0});
}

START_TEST(makes_ptx_a_cubin_and_names) {
    const kcc_result *result = compile(scale, "-DEXTRA=7", KCC_PTX | KCC_CUBIN | KCC_EXPLANATION);
    ck_assert_msg(result->status == KCC_SUCCESS, "%s", result->log);
    ck_assert_ptr_nonnull(strstr(result->ptx, "7007"));
    ck_assert_uint_eq(strlen(result->ptx), result->ptx_size);
    ck_assert_mem_eq(result->cubin, "\177ELF", 4);
    ck_assert_ptr_nonnull(
        memmem(result->cubin, result->cubin_size, result->lowered_names[0], strlen(result->lowered_names[0])));
    ck_assert_str_eq(result->lowered_names[1], "table");
    ck_assert_ptr_nonnull(strstr(result->explanation, "scale"));
    kcc_release(result);
}

START_TEST(tells_failures_apart) {
    static const struct {
        const char *source, *option, *message;
        kcc_status status;
    } cases[] = {
        {"", "--nonsense", "unknown option", KCC_ERROR_OPTION},
        {"", "-E", "the request", KCC_ERROR_OPTION},
        {"\n__global__ void k() { x; }", "-O3", "k.cu:2:", KCC_ERROR_SOURCE},
        {"__device__ char huge[1 << 29] = {1};", "-O3", "256 MiB", KCC_ERROR_UNSUPPORTED},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const kcc_result *result = compile(cases[i].source, cases[i].option, KCC_PTX);
        ck_assert_int_eq(result->status, cases[i].status);
        ck_assert_ptr_nonnull(strstr(result->log, cases[i].message));
        ck_assert_ptr_null(result->ptx);
        kcc_release(result);
    }
}

START_TEST(reports_exhausted_memory) {
    FILE *sizes = fopen("/proc/self/statm", "r");
    unsigned long pages;
    ck_assert_int_eq(fscanf(sizes, "%lu", &pages), 1);
    fclose(sizes);
    struct rlimit before;
    getrlimit(RLIMIT_AS, &before);
    setrlimit(RLIMIT_AS, &(struct rlimit){pages * (rlim_t)getpagesize() + (8 << 20), before.rlim_max});
    const kcc_result *result =
        compile("#define A(x) x, x, x, x, x, x, x, x\nint t[] = {A(A(A(A(A(A(1))))))};", "-O3", KCC_PTX);
    setrlimit(RLIMIT_AS, &before);
    ck_assert_int_eq(result->status, KCC_ERROR_MEMORY);
    kcc_release(result);
}

static void *compile_endless_template(void *status) {
    const kcc_result *result = compile("template <int N> struct A { static constexpr int v = A<N + 1>::v; };\n"
                                       "__global__ void k(int *p) { *p = A<0>::v; }",
                                       "-O3", KCC_PTX);
    *(kcc_status *)status = result->status;
    kcc_release(result);
    return NULL;
}

START_TEST(deep_nesting_does_not_overflow_a_small_stack) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 256 << 10);
    pthread_t thread;
    kcc_status status = KCC_SUCCESS;
    ck_assert_int_eq(pthread_create(&thread, &attributes, compile_endless_template, &status), 0);
    pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
    ck_assert_int_eq(status, KCC_ERROR_UNSUPPORTED);
}

typedef struct {
    pthread_t thread;
    const kcc_result *expected;
    long rounds, mismatches;
} Worker;

/* Every other compilation fails. */
static void *compile_repeatedly(void *argument) {
    Worker *worker = argument;
    for (long round = 0; round < worker->rounds; round++) {
        const kcc_result *result = compile(scale, round % 2 ? "-DEXTRA=nullptr" : "-DEXTRA=7", KCC_PTX);
        worker->mismatches += round % 2 ? result->status != KCC_ERROR_SOURCE
                                        : !result->ptx || strcmp(result->ptx, worker->expected->ptx) != 0;
        kcc_release(result);
    }
    return NULL;
}

static long peak_kilobytes_after(long compilations, const kcc_result *expected) {
    Worker workers[THREAD_COUNT];
    for (Worker *worker = workers; worker < workers + THREAD_COUNT; worker++) {
        *worker = (Worker){.expected = expected, .rounds = compilations / THREAD_COUNT};
        ck_assert_int_eq(pthread_create(&worker->thread, NULL, compile_repeatedly, worker), 0);
    }
    for (Worker *worker = workers; worker < workers + THREAD_COUNT; worker++) {
        pthread_join(worker->thread, NULL);
        ck_assert_int_eq(worker->mismatches, 0);
    }
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

START_TEST(threads_get_the_same_bytes_in_flat_memory) {
    const char *count = getenv("KCC_COMPILATIONS");
    const kcc_result *expected = compile(scale, "-DEXTRA=7", KCC_PTX);
    long early = peak_kilobytes_after(400, expected), late = peak_kilobytes_after(count ? atol(count) : 1000, expected);
    kcc_release(expected);
    ck_assert_int_lt(late, early + (32 << 10));
}

RUN_TESTS("libkcc", makes_ptx_a_cubin_and_names, tells_failures_apart, reports_exhausted_memory,
          deep_nesting_does_not_overflow_a_small_stack, threads_get_the_same_bytes_in_flat_memory)
