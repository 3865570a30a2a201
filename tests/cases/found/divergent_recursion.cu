// A warp may come back from a recursive function in parts, though ptxas 13.0 takes it to be whole.
// ptx-has: activemask[^;]*;\s*bar\.warp\.sync
#include "check.h"
#define N 64

__host__ __device__ unsigned fibonacci(unsigned n, unsigned x) {
  return n < 2 ? x + n : fibonacci(n - 1, x) * 3 + fibonacci(n - 2, ~x);
}

__global__ void kernel(unsigned *data) {
  __shared__ unsigned seen[N];
  unsigned x = fibonacci(data[threadIdx.x] % 5, data[threadIdx.x]);
  seen[threadIdx.x] = x + __shfl_xor_sync(0xffffffff, x, 1) * 3;
  __syncthreads();
  data[threadIdx.x] = seen[N - 1 - threadIdx.x];
}

int main() {
  unsigned x[N], got[N];
  for (int round = 0; round < 20; round++) {
    RANDOMIZE(x);
    unsigned *data = UPLOAD(unsigned, x);
    kernel<<<1, N>>>(data);
    DOWNLOAD(got, data);
    for (int t = 0; t < N; t++) x[t] = fibonacci(x[t] % 5, x[t]);
    for (int t = 0; t < N; t++) EQ_AT(t, got[N - 1 - t], x[t] + x[t ^ 1] * 3);
  }
  return done();
}
