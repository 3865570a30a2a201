// A cipher's state stays in registers, however many lookups in read-only tables each round makes.
#include "check.h"
#define THREADS 64
#define LOOKUPS 40

__host__ __device__ void encrypt(unsigned *state, const unsigned *table, int rounds) {
  for (int round = 0; round < rounds; round++) {
    unsigned old = *state, mixed = round;
#pragma unroll
    for (int i = 0; i < LOOKUPS; i++) mixed = mixed * 3 + table[(mixed ^ old) & 255];
    *state = mixed;
  }
}

__global__ void kernel(unsigned *__restrict__ states, const unsigned *__restrict__ table, int rounds) {
  encrypt(states + threadIdx.x, table, rounds);
}

int main() {
  static unsigned table[256], start[THREADS], got[THREADS];
  for (int i = 0; i < 256; i++) table[i] = i * 2654435761u >> 7, start[i % THREADS] = i * 40503u;
  for (int rounds = 0; rounds < 8; rounds += 1 + rounds) {
    unsigned *states = UPLOAD(unsigned, start);
    kernel<<<1, THREADS>>>(states, UPLOAD(unsigned, table), rounds);
    DOWNLOAD(got, states);
    for (int i = 0; i < THREADS; i++) {
      unsigned want = start[i];
      encrypt(&want, table, rounds);
      EQ_AT(i, got[i], want);
    }
  }
  return done();
}
