// Aligning a shared array for wide accesses must not pad a kernel past the 48 KiB that it just fits.
#include "check.h"

__global__ void full(int *p) {
  __shared__ volatile int before[1];
  __shared__ int bulk[12284];
  __shared__ volatile int after[3];
  before[0] = p[0];
  bulk[2 * p[1]] = 10;
  bulk[2 * p[1] + 1] = 20;
  after[2] = p[2];
  __syncthreads();
  p[0] = before[0] + bulk[4] + bulk[5] + after[2];
}

int main() {
  int values[] = {1, 2, 3}, *p = UPLOAD(int, values);
  full<<<1, 1>>>(p);
  DOWNLOAD(values, p);
  EQ(values[0], 34);
  return done();
}
