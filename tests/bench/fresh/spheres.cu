// Rendering: the nearest sphere along each pixel's ray.
#include "../bench.h"

typedef struct {
  float x, y, z, radius;
} Sphere;

__host__ __device__ float nearest_hit(const Sphere *scene, int count, float x, float y) {
  float nearest = 1000;
  for (int s = 0; s < count; s++) {
    float dx = x - scene[s].x, dy = y - scene[s].y, inside = scene[s].radius * scene[s].radius - dx * dx - dy * dy;
    if (inside > 0) nearest = fminf(nearest, scene[s].z - sqrtf(inside));
  }
  return nearest;
}

__global__ void spheres(const Sphere *scene, float *depth, int count, int side) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < side && y < side) depth[y * side + x] = nearest_hit(scene, count, x, y);
}

int main(void) {
  int side = 2048, count = 200, n = side * side, wrong = 0;
  Sphere *scene = (Sphere *)random_floats(4 * count, 0, side);
  for (int s = 0; s < count; s++) scene[s].z /= 4, scene[s].radius /= 20;
  Sphere *d_scene = (Sphere *)to_device(scene, sizeof(Sphere) * count);
  float *d_depth = (float *)device_output(4 * n);
  dim3 block(16, 16), grid(blocks_for(side, 16), blocks_for(side, 16));
  for (int run = 0; run < RUNS; run++) {
    timer_start();
    spheres<<<grid, block>>>(d_scene, d_depth, count, side);
    timer_stop();
  }
  float *depth = (float *)from_device(d_depth, 4 * n);
  for (int s = 0; s < 5000; s++) {
    int at = sample(s, n);
    wrong += !(fabsf(depth[at] - nearest_hit(scene, count, at % side, at / side)) < 0.1f);
  }
  expect(wrong < 5);  // a ray that grazes a sphere may round either way
  return report("spheres", depth, 4 * n);
}
