// A warp that an irreducible loop has split calls functions that have joins and warp operations of their own.
#include "check.h"

__device__ __noinline__ unsigned step(unsigned x) { return x & 1 ? 3 * x + 1 : x / 2; }

__device__ __noinline__ unsigned count_odd(unsigned x, unsigned skips) {
  if ((skips + threadIdx.x / 32) & 2) return 0;
  return __popc(__ballot_sync(0xffffffff, x & 1));
}

__device__ unsigned (*volatile stepper)(unsigned) = step;

__global__ void kernel(unsigned *out, unsigned skips) {
  unsigned x = threadIdx.x + 7;
  int k = 0;
  if (threadIdx.x % 3 == 0) {
    k = 1;
    goto middle;
  }
  for (; k < 4; k++) {
    x = stepper(x);
  middle:;
  }
  out[threadIdx.x] = 1000 * count_odd(x, skips) + x;
}

int main() {
  unsigned got[32], want[32], odd = 0, *out = ZEROS(unsigned, 32);
  kernel<<<1, 32>>>(out, opaque(0));
  DOWNLOAD(got, out);
  for (int t = 0; t < 32; t++) {
    unsigned x = t + 7;
    for (int k = t % 3 ? 0 : 2; k < 4; k++) x = x & 1 ? 3 * x + 1 : x / 2;
    want[t] = x;
    odd += x & 1;
  }
  for (int t = 0; t < 32; t++) EQ_AT(t, got[t], 1000 * odd + want[t]);
  return done();
}
