// Batches, wide accesses and promotion, at every alignment, overlap and remainder. The host runs the same code.
#include "check.h"
#define SIZE 400
#define BODY(name, T)                                                                                \
  __host__ __device__ void name(T *out, const T *in, int n, int step);                               \
  __global__ void name##_kernel(T *out, const T *in, int n, int step) { name(out, in, n, step); }    \
  __host__ __device__ void name(T *out, const T *in, int n, int step)

BODY(map, unsigned) { for (int i = 0; i < n; i++) out[i] = in[i] * 3 + 1; }
BODY(backwards, unsigned) { for (int i = n - 1; i >= 0; i--) out[i] = in[i] * 3 + out[i + 1]; }
BODY(recurrence, unsigned) { for (int i = 1; i <= n; i++) out[i] += out[i - 1] * 5 + in[i + 1]; }
BODY(strided, unsigned) { for (int i = 0; i < n; i++) out[i * step] += in[i] + 1; }
BODY(stepping, unsigned) { for (unsigned i = 1; i < n; i += step + 1) out[i] = in[i] ^ i; }
BODY(accumulate, unsigned) { for (int i = 0; i < n; i++) out[1] = out[1] * 3 + in[i], out[0] ^= in[i]; }
BODY(maximum, unsigned) { for (int i = 0; i < n; i++) if (in[i] > *out) *out = in[i] - 7; }
BODY(gather, unsigned) { for (int i = 0; i < n; i++) *out += in[in[i] % (n + 9)]; }
BODY(search, unsigned) { for (int i = 0; i < n; i++) { if (in[i] % 29 == 0) break; *out += in[i]; } }
BODY(triples, unsigned) { for (int i = 0; i < n; i++) *out = *out * 7 + (in[3 * i] ^ in[3 * i + 1] * in[3 * i + 2]); }
BODY(pointers, unsigned) { for (const unsigned *end = in + n; in != end;) *out++ = ~*in++; }
BODY(bytes, signed char) { for (int i = 0; i < n; i++) out[i] = (signed char)(in[i] / 3 + out[i]); }
BODY(shorts, unsigned short) { for (size_t i = 0; i < n; i++) out[i] = (unsigned short)(in[i] * 3 >> 1); }
BODY(longs, unsigned long long) { for (int i = 0; i < n; i++) out[i] += in[i] >> 3; }
BODY(limited, unsigned) { ((unsigned *)in)[0] = n; for (unsigned i = 0; i < in[0]; i++) out[i] = in[i + 1] % 40; }
BODY(handing, unsigned) { for (int i = 0; i < n; i++) out[1] += *out + i, *out = in[2]; }
BODY(sometimes, unsigned) { for (int i = 0; i < n; i++) if (out[2 * i] & 4) out[2 * i + step] = in[i] + out[2 * i + 1]; }
BODY(clamping, unsigned) { for (int i = 0; i < n; i++) if (out[i] > in[i]) out[i] = in[i + 1]; }
BODY(indirect, unsigned) {
  ((unsigned *)in)[1] = step;
  for (int i = 0; i < n; i++) out[in[1] % 4 + i] = in[i + 2] + i;
}
BODY(counting, unsigned) { for (int i = step; i <= n; i += 3) *out += step + 5; }
BODY(skipping, unsigned) { for (int i = 0; i < n; i++) if (i != 16 * step) out[i] += in[i] * in[3]; }
BODY(bordered, unsigned) { for (int i = 0; i < n; i++) if (i - step >= 2 && i + step < n) *out = *out * 3 + in[n + i - step]; }
BODY(modular, unsigned long long) {
  unsigned long long modulus = (in[0] >> 20 * step) | 1, power = 3;
  long long sum = 0, divisor = (long long)modulus / 2 * (1 - step % 2 * 2) | 2;
  for (int i = 0; i < n; i++) power = power * in[i] % modulus, sum ^= (long long)(power * in[i + 1]) / divisor;
  out[0] = power, out[1] = sum;
}
BODY(repairing, unsigned) {
  unsigned sum = 0, *indices = (unsigned *)in;
  for (int i = 0; i < n; i++) {
    if (__builtin_expect(indices[i] > 99, 0)) indices[i] %= 100;
    sum += out[indices[i]];
  }
  *out = sum;
}
BODY(uneven, unsigned) {
  for (int r = 0; r <= step; r++, in += out[-1] % 5)
    for (int i = 0; i < n; i++) out[i] += in[i];
}
BODY(column, unsigned) { for (int i = 1; i < n; i++) out[i * step] = out[(i - 1) * step] * 3 + in[i]; }
BODY(rows, unsigned) {
  for (int r = 0; r < n / 4; r++) {
    unsigned sum = r;
    for (int k = 0; k < 2 + 3 * step; k++) sum = sum * 3 + in[k] * in[r * step + k];
    out[r] = sum;
  }
}
BODY(nest, unsigned) {
  *out = 1;
  for (int r = 0; r < n / 4; r++)
    for (int k = 0; k < 2 + step; k++) *out = *out * 5 + in[r * 4 + k];
}
BODY(fields, unsigned) {
#ifdef __CUDA_ARCH__
  out += 4 * threadIdx.x, in += 4 * threadIdx.x;
#endif
  out[0] = in[1] + n, out[1] = in[0] * 3, out[3] = in[2] ^ in[3], out[2] += in[3];
}

