// So many variables pass so many joins that SSA construction turns to dominance frontiers. Some are written on the
// way, in branches, in a loop and after a jump into that loop.
#include "check.h"

#define EIGHT(F, a) F(a##0) F(a##1) F(a##2) F(a##3) F(a##4) F(a##5) F(a##6) F(a##7)
#define EACH(F) EIGHT(F, 1) EIGHT(F, 2) EIGHT(F, 3) EIGHT(F, 4) EIGHT(F, 5) EIGHT(F, 6)
#define DECLARE(n) unsigned v##n = x * n;
#define BRANCH(n) if ((x = x * 69069 + n) >> 31) p[n] ^= x;
#define CHANGE(n) if (x >> n % 32 & 1) v##n += x;
#define ADD(n) x = x * 31 + v##n;

__host__ __device__ unsigned mix(unsigned x, unsigned *p) {
  EACH(DECLARE)
  int round = 0;
  EACH(BRANCH)
  EIGHT(CHANGE, 1)
  if (x & 64) goto inside;
  for (; round < 3; round++) {
    EIGHT(CHANGE, 2)
    EIGHT(BRANCH, 1)
  inside:
    EIGHT(CHANGE, 3)
    EIGHT(ADD, 4)
  }
  EACH(BRANCH)
  EACH(ADD)
  return x;
}

__global__ void kernel(unsigned *out, unsigned *p) { out[threadIdx.x] = mix(threadIdx.x, p + 70 * threadIdx.x); }

int main() {
  unsigned got[32], scratch[70] = {0}, *out = ZEROS(unsigned, 32);
  kernel<<<1, 32>>>(out, ZEROS(unsigned, 32 * 70));
  DOWNLOAD(got, out);
  for (int i = 0; i < 32; i++) EQ_AT(i, got[i], mix(i, scratch));
  return done();
}
