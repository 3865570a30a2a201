// A cuda::barrier orders a block's writes and copies phase after phase, also when threads leave it.
#include <cooperative_groups.h>
#include <cuda/barrier>
#include <utility>
#include "check.h"
#define N 96
#define STAYING 40
#define ROUNDS 5

using Barrier = cuda::barrier<cuda::thread_scope_block>;

__global__ void rotate(int *values) {
  __shared__ Barrier barrier;
  __shared__ int ring[N];
  int i = threadIdx.x, value = i;
  if (i == 0) init(&barrier, N);
  __syncthreads();
  for (int round = 0; round < 2 * ROUNDS; round++) {
    int size = round < ROUNDS ? N : STAYING;
    if (i >= size) {
      barrier.arrive_and_drop();
      break;
    }
    ring[i] = value;
    Barrier::arrival_token token = barrier.arrive();
    barrier.wait(std::move(token));
    value = ring[(i + 33) % size];
    barrier.arrive_and_wait();
  }
  values[i] = value;
}

__global__ void copy(const int *from, int *to) {
  __shared__ cuda::barrier<cuda::thread_scope::thread_scope_block> barrier;
  __shared__ alignas(16) int staged[8 * N];
  auto block = cooperative_groups::this_thread_block();
  int i = block.thread_rank();
  if (i == 0) init(&barrier, block.size());
  block.sync();
  cuda::memcpy_async(staged + 4 * i, from + 4 * i, cuda::aligned_size_t<16>(16), barrier);
  cuda::memcpy_async(staged + 4 * N + i, from + 4 * N + i, cuda::aligned_size_t<4>(4), barrier);
  cuda::memcpy_async(staged + 5 * N + i, from + 5 * N + i, sizeof(int), barrier);
  cuda::memcpy_async(block, staged + 6 * N, from + 6 * N, cuda::aligned_size_t<16>(4 * N), barrier);
  cuda::memcpy_async(block, staged + 7 * N, from + 7 * N, 4 * N, barrier);
  barrier.arrive_and_wait();
  for (int j = i; j < 8 * N; j += N) to[j] = staged[8 * N - 1 - j];
}

int main() {
  int rotated[N], *values = ZEROS(int, N);
  rotate<<<1, N>>>(values);
  DOWNLOAD(rotated, values);
  for (int i = 0; i < N; i++) {
    int source = i < STAYING ? (i + 33 * ROUNDS) % STAYING : i;
    EQ_AT(i, rotated[i], (source + 33 * ROUNDS) % N);
  }

  int input[8 * N], copied[8 * N], *output = ZEROS(int, 8 * N);
  RANDOMIZE(input);
  copy<<<1, N>>>(UPLOAD(int, input), output);
  DOWNLOAD(copied, output);
  for (int i = 0; i < 8 * N; i++) EQ_AT(i, copied[i], input[8 * N - 1 - i]);
  return done();
}
