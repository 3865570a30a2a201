// Kernels and functions that are really called take more than 16 arguments, of mixed sizes.
#include "check.h"

#define FIVE(n) char a##n, double b##n, short c##n, long long d##n, float e##n
#define PASS(n) a##n, b##n, c##n, d##n, e##n
#define WEIGH(n) (a##n + 2 * b##n + 3 * c##n + 4 * d##n + 5 * e##n) * n

__host__ __device__ __noinline__ double weigh(FIVE(1), FIVE(2), FIVE(3), FIVE(4), FIVE(5), FIVE(6), FIVE(7)) {
  return WEIGH(1) + WEIGH(2) + WEIGH(3) + WEIGH(4) + WEIGH(5) + WEIGH(6) + WEIGH(7);
}

__global__ void kernel(FIVE(1), FIVE(2), FIVE(3), FIVE(4), double *out) {
  *out = weigh(PASS(4), PASS(3), PASS(2), PASS(1), PASS(2), PASS(4), PASS(3));
}

#define VALUES(n) -n, 10 * n, -100 * n, 1ll << (30 + n), 0.25f * n

int main() {
  double got[1], *out = ZEROS(double, 1);
  kernel<<<1, 1>>>(VALUES(1), VALUES(2), VALUES(3), VALUES(4), out);
  DOWNLOAD(got, out);
  EQ(4 * got[0], 4 * weigh(VALUES(4), VALUES(3), VALUES(2), VALUES(1), VALUES(2), VALUES(4), VALUES(3)));
  return done();
}
