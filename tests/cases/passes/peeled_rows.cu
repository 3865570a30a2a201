// Long rows of odd length are walked singly up to an aligned address, and by wide batches from there.
#include "check.h"
#define THREADS 37
#define LONGEST 83

template <class T> __global__ void forwards(T *out, const T *in, const T *weights, int length) {
  int row = threadIdx.x;
  for (int i = 0; i < length; i++) out[row * length + i] = in[row * length + i] * 3 + weights[i];
}

template <class T> __global__ void backwards(T *rows, int length) {
  T *at = rows + (threadIdx.x + 1) * length, sum = 0;
  for (int i = 0; i < length; i++) --at, *at = sum += *at;
}

// With a shift, the two rows of a thread are never aligned together.
template <class T> void check_rows(int length, int shift) {
  static T in[THREADS * LONGEST + 1], got[THREADS * LONGEST];
  RANDOMIZE(in);
  T *input = UPLOAD(T, in), *output = ZEROS(T, COUNT(got));
  forwards<<<1, THREADS>>>(output, input + shift, input, length);
  backwards<<<1, THREADS>>>(output, length);
  DOWNLOAD(got, output);
  for (int row = 0; row < THREADS; row++) {
    T sum = 0;
    for (int i = length - 1; i >= 0; i--) {
      sum += (T)(in[row * length + i + shift] * 3 + in[i]);
      EQ_AT(row * length + i, got[row * length + i], sum);
    }
  }
  for (int i = THREADS * length; i < COUNT(got); i++) EQ_AT(i, got[i], 0);
}

int main() {
  const int lengths[] = {31, 32, 33, 50, 64, LONGEST};
  for (int length : lengths)
    for (int shift = 0; shift < 2; shift++) {
      check_rows<unsigned char>(length, shift);
      check_rows<unsigned>(length, shift);
      check_rows<unsigned long long>(length, shift);
    }
  return done();
}
