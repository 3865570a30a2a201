// C++20's names are not in std for a C++17 program.
#include <vector>
#include "../check.h"
using namespace std;

__device__ int popcount(unsigned long long x) { return __popcll(x); }
struct span { int first, last; };

__global__ void kernel(long long *rows, int minus_one) {
  EXPECT(popcount(minus_one), 64);
  EXPECT((span{2, 5}).last, 5);
  EXPECT_END();
}

int main() {
  long long *rows = ROWS();
  kernel<<<1, 1>>>(rows, opaque(-1));
  check_rows(rows);
  return done();
}
