// Each kernel has one fault, on the line that names it. The argument picks the kernel.
#include <assert.h>
#include <stdio.h>
#include <string.h>

#define KERNEL(name) __global__ void name(int *cells)

KERNEL(overrun) {
  cells[threadIdx.x] = 1;  // overrun: out-of-bounds 4-byte write at offset 256 .* thread \(64,0,0\) .* of overrun$
}

namespace wide {
KERNEL(misaligned) {
  *(long *)(cells + threadIdx.x % 2) = 1;  // misaligned: misaligned 8-byte write .* thread \(1,0,0\) .* of misaligned$
}
}
using wide::misaligned;

KERNEL(race) {
  __shared__ int tile[96];
  tile[threadIdx.x] = threadIdx.x;
  if (threadIdx.x < 32) *cells = tile[threadIdx.x ^ 1];  // race: race in shared memory: read .* thread \(1,0,0\) wrote
}

KERNEL(deadlock) {
  if (threadIdx.x < 16) __syncwarp();  // deadlock: can never complete, in thread \(0,0,0\)
  __syncthreads();
}

KERNEL(spin) {
  __shared__ volatile int flag;
  flag = 0;
  while (threadIdx.x == 40 && !flag) continue;
  __syncthreads();  // spin: this barrier can never complete
  flag = 1;
}

KERNEL(unsupported) {
  asm volatile("wgmma.fence.sync.aligned;");  // unsupported: does not support the instruction 'wgmma.fence
}

KERNEL(assertion) {
  assert(threadIdx.x != 70);  // assertion: thread: \[70,0,0\] Assertion `threadIdx.x != 70` failed
}

int main(int, char **arguments) {
  int *cells;
  cudaMalloc(&cells, 64 * sizeof(int));
#define LAUNCH_IF_NAMED(name) if (!strcmp(arguments[1], #name)) name<<<1, 96>>>(cells)
  LAUNCH_IF_NAMED(overrun);
  LAUNCH_IF_NAMED(misaligned);
  LAUNCH_IF_NAMED(race);
  LAUNCH_IF_NAMED(deadlock);
  LAUNCH_IF_NAMED(spin);
  LAUNCH_IF_NAMED(unsupported);
  LAUNCH_IF_NAMED(assertion);
  return cudaDeviceSynchronize() != cudaSuccess;
}
