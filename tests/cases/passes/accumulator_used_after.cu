// An accumulator in memory that is used again after its loop still gets a register, and the loop its wide loads.
// ptx-has: ld\.global\.v4\.f32
#include "check.h"
#define N 64

__global__ void kernel(int n, const float *a, const float *x, float *sums) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) {
    for (int j = 0; j < n; j++) sums[i] += a[i * N + j] * x[j];
    sums[i] += x[i];
  }
}

int main() {
  static float a[N * N], x[N], got[N];
  for (int i = 0; i < N * N; i++) a[i] = i % 7, x[i % N] = i % N % 5;
  float *sums = ZEROS(float, N);
  kernel<<<2, N / 2>>>(opaque(N), UPLOAD(float, a), UPLOAD(float, x), sums);
  DOWNLOAD(got, sums);
  for (int i = 0; i < N; i++) {
    float want = x[i];
    for (int j = 0; j < N; j++) want += a[i * N + j] * x[j];
    EQ_AT(i, got[i], want);
  }
  return done();
}
