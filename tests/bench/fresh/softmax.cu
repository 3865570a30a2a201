// Machine learning: softmax, one thread per row.
#include "../bench.h"

__global__ void softmax(const float *in, float *out, int rows, int width) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows) return;
  float top = -INFINITY, sum = 0;
  for (int j = 0; j < width; j++) top = fmaxf(top, in[row * width + j]);
  for (int j = 0; j < width; j++) {
    out[row * width + j] = expf(in[row * width + j] - top);
    sum += out[row * width + j];
  }
  for (int j = 0; j < width; j++) out[row * width + j] /= sum;
}

int main(void) {
  int rows = 16384, width = 1000, n = rows * width;
  float *in = random_floats(n, -4, 4), *d_in = (float *)to_device(in, 4 * n), *d_out = (float *)device_output(4 * n);
  for (int run = 0; run < RUNS; run++) {
    timer_start();
    softmax<<<blocks_for(rows, 128), 128>>>(d_in, d_out, rows, width);
    timer_stop();
  }
  float *out = (float *)from_device(d_out, 4 * n);
  for (int s = 0; s < 500; s++) {
    int at = sample(s, n);
    double sum = 0;
    for (int j = 0; j < width; j++) sum += exp(in[at - at % width + j]);
    expect_near(out[at] * 1000, exp(in[at]) / sum * 1000, 1e-4);
  }
  return report("softmax", out, 4 * n);
}
