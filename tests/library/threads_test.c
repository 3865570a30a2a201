/* A file's outputs and errors do not depend on how many threads compile it. */
#include <kcc.h>

#include "tests/bench/compiling/shapes.h"
#include "tests/library/run_tests.h"

/* Each instance reaches functions, constants, variables and shared arrays that all the others reach too. */
static const char common_parts[] =
    "__shared__ float common[128];\n"
    "__constant__ double weights[4];\n"
    "__device__ int counter;\n"
    "__device__ int triangle(int n) { return n < 2 ? n : n + triangle(n - 1) * triangle(n / 2); }\n"
    "__device__ int twice(int n) { return 2 * n; }\n"
    "__device__ int (*choices[])(int) = {triangle, twice};\n"
    "__device__ __noinline__ double pool(const float *p, double scale) {\n"
    "    __syncthreads();\n"
    "    if (p[0] > 0) printf(\"%f\\n\", scale);\n"
    "    return __shfl_xor_sync(~0u, p[threadIdx.x], 1) * 0.3 / scale + weights[1];\n}\n"
    "__device__ float smooth(const float *p, int n) { return n ? p[0] * sinf(p[n]) : p[1]; }\n"
    "template <int N> __global__ void share(float *p, int n) {\n"
    "    if (N % 2) common[2 * n] = p[0], common[2 * n + 1] = p[1];\n"
    "    p[n] = pool(common, N + 0.1) + smooth(p, N % 3) + choices[n](atomicAdd(&counter, N));\n}\n";

static const char *make_source(Arena *arena, const char *middle) {
    Buffer text = {.arena = arena};
    shape_named("kernels")->write(&text, 100);
    buffer_text(&text, common_parts);
    for (int i = 0; i < 40; i++) {
        buffer_format(&text, "void launch%d(float *p) { share<%d><<<1, 32>>>(p, 1); }\n", i, i);
        buffer_format(&text, middle, i);
    }
    return buffer_string(&text);
}

static const kcc_result *compile(const char *source, const char *threads) {
    const char *options[] = {threads, "-lineinfo", "--explain=html"};
    return kcc_compile(&(kcc_request){.source = source,
                                      .outputs = KCC_PTX | KCC_CUBIN | KCC_EXPLANATION,
                                      .options = options,
                                      .option_count = COUNT_OF(options)});
}

static bool same_text(const char *a, const char *b) {
    return a == b || (a && b && strcmp(a, b) == 0);
}

/* Returns the result with one thread. */
static const kcc_result *compile_each_way(const char *source) {
    static const char *const others[] = {"--threads=2", "--threads=8", "--threads=0"};
    const kcc_result *alone = compile(source, "--threads=1");
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        const kcc_result *result = compile(source, others[i]);
        ck_assert_int_eq(result->status, alone->status);
        ck_assert_str_eq(result->log, alone->log);
        ck_assert(same_text(result->ptx, alone->ptx));
        ck_assert(same_text(result->explanation, alone->explanation));
        ck_assert_uint_eq(result->cubin_size, alone->cubin_size);
        ck_assert(!alone->cubin || memcmp(result->cubin, alone->cubin, alone->cubin_size) == 0);
        kcc_release(result);
    }
    return alone;
}

START_TEST(outputs_are_the_same) {
    Arena arena = {0};
    const kcc_result *result = compile_each_way(make_source(&arena, ""));
    ck_assert_msg(result->status == KCC_SUCCESS, "%s", result->log);
    ck_assert(strstr(result->ptx, "shareILi39E") && strstr(result->explanation, "\"backend\":\"builtin\""));
    kcc_release(result);
    arena_release(&arena);
}

START_TEST(the_first_kernel_that_fails_is_the_one_reported) {
    Arena arena = {0};
    const kcc_result *result = compile_each_way(make_source(
        &arena, "__global__ void greedy%d(int *p) { __shared__ volatile int a[10000], b[10000]; *p = a[b[*p]]; }\n"));
    ck_assert_int_eq(result->status, KCC_ERROR_SOURCE);
    ck_assert(strstr(result->log, "'greedy0' has 80000 bytes") && !strstr(result->log, "greedy1"));
    kcc_release(result);
    arena_release(&arena);
}

RUN_TESTS("threads", outputs_are_the_same, the_first_kernel_that_fails_is_the_one_reported)