template <typename T> void try_body(void (*body)(T *, const T *, int, int), void (*kernel)(T *, const T *, int, int), int id) {
  static const int trips[] = {0, 1, 2, 3, 4, 5, 15, 16, 17, 32, 39}, gaps[] = {0, 1, -1, 4, 15, 16, -16, 38, -40, 128, 129};
  T got[SIZE], want[SIZE], *device = ZEROS(T, SIZE);
  for (int t = 0; t < COUNT(trips); t++)
    for (int g = 0; g < COUNT(gaps); g++) {
      int in = 64 + (t + g) % 5 / 4, out = in + gaps[g], step = (t + g) % 3;
      RANDOMIZE(want);
      CUDA(cudaMemcpy(device, want, sizeof want, cudaMemcpyHostToDevice));
      kernel<<<1, 1>>>(device + out, device + in, trips[t], step);
      body(want + out, want + in, trips[t], step);
      DOWNLOAD(got, device);
      EQ_AT(id * 10000 + t * 100 + g, memcmp(got, want, sizeof want) != 0, 0);
    }
}

int main() {
  try_body(map, map_kernel, 1);
  try_body(backwards, backwards_kernel, 2);
  try_body(recurrence, recurrence_kernel, 3);
  try_body(strided, strided_kernel, 4);
  try_body(stepping, stepping_kernel, 5);
  try_body(accumulate, accumulate_kernel, 6);
  try_body(maximum, maximum_kernel, 7);
  try_body(gather, gather_kernel, 8);
  try_body(search, search_kernel, 9);
  try_body(triples, triples_kernel, 10);
  try_body(pointers, pointers_kernel, 11);
  try_body(bytes, bytes_kernel, 12);
  try_body(shorts, shorts_kernel, 13);
  try_body(longs, longs_kernel, 14);
  try_body(column, column_kernel, 15);
  try_body(rows, rows_kernel, 16);
  try_body(nest, nest_kernel, 17);
  try_body(fields, fields_kernel, 18);
  try_body(limited, limited_kernel, 19);
  try_body(handing, handing_kernel, 20);
  try_body(sometimes, sometimes_kernel, 21);
  try_body(clamping, clamping_kernel, 22);
  try_body(indirect, indirect_kernel, 23);
  try_body(counting, counting_kernel, 24);
  try_body(skipping, skipping_kernel, 25);
  try_body(bordered, bordered_kernel, 26);
  try_body(modular, modular_kernel, 27);
  try_body(repairing, repairing_kernel, 28);
  try_body(uneven, uneven_kernel, 29);
  return done();
}
