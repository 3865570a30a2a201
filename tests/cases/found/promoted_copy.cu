// Two locations that a loop keeps in registers, where one is assigned the other's value.
#include "check.h"

__global__ void kernel(short *out, const short *in, int *sums, int trips) {
  int t = threadIdx.x, sum = 0;
  for (int j = 0; j < trips; j++) {
    out[t] += j;
    sum += out[t];
    out[t] = in[t];
  }
  sums[t] = sum;
}

int main() {
  short first[2] = {100, -100}, in[2] = {7, -9}, got[2], *out = UPLOAD(short, first);
  int got_sums[2], *sums = ZEROS(int, 2);
  kernel<<<1, 2>>>(out, UPLOAD(short, in), sums, opaque(5));
  DOWNLOAD(got, out);
  DOWNLOAD(got_sums, sums);
  EQ_ALL(got, in);
  EQ(got_sums[0], 100 + 4 * 7 + 10);
  EQ(got_sums[1], -100 - 4 * 9 + 10);
  return done();
}
