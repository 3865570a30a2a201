/* Measures the emulator, in thread-instructions a second of processor time, on kernels that stress its different parts.
 */
#include <time.h>

#include "driver/compile.h"
#include "emulator/emulator.h"

static const char source[] =
    "#define KERNEL(name) extern \"C\" __global__ void name(float *a, float *b, int n)\n"
    "#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)\n"
    "KERNEL(streaming) { a[INDEX] += 2 * b[INDEX]; }\n"
    "KERNEL(matrix_product) {\n"
    "  float sum = 0;\n"
    "  for (int k = 0; k < n; k++) sum += b[blockIdx.x * n + k] * b[k * n + threadIdx.x];\n"
    "  a[INDEX] = sum;\n"
    "}\n"
    "KERNEL(shared_reduction) {\n"
    "  __shared__ float s[256];\n"
    "  s[threadIdx.x] = b[INDEX] + INDEX;\n"
    "  for (int half = n / 2; __syncthreads(), half; half /= 2)\n"
    "    if (threadIdx.x < half) s[threadIdx.x] += s[threadIdx.x + half];\n"
    "  if (!threadIdx.x) a[blockIdx.x] = s[0];\n"
    "}\n"
    "KERNEL(shuffles) {\n"
    "  float x = b[INDEX];\n"
    "  for (int i = 0; i < n; i++) x += __shfl_xor_sync(~0u, x, i);\n"
    "  a[INDEX] = x;\n"
    "}\n"
    "KERNEL(divergent) {\n"
    "  int steps = 0;\n"
    "  for (unsigned long long x = INDEX + 1; x > 1; steps++) x = x & 1 ? 3 * x + 1 : x / 2;\n"
    "  a[INDEX] = steps;\n"
    "}\n"
    "KERNEL(one_thread) {\n"
    "  for (unsigned i = 0, x = 1; i < n << 14; i++) a[(x = x * 69069 + 1) >> 20] += b[i & 255];\n"
    "}\n";

static const struct {
    const char *name;
    uint32_t blocks, threads;
} runs[] = {{"streaming", 1 << 15, 256}, {"matrix_product", 512, 256}, {"shared_reduction", 8192, 256},
            {"shuffles", 256, 256},      {"divergent", 512, 256},      {"one_thread", 1, 1}};

static void measure(void *argument) {
    enum { BYTES = 32 << 20 };
    Context *context = argument;
    CompileOptions options = compile_default_options();
    Module *module = compile_module(context, &options, &(CompileInput){.path = "speed.cu", .text = source});
    Buffer ptx = {.arena = &context->arena};
    compile_write_ptx(module, &options, &ptx);

    Device *device = device_new(context);
    Program *program = program_read(device, source_add(context, "speed.ptx", buffer_string(&ptx), ptx.count));
    struct {
        void *a, *b;
        int n;
    } parameters = {device_allocate(device, BYTES, MEMORY_DEVICE), device_allocate(device, BYTES, MEMORY_DEVICE), 256};
    for (size_t i = 0; program && i < COUNT_OF(runs); i++) {
        Launch launch = {.grid = {runs[i].blocks, 1, 1}, .block = {runs[i].threads, 1, 1}, .parameters = &parameters};
        device->instruction_count = 0;
        clock_t start = clock();
        if (kernel_launch(program_find_kernel(program, runs[i].name), &launch)) break;
        double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
        printf("%-18s %6.0f million a second\n", runs[i].name, (double)device->instruction_count / seconds / 1e6);
    }
    device_release(device);
}

int main(void) {
    Context context;
    context_initialize(&context);
    bool succeeded = context_run(&context, measure, &context);
    fputs(buffer_string(&context.diagnostics), stderr);
    context_release(&context);
    return !succeeded;
}
