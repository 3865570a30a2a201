// Since C23 the C library declares functions that used to be CUDA's alone. Both sides can still call them.
#include "check.h"

extern "C" {
extern double rsqrt(double) noexcept(true);
extern float rsqrtf(float) noexcept(true);
extern double cospi(double) noexcept(true);
extern float sinpif(float) noexcept(true);
}

__global__ void kernel(long long *rows, double four) {
  EXPECT(rsqrt(four) == 0.5, 1);
  EXPECT(rsqrtf(four) == 0.5f, 1);
  EXPECT(cospi(four + 1), -1);
  EXPECT(sinpif(four + 0.5), 1);
  EXPECT_END();
}

int main() {
  long long *rows = ROWS();
  kernel<<<1, 1>>>(rows, opaque(4));
  check_rows(rows);
  return done();
}
