// ptxas 13.0 may lose a piece of a returned class that stays in its register across a call through a pointer.
// ptx-has: \.u64 \S+\[1\] = \{_Z4same
#include "check.h"
#define N 64

struct Record {
  unsigned word;
  float real;
  unsigned long long wide;
};

__device__ __noinline__ Record same(Record record) { return record; }
__host__ __device__ unsigned rotated(unsigned a, unsigned b) { return a << 5 | b >> 27; }
__host__ __device__ unsigned lesser(unsigned a, unsigned b) { return a < b ? a : b; }

__global__ void __launch_bounds__(1024, 2) kernel(unsigned *data) {
  unsigned x = data[threadIdx.x];
  Record record = same({x, (float)(x & 255), 7});
  unsigned y = (x & 1 ? rotated : lesser)(x, 1000);
  record = same(record);
  data[threadIdx.x] = y + record.word * 3 + (unsigned)record.real + (unsigned)record.wide;
}

int main() {
  unsigned x[N], got[N];
  RANDOMIZE(x);
  unsigned *data = UPLOAD(unsigned, x);
  kernel<<<1, N>>>(data);
  DOWNLOAD(got, data);
  for (int t = 0; t < N; t++) EQ_AT(t, got[t], (x[t] & 1 ? rotated : lesser)(x[t], 1000) + x[t] * 3 + (x[t] & 255) + 7);
  return done();
}
