// The first test of the inner loop is known to fail, so rotating that loop leaves the outer one without a way back.
#include "check.h"

__global__ void leave(unsigned *p) {
  unsigned x = p[0];
again:
  x = x * 5 + 1;
  for (unsigned step = 1; step != 1; step = p[x & 1]) {
    x ^= x >> 3;
    if (x & 4) goto again;
    p[1] = x;
  }
  p[0] = x;
}

int main() {
  unsigned words[2] = {3, 7};
  unsigned *device = UPLOAD(unsigned, words);
  leave<<<1, 1>>>(device);
  DOWNLOAD(words, device);
  EQ_AT(0, words[0], 16);
  EQ_AT(1, words[1], 7);
  return done();
}
