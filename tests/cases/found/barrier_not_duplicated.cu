// Threads that disagree before and after a barrier must still meet at the same one: neither jump threading nor a loop
// with `continue` may copy it, and the same goes for a barrier inside `asm volatile`.
#include "check.h"

#define ASM_BARRIER() asm volatile("bar.sync 0;" ::: "memory")

#define KERNEL(name, barrier)                          \
  __global__ void name(int *out, int rounds) {         \
    __shared__ int cells[64];                          \
    int t = threadIdx.x, sum = 0;                      \
    bool is_odd = t & 1;                               \
    if (is_odd) cells[t] = t;                          \
    barrier;                                           \
    if (is_odd) sum = cells[t ^ 34];                   \
    for (int round = 0; round < rounds; round++) {     \
      barrier;                                         \
      if (t == round) cells[0] = round + 1;            \
      barrier;                                         \
      if (t == round || (t + round) % 3 == 0) continue; \
      sum += 100 * cells[0];                           \
    }                                                  \
    out[t] = sum;                                      \
  }

KERNEL(built_in, __syncthreads())
KERNEL(assembled, ASM_BARRIER())

int main() {
  int got[128], *out = ZEROS(int, 128);
  built_in<<<1, 64>>>(out, opaque(5));
  assembled<<<1, 64>>>(out + 64, opaque(5));
  DOWNLOAD(got, out);
  for (int i = 0; i < 128; i++) {
    int t = i % 64, want = t & 1 ? t ^ 34 : 0;
    for (int round = 0; round < 5; round++) want += t == round || (t + round) % 3 == 0 ? 0 : 100 * (round + 1);
    EQ_AT(i, got[i], want);
  }
  return done();
}
