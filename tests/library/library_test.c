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

#define TEN_THOUSAND_VARIABLES                                                                                         \
    "#define A(F, n) F(n##0) F(n##1) F(n##2) F(n##3) F(n##4) F(n##5) F(n##6) F(n##7) F(n##8) F(n##9)\n"                \
    "#define B(F, n) A(F, n##0) A(F, n##1) A(F, n##2) A(F, n##3) A(F, n##4) A(F, n##5) A(F, n##6) A(F, n##7)\n"        \
    "#define C(F, n) B(F, n##0) B(F, n##1) B(F, n##2) B(F, n##3) B(F, n##4) B(F, n##5) B(F, n##6) B(F, n##7)\n"        \
    "#define D(F, n) C(F, n##0) C(F, n##1) C(F, n##2) C(F, n##3) C(F, n##4) C(F, n##5) C(F, n##6) C(F, n##7)\n"        \
    "#define EACH(F) D(F, a) D(F, b)\n#define DECLARE(v) __device__ int v;\n#define SET(v) v = 1;\nEACH(DECLARE)\n"

START_TEST(only_variables_that_code_names_fill_the_address_bank) {
    const kcc_result *few =
        compile(TEN_THOUSAND_VARIABLES "__global__ void k() { SET(a0000) }", "--backend=builtin", KCC_CUBIN);
    const kcc_result *all =
        compile(TEN_THOUSAND_VARIABLES "__global__ void k() { EACH(SET) }", "--backend=builtin", KCC_CUBIN);
    ck_assert_msg(few->status == KCC_SUCCESS, "%s", few->log);
    ck_assert_ptr_nonnull(strstr(all->log, "does not cover so many variables"));
    kcc_release(few);
    kcc_release(all);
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

RUN_TESTS("libkcc", makes_ptx_a_cubin_and_names, tells_failures_apart,
          only_variables_that_code_names_fill_the_address_bank, reports_exhausted_memory,
          deep_nesting_does_not_overflow_a_small_stack, threads_get_the_same_bytes_in_flat_memory)
