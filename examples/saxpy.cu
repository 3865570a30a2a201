// A first program: y = a x + y over a million elements, checked on the host.
#include <stdio.h>
#include <stdlib.h>

__global__ void saxpy(int n, float a, const float *x, float *y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = a * x[i] + y[i];
}

static void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  fprintf(stderr, "%s\n", cudaGetErrorString(status));
  exit(1);
}

int main() {
  const int n = 1 << 20;
  static float x[n], y[n];
  for (int i = 0; i < n; i++) x[i] = i, y[i] = 1;

  float *device_x, *device_y;
  check(cudaMalloc(&device_x, sizeof x));
  check(cudaMalloc(&device_y, sizeof y));
  check(cudaMemcpy(device_x, x, sizeof x, cudaMemcpyHostToDevice));
  check(cudaMemcpy(device_y, y, sizeof y, cudaMemcpyHostToDevice));
  saxpy<<<(n + 255) / 256, 256>>>(n, 2, device_x, device_y);
  check(cudaGetLastError());
  check(cudaMemcpy(y, device_y, sizeof y, cudaMemcpyDeviceToHost));

  int wrong = 0;
  for (int i = 0; i < n; i++) wrong += y[i] != 2.0f * i + 1;
  puts(wrong ? "wrong" : "ok");
  return wrong != 0;
}
