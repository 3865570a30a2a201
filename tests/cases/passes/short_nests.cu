// A nest has copies for the smallest values of its inner loop's bound, and a loop hands values from trip to trip.
#include "check.h"
#define THREADS 48
#define CENTRES 5

__host__ __device__ int nearest(const int *point, const int *centres, int count, int dimension) {
  int best = 1 << 30;
  for (int c = 0; c < count; c++) {
    int distance = 0;
    for (int d = 0; d < dimension; d++) distance += (point[d] - centres[c * dimension + d]) & 255;
    best = distance < best ? distance : best;
  }
  return best;
}

__host__ __device__ int window(const int *image, int x, int radius) {
  int sum = 0;
  for (int row = -radius; row <= radius; row++)
    for (int at = x - radius; at <= x + radius; at++) sum = sum * 3 % 1000 + (image[64 * row + at] & 255);
  return sum;
}

__host__ __device__ int backwards(const int *row, int count, long length) {
  int sum = 0;
  for (int c = 0; c < count; c++)
    for (long at = length - 1; at >= 0; at -= 2) sum = sum * 3 % 1000 + (row[at + c] & 255);
  return sum;
}

// Each trip reads what the one before it read or wrote, going up and going down.
__host__ __device__ int recurrences(const int *row, int length) {
  short cells[20];
  for (int i = 0; i < 20; i++) cells[i] = (short)row[i];
  for (int i = 0; i < length; i++) cells[i] = (short)(cells[i + 1] * 3 + cells[i] - cells[i + 2]);
  for (int i = 1; i <= length; i++) cells[i] += cells[i - 1] / 2;
  for (int i = length; i > 0; i--) cells[i - 1] ^= cells[i] + cells[i + 1];
  int sum = 0;
  for (int i = 1; i < 20; i++) sum = sum * 3 % 1000 + cells[i] - cells[length];
  return sum;
}

__global__ void run(int *out, const int *data, int count, int bound) {
  int x = threadIdx.x;
  out[x] = nearest(data + x, data + 100, count, bound);
  out[THREADS + x] = window(data + 512, x, bound);
  out[2 * THREADS + x] = backwards(data + x, count, bound);
  out[3 * THREADS + x] = recurrences(data + x, bound);
}

int main() {
  static int data[1024], got[4 * THREADS];
  RANDOMIZE(data);
  for (int i = 0; i < COUNT(data); i++) data[i] >>= 8;
  int *input = UPLOAD(int, data), *output = ZEROS(int, COUNT(got));
  for (int bound = 0; bound <= 7; bound++) {
    run<<<1, THREADS>>>(output, input, CENTRES, bound);
    DOWNLOAD(got, output);
    for (int x = 0; x < THREADS; x++) {
      EQ_AT(x, got[x], nearest(data + x, data + 100, CENTRES, bound));
      EQ_AT(x, got[THREADS + x], window(data + 512, x, bound));
      EQ_AT(x, got[2 * THREADS + x], backwards(data + x, CENTRES, bound));
      EQ_AT(x, got[3 * THREADS + x], recurrences(data + x, bound));
    }
  }
  return done();
}
