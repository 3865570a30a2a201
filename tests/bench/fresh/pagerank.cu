// Graphs: one step of PageRank, pulling along incoming edges.
#include "../bench.h"

__global__ void pagerank(const int *first, const int *source, const int *degree, const float *rank, float *next, int n) {
  int v = blockIdx.x * blockDim.x + threadIdx.x;
  if (v >= n) return;
  next[v] = 0.15f / n;
  for (int e = first[v]; e < first[v + 1]; e++) next[v] += 0.85f * rank[source[e]] / degree[source[e]];
}

int main(void) {
  int n = 500000, *first = (int *)host_zeroed(4 * (n + 1)), *degree = (int *)host_zeroed(4 * n);
  for (int v = 0; v < n; v++) first[v + 1] = first[v] + 4 + rand_below(32);
  int edges = first[n], *source = (int *)host_zeroed(4 * edges);
  for (int v = 0; v < n; v++)
    for (int e = first[v]; e < first[v + 1]; e++) degree[source[e] = (v + rand_below(4000)) % n]++;
  float *rank = random_floats(n, 0, 1), *d_rank = (float *)to_device(rank, 4 * n), *d_next = (float *)device_output(4 * n);
  int *d_first = (int *)to_device(first, 4 * (n + 1)), *d_source = (int *)to_device(source, 4 * edges);
  int *d_degree = (int *)to_device(degree, 4 * n);
  for (int run = 0; run < RUNS; run++) {
    timer_start();
    pagerank<<<blocks_for(n, 256), 256>>>(d_first, d_source, d_degree, d_rank, d_next, n);
    timer_stop();
  }
  float *next = (float *)from_device(d_next, 4 * n);
  for (int s = 0; s < 5000; s++) {
    int v = sample(s, n);
    double want = 0.15 / n;
    for (int e = first[v]; e < first[v + 1]; e++) want += 0.85 * rank[source[e]] / degree[source[e]];
    expect_near(next[v], want, 1e-5);
  }
  return report("pagerank", next, 4 * n);
}
