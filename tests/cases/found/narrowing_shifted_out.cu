// A shift that drops the bits of a sign extension may overflow once that extension is gone.
#include "check.h"

__global__ void shift(int *p) {
  p[1] = (short)p[0] * 65536;
  p[2] = p[1] >> 16;
}

int main() {
  int words[3] = {0x12345};
  int *device = UPLOAD(int, words);
  shift<<<1, 1>>>(device);
  DOWNLOAD(words, device);
  EQ_AT(1, words[1], 0x23450000);
  EQ_AT(2, words[2], 0x2345);
  return done();
}
