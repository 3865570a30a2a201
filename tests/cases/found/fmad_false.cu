// With -fmad=false a product is rounded before it is added, while a written fma stays fused.
// flags: -fmad=false
#include "check.h"

__global__ void kernel(long long *rows, float x, double y) {
  EXPECT(__float_as_uint(x * x - (1 + 0x1p-12f)), 0);
  EXPECT(__float_as_uint((1 + 0x1p-12f) - x * x), 0);
  EXPECT(fmaf(x, x, -(1 + 0x1p-12f)) == 0x1p-26f, 1);
  EXPECT(__double_as_longlong(y * y - (1 + 0x1p-29)), 0);
  EXPECT(fma(y, y, -(1 + 0x1p-29)) == 0x1p-60, 1);
  EXPECT_END();
}

int main() {
  long long *rows = ROWS();
  kernel<<<1, 1>>>(rows, 1 + 0x1p-13f, 1 + 0x1p-30);
  check_rows(rows);
  return done();
}
