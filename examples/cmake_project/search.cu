#include "collatz.h"

static __device__ int longest;

static __global__ void search() { atomicMax(&longest, count_steps(blockIdx.x * blockDim.x + threadIdx.x + 1)); }

int longest_sequence() {
    int steps;
    search<<<LIMIT / 128, 128>>>();
    return cudaMemcpyFromSymbol(&steps, longest, sizeof steps) == cudaSuccess ? steps : -1;
}
