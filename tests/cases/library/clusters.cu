// Blocks of a cluster read one another's shared memory.
// needs: gpu
#include <cooperative_groups.h>
#include "../check.h"
namespace cg = cooperative_groups;

__global__ void __cluster_dims__(4) rotate(int *out) {
  __shared__ int values[32];
  cg::cluster_group cluster = cg::this_cluster();
  values[threadIdx.x] = cluster.thread_rank() + 1000 * __clusterIdx().x;
  cluster.sync();
  int *next = cluster.map_shared_rank(values, (cluster.block_rank() + 1) % cluster.dim_blocks().x);
  atomicAdd(&next[threadIdx.x], 10000 * cluster.query_shared_rank(next));
  cg::sync(cluster);
  out[blockIdx.x * 32 + threadIdx.x] = next[threadIdx.x] - values[threadIdx.x] % 32;
  cluster.sync();
}

int main() {
  int got[256], *out = ZEROS(int, 256);
  rotate<<<8, 32>>>(out);
  DOWNLOAD(got, out);
  for (int i = 0; i < 256; i++) {
    int rank = i / 32 % 4, next = (rank + 1) % 4, base = i % 32 + 1000 * (i / 128);
    EQ_AT(i, got[i], base + 10032 * next - (base + 10032 * rank) % 32);
  }
  return done();
}
