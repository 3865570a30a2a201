// The stand-in for threadIdx that cuRAND declares for the host does not hide the real one.
#include <curand_kernel.h>
#include <tuple>
#include "../check.h"
using namespace std;

__global__ void kernel(long long *rows) {
  EXPECT(get<1>(make_tuple(1, 7)) + threadIdx.x + blockDim.x, 8);
  EXPECT_END();
}

int main() {
  long long *rows = ROWS();
  kernel<<<1, 1>>>(rows);
  check_rows(rows);
  return done();
}
