// Coalesced groups, partitions, scans, tiles of several warps and group copies.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include "check.h"
namespace cg = cooperative_groups;
#define N 256
#define R 16

struct Sample {
  short low;
  double high;
};

__global__ void kernel(int *out, const int *in) {
  __shared__ int staged[N];
  cg::thread_block block = cg::this_thread_block();
  cg::memcpy_async(block, staged, in, sizeof staged);
  cg::wait(block);
  int t = block.thread_rank(), v = staged[t], *r = out + t * R;

  cg::thread_block_tile<32> warp = cg::tiled_partition<32>(block);
  cg::coalesced_group same = cg::labeled_partition(warp, t % 3);
  r[0] = same.size() * 100 + same.thread_rank();
  r[1] = cg::reduce(same, (float)v, cg::plus<float>());
  r[2] = cg::exclusive_scan(same, v);
  r[3] = same.ballot(v & 1);
  r[4] = same.shfl(v, 2) + same.shfl_down(v, 1);
  r[5] = cg::binary_partition(warp, t % 32 < 5).size();

  auto quad = cg::tiled_partition<4>(warp);
  Sample other = quad.shfl_xor(Sample{(short)-v, v * 0.5}, 1);
  r[6] = other.low + other.high * 4;
  r[7] = cg::reduce(quad, v, cg::greater<int>());
  r[8] = cg::inclusive_scan(quad, v, [](int a, int b) { return a ^ b; });
  r[9] = quad.match_any(t / 2);

  auto large = cg::tiled_partition<128>(block);
  r[10] = large.meta_group_rank() * 1000 + large.thread_rank();
  r[11] = cg::reduce(large, v, cg::plus<int>());
  r[12] = cg::exclusive_scan(large, v);
  r[13] = large.shfl(v, 77);
  r[14] = large.any(t == 200) * 10 + large.all(t != 200);
  r[15] = cg::this_grid().thread_rank() + cg::this_grid().size();
}

int main() {
  int in[N], got[N * R], *out = ZEROS(int, N * R);
  for (int &v : in) v = rnd() % 1000;
  kernel<<<1, dim3(16, 16)>>>(out, UPLOAD(int, in));
  DOWNLOAD(got, out);
  for (int t = 0; t < N; t++) {
    int want[R] = {0}, *r = got + t * R, first = t / 32 * 32 + t % 32 % 3;
    for (int u = first, rank = 0; u / 32 == t / 32; u += 3, rank++)
      want[0] += 100 + (u < t), want[1] += in[u], want[2] += u < t ? in[u] : 0, want[3] |= (in[u] & 1) << rank;
    want[4] = in[first + 6] + in[t % 32 < 29 ? t + 3 : t], want[5] = t % 32 < 5 ? 5 : 27, want[6] = in[t ^ 1];
    for (int u = t / 4 * 4; u / 4 == t / 4; u++) want[7] = in[u] > want[7] ? in[u] : want[7], want[8] ^= u <= t ? in[u] : 0;
    want[9] = t & 2 ? 12 : 3, want[10] = t / 128 * 1000 + t % 128;
    for (int u = t / 128 * 128; u / 128 == t / 128; u++) want[11] += in[u], want[12] += u < t ? in[u] : 0;
    want[13] = in[t / 128 * 128 + 77], want[14] = t < 128 ? 1 : 10, want[15] = t + N;
    EQ_ALL(r, want);
  }
  return done();
}
