// Every two- and four-lane SIMD intrinsic agrees with its definition on single lanes.
#include "check.h"
#define N 256

// X(name, arguments, value of a lane from the unsigned lanes a and b, or the signed lanes s and t)
#define ORDERED(X, S, x, y)                                                                     \
  X(vcmpgt##S, (a, b), -(x > y)) X(vcmpge##S, (a, b), -(x >= y)) X(vcmplt##S, (a, b), -(x < y)) \
  X(vcmple##S, (a, b), -(x <= y)) X(vsetgt##S, (a, b), x > y) X(vsetge##S, (a, b), x >= y)      \
  X(vsetlt##S, (a, b), x < y) X(vsetle##S, (a, b), x <= y) X(vmax##S, (a, b), x > y ? x : y)    \
  X(vmin##S, (a, b), x < y ? x : y) X(vabsdiff##S, (a, b), abs(x - y))
#define LANEWISE(X)                                                                                               \
  ORDERED(X, u, a, b) ORDERED(X, s, s, t) X(vadd, (a, b), a + b) X(vsub, (a, b), a - b)                           \
  X(vhaddu, (a, b), (a + b) / 2) X(vavgu, (a, b), (a + b + 1) / 2) X(vavgs, (a, b), (s + t + (s + t >= 0)) >> 1)  \
  X(vaddus, (a, b), limit(a + b, 0, 2 * top - 1)) X(vsubus, (a, b), limit(a - b, 0, 2 * top - 1))                 \
  X(vaddss, (a, b), limit(s + t, -top, top - 1)) X(vsubss, (a, b), limit(s - t, -top, top - 1))                   \
  X(vcmpeq, (a, b), -(a == b)) X(vcmpne, (a, b), -(a != b)) X(vseteq, (a, b), a == b) X(vsetne, (a, b), a != b)   \
  X(vneg, (a), -s) X(vnegss, (a), limit(-s, -top, top - 1)) X(vabs, (a), abs(s))                                  \
  X(vabsss, (a), limit(abs(s), 0, top - 1))
#define TWO(...) +2
enum { RESULTS = LANEWISE(TWO) };

__global__ void lanewise(unsigned *out, const unsigned *in) {
  unsigned a = in[threadIdx.x], b = in[N + threadIdx.x];
  out += threadIdx.x * RESULTS;
#define CALL(name, arguments, ...) *out++ = __##name##2 arguments, *out++ = __##name##4 arguments;
  LANEWISE(CALL)
}

__global__ void across_lanes(long long *rows, unsigned a, unsigned b) {  // 0x80ff017f, 0x7f01fe02
  EXPECT(__vsadu4(a, b), 1 + 254 + 253 + 125);
  EXPECT(__vsads4(a, b), 255 + 2 + 3 + 125);
  EXPECT(__vsadu2(a, b), 0x80ff - 0x7f01 + 0xfe02 - 0x017f);
  EXPECT(__vsads2(a, b), 0x7f01 + 0x7f01 + 0x017f + 0x01fe);
  EXPECT(__dp4a(a, b, 5u), 128 * 127 + 255 + 254 + 127 * 2 + 5);
  EXPECT(__dp4a((int)a, (int)b, 5), -128 * 127 - 1 - 2 + 127 * 2 + 5);
  EXPECT(__dp4a(make_char4(-1, 2, -3, a), make_char4(5, 6, 7, 8), 0), -5 + 12 - 21 + 127 * 8);
  EXPECT(__dp2a_lo((int)a, (int)b, 1), 0x17f * 2 + 0x7f01 * 2 + 1);
  EXPECT(__dp2a_hi(a, b, 1u), 0x17f + 0x80ff * 127 + 1);
  EXPECT(__dp2a_hi(make_short2(-2, a), make_char4(0, 0, 3, -1), 0), -6 - 0x17f);
  EXPECT(__vimax3_s32(a, b, 0), b);
  EXPECT(__vimax3_u32(a, b, 0), a);
  EXPECT(__vimin3_s16x2(a, b, 0), 0x80fffe02);
  EXPECT(__vimin_s16x2_relu(a, 0x7fff7fff), 0x17f);
  EXPECT(__viaddmax_s32_relu(a, 1, -1), 0);
  EXPECT(__viaddmin_u16x2(a, b, 0x00100010), 0x10);
  bool high, low;
  EXPECT(__vibmax_s16x2(a, b, &high, &low), 0x7f01017f);
  EXPECT(high * 10 + low, 1);
  EXPECT_END();
}

static int limit(int x, int low, int high) { return x < low ? low : x > high ? high : x; }

int main() {
  static unsigned in[2 * N], got[N * RESULTS];
  const unsigned char edges[] = {0, 0, 1, 0x7f, 0x80, 0xff, 0xff};
  for (unsigned &word : in)
    for (int byte = 0; byte < 4; byte++) word = word << 8 | (rnd() % 4 ? edges[rnd() % 7] : rnd() & 0xff);
  unsigned *out = ZEROS(unsigned, N * RESULTS), *next = got;
  lanewise<<<1, N>>>(out, UPLOAD(unsigned, in));
  DOWNLOAD(got, out);
#define VERIFY(name, arguments, lane)                                                                     \
  for (int bits = 16; bits >= 8; bits -= 8, next++)                                                       \
    for (int shift = 0, top = 1 << (bits - 1), all = 2 * top - 1; shift < 32; shift += bits) {            \
      int a = in[i] >> shift & all, b = in[N + i] >> shift & all, s = (a ^ top) - top, t = (b ^ top) - top; \
      check_eq(*next >> shift & all, (lane) & all, #name, i, __LINE__);                                   \
    }
  for (int i = 0; i < N; i++) { LANEWISE(VERIFY) }
  long long *rows = ROWS();
  across_lanes<<<1, 1>>>(rows, 0x80ff017f, 0x7f01fe02);
  check_rows(rows);
  return done();
}
