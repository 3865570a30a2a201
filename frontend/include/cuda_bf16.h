/* bfloat16, the upper half of a float. Architectures before sm_90 lack some of its instructions, and sm_75 all.
 * Wider values pass through a float that is rounded to odd, which makes the second rounding harmless. */

#include <cuda_fp16.h>

#define __CUDA_BF16_H__
#define __CUDA_BF16_TYPES_EXIST__

KCC_HALF_FORMAT(bfloat16, __nv_bfloat16, __nv_bfloat162)
KCC_HALF_ARITHMETIC(bfloat16, __nv_bfloat16, __nv_bfloat162, ".bfloat", 0x3f80, 900)

typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;

/* `carry` is what the mode adds to the float's bits before the lower half is dropped. */
#define KCC_ROUND_BFLOAT16(R, MODE, FIRST, carry)                                                 \
    __device__ unsigned __kcc_convert_bfloat16_##R(float) __kcc_operation("to_half.bfloat" MODE); \
    __device__ unsigned __kcc_round_bfloat16_##R(float x) {                                       \
        unsigned bits = __float_as_uint(x);                                                       \
        if constexpr (__CUDA_ARCH__ >= FIRST)                                                     \
            return __kcc_convert_bfloat16_##R(x);                                                 \
        else                                                                                      \
            return x != x ? 0x7fff : (bits + (carry)) >> 16;                                      \
    }

KCC_ROUND_BFLOAT16(rn, "", 800, 0x7fff + (bits >> 16 & 1))
KCC_ROUND_BFLOAT16(rz, ".rz", 800, 0)
KCC_ROUND_BFLOAT16(ru, ".rp", 900, bits >> 31 ? 0 : 0xffff)
KCC_ROUND_BFLOAT16(rd, ".rm", 900, bits >> 31 ? 0xffff : 0)

__device__ unsigned __kcc_round_bfloat162(float, float) __kcc_operation("to_half_pair.bfloat");
__device__ float __kcc_widen_bfloat16(unsigned bits) { return __uint_as_float(bits << 16); }

/* Of the floats on either side of a value, the one whose last bit is set. Exact zeros take the upper one's sign. */
__device__ float __kcc_round_to_odd(float below, float above) { return __float_as_uint(below) & 1 ? below : above; }

#define KCC_BFLOAT16_SOURCE(T, NAME)                                               \
    __device__ float __kcc_bfloat16_source(T x) {                                  \
        return __kcc_round_to_odd(__##NAME##2float_rd(x), __##NAME##2float_ru(x)); \
    }

KCC_BFLOAT16_SOURCE(int, int)
KCC_BFLOAT16_SOURCE(unsigned, uint)
KCC_BFLOAT16_SOURCE(long long, ll)
KCC_BFLOAT16_SOURCE(unsigned long long, ull)
KCC_BFLOAT16_SOURCE(double, double)

__device__ __nv_bfloat16 __double2bfloat16(double x) { return __float2bfloat16(__kcc_bfloat16_source(x)); }

__device__ unsigned __kcc_fuse_bfloat16(unsigned, unsigned, unsigned) __kcc_operation("half_fma.bfloat");
__device__ unsigned __kcc_fuse_bfloat162(unsigned, unsigned, unsigned) __kcc_operation("half_fma.bfloat.pair");

__device__ unsigned __kcc_bfloat16_fma(unsigned a, unsigned b, unsigned c) {
#if __CUDA_ARCH__ >= 800
    return __kcc_fuse_bfloat16(a, b, c);
#else
    float x = __kcc_widen_bfloat16(a), y = __kcc_widen_bfloat16(b), z = __kcc_widen_bfloat16(c);
    return __kcc_round_bfloat16_rn(__kcc_round_to_odd(__fmaf_ieee_rd(x, y, z), __fmaf_ieee_ru(x, y, z)));
#endif
}

__device__ unsigned __kcc_bfloat16_fma2(unsigned a, unsigned b, unsigned c) {
#if __CUDA_ARCH__ >= 800
    return __kcc_fuse_bfloat162(a, b, c);
#else
    return __kcc_bfloat16_fma(a, b, c) | __kcc_bfloat16_fma(a >> 16, b >> 16, c >> 16) << 16;
#endif
}

#define CUDART_INF_BF16 __ushort_as_bfloat16(0x7f80)
#define CUDART_NAN_BF16 __ushort_as_bfloat16(0x7fff)
#define CUDART_MIN_DENORM_BF16 __ushort_as_bfloat16(1)
#define CUDART_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7f7f)
#define CUDART_NEG_ZERO_BF16 __ushort_as_bfloat16(0x8000)
#define CUDART_ZERO_BF16 __ushort_as_bfloat16(0)
#define CUDART_ONE_BF16 __ushort_as_bfloat16(0x3f80)
