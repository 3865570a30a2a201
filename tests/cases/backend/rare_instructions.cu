// What only inline PTX or unusual sizes reach: named barriers, ordered accesses, special registers and far offsets.
#include "check.h"
#define N 96
#define FULL 0xffffffffu
#define SPECIAL(name) ({ unsigned x; asm volatile("mov.u32 %0, %%" name ";" : "=r"(x)); x; })

// The first warp hands its values to the second and does not wait; the third takes no part until the count.
__global__ void named_barriers(unsigned *data, int barrier, int threads) {
  __shared__ unsigned box[32];
  unsigned t = threadIdx.x, odd;
  if (t < 32) {
    box[t] = data[t] * 3;
    asm volatile("bar.arrive %0, %1;" : : "r"(barrier), "r"(threads) : "memory");
  } else if (t < 64) {
    asm volatile("bar.sync 2, 64;" : : : "memory");
    data[t] = box[t - 32];
  }
  asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; bar.red.popc.u32 %0, 0, p; }" : "=r"(odd) : "r"(t & 1) : "memory");
  if (t >= 64) data[t] = odd;
}

__global__ void ordered_accesses(unsigned *data, unsigned *flag) {
  if (threadIdx.x == 0) {
    data[0] = 41;
    asm volatile("st.release.gpu.global.u32 [%0], 1;" : : "l"(flag) : "memory");
  } else if (threadIdx.x == 32) {
    unsigned seen;
    asm volatile("prefetch.global.L2 [%0];" : : "l"(data + 1));
    do asm volatile("ld.acquire.cta.global.u32 %0, [%1];" : "=r"(seen) : "l"(flag) : "memory");
    while (!seen);
    data[1] = data[0] + 1;
  }
}

__global__ void special_registers(unsigned *data) {
  long long before = clock64();
  unsigned t = threadIdx.x, is_inside, from_below;
  asm("{ .reg .pred p; shfl.sync.up.b32 %0|p, %2, 3, 0, -1; selp.u32 %1, 1, 0, p; }"
      : "=r"(from_below), "=r"(is_inside) : "r"(t));
  unsigned wrong = SPECIAL("smid") >= SPECIAL("nsmid");
  wrong |= (SPECIAL("warpid") != __shfl_sync(FULL, SPECIAL("warpid"), 0)) << 1;
  wrong |= (SPECIAL("dynamic_smem_size") != 48) << 2;
  wrong |= (SPECIAL("lanemask_gt") != ~1u << t % 32) << 3;
  wrong |= (is_inside != (t % 32 >= 3) || from_below != t - 3 * is_inside) << 4;
  wrong |= (clock64() < before) << 5;
  data[t] = wrong;
}

// Each half of a warp votes by itself.
__global__ void half_votes(unsigned *data) {
  unsigned t = threadIdx.x, half = t & 16 ? 0xffff0000 : 0xffff;
  data[t] = __all_sync(half, t < 20) + 2 * __any_sync(half, t == 40) + 4 * __uni_sync(half, t < 70);
}

__global__ void far_offset(unsigned *data) { data[threadIdx.x] = data[threadIdx.x + 0ull + (1 << 21)] + 1; }

int main() {
  unsigned x[N], got[N], *data;
  RANDOMIZE(x);
  named_barriers<<<1, N>>>(data = UPLOAD(unsigned, x), opaque(2), opaque(64));
  DOWNLOAD(got, data);
  for (int t = 32; t < N; t++) EQ_AT(t, got[t], t < 64 ? x[t - 32] * 3 : N / 2);

  ordered_accesses<<<1, N>>>(data, ZEROS(unsigned, 1));
  DOWNLOAD(got, data);
  EQ(got[1], 42);

  special_registers<<<1, N, 48>>>(data);
  DOWNLOAD(got, data);
  for (int t = 0; t < N; t++) EQ_AT(t, got[t], 0);

  half_votes<<<1, N>>>(data);
  DOWNLOAD(got, data);
  for (int t = 0; t < N; t++) EQ_AT(t, got[t], (t < 16) + 2 * (t / 16 == 2) + 4 * (t / 16 != 4));

  data = ZEROS(unsigned, (1 << 21) + N);
  CUDA(cudaMemcpy(data + (1 << 21), x, sizeof x, cudaMemcpyHostToDevice));
  far_offset<<<1, N>>>(data);
  DOWNLOAD(got, data);
  for (int t = 0; t < N; t++) EQ_AT(t, got[t], x[t] + 1);
  return done();
}
