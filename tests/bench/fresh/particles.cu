// Games: one step of particles kept as an array of structures.
#include "../bench.h"

typedef struct {
  float x, y, z, age, vx, vy, vz, drag;
} Particle;

__global__ void particles(const Particle *before, Particle *after, int n, float dt) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  Particle p = before[i];
  p.vx -= p.vx * p.drag * dt;
  p.vy -= (p.vy * p.drag + 9.81f) * dt;
  p.vz -= p.vz * p.drag * dt;
  p.x += p.vx * dt;
  p.y += p.vy * dt;
  p.z += p.vz * dt;
  p.age += dt;
  after[i] = p;
}

int main(void) {
  int n = 4000000;
  size_t bytes = sizeof(Particle) * n;
  Particle *before = (Particle *)random_floats(8 * n, 0, 1);
  Particle *d_before = (Particle *)to_device(before, bytes), *d_after = (Particle *)device_output(bytes);
  for (int run = 0; run < RUNS; run++) {
    timer_start();
    particles<<<blocks_for(n, 256), 256>>>(d_before, d_after, n, 0.01f);
    timer_stop();
  }
  Particle *after = (Particle *)from_device(d_after, bytes);
  for (int s = 0; s < 5000; s++) {
    int i = sample(s, n);
    Particle p = before[i];
    expect_near(after[i].y, p.y + (p.vy - (p.vy * p.drag + 9.81) * 0.01) * 0.01, 1e-5);
    expect_near(after[i].age, p.age + 0.01, 1e-5);
  }
  return report("particles", after, bytes);
}
