// The math functions with several results or integer results, exact cases, and the types that overloads return.
#include "check.h"
#include <cfloat>
#include <cmath>

template <class T> __global__ void kernel(long long *rows, T one, T tiny, int tiny_exponent) {
  int n;
  T part, other, infinity = one / (one - 1);
  EXPECT(frexp(-12 * one, &n) * 100, -75);
  EXPECT(n, 4);
  EXPECT(frexp(3 * tiny, &n) * 100, 75);
  EXPECT(n, tiny_exponent + 2);
  EXPECT(ilogb(tiny), tiny_exponent);
  EXPECT(ilogb(infinity), INT_MAX);
  EXPECT(ilogb(one - 1), INT_MIN);
  EXPECT(ldexp(tiny, -tiny_exponent), 1);
  EXPECT(scalbln(one, -(1l << 40)) == 0, 1);
  EXPECT(modf(one * (T)-2.5, &part) * 10 + part * 100, -205);
  EXPECT(signbit(modf(-infinity, &part)), 1);
  EXPECT(remquo(one * 29, -2 * one, &n), 1);
  EXPECT(n % 8, -6);
  EXPECT(nextafter(one - 1, -one) == -tiny, 1);
  EXPECT(isfinite(nextafter(infinity, one)), 1);
  EXPECT(lround(one * (T)-2.5) * 10 + llrint(one * (T)2.5), -28);
  EXPECT(isinf(infinity) * 100 + isnan(infinity - infinity) * 10 + isnan(infinity), 110);
  sincos(one, &part, &other);
  EXPECT(part == sin(one) && other == cos(one), 1);
  sincospi(one * (T)1.5, &part, &other);
  EXPECT(part * 10 + other, -10);
  EXPECT(pow(one * 3, one * 5), 243);
  EXPECT(pow(one * 10, one * 3), 1000);
  EXPECT(cbrt(one * 27), 3);
  EXPECT(hypot(one * 3, one * 4), 5);
  EXPECT(log2(one * 1024), 10);
  EXPECT(exp(one - 1) + cos(one - 1) + cosh(one - 1), 3);
  EXPECT(sizeof std::sqrt(one), sizeof(T));
  EXPECT(sizeof pow(one, 2), sizeof(double));
  EXPECT(sizeof fmax(one, 2.0), sizeof(double));
  EXPECT(sizeof exp(n), sizeof(double));
  EXPECT(std::sqrt(tiny_exponent * tiny_exponent), -tiny_exponent);
  EXPECT(std::abs(one * (T)-2.5) * 2, 5);
  EXPECT_END();
}

int main() {
  long long *rows = ROWS();
  kernel<<<1, 1>>>(rows, 1.0f, FLT_TRUE_MIN, -149);
  check_rows(rows);
  kernel<<<1, 1>>>(rows, 1.0, DBL_TRUE_MIN, -1074);
  check_rows(rows);
  return done();
}
