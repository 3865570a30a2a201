// Lanes meet again after break, continue, goto and early return, and shuffle with each other from different arms.
#include <assert.h>
#include "check.h"
#define N 64
#define FULL 0xffffffffu

// Two entries into one cycle.
__host__ __device__ __forceinline__ unsigned tangled(unsigned x) {
  int rounds = x >> 29;
  if (x & 1) goto second;
first:
  x = x * 33 + 7;
  if (x & 64) x ^= x >> 9;
second:
  x += x << 3;
  if (rounds-- > 0) goto first;
  return x;
}

__host__ __device__ __forceinline__ unsigned nested(unsigned x, const unsigned *table) {
  for (int i = 0; i < 6; i++) {
    for (int j = 0; j < (int)(x >> 30) + 1; j++) {
      x = x * 1103515245 + table[(i + j) & 7];
      if ((x >> 8 & 15) == 0) goto done;
      if ((x >> 12 & 7) == 0) break;
      if (x >> 16 & 1 || table[x >> 20 & 7] & 1) continue;
      x ^= table[x >> 24 & 7] / (x | 1);
    }
    if ((x >> 4 & 15) == 3) return x * 5;
  }
done:
  return x + 1;
}

// More joins inside one another than there are convergence barriers, once the assertion has claimed some.
#define DEEPER(body) if ((x = x * 69069 + 1) >> 28) { body; for (unsigned k = x >> 31; k < 2; k++) x += table[x >> 29]; }
#define FOUR_DEEPER(body) DEEPER(DEEPER(DEEPER(DEEPER(body))))
__host__ __device__ __forceinline__ unsigned deep(unsigned x, const unsigned *table) {
  assert(table);
  FOUR_DEEPER(FOUR_DEEPER(FOUR_DEEPER(x ^= table[x & 7])));
  return x;
}

__global__ void after_tangled(unsigned *data) {
  unsigned x = tangled(data[threadIdx.x]);
  data[threadIdx.x] = x + __shfl_xor_sync(FULL, x, 1) * 3;
}

__global__ void after_nested(unsigned *data, const unsigned *table) {
  unsigned x = nested(data[threadIdx.x], table);
  data[threadIdx.x] = x + __shfl_xor_sync(FULL, x, 1) * 3;
}

__global__ void after_deep(unsigned *data, const unsigned *table) {
  __shared__ unsigned seen[N];
  unsigned x = seen[threadIdx.x] = deep(data[threadIdx.x], table);
  __syncthreads();
  data[threadIdx.x] = x + seen[threadIdx.x ^ 1] * 3;
}

__global__ void across_arms(unsigned *data, unsigned *odd, unsigned *even) {
  unsigned x = data[threadIdx.x];
  if (x & 1) {
    odd[threadIdx.x] = __shfl_xor_sync(FULL, x * 3, 1);
    odd[N + threadIdx.x] = __ballot_sync(FULL, x & 2);
  } else {
    even[threadIdx.x] = __shfl_xor_sync(FULL, x + 9, 1) + 1;
    even[N + threadIdx.x] = ~__ballot_sync(FULL, x & 4);
  }
}

// The halves of a warp meet from one branch after the other, and then from the two arms of a third.
__global__ void across_branches(unsigned *data, const int *is_low, const int *is_high) {
  __shared__ unsigned cells[N];
  unsigned t = threadIdx.x, x = data[t];
  if (is_low[t]) x = __shfl_xor_sync(FULL, x, 16);
  if (is_high[t]) x = __shfl_xor_sync(FULL, x, 16);
  if (is_low[t]) {
    cells[t] = x * 3;
    __syncwarp();
    data[t] = cells[t + 16];
  } else {
    cells[t] = x + 5;
    __syncwarp();
    data[t] = cells[t - 16] ^ 1;
  }
}

int main() {
  unsigned x[N], y[N], got[N], table[8], odd[2 * N], even[2 * N], votes[N / 32] = {0};
  RANDOMIZE(x);
  RANDOMIZE(table);
  for (int which = 0; which < 3; which++) {
    unsigned *d = UPLOAD(unsigned, x), *d_table = UPLOAD(unsigned, table);
    if (which == 0) after_tangled<<<1, N>>>(d);
    if (which == 1) after_nested<<<1, N>>>(d, d_table);
    if (which == 2) after_deep<<<1, N>>>(d, d_table);
    DOWNLOAD(got, d);
    for (int t = 0; t < N; t++) y[t] = which == 0 ? tangled(x[t]) : which == 1 ? nested(x[t], table) : deep(x[t], table);
    for (int t = 0; t < N; t++) EQ_AT(which * N + t, got[t], y[t] + y[t ^ 1] * 3);
  }

  unsigned *d_odd = ZEROS(unsigned, 2 * N), *d_even = ZEROS(unsigned, 2 * N);
  across_arms<<<1, N>>>(UPLOAD(unsigned, x), d_odd, d_even);
  DOWNLOAD(odd, d_odd);
  DOWNLOAD(even, d_even);
  for (int t = 0; t < N; t++) y[t] = x[t] & 1 ? x[t] * 3 : x[t] + 9;
  for (int t = 0; t < N; t++) votes[t / 32] |= (unsigned)!!(x[t] & (x[t] & 1 ? 2 : 4)) << t % 32;
  for (int t = 0; t < N; t++) {
    EQ_AT(t, x[t] & 1 ? odd[t] : even[t] - 1, y[t ^ 1]);
    EQ_AT(t, x[t] & 1 ? odd[N + t] : ~even[N + t], votes[t / 32]);
  }

  int is_low[N], is_high[N];
  for (int t = 0; t < N; t++) is_low[t] = !(t & 16), is_high[t] = t & 16;
  unsigned *d = UPLOAD(unsigned, x);
  across_branches<<<1, N>>>(d, UPLOAD(int, is_low), UPLOAD(int, is_high));
  DOWNLOAD(got, d);
  for (int t = 0; t < N; t++) EQ_AT(t, got[t], is_low[t] ? x[t] + 5 : x[t] * 3 ^ 1);
  return done();
}
