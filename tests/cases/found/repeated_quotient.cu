// ptxas 13.0 drops terms from a sum that adds the result of one 32-bit mul.hi several times.
// ptx-lacks: mul\.hi\.[su]32
#include "check.h"

__global__ void kernel(long long *rows, unsigned x) {
  unsigned sum = 3;
  for (int i = 0; i < 7; i++) sum += (x + threadIdx.x) / 641;
  EXPECT(sum + 5, 7 * 25 + 8);
  EXPECT_END();
}

int main() {
  long long *rows = ROWS();
  kernel<<<1, 1>>>(rows, opaque(25 * 641 + 9));
  check_rows(rows);
  return done();
}
