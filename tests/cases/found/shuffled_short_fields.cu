// 16-bit fields with their top bit set keep their sign, and leave their neighbours alone, in a struct that is shuffled.
#include "check.h"

struct Fields { short low; unsigned short high; unsigned short second_low; short second_high; };

__global__ void kernel(int *out, int top) {
  int t = threadIdx.x;
  Fields fields = {(short)(top + t), (unsigned short)t, (unsigned short)top, (short)(top + 2 * t)};
  unsigned words[2];
  memcpy(words, &fields, sizeof fields);
  for (int i = 0; i < 2; i++) words[i] = __shfl_xor_sync(0xffffffff, words[i], 1);
  memcpy(&fields, words, sizeof fields);
  out[4 * t] = fields.low;
  out[4 * t + 1] = fields.high;
  out[4 * t + 2] = fields.second_low;
  out[4 * t + 3] = fields.second_high;
}

int main() {
  int got[128], *out = ZEROS(int, 128);
  kernel<<<1, 32>>>(out, opaque(0x8000));
  DOWNLOAD(got, out);
  for (int t = 0; t < 32; t++) {
    EQ_AT(t, got[4 * t], -0x8000 + (t ^ 1));
    EQ_AT(t, got[4 * t + 1], t ^ 1);
    EQ_AT(t, got[4 * t + 2], 0x8000);
    EQ_AT(t, got[4 * t + 3], -0x8000 + 2 * (t ^ 1));
  }
  return done();
}
