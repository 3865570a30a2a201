/* Finds the best tile for a matrix transpose by compiling and timing each candidate at run time.
 *
 *     cc autotune.c $(pkg-config --cflags --libs kcc) -I/usr/local/cuda/include -L/usr/local/cuda/lib64 -lcudart
 */
#include <cuda_runtime_api.h>
#include <kcc.h>
#include <stdio.h>
#include <stdlib.h>

enum { SIDE = 4096, RUNS = 10 };

static const char source[] = "extern \"C\" __global__ void transpose(float *out, const float *in, int side) {\n"
                             "    __shared__ float tile[TILE][TILE + 1];\n"
                             "    int x = threadIdx.x, left = blockIdx.x * TILE, top = blockIdx.y * TILE;\n"
                             "    for (int y = 0; y < TILE; y += ROWS)\n"
                             "        tile[y + threadIdx.y][x] = in[(top + y + threadIdx.y) * side + left + x];\n"
                             "    __syncthreads();\n"
                             "    for (int y = 0; y < TILE; y += ROWS)\n"
                             "        out[(left + y + threadIdx.y) * side + top + x] = tile[x][y + threadIdx.y];\n"
                             "}\n";

static void check(cudaError_t status) {
    if (status == cudaSuccess) return;
    fprintf(stderr, "%s\n", cudaGetErrorString(status));
    exit(1);
}

static cudaLibrary_t compile(unsigned tile, unsigned rows) {
    struct cudaDeviceProp gpu;
    check(cudaGetDeviceProperties(&gpu, 0));
    char architecture[32], sizes[64];
    snprintf(architecture, sizeof architecture, "-arch=sm_%d%d", gpu.major, gpu.minor);
    snprintf(sizes, sizeof sizes, "-DTILE=%u,ROWS=%u", tile, rows);
    const char *options[] = {architecture, sizes};

    const kcc_result *result =
        kcc_compile(&(kcc_request){.source = source, .outputs = KCC_CUBIN, .options = options, .option_count = 2});
    fputs(result->log, stderr);
    if (result->status != KCC_SUCCESS) exit(1);
    cudaLibrary_t library;
    check(cudaLibraryLoadData(&library, result->cubin, NULL, NULL, 0, NULL, NULL, 0));
    kcc_release(result);
    return library;
}

static float microseconds_for(unsigned tile, unsigned rows, void **arguments) {
    cudaLibrary_t library = compile(tile, rows);
    cudaKernel_t kernel;
    cudaEvent_t start, end;
    check(cudaLibraryGetKernel(&kernel, library, "transpose"));
    check(cudaEventCreate(&start));
    check(cudaEventCreate(&end));
    for (int run = -1; run < RUNS; run++) { /* the first is a warm-up */
        if (run == 0) check(cudaEventRecord(start, 0));
        check(cudaLaunchKernel(kernel, (dim3){SIDE / tile, SIDE / tile, 1}, (dim3){tile, rows, 1}, arguments, 0, 0));
    }
    float milliseconds;
    check(cudaEventRecord(end, 0));
    check(cudaEventSynchronize(end));
    check(cudaEventElapsedTime(&milliseconds, start, end));
    check(cudaEventDestroy(start));
    check(cudaEventDestroy(end));
    check(cudaLibraryUnload(library));
    return 1000 * milliseconds / RUNS;
}

int main(void) {
    void *in, *out;
    int side = SIDE;
    check(cudaMalloc(&in, sizeof(float) * SIDE * SIDE));
    check(cudaMalloc(&out, sizeof(float) * SIDE * SIDE));
    unsigned best_tile = 0, best_rows = 0;
    float best = 0;
    for (unsigned tile = 16; tile <= 64; tile *= 2) {
        for (unsigned rows = 2; rows <= 16; rows *= 2) {
            float time = microseconds_for(tile, rows, (void *[]){&out, &in, &side});
            printf("tile %2u, %2u rows: %6.1f us\n", tile, rows, time);
            if (!best_tile || time < best) best = time, best_tile = tile, best_rows = rows;
        }
    }
    printf("best: tile %u, %u rows\n", best_tile, best_rows);
}
