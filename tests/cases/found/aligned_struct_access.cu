// A struct aligned to 16 bytes moves in one access, and a pointer that has been cast still points to global memory.
// ptx-has: ld\.global(\.nc)?\.v[24]
// ptx-has: st\.global\.v[24]
// ptx-lacks: (ld|st)(\.v[24])?\.[bfsu][0-9]
// ptx-lacks: (ld|st)\.global(\.nc)?\.[bfsu][0-9]
#include "check.h"

struct alignas(16) Particle { float x, y, z; int id; };

__global__ void move(const void *from, char *to) {
  Particle particle = ((const Particle *)from)[threadIdx.x];
  particle.x += particle.y * particle.z;
  particle.id++;
  *(Particle *)(to + sizeof(Particle) * threadIdx.x) = particle;
}

int main() {
  Particle in[4] = {{1, 2, 3, 4}, {5, 6, 7, 8}, {0, -1, 2, -1}, {9, 0, 9, 0}}, got[4], *out = ZEROS(Particle, 4);
  move<<<1, 4>>>(UPLOAD(Particle, in), (char *)out);
  DOWNLOAD(got, out);
  for (int i = 0; i < 4; i++) {
    EQ_AT(i, got[i].x, in[i].x + in[i].y * in[i].z);
    EQ_AT(i, got[i].y, in[i].y);
    EQ_AT(i, got[i].id, in[i].id + 1);
  }
  return done();
}
