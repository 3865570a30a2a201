// Long chains of calls are inlined in stretches, also where a call through a pointer leads back into one.
#include "check.h"

template <int N> __host__ __device__ unsigned chain(unsigned x) { return chain<N - 1>(x * (2 * N + 1) + N) ^ x >> N % 7; }
template <> __host__ __device__ unsigned chain<0>(unsigned x) { return x; }

template <int N> __device__ unsigned loop(unsigned x, int rounds) { return loop<N - 1>(x * 3 + N, rounds) ^ x; }
__device__ unsigned apply(unsigned (*function)(unsigned, int), unsigned x, int rounds) { return function(x, rounds); }
template <> __device__ unsigned loop<0>(unsigned x, int rounds);
__device__ unsigned (*const again)(unsigned, int) = loop<50>;
template <> __device__ unsigned loop<0>(unsigned x, int rounds) { return rounds ? apply(again, x, rounds - 1) : x; }

unsigned loop_on_host(int n, unsigned x, int rounds) {
  if (n) return loop_on_host(n - 1, x * 3 + n, rounds) ^ x;
  return rounds ? loop_on_host(50, x, rounds - 1) : x;
}

__global__ void first(unsigned *p) { p[0] = chain<150>(p[0]); }
__global__ void second(unsigned *p, int rounds) { p[1] = chain<150>(p[1]), p[2] = loop<120>(p[2], rounds); }

int main() {
  unsigned values[] = {1, 2, 3}, *p = UPLOAD(unsigned, values);
  first<<<1, 1>>>(p);
  second<<<1, 1>>>(p, 2);
  DOWNLOAD(values, p);
  EQ(values[0], chain<150>(1));
  EQ(values[1], chain<150>(2));
  EQ(values[2], loop_on_host(120, 3, 2));
  return done();
}
