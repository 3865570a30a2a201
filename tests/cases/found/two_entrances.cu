// ptxas 13.0 keeps the counter of a loop in a uniform register even when the lanes come in by different entrances.
// ptx-has: _entries:
#include "check.h"
#define N 64

__host__ __device__ __forceinline__ unsigned tangled(unsigned x, const unsigned *table, int rounds) {
  int k = 0;
  if (x & 1) goto middle;
  for (;;) {
    x = x * 33 + table[x >> 29];
    if (x & 64) x /= table[x >> 5 & 7] | 1;
  middle:
    x += table[k & 7];
    if (++k >= rounds) return x;
  }
}

// Three entrances, and inside them a second cycle with two.
__host__ __device__ __forceinline__ unsigned knotted(unsigned x, const unsigned *table, int rounds) {
  unsigned y = 1;
  if (x % 3 == 0) goto second;
  if (x % 3 == 1) goto third;
first:
  x = x * 69069 + y++;
  if (x >> 31) goto inner_second;
inner_first:
  y += table[x >> 29];
inner_second:
  x = x * 5 + y;
  if (x >> 30 == 1) goto inner_first;
second:
  y ^= x;
  if (--rounds < 0) return x;
  if (x & 256) goto first;
third:
  x += table[rounds & 7];
  if (--rounds < 0) return x - y;
  if (x & 512) goto second;
  goto first;
}

__global__ void two(unsigned *data, const unsigned *table, int rounds) {
  data[threadIdx.x] = tangled(data[threadIdx.x], table, rounds);
}

__global__ void three(unsigned *data, const unsigned *table, int rounds) {
  data[threadIdx.x] = knotted(data[threadIdx.x], table, rounds);
}

int main() {
  unsigned x[N], got[N], table[8];
  RANDOMIZE(x);
  RANDOMIZE(table);
  unsigned *first = UPLOAD(unsigned, x), *second = UPLOAD(unsigned, x);
  two<<<1, N>>>(first, UPLOAD(unsigned, table), 7);
  three<<<1, N>>>(second, UPLOAD(unsigned, table), 9);
  DOWNLOAD(got, first);
  for (int t = 0; t < N; t++) EQ_AT(t, got[t], tangled(x[t], table, 7));
  DOWNLOAD(got, second);
  for (int t = 0; t < N; t++) EQ_AT(t, got[t], knotted(x[t], table, 9));
  return done();
}
