// Atomic minimum and maximum compare as their type does, at both widths, in global and in shared memory.
#include "check.h"

#define BOTH(Type, cell, least, greatest) \
  *(Type *)(cell) = 1;                    \
  atomicMin((Type *)(cell), (Type)-1);    \
  EXPECT(*(Type *)(cell), (Type)least);   \
  *(Type *)(cell) = 1;                    \
  atomicMax((Type *)(cell), (Type)-1);    \
  EXPECT(*(Type *)(cell), (Type)greatest)

#define ALL_TYPES(cells)            \
  BOTH(int, cells, -1, 1);          \
  BOTH(unsigned, cells + 1, 1, -1); \
  BOTH(long long, cells + 2, -1, 1); \
  BOTH(unsigned long long, cells + 3, 1, -1)

__global__ void kernel(long long *rows, long long *global) {
  __shared__ long long shared[4];
  ALL_TYPES(global);
  ALL_TYPES(shared);
  EXPECT_END();
}

int main() {
  long long *rows = ROWS();
  kernel<<<1, 1>>>(rows, ZEROS(long long, 4));
  check_rows(rows);
  return done();
}
