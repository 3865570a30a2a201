// Half and bfloat16 conversions, arithmetic and comparisons give the bits that the toolkit's host code gives.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include "check.h"
#define N 256
#define R 128

#define DEFINE_RESULTS(F, T, T2)                                                                                \
  __host__ __device__ unsigned bits(T v) { return __hisnan(v) ? 0x7fff : __##F##_as_ushort(v); }                \
  __host__ __device__ unsigned bits(T2 v) { return bits(v.y) << 16 | bits(v.x); }                               \
  __host__ __device__ void results(unsigned *out, T a, T b, float x, int n) {                                   \
    T2 p = __halves2##F##2(a, b), q = __floats2##F##2_rn(x, __##F##2float(a));                                  \
    PUT(__float2##F##_rn(x)), PUT(__float2##F##_rz(x)), PUT(__float2##F##_ru(x)), PUT(__float2##F##_rd(x));     \
    PUT(__uint2##F##_rn(n)), PUT(__short2##F##_rn(n)), PUT(__ll2##F##_rn(n * 0x10001ll));                       \
    PUT(__double2##F(x * (1 + 0x1p-40))), PUT(T(n)), PUT(T(x));                                                 \
    PUT(a + b), PUT(a - b), PUT(a * b), PUT(a / b), PUT(-a), PUT(__habs(a)), PUT(__hadd_sat(a, b));             \
    PUT(__hmin(a, b)), PUT(__hmax(a, b)), PUT(__hmin_nan(a, b)), PUT(__hmax_nan(a, b));                         \
    PUT(p + q), PUT(p - q), PUT(p * q), PUT(p / q), PUT(-p), PUT(__habs2(p)), PUT(__hmul2_sat(p, q));           \
    PUT(__hmin2(p, q)), PUT(__hmax2_nan(p, q)), PUT(__hlt2(p, q)), PUT(__hgeu2(p, q)), PUT(__hisnan2(p));       \
    PUT(__lows2##F##2(p, q)), PUT(__highs2##F##2(p, q)), PUT(__lowhigh2highlow(p)), PUT(__high2##F##2(p));      \
    *out++ = (a < b) | (a <= b) << 1 | (a == b) << 2 | (a != b) << 3 | __hne(a, b) << 4 | __hgtu(a, b) << 5;    \
    *out++ = __hble2(p, q) | (p == p) << 1 | (bool)a << 2;                                                      \
    *out++ = __hequ2_mask(p, q), *out++ = __hisinf(a);                                                          \
    if (!__hisnan(a)) *out++ = (short)a, *out++ = (unsigned char)a, *out++ = (int)a, *out++ = (unsigned)a;      \
    PUT(a++), PUT(a), PUT(b *= b), PUT(--p);                                                                    \
  }                                                                                                             \
  __global__ void kernel(unsigned *out, const T *values, const float *x, const int *n) {                        \
    int i = threadIdx.x;                                                                                        \
    results(out + i * R, __ldg(values + i), values[N + i], x[i], n[i]);                                         \
  }                                                                                                             \
  __global__ void device_only(long long *rows, T *sum, T three) {                                               \
    T2 pair = make_##F##2(three, -three);                                                                       \
    EXPECT((float)hsqrt(three * three) * 100 + (float)hexp2(three) * 10 + (float)hfloor(hlog(three)), 381);     \
    EXPECT((float)hrcp(three + T(1)) * 4 + (float)hcos(three - three), 2);                                      \
    EXPECT(__high2float(__hfma2_relu(pair, __habs2(pair), pair)), 0);                                           \
    EXPECT(__high2float(__hcmadd(pair, pair, pair)), -21);                                                      \
    EXPECT(__high2float(__shfl_sync(1, pair, 0)), -3);                                                          \
    EXPECT((int)__int2##F##_rd((int)three * 2731) * 10 + __##F##2short_ru(three / T(2)), 81922);                \
    EXPECT((float)T(__nv_bfloat16(__half(three))), 3);                                                          \
    EXPECT((int)atomicAdd(sum + 1, three), 0);                                                                  \
    EXPECT(__high2float(atomicAdd((T2 *)sum, pair + pair)), 3);                                                 \
    EXPECT((int)sum[0] * 10 + (int)sum[1], 57);                                                                 \
    EXPECT_END();                                                                                               \
  }
#define PUT(value) *out++ = bits(value)

DEFINE_RESULTS(half, __half, __half2)
DEFINE_RESULTS(bfloat16, __nv_bfloat16, __nv_bfloat162)

template <class T> void check_format() {
  static T values[2 * N];
  static float x[N];
  static int n[N];
  static unsigned got[N * R], want[N * R];
  const float special[] = {-0.0f, 0x1p-24f, 1, -1, INFINITY, -INFINITY, NAN, 65504};  // the host does not order zeros
  for (int i = 0; i < N; i++) {
    x[i] = ldexpf((int)rnd() >> rnd() % 24, rnd() % 48 - 48), n[i] = (int)rnd() >> rnd() % 32;
    values[i] = i < 64 ? special[i / 8] : ldexpf((int)rnd(), rnd() % 44 - 56);
    values[N + i] = i < 64 ? special[i % 8] : ldexpf((int)rnd(), rnd() % 16 - 38);
    results(want + i * R, values[i], values[N + i], x[i], n[i]);
  }
  unsigned *out = ZEROS(unsigned, N * R);
  kernel<<<1, N>>>(out, UPLOAD(T, values), UPLOAD(float, x), UPLOAD(int, n));
  DOWNLOAD(got, out);
  EQ_ALL(got, want);
  long long *rows = ROWS();
  device_only<<<1, 1>>>(rows, ZEROS(T, 2), T(3));
  check_rows(rows);
}

int main() {
  check_format<__half>();
  check_format<__nv_bfloat16>();
  return done();
}
