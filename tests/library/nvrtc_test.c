/* libkcc-nvrtc, called as NVRTC's documentation describes. */
#include <nvrtc.h>
#include <stdlib.h>
#include <string.h>

#include "tests/library/run_tests.h"

static nvrtcProgram create(const char *source) {
    const char *header = "#define SUM(a, b) a + b", *name = "sum.h";
    nvrtcProgram program;
    ck_assert_int_eq(nvrtcCreateProgram(&program, source, NULL, 1, &header, &name), NVRTC_SUCCESS);
    return program;
}

START_TEST(compiles_and_lowers_names) {
    nvrtcProgram program = create("#include <sum.h>\nint helper() { return SUM2(PAIR); }\n"
                                  "namespace n { template <int N> __global__ void k(int *p) { *p = N + helper(); } }");
    const char *options[] = {"--gpu-architecture=sm_90", "-D PAIR=7000,30", "-default-device", "-minimal",
                             "-DSUM2(a)=SUM(a)"},
               *name;
    ck_assert_int_eq(nvrtcAddNameExpression(program, "n::k<4>"), NVRTC_SUCCESS);
    ck_assert_int_eq(nvrtcGetLoweredName(program, "n::k<4>", &name), NVRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION);
    ck_assert_int_eq(nvrtcCompileProgram(program, 5, options), NVRTC_SUCCESS);
    ck_assert_int_eq(nvrtcAddNameExpression(program, "n::k<5>"), NVRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION);
    ck_assert_int_eq(nvrtcGetLoweredName(program, "n::k<5>", &name), NVRTC_ERROR_NAME_EXPRESSION_NOT_VALID);
    ck_assert_int_eq(nvrtcGetLoweredName(program, "n::k<4>", &name), NVRTC_SUCCESS);

    size_t size;
    nvrtcGetPTXSize(program, &size);
    char *ptx = malloc(size);
    nvrtcGetPTX(program, ptx);
    ck_assert_uint_eq(strlen(ptx) + 1, size);
    ck_assert(strstr(ptx, name) && strstr(ptx, "7034") && !strstr(ptx, "__kcc_name"));
    free(ptx);
    nvrtcGetCUBINSize(program, &size);
    ck_assert_uint_gt(size, 0);
    ck_assert_int_eq(nvrtcDestroyProgram(&program), NVRTC_SUCCESS);
}

START_TEST(returns_the_documented_errors) {
    nvrtcProgram program = create("__global__ void k() { wrong; }");
    char log[1000];
    size_t size;
    ck_assert_int_eq(nvrtcCompileProgram(program, 1, (const char *[]){"-dlto"}), NVRTC_ERROR_INVALID_OPTION);
    ck_assert_int_eq(nvrtcCompileProgram(program, 0, NULL), NVRTC_ERROR_COMPILATION);
    nvrtcGetProgramLogSize(program, &size);
    ck_assert_uint_lt(size, sizeof log);
    nvrtcGetProgramLog(program, log);
    ck_assert_ptr_nonnull(strstr(log, "default_program:1:"));
    ck_assert_int_eq(nvrtcGetPTX(NULL, log), NVRTC_ERROR_INVALID_PROGRAM);
    ck_assert_int_eq(nvrtcGetPTXSize(program, NULL), NVRTC_ERROR_INVALID_INPUT);
    ck_assert_str_eq(nvrtcGetErrorString(NVRTC_ERROR_CANCELLED), "NVRTC_ERROR_CANCELLED");
    nvrtcDestroyProgram(&program);
}

START_TEST(defines_the_macros_that_nvrtc_does) {
    nvrtcProgram program =
        create("#if defined __NVCC__ || defined __GNUC__ || defined __linux__ || defined __x86_64__\n"
               "#error a host compiler shows\n#endif\n"
               "#if !__CUDACC_RTC__ || !__CUDACC_RTC_INT128__ || __CUDA_ARCH__ != 750\n"
               "#error one is missing\n#endif\n");
    ck_assert_int_eq(nvrtcCompileProgram(program, 2, (const char *[]){"--device-int128", "-pch-dir=a"}), NVRTC_SUCCESS);
    ck_assert_int_eq(nvrtcCompileProgram(program, 0, NULL), NVRTC_ERROR_COMPILATION);
    ck_assert_int_eq(nvrtcCompileProgram(program, 1, (const char *[]){"-pch-nonsense"}), NVRTC_ERROR_INVALID_OPTION);
    nvrtcDestroyProgram(&program);
}

START_TEST(reads_cub_from_the_toolkit) {
    nvrtcProgram program = create("#include <cub/block/block_reduce.cuh>\n"
                                  "__global__ void k(float *p) {\n"
                                  "    __shared__ cub::BlockReduce<float, 128>::TempStorage storage;\n"
                                  "    *p = cub::BlockReduce<float, 128>(storage).Sum(p[threadIdx.x]);\n}");
    ck_assert_int_eq(nvrtcCompileProgram(program, 0, NULL), NVRTC_SUCCESS);
    size_t size;
    nvrtcGetPTXSize(program, &size);
    char *ptx = malloc(size);
    nvrtcGetPTX(program, ptx);
    ck_assert_ptr_nonnull(strstr(ptx, "shfl.sync.down"));
    free(ptx);
    nvrtcDestroyProgram(&program);
}

START_TEST(says_what_it_supports) {
    int major, minor, count, architectures[32];
    ck_assert(!nvrtcVersion(&major, &minor) && major == 13 && minor == 0);
    ck_assert(!nvrtcGetNumSupportedArchs(&count) && count > 1 && count <= 32 && !nvrtcGetSupportedArchs(architectures));
    ck_assert_int_eq(architectures[0], 75);
    for (int i = 1; i < count; i++) ck_assert_int_gt(architectures[i], architectures[i - 1]);

    nvrtcProgram program = create("");
    size_t link_size = 1, heap_size = 1;
    ck_assert(!nvrtcGetLTOIRSize(program, &link_size) && !link_size);
    ck_assert(!nvrtcSetPCHHeapSize(4096) && !nvrtcGetPCHHeapSizeRequired(program, &heap_size) && !heap_size);
    ck_assert_int_eq(nvrtcGetPCHCreateStatus(program), NVRTC_ERROR_NO_PCH_CREATE_ATTEMPTED);
    nvrtcDestroyProgram(&program);
}

static int is_set(void *flag, void *reserved) {
    return (void)reserved, *(int *)flag;
}

START_TEST(a_callback_cancels) {
    nvrtcProgram program = create("");
    int cancels = 0;
    ck_assert_int_eq(nvrtcSetFlowCallback(program, is_set, &cancels), NVRTC_SUCCESS);
    ck_assert_int_eq(nvrtcCompileProgram(program, 0, NULL), NVRTC_SUCCESS);
    cancels = 1;
    ck_assert_int_eq(nvrtcCompileProgram(program, 0, NULL), NVRTC_ERROR_CANCELLED);
    nvrtcDestroyProgram(&program);
}

RUN_TESTS("libkcc-nvrtc", compiles_and_lowers_names, returns_the_documented_errors, defines_the_macros_that_nvrtc_does,
          reads_cub_from_the_toolkit, says_what_it_supports, a_callback_cancels)
