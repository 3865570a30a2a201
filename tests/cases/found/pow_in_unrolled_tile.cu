// 512 calls of pow in a fully unrolled tile must not become 512 copies of its code.
// ptx-lines-at-most: 20000
#include "check.h"

__global__ void kernel(const double *in, double *out) {
  double tile[8][8] = {};
#pragma unroll
  for (int k = 0; k < 8; k++)
#pragma unroll
    for (int i = 0; i < 8; i++)
#pragma unroll
      for (int j = 0; j < 8; j++) tile[i][j] += pow(in[i] + k, in[j]);
  for (int i = 0; i < 64; i++) out[i] = tile[i / 8][i % 8];
}

int main() {
  double in[8] = {0.5, 1, 1.25, 2, 2.5, 3, 3.75, 4}, got[64], *out = ZEROS(double, 64);
  kernel<<<1, 1>>>(UPLOAD(double, in), out);
  DOWNLOAD(got, out);
  for (int i = 0; i < 64; i++) {
    double want = 0;
    for (int k = 0; k < 8; k++) want += pow(in[i / 8] + k, in[i % 8]);
    ULPS64(i, got[i], want, 8);
  }
  return done();
}
