// wmma computes 2 * (A * B + C) in each element type and shape, from global and from shared memory.
// needs: gpu
// flags: -arch=sm_80
#include <mma.h>
#include "check.h"
using namespace nvcuda::wmma;
#define SIDE 32

template <int M, int N, int K, class Operand, class T, class Sum> __global__ void kernel(Sum *c, const T *a, const T *b) {
  __shared__ __align__(32) T staged[SIDE * SIDE];
  for (int i = threadIdx.x; i < SIDE * SIDE; i += 32) staged[i] = b[i];
  __syncwarp();
  fragment<matrix_a, M, N, K, Operand, row_major> left;
  fragment<matrix_b, M, N, K, Operand, col_major> right;
  fragment<accumulator, M, N, K, Sum> product, addend;
  load_matrix_sync(left, a, SIDE);
  load_matrix_sync(right, staged, SIDE);
  load_matrix_sync(addend, c, SIDE, mem_row_major);
  fill_fragment(product, 0);
  mma_sync(product, left, right, product);
  for (int i = 0; i < product.num_elements; i++) product.x[i] = Sum(2) * (product.x[i] + addend.x[i]);
  store_matrix_sync(c, product, SIDE, mem_col_major);
}

template <int M, int N, int K, class Operand, class T, class Sum> void check_product() {
  T a[SIDE * SIDE], b[SIDE * SIDE];
  Sum c[SIDE * SIDE], got[SIDE * SIDE];
  for (int i = 0; i < SIDE * SIDE; i++) a[i] = (int)(rnd() % 7), b[i] = (int)(rnd() % 7), c[i] = i % 50;
  Sum *device = UPLOAD(Sum, c);
  kernel<M, N, K, Operand><<<1, 32>>>(device, UPLOAD(T, a), UPLOAD(T, b));
  DOWNLOAD(got, device);
  for (int i = 0; i < M * N; i++) {
    int row = i / N, column = i % N, want = c[row * SIDE + column];
    for (int k = 0; k < K; k++) want += (int)a[row * SIDE + k] * (int)b[column * SIDE + k];
    EQ_AT(i, (int)got[column * SIDE + row], 2 * want);
  }
}

int main() {
  check_product<16, 16, 16, half, half, float>();
  check_product<32, 8, 16, half, half, half>();
  check_product<8, 32, 16, signed char, signed char, int>();
  check_product<16, 16, 16, unsigned char, unsigned char, int>();
  check_product<32, 8, 16, __nv_bfloat16, __nv_bfloat16, float>();
  check_product<16, 16, 8, precision::tf32, float, float>();
  check_product<8, 8, 4, double, double, double>();
  return done();
}
