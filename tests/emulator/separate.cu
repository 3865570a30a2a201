// Without -rdc each file has its own instance of a variable template.
// flags: tests/emulator/separate_part.cu
#include "check.h"

template <class T> __device__ T counter;
void read_other_counter(int *out);

__global__ void count(int *out) { *out = counter<int> += 5; }

int main() {
  int got[2], *out = ZEROS(int, 2);
  count<<<1, 1>>>(out);
  read_other_counter(out + 1);
  DOWNLOAD(got, out);
  EQ(got[0], 5);
  EQ(got[1], 1);
  return done();
}
