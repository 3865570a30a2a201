// Does a local passed by pointer cost a trip through memory? Is a repeated index computed once?
// No kernel here may use local memory; `repeat` computes its remainder once;
// `walk` addresses its 32 elements by constant offsets, with no increment between them.
// ptx-lacks: \.local
// ptx-count: 1 \brem\.
// ptx-has: \.entry walk(?:(?!add\.)[^}])*\+124\](?:(?!add\.)[^}])*\}
__device__ float next(unsigned *seed) {
  *seed = *seed * 1664525u + 1013904223u;
  return (*seed >> 8) * (1.0f / 16777216.0f);
}

__device__ float radius2(unsigned *seed) {
  float x = next(seed);
  float y = next(seed);
  return x * x + y * y;
}

extern "C" __global__ void darts(unsigned *hits, int n) {
  unsigned seed = blockIdx.x * blockDim.x + threadIdx.x, inside = 0;
  for (int i = 0; i < n; i++) inside += radius2(&seed) < 1.0f;
  atomicAdd(hits, inside);
}

extern "C" __global__ void repeat(int *a, const int *b, int j, int m) {
  a[(j * 4) % m] = b[j];
  a[((j * 4) % m) + 32] = b[j + 32];
}

extern "C" __global__ void walk(int *a, const int *b) {
  for (int i = 0; i < 32; i++) *(a++) = *(b++);
}
