// Pointers that differ only in qualifiers, at any level, can be compared and chosen between.
#include "check.h"

__global__ void kernel(long long *rows, int one) {
  int value = 5, *pointer = &value, **twice = &pointer, ***thrice = &twice;
  const int ***other = nullptr;
  const int *const **same = (const int *const **)thrice;
  EXPECT(other == thrice, 0);
  EXPECT(thrice != same, 0);
  EXPECT(***(one ? thrice : other), 5);
  EXPECT_END();
}

int main() {
  long long *rows = ROWS();
  kernel<<<1, 1>>>(rows, opaque(1));
  check_rows(rows);
  return done();
}
