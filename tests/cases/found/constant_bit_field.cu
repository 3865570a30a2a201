// An unsigned bit-field narrower than an int is promoted to int, also when it belongs to a constant.
#include "check.h"

struct Fields { unsigned low : 26, rest : 6; };
__device__ const Fields fixed = {4293, 1};

__global__ void kernel(long long *rows, short negative) {
  constexpr Fields local = {4293, 1};
  EXPECT(negative >= fixed.low, 0);
  EXPECT(negative >= local.low, 0);
  EXPECT(fixed.rest - 2 < 0, 1);
  EXPECT(-local.rest, -1);
  EXPECT_END();
}

int main() {
  long long *rows = ROWS();
  kernel<<<1, 1>>>(rows, opaque(-7680));
  check_rows(rows);
  return done();
}
