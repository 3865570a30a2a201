// Kernels wherever a file may have them, and the data and functions that their optimized bodies need.
// source-has: ::min\(.*::inner::offsets\[.*late_address\(\)
// source-has: if constexpr \(kcc_same<T, Pair>::value && \(long long\)N == 3\) \{
// source-has: = split_optimized\(
// source-has: void (__maxnreg__\(64\) )?made_by_macro\(
// source-has: printf\("%s%\.\*f %lld\\n"
// source-has: static __device__ const int squares_data\[40\]
// source-has: 'has_static' stays as it was written
#include <assert.h>
#include "check.h"
#include "kernels/placement.cuh"

__device__ int late = 7;
__device__ int read_late() { return late; }

struct Pair {
  int first;
  float second;
};

__device__ int squared(int x) {
  int N = x + 1;  // the name of a parameter of the template that this is inlined into
  return N * N;
}

template <typename T, int N = 2> __global__ void sized(int *out) { *out = sizeof(T) * N * squared(*out); }

__device__ __noinline__ Pair split(Pair whole, int depth) {
  return depth ? split({whole.first * 2, whole.second / 2}, depth - 1) : whole;
}

__device__ int square(int i) {
  static const int squares[40] = {0, 1, 4, 9, 16};
  return squares[i];
}

extern "C" {
__global__ void with_calls(int *out, Pair start, int depth) {
  extern __shared__ int staged[];
  assert(depth >= 0);
  if (depth > 9) printf("%s%.*f %lld\n", "deep ", depth, start.second, 1LL << depth);
  Pair end = split(start, depth);
  staged[threadIdx.x] = end.first + (int)end.second + square(depth);
  __syncthreads();
  *out = staged[0];
}
}

#define DEFINE(name, step) __global__ void name(int *out) { *out += step; }
DEFINE(made_by_macro, 5)

__global__ void has_static(int *out) {
  static int calls;
  *out = ++calls;
}

__global__ void by_reference(int &cell) { cell *= 3; }

int main() {
  int got[7] = {9}, *out = UPLOAD(int, got), want[] = {4 + 200 + 7, 2, 24, 24 + 2 + 9, 15, 1, 2};
  inner::in_header<<<1, 1>>>(out, 4);
  sized<char><<<1, 1>>>(out + 1);
  sized<Pair, 3><<<1, 1>>>(out + 2);
  with_calls<<<1, 1, sizeof(int)>>>(out + 3, Pair{3, 16}, 3);
  made_by_macro<<<1, 1>>>(out + 4);
  by_reference<<<1, 1>>>(out[4]);
  for (int i = 5; i < 7; i++) has_static<<<1, 1>>>(out + i);
  DOWNLOAD(got, out);
  EQ_ALL(got, want);
  return done();
}
