// Patterns that become fewer instructions than the IR has operations.
#include <cuda_fp16.h>
#include "check.h"
#define N 64
typedef unsigned long long u64;
typedef unsigned __int128 u128;

// (a + b) - c on 128 bits, as chains of 32-bit and of 64-bit words.
__global__ void carries(const u128 *in, u128 *out) {
  union { u128 all; unsigned w[4]; u64 d[2]; } a = {in[threadIdx.x]}, b = {in[N + threadIdx.x]}, c = {in[threadIdx.x ^ 1]};
  asm("add.cc.u32 %0, %0, %4; addc.cc.u32 %1, %1, %5; addc.cc.u32 %2, %2, %6; addc.u32 %3, %3, %7;"
      : "+r"(a.w[0]), "+r"(a.w[1]), "+r"(a.w[2]), "+r"(a.w[3]) : "r"(b.w[0]), "r"(b.w[1]), "r"(b.w[2]), "r"(b.w[3]));
  out[threadIdx.x] = a.all;
  b = a;
  asm("sub.cc.u32 %0, %0, %4; subc.cc.u32 %1, %1, %5; subc.cc.u32 %2, %2, 0; subc.u32 %3, %3, %6;"
      : "+r"(a.w[0]), "+r"(a.w[1]), "+r"(a.w[2]), "+r"(a.w[3]) : "r"(c.w[0]), "r"(c.w[1]), "r"(c.w[3]));
  out[N + threadIdx.x] = a.all;
  asm("sub.cc.u64 %0, %0, %2; subc.u64 %1, %1, %3;" : "+l"(b.d[0]), "+l"(b.d[1]) : "l"(c.d[0]), "l"(c.d[1]));
  out[2 * N + threadIdx.x] = b.all * c.d[0] + b.all;
}

__host__ __device__ unsigned mixed(unsigned a, unsigned b, unsigned c, unsigned d) {
  unsigned majority = (a & b) ^ (a & c) ^ (b & c), next = (d & a) ^ (d & b) ^ (a & b);
  int shortest = min((int)(a >> 2) + (int)(b >> 2), (int)c), most = max(max((int)a, (int)b), (int)d);
  return (majority << 7 | majority >> 25) + next * 3 + shortest * 5 + most * 7 + min(a + b, d) + min(c, c - d) +
         ((unsigned)((u64)a * 0xd2511f53 >> 32) ^ a * 0xd2511f53) + ((a > b) == !(c & 4));
}

// A load under a condition keeps the value of the round before.
__global__ void defaults(const uint4 *in, unsigned *out, int rounds) {
  uint4 v = {1, 2, 3, threadIdx.x};
  unsigned sum = 0;
#pragma unroll 1
  for (int i = 0; i < rounds; i++) {
    uint4 old = v;
    if ((threadIdx.x + i) % 3) v = in[threadIdx.x + i];
    u64 wide = threadIdx.x & 4 ? ((const u64 *)in)[i] : 9;
    sum += mixed(v.x, v.y, v.z, v.w) + old.y + (unsigned)(wide >> 7);
  }
  out[threadIdx.x] = sum;
}

// Enough arithmetic on halves to fill two pipes, and floats that crowd on a few shared words.
__global__ void halves(float *out, int rounds) {
  __shared__ float bins[3];
  __shared__ double total;
  if (threadIdx.x < 3) bins[threadIdx.x] = total = 0;
  __syncthreads();
  __half2 x[8], one = __float2half2_rn(rounds / 5);
  for (int j = 0; j < 8; j++) x[j] = __floats2half2_rn(j, threadIdx.x);
  for (int i = 0; i < rounds; i++)
    for (int j = 0; j < 8; j++) x[j] = __hadd2_rn(__hmul2_rn(__hfma2(x[j], one, one), one), one);
  for (int j = 0; j < 8; j++) atomicAdd(&bins[threadIdx.x % 3], __low2float(x[j])), atomicAdd(&total, __high2float(x[j]));
  __syncthreads();
  if (threadIdx.x < 4) out[threadIdx.x] = threadIdx.x < 3 ? bins[threadIdx.x] : total;
}

