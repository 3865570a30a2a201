// Grids large enough for blocks to merge, with edges and block counts that leave some groups incomplete.
#include "check.h"

__global__ void increment(unsigned char *data, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) data[i] += 1 + i % 5;
}

__global__ void product(const int *a, const int *b, int *c, int rows, int columns, int depth) {
  int j = blockIdx.x * blockDim.x + threadIdx.x, i = blockIdx.y * blockDim.y + threadIdx.y;
  if (i >= rows || j >= columns) return;
  for (int k = 0; k < depth; k++) c[i * columns + j] += a[i * depth + k] * b[k * columns + j];
}

enum { N = 1100001, HEIGHT = 459, WIDTH = 445, DEPTH = 5 };
static unsigned char data[N];
static int a[HEIGHT * DEPTH], b[DEPTH * WIDTH], c[HEIGHT * WIDTH];

int main() {
  unsigned char *device_data = ZEROS(unsigned char, N);
  increment<<<N / 256 + 2, 256>>>(device_data, N);
  DOWNLOAD(data, device_data);
  for (int i = 0; i < N; i++) EQ_AT(i, data[i], 1 + i % 5);

  for (int i = 0; i < COUNT(a); i++) a[i] = i % 13 - 6;
  for (int i = 0; i < COUNT(b); i++) b[i] = i % 17;
  // Short work is merged with its neighbours', and long work with that of blocks a quarter of the grid away.
  for (int depth = DEPTH - 2; depth <= DEPTH; depth += 2) {
    int *device_c = ZEROS(int, COUNT(c));
    product<<<dim3(WIDTH / 32 + 1, HEIGHT / 8 + 1), dim3(32, 8)>>>(UPLOAD(int, a), UPLOAD(int, b), device_c, HEIGHT, WIDTH, depth);
    DOWNLOAD(c, device_c);
    for (int i = 0; i < COUNT(c); i++) {
      int want = 0;
      for (int k = 0; k < depth; k++) want += a[i / WIDTH * depth + k] * b[k * WIDTH + i % WIDTH];
      EQ_AT(i, c[i], want);
    }
  }
  return done();
}
