// The folder takes the hardware's estimate of a power of two's reciprocal to be exact, so that pow(2, 23) is a constant.
#include "check.h"
#define EXPONENTS 243

__global__ void estimate(float *singles, double *doubles) {
  int i = threadIdx.x;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(singles[i]) : "f"(singles[i]));
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(doubles[i]) : "d"(doubles[i]));
}

int main() {
  for (int sign = -1; sign <= 1; sign += 2) {
    float singles[EXPONENTS];
    double doubles[EXPONENTS];
    for (int i = 0; i < EXPONENTS; i++) singles[i] = doubles[i] = ldexp(sign, i - EXPONENTS / 2);
    float *device_singles = UPLOAD(float, singles);
    double *device_doubles = UPLOAD(double, doubles);
    estimate<<<1, EXPONENTS>>>(device_singles, device_doubles);
    DOWNLOAD(singles, device_singles);
    DOWNLOAD(doubles, device_doubles);
    for (int i = 0; i < EXPONENTS; i++) {
      EQ_AT(i, singles[i] == ldexp(sign, EXPONENTS / 2 - i), 1);
      EQ_AT(i, doubles[i] == ldexp(sign, EXPONENTS / 2 - i), 1);
    }
  }
  return done();
}
