// A by-value struct parameter is read where it lies, even at a run-time index or by a function that is not inlined.
// ptx-lacks: \.local
#include "check.h"

struct Table { int entries[24]; };

__device__ __noinline__ int look_up(const Table &table, int index) { return table.entries[index]; }

__global__ void indexes(Table table, int *out) { out[threadIdx.x] = table.entries[23 - threadIdx.x]; }
__global__ void passes_on(Table table, int *out) { out[threadIdx.x] += 1000 * look_up(table, threadIdx.x); }

int main() {
  Table table;
  int got[24], *out = ZEROS(int, 24);
  for (int i = 0; i < 24; i++) table.entries[i] = i * i;
  indexes<<<1, 24>>>(table, out);
  passes_on<<<1, 24>>>(table, out);
  DOWNLOAD(got, out);
  for (int i = 0; i < 24; i++) EQ_AT(i, got[i], (23 - i) * (23 - i) + 1000 * i * i);
  return done();
}
