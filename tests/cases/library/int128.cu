// __int128 and its unsigned twin give what the host gives, alone and mixed with other arithmetic types.
// flags: -Xcompiler -fwrapv
#include "check.h"
#define N 256
#define R 64
typedef unsigned __int128 Unsigned;

__device__ __uint128_t initialized = ((Unsigned)3 << 100) + 5;

template <class T> __host__ __device__ void results(Unsigned *out, T a, T b, int n) {
  *out++ = a + b, *out++ = a - b, *out++ = a * b, *out++ = a / b, *out++ = a % b, *out++ = -a, *out++ = ~a;
  *out++ = a & b, *out++ = a | b, *out++ = a ^ b, *out++ = a << n, *out++ = a >> n, *out++ = 1 << (b & 15);
  *out++ = (a < b) + 2 * (a <= a) + 4 * (a > b) + 8 * (a >= b) + 16 * (a == b) + 32 * (a != 0) + 64 * !a;
  *out++ = a + -n, *out++ = 7u - a, *out++ = a / -3, *out++ = (Unsigned)a < b, *out++ = a < -1, *out++ = a ? a : 9;
  *out++ = (short)a, *out++ = (bool)(a & 1), *out++ = (T)(double)(a >> 2), *out++ = (T)(float)(a >> 2);
  *out++ = (T)(a * 0.25);
  unsigned long long narrow = b;
  *out++ = (Unsigned)narrow * narrow % 1000000007;
  narrow %= b, narrow += a;
  *out++ = narrow, *out++ = a++, *out++ = --a, *out++ = a *= b, *out++ = a >>= 3, *out++ = sizeof(a + n) + alignof(T);
}

__global__ void kernel(Unsigned *out, const Unsigned *in, __int128 parameter) {
  int i = threadIdx.x;
  results<Unsigned>(out + i * R, in[i], in[N + i], i % 128);
  results<__int128>(out + i * R + R / 2, in[i], in[N + i], i % 128);
  if (i == 0) out[N * R] = initialized + parameter;
}

int main() {
  static Unsigned in[2 * N], got[N * R + 1], want[N * R + 1];
  for (Unsigned &x : in) {
    for (int word = 0; word < 4; word++) x = x << 32 | rnd();
    x = (__int128)x >> rnd() % 120 | 2;
  }
  Unsigned *out = ZEROS(Unsigned, N * R + 1);
  kernel<<<1, N>>>(out, UPLOAD(Unsigned, in), -6);
  DOWNLOAD(got, out);
  for (int i = 0; i < N; i++) {
    results<Unsigned>(want + i * R, in[i], in[N + i], i % 128);
    results<__int128>(want + i * R + R / 2, in[i], in[N + i], i % 128);
  }
  want[N * R] = ((Unsigned)3 << 100) - 1;
  for (int i = 0; i < COUNT(want); i++) EQ_AT(i, got[i], want[i]), EQ_AT(i, got[i] >> 64, want[i] >> 64);
  return done();
}
