// Vision: a convolution layer that accumulates in its output.
#include "../bench.h"

__global__ void conv_layer(const float *in, const float *weights, float *out, int channels, int side, int size) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, map = blockIdx.z;
  int width = side - size + 1;
  if (x >= width || y >= width) return;
  int at = (map * width + y) * width + x;
  out[at] = 0;
  for (int c = 0; c < channels; c++)
    for (int p = 0; p < size; p++)
      for (int q = 0; q < size; q++)
        out[at] += in[(c * side + y + p) * side + x + q] * weights[((map * channels + c) * size + p) * size + q];
}

int main(void) {
  int channels = 16, maps = 32, side = 228, size = 5, width = side - size + 1, n = maps * width * width;
  float *in = random_floats(channels * side * side, 0, 1), *weights = random_floats(maps * channels * size * size, -1, 1);
  float *d_in = (float *)to_device(in, 4 * channels * side * side), *d_out = (float *)device_output(4 * n);
  float *d_weights = (float *)to_device(weights, 4 * maps * channels * size * size);
  dim3 block(16, 16), grid(blocks_for(width, 16), blocks_for(width, 16), maps);
  for (int run = 0; run < RUNS; run++) {
    timer_start();
    conv_layer<<<grid, block>>>(d_in, d_weights, d_out, channels, side, size);
    timer_stop();
  }
  float *out = (float *)from_device(d_out, 4 * n);
  for (int s = 0; s < 2000; s++) {
    int at = sample(s, n), x = at % width, y = at / width % width, map = at / width / width;
    double want = 0;
    for (int k = 0; k < channels * size * size; k++)
      want += (double)in[(k / size / size * side + y + k / size % size) * side + x + k % size] *
              weights[map * channels * size * size + k];
    expect_near(out[at], want, 1e-4);
  }
  return report("conv_layer", out, 4 * n);
}
