// ptxas 13.0 drops the complement of a value that a branch has shown to be a constant.
// flags: -O0
#include "check.h"

__global__ void kernel(unsigned *data) {
  unsigned t = threadIdx.x;
  if (t != 5) return;
  data[0] ^= ~t;
  data[1] &= ~t;
  data[2] |= ~t;
}

int main() {
  unsigned x[] = {0x1234, 0x1234, 0x1234}, want[] = {~0x1231u, 0x1230, ~1u}, *data = UPLOAD(unsigned, x);
  kernel<<<1, 32>>>(data);
  DOWNLOAD(x, data);
  EQ_ALL(x, want);
  return done();
}
