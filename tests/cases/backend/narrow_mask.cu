// A whole warp passes a mask that names only half of it. That is undefined, but common, and it works with nvcc.
// needs: gpu
#include "check.h"

__global__ void sums(int *out, const int *wanted) {
  int x = threadIdx.x;
  if (wanted[threadIdx.x]) {
    for (int step = 8; step; step /= 2) x += __shfl_down_sync(0xffff, x, step);
  }
  __syncthreads();
  if (threadIdx.x == 0) *out = x;
}

int main() {
  int wanted[64];
  for (int t = 0; t < 64; t++) wanted[t] = t < 32;
  int got[1], *out = ZEROS(int, 1);
  sums<<<1, 64>>>(out, UPLOAD(int, wanted));
  DOWNLOAD(got, out);
  EQ_AT(0, got[0], 120);
  return done();
}
