// Chemistry: Lennard-Jones energies over neighbour lists, with a cutoff.
#include "../bench.h"

typedef struct {
  float x, y, z;
} Point;

__global__ void lennard_jones(const Point *atoms, const int *neighbours, float *energy, int n, int count, float cutoff) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float sum = 0;
  for (int k = 0; k < count; k++) {
    int j = neighbours[k * n + i];
    float dx = atoms[i].x - atoms[j].x, dy = atoms[i].y - atoms[j].y, dz = atoms[i].z - atoms[j].z;
    float r2 = dx * dx + dy * dy + dz * dz + 1.0f;
    if (r2 < cutoff) {
      float r6 = 1.0f / (r2 * r2 * r2);
      sum += 4 * r6 * (r6 - 1);
    }
  }
  energy[i] = sum;
}

int main(void) {
  int n = 200000, count = 96;
  Point *atoms = (Point *)random_floats(3 * n, 0, 3);
  int *neighbours = (int *)host_zeroed(4 * n * count);
  for (int k = 0; k < n * count; k++) neighbours[k] = (k % n + rand_below(200)) % n;
  Point *d_atoms = (Point *)to_device(atoms, sizeof(Point) * n);
  int *d_neighbours = (int *)to_device(neighbours, 4 * n * count);
  float *d_energy = (float *)device_output(4 * n);
  for (int run = 0; run < RUNS; run++) {
    timer_start();
    lennard_jones<<<blocks_for(n, 256), 256>>>(d_atoms, d_neighbours, d_energy, n, count, 12.0f);
    timer_stop();
  }
  float *energy = (float *)from_device(d_energy, 4 * n);
  for (int s = 0; s < 1000; s++) {
    int i = sample(s, n);
    double want = 0;
    for (int k = 0; k < count; k++) {
      Point a = atoms[i], b = atoms[neighbours[k * n + i]];
      double r2 = pow(a.x - b.x, 2) + pow(a.y - b.y, 2) + pow(a.z - b.z, 2) + 1;
      if (r2 < 12) want += 4 * pow(r2, -3) * (pow(r2, -3) - 1);
    }
    expect_near(energy[i], want, 1e-2);
  }
  return report("lennard_jones", energy, 4 * n);
}
