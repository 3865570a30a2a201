// Imaging: RGBA pixels to grey, with alpha kept.
#include "../bench.h"

__global__ void grey(const unsigned char *in, unsigned char *out, int width, int height) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  int at = 4 * (y * width + x);
  unsigned char level = (77 * in[at] + 150 * in[at + 1] + 29 * in[at + 2]) >> 8;
  out[at] = out[at + 1] = out[at + 2] = level;
  out[at + 3] = in[at + 3];
}

int main(void) {
  int width = 7680, height = 4320, n = width * height;
  unsigned char *in = random_bytes(4 * n);
  unsigned char *d_in = (unsigned char *)to_device(in, 4 * n), *d_out = (unsigned char *)device_output(4 * n);
  dim3 block(16, 16), grid(blocks_for(width, 16), blocks_for(height, 16));
  for (int run = 0; run < RUNS; run++) {
    timer_start();
    grey<<<grid, block>>>(d_in, d_out, width, height);
    timer_stop();
  }
  unsigned char *out = (unsigned char *)from_device(d_out, 4 * n);
  for (int s = 0; s < 5000; s++) {
    int at = 4 * sample(s, n);
    expect(out[at + 1] == (77 * in[at] + 150 * in[at + 1] + 29 * in[at + 2]) >> 8 && out[at + 3] == in[at + 3]);
  }
  return report("grey", out, 4 * n);
}
