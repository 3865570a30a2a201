// cuRAND generators and complex numbers, which kcc takes from the toolkit, and the named constants.
// needs: gpu
#include <cuComplex.h>
#include <curand_kernel.h>
#include <math_constants.h>
#include "check.h"

__global__ void kernel(long long *rows, unsigned long long zero) {
  curandStatePhilox4_32_10_t philox;
  curand_init(zero, 0, 0, &philox);
  uint4 words = curand4(&philox);  // Random123's known answer for a zero key and counter
  EXPECT(words.x, 0x6627e8d5);
  EXPECT(words.w, 0x9b00dbd8);

  curandState stepped, skipped;
  curand_init(zero + 1234, 1, 0, &stepped);
  curand_init(zero + 1234, 1, 200, &skipped);
  float sum = 0, squares = 0;
  for (int i = 0; i < 100; i++) sum += curand_uniform(&stepped);
  for (int i = 0; i < 100; i++) squares += powf(curand_normal(&stepped), 2);
  EXPECT(curand(&stepped), curand(&skipped));
  EXPECT(fabsf(sum - 50) < 10 && fabsf(squares - 100) < 45, 1);

  cuDoubleComplex z = make_cuDoubleComplex(3, 4 + zero), product = cuCmul(z, cuConj(z));
  EXPECT(cuCreal(product) + cuCabsf(cuComplexDoubleToFloat(z)) * 100, 525);
  EXPECT(isinf(CUDART_INF_F) + CUDART_PI * 100, 315);
  EXPECT_END();
}

int main() {
  long long *rows = ROWS();
  kernel<<<1, 1>>>(rows, 0);
  check_rows(rows);
  return done();
}
