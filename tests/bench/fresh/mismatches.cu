// Genomics: the best alignment of each read against a short reference, by counting mismatches.
#include "../bench.h"

__global__ void mismatches(const char *reads, const char *reference, int *best, int count, int length, int places) {
  int r = blockIdx.x * blockDim.x + threadIdx.x;
  if (r >= count) return;
  int least = length;
  for (int p = 0; p < places; p++) {
    int differing = 0;
    for (int k = 0; k < length; k++)
      if (reads[r * length + k] != reference[p + k]) differing++;
    least = min(least, differing);
  }
  best[r] = least;
}

int main(void) {
  int count = 200000, length = 100, places = 64;
  char *reads = (char *)random_bytes(count * length), *reference = (char *)random_bytes(places + length);
  for (int i = 0; i < count * length; i++) reads[i] = "ACGT"[reads[i] & 3];
  for (int i = 0; i < places + length; i++) reference[i] = "ACGT"[reference[i] & 3];
  char *d_reads = (char *)to_device(reads, count * length), *d_reference = (char *)to_device(reference, places + length);
  int *d_best = (int *)device_output(4 * count);
  for (int run = 0; run < RUNS; run++) {
    timer_start();
    mismatches<<<blocks_for(count, 256), 256>>>(d_reads, d_reference, d_best, count, length, places);
    timer_stop();
  }
  int *best = (int *)from_device(d_best, 4 * count);
  for (int s = 0; s < 1000; s++) {
    int r = sample(s, count), least = length;
    for (int p = 0; p < places; p++) {
      int differing = 0;
      for (int k = 0; k < length; k++) differing += reads[r * length + k] != reference[p + k];
      if (differing < least) least = differing;
    }
    expect(best[r] == least);
  }
  return report("mismatches", best, 4 * count);
}
