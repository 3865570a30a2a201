// More predicates than there are registers for, arguments and results on the stack, and values that live across calls.
#include "check.h"
#define N 64
struct Wide { long long a[9]; int b[5]; };

__host__ __device__ __noinline__ Wide rotate(int by, Wide in, double scale) {
  Wide out;
  for (int i = 0; i < 9; i++) out.a[i] = in.a[(i + 1) % 9] + by;
  for (int i = 0; i < 5; i++) out.b[i] = in.b[4 - i] + (int)(scale * i);
  return out;
}

// It has joins of its own, so it must keep those of its caller.
__host__ __device__ __noinline__ unsigned steps(unsigned x) {
  unsigned count = 0;
  for (x = x % 50 + 1; x != 1; count++) x = x & 1 ? 3 * x + 1 : x / 2;
  return count;
}

#define EACH_FLAG(f) f(0) f(1) f(2) f(3) f(4) f(5) f(6) f(7) f(8) f(9) f(10) f(11)
#define DECLARE(i) bool p##i = in[i] < x;
#define USE(i) sum = p##i ? sum * 3 + i : sum ^ x;
#define UPDATE(i) p##i = p##i != (sum >> i < x >> i);

__host__ __device__ __forceinline__ long long work(unsigned x, const unsigned *in, int rounds) {
  unsigned sum = 0;
  Wide w;
  for (int i = 0; i < 9; i++) w.a[i] = (long long)(int)x * in[i] >> 8;
  for (int i = 0; i < 5; i++) w.b[i] = x >> (8 + i);
  EACH_FLAG(DECLARE)
  for (int r = 0; r < rounds; r++) {
    EACH_FLAG(USE)
    if (sum & 16) sum += steps(sum);
    if (sum & 32) w = rotate(r, w, 2.5);
    EACH_FLAG(UPDATE)
  }
  EACH_FLAG(USE)
  long long total = sum;
  for (int i = 0; i < 9; i++) total ^= w.a[i] >> i;
  for (int i = 0; i < 5; i++) total += w.b[i] * (i + 1);
  return total;
}

__global__ void kernel(long long *out, const unsigned *in, int rounds) {
  long long total = work(in[threadIdx.x], in, rounds);
  out[threadIdx.x] = total ^ __shfl_xor_sync(0xffffffffu, total, 1) >> 1;
}

// The driver's functions keep some registers and not others.
template <int LIVE> __global__ void across_driver(volatile unsigned *data) {
  unsigned x[LIVE];
#pragma unroll
  for (int i = 0; i < LIVE; i++) x[i] = data[i * N + threadIdx.x];
  if (x[0] & 1) {
    volatile unsigned *cell = (unsigned *)malloc(4);
    *cell = x[1];
    x[1] = *cell;
    free((void *)cell);
  }
#pragma unroll
  for (int i = 0; i < LIVE; i++) data[i * N + threadIdx.x] = x[LIVE - 1 - i];
}

template <int LIVE> void check_across_driver() {
  unsigned in[LIVE * N], got[LIVE * N];
  RANDOMIZE(in);
  unsigned *data = UPLOAD(unsigned, in);
  across_driver<LIVE><<<1, N>>>(data);
  DOWNLOAD(got, data);
  for (int i = 0; i < LIVE * N; i++) EQ_AT(i, got[i], in[(LIVE - 1 - i / N) * N + i % N]);
}

int main() {
  check_across_driver<36>();
  check_across_driver<110>();
  unsigned in[N];
  long long got[N], *out = ZEROS(long long, N);
  RANDOMIZE(in);
  kernel<<<1, N>>>(out, UPLOAD(unsigned, in), opaque(5));
  DOWNLOAD(got, out);
  for (int t = 0; t < N; t++) EQ_AT(t, got[t], work(in[t], in, 5) ^ work(in[t ^ 1], in, 5) >> 1);
  return done();
}
