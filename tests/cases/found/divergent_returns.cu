// ptxas 13.0 loses track of a warp whose threads leave a called function through different `ret` instructions.
// ptx-count: 2 \bret;
#include "check.h"

__device__ __noinline__ unsigned helper(unsigned *cells, unsigned seed, float y) {
  unsigned t = threadIdx.x;
  if (t > seed) {
    if (t == 2 * seed) cells[0] += 1;
    if (cells[1 + t % 2] < seed) {
      if (seed & 1) return t;
      y -= 1;
    }
  }
  return (seed ^ seed >> 1) * 1000 + (unsigned)y;
}

__global__ void kernel(unsigned *out, unsigned *cells, unsigned seed) {
  out[threadIdx.x] = helper(cells, seed, 5) + helper(cells, seed + 1, 7);
}

int main() {
  unsigned cells[3] = {0, 0, 100}, got[32], *out = ZEROS(unsigned, 32);
  kernel<<<1, 32>>>(out, UPLOAD(unsigned, cells), opaque(3));
  DOWNLOAD(got, out);
  for (int t = 0; t < 32; t++) EQ_AT(t, got[t], (t > 3 && t % 2 == 0 ? t : 2005) + 6007 - (t > 4 && t % 2 == 0));
  return done();
}
