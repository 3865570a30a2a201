// The plain kernels at sizes where a launch takes microseconds, so that checks and registers that pay in a long loop
// show their cost. Each line gives the time of LAUNCHES launches in one graph, which leaves the host out of it.
// There is no reference on the CPU: `compare --exact` holds each output to the baseline's.
#ifndef TINY_H
#define TINY_H

#include "../bench.h"

namespace of_atax {
#include "../plain/atax.cu"
}
namespace of_conv2d {
#include "../plain/conv2d.cu"
}
namespace of_crc32 {
#include "../plain/crc32.cu"
}
namespace of_dot {
#include "../plain/dot.cu"
}
namespace of_gemm {
#include "../plain/gemm.cu"
}
namespace of_histogram {
#include "../plain/histogram.cu"
}
namespace of_jacobi {
#include "../plain/jacobi.cu"
}
namespace of_kmeans {
#include "../plain/kmeans.cu"
}
namespace of_knn {
#include "../plain/knn.cu"
}
namespace of_mandelbrot {
#include "../plain/mandelbrot.cu"
}
namespace of_montecarlo {
#include "../plain/montecarlo.cu"
}
namespace of_nbody {
#include "../plain/nbody.cu"
}
namespace of_permute {
#include "../plain/permute.cu"
}
namespace of_saxpy {
#include "../plain/saxpy.cu"
}
namespace of_spmv {
#include "../plain/spmv.cu"
}
namespace of_syrk {
#include "../plain/syrk.cu"
}

#define LAUNCHES 50
#define WORDS (1 << 23) // of each array

static cudaStream_t stream;
static float *d_a, *d_b, *d_start, *d_out;
static unsigned *d_bits, *d_seeds;
static int *d_rows, *d_columns;

static void set_up(void) {
    CHECK(cudaStreamCreate(&stream));
    d_a = (float *)to_device(random_floats(WORDS, 0, 1), 4 * WORDS);
    d_b = (float *)to_device(random_floats(WORDS, 0, 1), 4 * WORDS);
    d_start = (float *)to_device(random_floats(WORDS, 0, 1), 4 * WORDS);
    d_bits = (unsigned *)to_device(random_words(WORDS), 4 * WORDS);
    int *columns = (int *)host_zeroed(4 * WORDS);
    for (int i = 0; i < WORDS; i++) columns[i] = rand_below(800);
    d_columns = (int *)to_device(columns, 4 * WORDS);
    d_out = (float *)device_output(4 * WORDS);
    d_seeds = (unsigned *)device_output(4 * WORDS);
    d_rows = (int *)device_output(4 * WORDS);
}

// The launches that are put on `stream` between these two are timed.
static void begin_case(void) {
    device_copy(d_out, d_start, 4 * WORDS);
    device_copy(d_seeds, d_bits, 4 * WORDS);
    CHECK(cudaDeviceSynchronize());
    CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
}

static void end_case(const char *kernel, int size, size_t output_words) {
    cudaGraph_t graph;
    cudaGraphExec_t launches;
    CHECK(cudaStreamEndCapture(stream, &graph));
    CHECK(cudaGraphInstantiate(&launches, graph, 0));
    CHECK(cudaGraphLaunch(launches, 0));
    void *output = from_device(d_out, 4 * output_words);
    for (bench_runs = 0; bench_runs < RUNS;) {
        timer_start();
        CHECK(cudaGraphLaunch(launches, 0));
        timer_stop();
    }
    printf("%s/%d unchecked %.1f %016llx\n", kernel, size, median_us(), checksum(output, 4 * output_words));
    free(output);
}

#define TIME(kernel, size, output_words, grid, block, ...)                                                             \
    do {                                                                                                               \
        begin_case();                                                                                                  \
        for (int launch = 0; launch < LAUNCHES; launch++) kernel<<<grid, block, 0, stream>>>(__VA_ARGS__);             \
        end_case(strrchr(#kernel, ':') + 1, size, output_words);                                                       \
    } while (0)

// Kernels with a thread for each of n items, whose loops all take `trips` trips.
static void time_rows(int n, int trips) {
    int blocks = blocks_for(n, 256);
    const unsigned char *bytes = (const unsigned char *)d_bits;
    TIME(of_atax::times_a, trips, n, blocks, 256, n, trips, d_a, d_b, d_out);
    TIME(of_atax::times_at, trips, n, blocks, 256, trips, n, d_a, d_b, d_out);
    TIME(of_crc32::crc32, trips, n, blocks, 256, bytes, d_bits, (unsigned *)d_out, n, trips);
    TIME(of_kmeans::kmeans, trips, n, blocks, 256, d_a, d_b, (int *)d_out, n, trips, trips);
    TIME(of_montecarlo::montecarlo, trips, n, blocks, 256, d_seeds, d_a, d_b, d_out, n, trips, trips, 100, 98);
    TIME(of_knn::knn, trips, n * trips, blocks, 256, d_a, d_b, (int *)d_out, n, trips, trips);

    int *rows = (int *)host_zeroed(4 * (n + 1));
    for (int row = 0; row <= n; row++) rows[row] = row * trips;
    CHECK(cudaMemcpy(d_rows, rows, 4 * (n + 1), cudaMemcpyHostToDevice));
    free(rows);
    TIME(of_spmv::spmv, trips, n, blocks, 256, n, d_rows, d_columns, d_a, d_b, d_out);

    int total = blocks * 256 * trips;
    TIME(of_dot::dot, trips, blocks, blocks, 256, d_a, d_b, d_out, total);
    TIME(of_histogram::histogram, trips, 256, blocks, 256, bytes, (unsigned *)d_out, total);
    TIME(of_permute::permute, trips, total, blocks, 256, d_a, d_out, (size_t)total, blocks, 4, 64);
}

// The same with a thread for each element of a square.
static void time_squares(int side, int trips) {
    int n = side * side;
    dim3 block(32, 8), grid(blocks_for(side, 32), blocks_for(side, 8));
    TIME(of_gemm::gemm, trips, n, grid, block, side, side, trips, 1.5f, 0.5f, d_a, d_b, d_out);
    TIME(of_syrk::syrk, trips, n, grid, block, side, trips, 1.5f, 0.5f, d_a, d_out);
    TIME(of_mandelbrot::mandelbrot, trips, n, grid, block, (int *)d_out, side, side, -2.5f, -1.0f, 3.0f / side, trips);
    if (trips % 2) TIME(of_conv2d::conv2d, trips, n, grid, block, d_a, d_b, d_out, side, side, trips / 2);
}

#endif