// Halves taken from either end of a word, and updates of floats and doubles that depend on a condition.
__global__ void picked(const __half2 *in, float *out, float soft) {
  __half2 x = in[threadIdx.x], y = in[N + threadIdx.x], z = __hfma2(__low2half2(x), __hneg2(y), __high2half2(__habs2(x)));
  __half w = __hfma(__hneg(x.y), __habs(y.y), __hmul_rn(__hneg(__habs(x.x)), y.x));
  __half2 packed = __halves2half2(__float2half(soft * 3), __float2half(soft + threadIdx.x)), crossed = __halves2half2(y.y, x.y);
  ((__half2 *)out)[N + threadIdx.x] = __hadd2(packed, crossed);
  double sum = soft;
  for (int i = 0; i < 4; i++)
    if (threadIdx.x >> i & 1) sum = fma(sum, 3., (double)__high2float(z));
  sum = threadIdx.x & 16 ? copysign(sum * soft, (double)__low2float(y)) : sum;
  float a = __low2float(z), b = __half2float(w);
  int c = a, d = b;
  out[threadIdx.x] = sum + (__hlt(x.y, y.x) ? fminf(a, b) : fmaxf(a, b)) + 1000 * (threadIdx.x & 2 ? max(c, d) : min(c, d));
}

static void check_picked() {
  int v[4 * N];
  __half in[4 * N];
  for (int i = 0; i < 4 * N; i++) in[i] = v[i] = (int)(rnd() % 31) - 15;
  float got[2 * N], *out = ZEROS(float, 2 * N);
  picked<<<1, N>>>((__half2 *)UPLOAD(__half, in), out, 2);
  DOWNLOAD(got, out);
  for (int t = 0; t < N; t++) {
    const int *x = v + 2 * t, *y = x + 2 * N;
    int a = abs(x[1]) - x[0] * y[0], b = -x[1] * abs(y[1]) - abs(x[0]) * y[0], sum = 2;
    for (int i = 0; i < 4; i++)
      if (t >> i & 1) sum = sum * 3 + abs(x[1]) - x[0] * y[1];
    if (t & 16) sum = y[0] < 0 ? -2 * abs(sum) : 2 * abs(sum);
    EQ_AT(t, got[t], sum + (x[1] < y[0] ? min(a, b) : max(a, b)) + 1000 * (t & 2 ? max(a, b) : min(a, b)));
    __half pair[2];
    memcpy(pair, &got[N + t], sizeof pair);
    EQ_AT(t, (float)pair[0], 6 + y[1]);
    EQ_AT(t, (float)pair[1], 2 + t + x[1]);
  }
}

int main() {
  check_picked();
  alignas(16) unsigned words[8 * N];
  for (unsigned &word : words) word = rnd() % 3 ? -(rnd() & 1) : rnd();
  u128 in[2 * N], got[3 * N], *out = ZEROS(u128, 3 * N);
  memcpy(in, words, sizeof in);
  carries<<<1, N>>>(UPLOAD(u128, in), out);
  DOWNLOAD(got, out);
  for (int t = 0; t < N; t++) {
    u128 sum = in[t] + in[N + t], c = in[t ^ 1];
    EQ_AT(t, got[t] == sum, true);
    EQ_AT(t, got[N + t] == sum - (c & ~((u128)UINT_MAX << 64)), true);
    EQ_AT(t, got[2 * N + t] == (sum - c) * (u64)c + (sum - c), true);
  }

  unsigned sums[N], *d_sums = ZEROS(unsigned, N);
  RANDOMIZE(words);
  defaults<<<1, N>>>(UPLOAD(uint4, words), d_sums, 7);
  DOWNLOAD(sums, d_sums);
  for (unsigned t = 0; t < N; t++) {
    unsigned v[4] = {1, 2, 3, t}, sum = 0;
    for (int i = 0; i < 7; i++) {
      sum += v[1];
      if ((t + i) % 3) memcpy(v, words + 4 * (t + i), sizeof v);
      sum += mixed(v[0], v[1], v[2], v[3]) + (t & 4 ? words[2 * i] >> 7 | words[2 * i + 1] << 25 : 0);
    }
    EQ_AT(t, sums[t], sum);
  }

  float totals[4], want[] = {22 * 108, 21 * 108, 21 * 108, 8 * (N * (N - 1) / 2 + 10 * N)}, *d_totals = ZEROS(float, 4);
  halves<<<1, N>>>(d_totals, 5);
  DOWNLOAD(totals, d_totals);
  EQ_ALL(totals, want);
  return done();
}
