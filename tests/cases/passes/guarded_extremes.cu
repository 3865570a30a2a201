// A batch's one test lets through zeros and nearly the whole range of each type. All operands of a thread have much
// the same size, so that whole batches fall on either side of each edge of that range.
// flags: -fmad=false
#include "check.h"
#define THREADS 1024
#define TRIPS 16

enum Formula { QUOTIENT, RECIPROCAL, ROOT, INVERSE_ROOT, BY_CONSTANT, BY_ROOT };

template <Formula formula, class T> __host__ __device__ T compute(T a, T b) {
  return formula == QUOTIENT       ? a / b
         : formula == RECIPROCAL   ? 1 / b
         : formula == ROOT         ? sqrt(a)
         : formula == INVERSE_ROOT ? 1 / sqrt(a)
         : formula == BY_CONSTANT  ? a / -7
                                   : b / sqrt(a);
}

template <Formula formula, class T> __global__ void rows(T *out, const T *a, const T *b, int n) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  for (int i = 0; i < n; i++) out[row * n + i] = compute<formula>(a[row * n + i], b[row * n + i]);
}

template <Formula formula, class T> void check_formula(const T *a, const T *b, const T *device_a, const T *device_b) {
  static T got[THREADS * TRIPS];
  T *output = ZEROS(T, COUNT(got));
  rows<formula><<<THREADS / 64, 64>>>(output, device_a, device_b, TRIPS);
  DOWNLOAD(got, output);
  for (int i = 0; i < COUNT(got); i++) {
    T want = compute<formula>(a[i], b[i]);
    EQ_AT(i, want != want ? got[i] != got[i] : memcmp(&got[i], &want, sizeof want) == 0, 1);
  }
}

template <class T> void check_type(int top, int least_dividend) {
  static T a[THREADS * TRIPS], b[THREADS * TRIPS];
  static unsigned long long bits[2 * THREADS * TRIPS];
  RANDOMIZE(bits);
  const int exponents[] = {-top - 20, -top - 1, -top, 1 - top, 2 - top, 3 - top, least_dividend - 1, least_dividend,
                           -25,       0,        25,   top - 26, top - 3, top - 2, top - 1,           top};
  for (int i = 0; i < COUNT(a); i++) {
    int row = i / TRIPS, kind = row / 256;
    a[i] = (T)ldexp(1 + (bits[2 * i] >> 12) * 0x1p-52, exponents[row % 16]);
    b[i] = (T)ldexp(1 + (bits[2 * i + 1] >> 12) * 0x1p-52, exponents[row / 16 % 16]);
    if (kind == 1 && i % 3 == 0) a[i] = i % 2 ? 0.0 : -0.0;
    if (kind == 2) b[i] = nextafter((T)ldexp(1, exponents[row / 16 % 16]), (T)(i % 2 ? 0 : INFINITY));
    if (kind == 3) a[i] = -a[i];
    if (bits[2 * i] % 2) b[i] = -b[i];
  }
  const T *device_a = UPLOAD(T, a), *device_b = UPLOAD(T, b);
  check_formula<QUOTIENT>(a, b, device_a, device_b);
  check_formula<RECIPROCAL>(a, b, device_a, device_b);
  check_formula<ROOT>(a, b, device_a, device_b);
  check_formula<INVERSE_ROOT>(a, b, device_a, device_b);
  check_formula<BY_CONSTANT>(a, b, device_a, device_b);
  check_formula<BY_ROOT>(a, b, device_a, device_b);
}

int main() {
  check_type<float>(127, -100);
  check_type<double>(1023, -960);
  return done();
}
