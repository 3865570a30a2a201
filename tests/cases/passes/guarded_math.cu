// Batches take the fast paths of square roots and divisions, and are run again when an operand is out of their range.
// flags: -fmad=false
#include "check.h"
#define N 203
#define THREADS 64

__global__ void roots(float *out, const float *in, int n) {
  for (int i = 0; i < n; i++) out[threadIdx.x * n + i] = 1.0f / sqrtf(in[threadIdx.x * n + i]);
}
__global__ void quotients(float *out, const float *in, int n) {
  for (int i = 0; i < n; i++) out[threadIdx.x * n + i] = in[threadIdx.x * n + i] / in[i];
}

__host__ __device__ int steps_to_escape(float x, int limit) {
  int count = 0;
  while (count < limit && x < 1e6f) x = x * 1.25f + 0.001f, count++;
  return count;
}
__global__ void escape(int *out, const float *in, int limit) { out[threadIdx.x] = steps_to_escape(in[threadIdx.x], limit); }

static bool same(float a, float b) { return float_bits(a) == float_bits(b) || (a != a && b != b); }

int main() {
  static float in[THREADS * N], got[THREADS * N];
  static unsigned bits[THREADS * N];
  const float rare[] = {0.0f, -0.0f, 1e-42f, 1e-36f, 3e38f, INFINITY, NAN, -2.0f, 0x1.fffffep0f};
  RANDOMIZE(bits);
  for (int i = 0; i < COUNT(in); i++)
    in[i] = bits[i] % 61 ? ldexpf(1 + (bits[i] >> 9) / 8388608.0f, bits[i] % 100 - 50) : rare[bits[i] / 61 % COUNT(rare)];
  float *input = UPLOAD(float, in), *output = ZEROS(float, COUNT(in));
  for (int n = N - 3; n <= N; n += 3) {
    roots<<<1, THREADS>>>(output, input, n);
    DOWNLOAD(got, output);
    for (int i = 0; i < THREADS * n; i++) EQ_AT(i, same(got[i], 1.0f / sqrtf(in[i])), 1);
    quotients<<<1, THREADS>>>(output, input, n);
    DOWNLOAD(got, output);
    for (int i = 0; i < THREADS * n; i++) EQ_AT(i, same(got[i], in[i] / in[i % n]), 1);
  }
  int counts[THREADS], *device_counts = ZEROS(int, THREADS);
  for (int limit = 0; limit < 120; limit += 8 + limit % 3 + (limit > 20)) {
    escape<<<1, THREADS>>>(device_counts, input, limit);
    DOWNLOAD(counts, device_counts);
    for (int i = 0; i < THREADS; i++) EQ_AT(i, counts[i], steps_to_escape(in[i], limit));
  }
  return done();
}
