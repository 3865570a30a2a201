// A guarded load that is the same in all lanes, whose default is not, must stay out of the uniform registers.
#include "check.h"
#define N 64

__global__ void sums(unsigned *out, const unsigned *table, int index, int rounds) {
  unsigned t = threadIdx.x, sum = out[t];
  unsigned step = index < 3 ? table[index] : t;
#pragma unroll 1
  for (int i = 0; i < rounds; i++) sum = (sum * sum) ^ step;
  out[t] = sum;
}

int main() {
  unsigned got[N], *out = ZEROS(unsigned, N);
  sums<<<1, N>>>(out, out, 5, 2);
  DOWNLOAD(got, out);
  for (unsigned t = 0; t < N; t++) EQ_AT(t, got[t], (t * t) ^ t);
  return done();
}
