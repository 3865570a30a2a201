// Runs `probe` on the host and in a kernel, and compares what it notes, so that g++ is the oracle.
#include "../check.h"
#define BOTH __host__ __device__
#define NOTE(...) (rows[0] = __LINE__, rows[1] = (long long)(__VA_ARGS__), rows += 2)

BOTH void probe(long long *rows, int one);
__global__ void kernel(long long *rows, int one) { probe(rows, one); }

int main() {
  static long long want[4096], got[4096];
  long long *rows = ZEROS(long long, COUNT(got));
  probe(want, opaque(1));
  kernel<<<1, 1>>>(rows, opaque(1));
  DOWNLOAD(got, rows);
  EQ(want[0] != 0, 1);
  for (int i = 0; i < COUNT(got); i++) check_eq(got[i], want[i], "NOTE", -1, (int)want[i & ~1]);
  return done();
}
