// Lanes that share an address pool their atomics, also in a branch, in a loop, and when no lane takes part.
#include "check.h"
#define N 96
#define ROUNDS 5
struct Totals { int count, sum, least, none; unsigned most, mixed; unsigned long long wide; };

__global__ void kernel(Totals *t, const int *in, int *kept, int *places, int step) {
  __shared__ int local;
  if (threadIdx.x == 0) local = 0;
  __syncthreads();
  for (int i = threadIdx.x; i < N * ROUNDS - 7; i += N) {
    int v = in[i];
    if (v & 1) kept[atomicAdd(&t->count, 1)] = i;
    if (v & 2) atomicAdd(&t->sum, v >> 12);
    if (v & 4) atomicMin(&t->least, v);
    if (v & 8) places[atomicAdd(&t->wide, (unsigned long long)step << 30) >> 30] += 1;
    if (v & 16) atomicAdd(&local, step);
    if (v == step) atomicAdd(&t->none, v);
    atomicMax(&t->most, (unsigned)v);
    atomicXor(&t->mixed, (unsigned)v);
  }
  __syncthreads();
  if (threadIdx.x == 0) kept[N * ROUNDS] = local;
}

int main() {
  int in[N * ROUNDS], kept[N * ROUNDS + 1], places[3 * N * ROUNDS], seen[N * ROUNDS] = {0}, local = 0;
  int *d_kept = ZEROS(int, N * ROUNDS + 1), *d_places = ZEROS(int, 3 * N * ROUNDS);
  Totals got[1], want = {0}, *t = ZEROS(Totals, 1);
  RANDOMIZE(in);
  kernel<<<1, N>>>(t, UPLOAD(int, in), d_kept, d_places, opaque(3));
  DOWNLOAD(got, t);
  DOWNLOAD(kept, d_kept);
  DOWNLOAD(places, d_places);
  for (int i = 0; i < N * ROUNDS - 7; i++) {
    int v = in[i];
    want.count += v & 1, want.sum += v & 2 ? v >> 12 : 0, want.wide += v & 8 ? 3ULL << 30 : 0, local += v & 16 ? 3 : 0;
    if (v & 4 && v < want.least) want.least = v;
    if ((unsigned)v > want.most) want.most = v;
    want.mixed ^= v;
  }
  EQ(memcmp(got, &want, sizeof want), 0);
  EQ(kept[N * ROUNDS], local);
  for (int i = 0; i < want.count; i++) seen[(unsigned)kept[i] % (N * ROUNDS)]++;
  for (int i = 0; i < N * ROUNDS - 7; i++) EQ_AT(i, seen[i], in[i] & 1);
  for (int i = 0; i < 3 * N * ROUNDS; i++) EQ_AT(i, places[i], i % 3 == 0 && i < (int)(want.wide >> 30));
  return done();
}
