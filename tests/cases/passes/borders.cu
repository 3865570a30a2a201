// A filter's loop has a version for the interior. Warps lie inside, across a border and outside, and an index may wrap.
#include "check.h"
#define N 200
#define BLOCKS 600 // the version is for large grids; only the first block works

__host__ __device__ unsigned guarded(const unsigned *in, int i, int length, int step) {
  unsigned sum = 0;
  for (int t = 0; t < length; t++) {
    int at = i + t - length / 2;
    if (step > 0 && at >= 0 && at < N) sum = sum * 3 + in[at];
  }
  return sum;
}

__host__ __device__ unsigned clamped(const unsigned *in, int i, int length) {
  unsigned sum = 0;
  for (int t = length; t > 0; t--) {
    int at = i + 2 * t - length;
    if (at < 0) at = 0;
    if (at >= N) at = N - 1;
    sum = sum * 3 + in[at];
  }
  return sum;
}

// Both ends of the walk can be within the array while its middle is not.
__host__ __device__ unsigned wrapping(const unsigned *in, unsigned i, unsigned length) {
  unsigned sum = 0;
  for (unsigned t = 0; t < length; t++)
    if (i + t * 0x8000 < N) sum = sum * 3 + in[i + t * 0x8000];
  return sum;
}

__global__ void filter(unsigned *out, const unsigned *in, int length, int step) {
  if (blockIdx.x) return;
  int i = threadIdx.x - 32;
  out[2 * threadIdx.x] = guarded(in, i, length, step);
  out[2 * threadIdx.x + 1] = clamped(in, i, length);
}

__global__ void wrap(unsigned *out, const unsigned *in, unsigned length) {
  if (!blockIdx.x && !threadIdx.x) *out = wrapping(in, 5, length);
}

int main() {
  static unsigned in[N], got[2 * 256];
  RANDOMIZE(in);
  unsigned *input = UPLOAD(unsigned, in), *output = ZEROS(unsigned, COUNT(got));
  for (int length = 0; length < 70; length += 2 + length / 2)
    for (int step = 0; step < 2; step++) {
      filter<<<BLOCKS, 256>>>(output, input, length, step);
      DOWNLOAD(got, output);
      for (int i = 0; i < 256; i++) {
        EQ_AT(i, got[2 * i], guarded(in, i - 32, length, step));
        EQ_AT(i, got[2 * i + 1], clamped(in, i - 32, length));
      }
    }
  wrap<<<BLOCKS, 256>>>(output, input, 0x20001);
  DOWNLOAD(got, output);
  EQ_AT(0, got[0], wrapping(in, 5, 0x20001));
  return done();
}
