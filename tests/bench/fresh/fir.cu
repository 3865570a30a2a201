// Audio: a finite impulse response filter, one thread per output sample.
#include "../bench.h"

__global__ void fir(const float *signal, const float *taps, float *out, int n, int length) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  out[i] = 0;
  for (int t = 0; t < length; t++) out[i] += signal[i + t] * taps[t];
}

int main(void) {
  int n = 4000000, length = 127;
  float *signal = random_floats(n + length, -1, 1), *taps = random_floats(length, -1, 1);
  float *d_signal = (float *)to_device(signal, 4 * (n + length)), *d_taps = (float *)to_device(taps, 4 * length);
  float *d_out = (float *)device_output(4 * n);
  for (int run = 0; run < RUNS; run++) {
    timer_start();
    fir<<<blocks_for(n, 256), 256>>>(d_signal, d_taps, d_out, n, length);
    timer_stop();
  }
  float *out = (float *)from_device(d_out, 4 * n);
  for (int s = 0; s < 2000; s++) {
    int i = sample(s, n);
    double want = 0;
    for (int t = 0; t < length; t++) want += (double)signal[i + t] * taps[t];
    expect_near(out[i], want, 1e-4);
  }
  return report("fir", out, 4 * n);
}
