// After a grid synchronization every block sees what the others wrote before it, round after round.
#include <cooperative_groups.h>
#include "check.h"
#define BLOCKS 12
#define N (BLOCKS * 64)
#define ROUNDS 9

__global__ void kernel(int *values) {
  cooperative_groups::grid_group grid = cooperative_groups::this_grid();
  int i = grid.thread_rank();
  values[i] = i;
  for (int round = 0; round < ROUNDS; round++) {
    grid.sync();
    int next = values[(i + 65) % grid.size()];
    cooperative_groups::sync(grid);
    values[i] = next + grid.is_valid();
  }
}

int main() {
  int got[N], *values = ZEROS(int, N);
  void *arguments[] = {&values};
  for (int launch = 0; launch < 2; launch++) {
    CUDA(cudaLaunchCooperativeKernel((void *)kernel, dim3(BLOCKS / 2, 2), 64, arguments));
    DOWNLOAD(got, values);
    for (int i = 0; i < N; i++) EQ_AT(i, got[i], (i + 65 * ROUNDS) % N + ROUNDS);
  }
  return done();
}
