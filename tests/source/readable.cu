// The output keeps names and types, nests its control flow, and says what was done.
// flags: -O2
// source-has: int row = blockIdx\.x \* blockDim\.x \+ threadIdx\.x;
// source-has: // Line 24: loop unrolled
// source-has: // clamped, inlined\.
// source-has: \} while \(
// source-has: total \+= __shfl_xor_sync\(0xffffffffu, total, 1\);
// source-has: sums\[row\] =
// source-lacks: goto|\(char \*\)|asm
#include "check.h"

__device__ float clamped(float x) {
  float magnitude = fabsf(x);
  return magnitude > 4 ? 4 : magnitude;
}

__global__ void sum_rows(const float *cells, float *sums, int width) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  float total = 0;
#pragma unroll 1
  for (int column = 0; column < width; column++)
    if (cells[row * width + column] != 0) total += clamped(cells[row * width + column]);
#pragma unroll
  for (int distance = 1; distance < 4; distance *= 2) total += __shfl_xor_sync(0xffffffff, total, distance);
  sums[row] = total;
}

int main() {
  float cells[64] = {1, -9, 0, 2, 0, 0, -3}, got[32], *sums = ZEROS(float, 32);
  sum_rows<<<1, 32>>>(UPLOAD(float, cells), sums, 2);
  DOWNLOAD(got, sums);
  for (int row = 0; row < 32; row++) EQ_AT(row, got[row], row < 4 ? 10 : 0);
  return done();
}
