// Atomics totalled in a thread or a warp: with whole and partial warps, uneven trip counts, and a table that the loop reads.
#include "check.h"
#define N 3001

#define EACH for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x)
__global__ void count_bytes(unsigned *bins, const unsigned char *in, int n) { EACH atomicAdd(&bins[in[i]], 1); }
__global__ void count_some(unsigned long long *bins, const unsigned char *in, int n) {
  EACH if (in[i] > 99) atomicAdd(&bins[in[i] % 40], 3);
}
__global__ void count_any(unsigned *bins, const unsigned char *in, int n, int scale) { EACH atomicAdd(&bins[in[i] * scale / 100 - 1], 1); }
// Seven index bits, as many as there are predicate registers.
__global__ void count_residues(unsigned *bins, const unsigned char *in, int n) { EACH atomicAdd(&bins[in[i] * 77777u % 100], 3); }
__global__ void extremes(int *out, const unsigned char *in, int n) {
  EACH {
    atomicMax(out, in[i] * i);
    if (in[i] == 256 - n) atomicAdd(out + 1, i);
  }
}
__global__ void feedback(unsigned *bins, int n) {
  for (int i = 0; i < n; i++) atomicAdd(bins, ((unsigned char *)bins)[i % 2] + 1);
}

int main() {
  unsigned char in[N];
  RANDOMIZE(in);
  unsigned char *input = UPLOAD(unsigned char, in);
  const int block_sizes[] = {32, 48, 64, 7};
  for (int b = 0; b < COUNT(block_sizes); b++) {
    unsigned bytes[256], want_bytes[256] = {0}, *device_bytes = ZEROS(unsigned, 256);
    unsigned long long some[40], want_some[40] = {0}, *device_some = ZEROS(unsigned long long, 40);
    int largest[1], want_largest = 0, *device_largest = ZEROS(int, 1);
    count_bytes<<<3, block_sizes[b]>>>(device_bytes, input, N);
    count_some<<<3, block_sizes[b]>>>(device_some, input, N);
    extremes<<<3, block_sizes[b]>>>(device_largest, input, N);
    for (int i = 0; i < N; i++) {
      want_bytes[in[i]]++;
      if (in[i] > 99) want_some[in[i] % 40] += 3;
      if (in[i] * i > want_largest) want_largest = in[i] * i;
    }
    DOWNLOAD(bytes, device_bytes);
    DOWNLOAD(some, device_some);
    DOWNLOAD(largest, device_largest);
    EQ_ALL(bytes, want_bytes);
    EQ_ALL(some, want_some);
    EQ(largest[0], want_largest);
  }
  for (int scale = 50; scale < 200; scale += 52) {
    unsigned any[400], want_any[400] = {0}, *device_any = ZEROS(unsigned, 400);
    count_any<<<2, 64>>>(device_any + 1, input, N, scale);
    for (int i = 0; i < N; i++) want_any[in[i] * scale / 100]++;
    DOWNLOAD(any, device_any);
    EQ_ALL(any, want_any);
  }
  unsigned residues[100], want_residues[100] = {0}, *device_residues = ZEROS(unsigned, 100);
  count_residues<<<2, 64>>>(device_residues, input, N);
  for (int i = 0; i < N; i++) want_residues[in[i] * 77777u % 100] += 3;
  DOWNLOAD(residues, device_residues);
  EQ_ALL(residues, want_residues);
  unsigned total[1], want = 0, *device_total = ZEROS(unsigned, 1);
  feedback<<<1, 1>>>(device_total, opaque(21));
  for (int i = 0; i < 21; i++) want += (want >> i % 2 * 8 & 255) + 1;
  DOWNLOAD(total, device_total);
  EQ(total[0], want);
  return done();
}
