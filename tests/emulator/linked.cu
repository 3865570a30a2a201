// Relocatable device code reaches another file's functions and variables.
// flags: -rdc=true tests/emulator/linked_part.cu
#include "check.h"

extern __device__ int calls;
extern __constant__ int factor;
__device__ int scaled(int x);

__managed__ int result;
static __device__ int own = 1000;

static __device__ __noinline__ int own_value() { return own; }
__global__ void kernel() {
  int (*volatile indirect)(int) = scaled;
  result = scaled(1) + indirect(factor) + own_value();
}

int main() {
  int five = 5, count;
  CUDA(cudaMemcpyToSymbol(factor, &five, sizeof five));
  kernel<<<1, 1>>>();
  CUDA(cudaMemcpyFromSymbol(&count, calls, sizeof count));
  EQ(result, 205 + 225 + 1000);
  EQ(count, 12);
  return done();
}
