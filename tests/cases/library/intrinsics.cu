// Integer intrinsics at their edges, and float arithmetic and conversions in each rounding mode.
#include "check.h"
#define BITS(x) __float_as_uint(x)
#define BITS64(x) __double_as_longlong(x)

__global__ void integers(long long *rows, int zero, unsigned top) {
  EXPECT(__ffs(zero) * 1000 + __ffs(top) * 10 + __ffs(zero + 12), 323);
  EXPECT(__ffsll(zero) * 100 + __ffsll((long long)top << 32), 64);
  EXPECT(__clz(zero) * 100 + __clzll(top), 3232);
  EXPECT(__popcll(~(long long)top) * 100 + __popc(top - 1), 6331);
  EXPECT(__brev(top + 2), 0x40000001);
  EXPECT(__brevll(top), 1ll << 32);
  EXPECT(__mul24(zero + 0x7f800000, 2), -0x1000000);
  EXPECT(__umul24(top + 0x800000, 2), 0x1000000);
  EXPECT(__mulhi(top, 6), -3);
  EXPECT(__umulhi(top, 6), 3);
  EXPECT(__mul64hi((long long)top << 32, 6), -3);
  EXPECT(__umul64hi((long long)top << 32, 6), 3);
  EXPECT(__sad(top, top - 1, 2), 1);
  EXPECT(__usad(top, top - 1, 2), 3);
  EXPECT(__hadd((int)top, zero - 1), -0x40000001);
  EXPECT(__rhadd(top, zero - 1), -0x40000000);
  EXPECT(__uhadd(top, top + 1), top);
  EXPECT(__urhadd(top, top + 1), top + 1);
  EXPECT(__byte_perm(top + 0x112233, 0x44556677, 0x407b + zero), 0x77334480);
  EXPECT(__funnelshift_l(top, 1, 33 + zero), 3);
  EXPECT(__funnelshift_lc(top, 1, 33 + zero), top);
  EXPECT(__funnelshift_r(2, 1, 33 + zero), top + 1);
  EXPECT(__funnelshift_rc(2, 1, 33 + zero), 1);
  EXPECT(__fns(0xaaaaaaaa + zero, 3, 2), 5);
  EXPECT(__fns(0xaaaaaaaa + zero, 6, -2), 3);
  EXPECT(__fns(0xaaaaaaaa + zero, 2, -2), 0xffffffff);
  EXPECT(__fns(0xaaaaaaaa + zero, 2, 0), 0xffffffff);
  EXPECT(__fns(top, 0, 1), 31);
  EXPECT(__nv_bswap64(top + 1ull), 0x0100008000000000);
  EXPECT(min(zero - 1, top), top);
  EXPECT(max(zero - 1, (int)top), -1);
  EXPECT(min(zero - 1l, 5ul), 5);
  EXPECT(llabs((int)top), top);
  EXPECT_END();
}

__global__ void floats(long long *rows, float one, double wide, int odd) {
  EXPECT(BITS(__fadd_ru(one, 1e-10f)), 0x3f800001);
  EXPECT(BITS(__fsub_rz(one, 1e-10f)), 0x3f7fffff);
  EXPECT(BITS(__fsub_rd(one, one)), 0x80000000);
  EXPECT(BITS(__fmaf_rd(-one, one, -1e-10f)), 0xbf800001);
  EXPECT(BITS(__fmaf_ieee_ru(one, one, 0x1p-149f)), 0x3f800001);
  EXPECT(BITS(__fmul_rn(one + 0x1p-23f, one - 0x1p-23f) - one), 0);  // never contracted
  EXPECT(BITS(__fdiv_rz(one, 3)), 0x3eaaaaaa);
  EXPECT(BITS(__frcp_ru(one * 3)), 0x3eaaaaab);
  EXPECT(BITS(__fsqrt_ru(one * 2)), 0x3fb504f4);
  EXPECT(BITS(__frsqrt_rn(one * 2)), 0x3f3504f3);
  EXPECT(BITS64(__dadd_ru(wide, 1e-30)), 0x3ff0000000000001);
  EXPECT(BITS64(__ddiv_ru(wide, 3)), 0x3fd5555555555556);
  EXPECT(BITS64(__dsqrt_rd(wide * 2)), 0x3ff6a09e667f3bcc);
  EXPECT(BITS(__double2float_ru(wide + 1e-12)), 0x3f800001);
  EXPECT(__float2int_rn(one * 2.5f) * 100 + __float2int_ru(one * 2.5f) * 10 + __float2int_rd(one * -2.5f), 227);
  EXPECT(__float2uint_rz(-one), 0);
  EXPECT(__double2ll_rd(-wide / 2), -1);
  EXPECT((int)__int2float_rz(odd) - odd, -1);
  EXPECT((int)__ull2float_ru(odd) - odd, 1);
  EXPECT(BITS(__saturatef(one * 7)), 0x3f800000);
  EXPECT(BITS(__saturatef(one * NAN)), 0);
  EXPECT(__double2hiint(-wide), (int)0xbff00000);
  EXPECT(__double2loint(__hiloint2double(1, -odd)), -odd);
  EXPECT(lrintf(1000 * __powf(one * 2, 3) + 100 * __tanf(one) + 10 * __log10f(one * 100) + __exp10f(one)), 8186);
  EXPECT_END();
}

int main() {
  long long *rows = ROWS();
  integers<<<1, 1>>>(rows, 0, 0x80000000);
  check_rows(rows);
  floats<<<1, 1>>>(rows, 1, 1, (1 << 24) + 1);
  check_rows(rows);
  return done();
}
