/* Intrinsics on two 16-bit or four 8-bit lanes of a word. Carries stay in their lanes because each lane's top bit is
 * handled apart, and flipping the top bits turns a signed comparison into an unsigned one. */

__device__ unsigned __kcc_blend(unsigned mask, unsigned a, unsigned b) { return (a & mask) | (b & ~mask); }

#define KCC_SIMD(name, result) \
    __device__ unsigned name(unsigned a, unsigned b) { return result; }

/* `tops` has the top bit of each lane where the comparison holds. */
#define KCC_SIMD_COMPARISON(name, N, BITS, tops)     \
    KCC_SIMD(__vcmp##name##N, __kcc_spread##N(tops)) \
    KCC_SIMD(__vset##name##N, ((tops)&KCC_TOPS##N) >> (BITS - 1))

#define KCC_SIMD_ORDERED(S, N, BITS, BIAS)                                                \
    KCC_SIMD_COMPARISON(gt##S, N, BITS, __vhaddu##N(a ^ BIAS, ~b ^ BIAS))                 \
    KCC_SIMD_COMPARISON(ge##S, N, BITS, __vavgu##N(a ^ BIAS, ~b ^ BIAS))                  \
    KCC_SIMD_COMPARISON(lt##S, N, BITS, __vhaddu##N(b ^ BIAS, ~a ^ BIAS))                 \
    KCC_SIMD_COMPARISON(le##S, N, BITS, __vavgu##N(b ^ BIAS, ~a ^ BIAS))                  \
    KCC_SIMD(__vmax##S##N, __kcc_blend(__vcmpgt##S##N(a, b), a, b))                       \
    KCC_SIMD(__vmin##S##N, __kcc_blend(__vcmpgt##S##N(a, b), b, a))                       \
    KCC_SIMD(__vabsdiff##S##N, (__vmax##S##N(a, b) ^ BIAS) - (__vmin##S##N(a, b) ^ BIAS)) \
    KCC_SIMD(__vsad##S##N, __kcc_lane_sum##N(__vabsdiff##S##N(a, b)))

#define KCC_TOPS2 0x80008000
#define KCC_TOPS4 0x80808080

#define KCC_SIMD_LANES(N, BITS, TOPS, SPREAD)                                                                   \
    __device__ unsigned __kcc_spread##N(unsigned tops) { return __kcc_permute(tops, 0, SPREAD); }               \
    __device__ unsigned __kcc_saturate##N(unsigned result, unsigned overflow, unsigned sign) {                  \
        return __kcc_blend(__kcc_spread##N(overflow), __kcc_spread##N(sign) ^ ~TOPS, result);                   \
    }                                                                                                           \
    KCC_SIMD(__vadd##N, ((a & ~TOPS) + (b & ~TOPS)) ^ ((a ^ b) & TOPS))                                         \
    KCC_SIMD(__vsub##N, ((a | TOPS) - (b & ~TOPS)) ^ (~(a ^ b) & TOPS))                                         \
    KCC_SIMD(__vhaddu##N, (a & b) + ((a ^ b) >> 1 & ~TOPS))                                                     \
    KCC_SIMD(__vavgu##N, (a | b) - ((a ^ b) >> 1 & ~TOPS))                                                      \
    __device__ unsigned __vavgs##N(unsigned a, unsigned b) { /* halves round away from zero */                  \
        unsigned down = __vhaddu##N(a ^ TOPS, b ^ TOPS), up = __vavgu##N(a ^ TOPS, b ^ TOPS);                   \
        return __kcc_blend(__kcc_spread##N(down), up, down) ^ TOPS;                                             \
    }                                                                                                           \
    KCC_SIMD(__vaddus##N, __vadd##N(a, b) | __kcc_spread##N(__vhaddu##N(a, b)))                                 \
    KCC_SIMD(__vsubus##N, __vmaxu##N(a, b) - b)                                                                 \
    KCC_SIMD(__vaddss##N, __kcc_saturate##N(__vadd##N(a, b), ~(a ^ b) & (a ^ __vadd##N(a, b)), a))              \
    KCC_SIMD(__vsubss##N, __kcc_saturate##N(__vsub##N(a, b), (a ^ b) & (a ^ __vsub##N(a, b)), a))               \
    KCC_SIMD_COMPARISON(ne, N, BITS, (((a ^ b) & ~TOPS) + ~TOPS) | (a ^ b))                                     \
    KCC_SIMD_COMPARISON(eq, N, BITS, ~((((a ^ b) & ~TOPS) + ~TOPS) | (a ^ b)))                                  \
    KCC_SIMD_ORDERED(u, N, BITS, 0)                                                                             \
    KCC_SIMD_ORDERED(s, N, BITS, TOPS)                                                                          \
    __device__ unsigned __vneg##N(unsigned a) { return __vsub##N(0, a); }                                       \
    __device__ unsigned __vnegss##N(unsigned a) { return __vsubss##N(0, a); }                                   \
    __device__ unsigned __vabs##N(unsigned a) { return (a ^ __kcc_spread##N(a)) + ((a & TOPS) >> (BITS - 1)); } \
    __device__ unsigned __vabsss##N(unsigned a) { return __vabs##N(a) - ((__vabs##N(a) & TOPS) >> (BITS - 1)); }

KCC_SIMD_LANES(2, 16, KCC_TOPS2, 0xbb99)
KCC_SIMD_LANES(4, 8, KCC_TOPS4, 0xba98)

__device__ unsigned __kcc_lane_sum2(unsigned lanes) { return (lanes & 0xffff) + (lanes >> 16); }
__device__ unsigned __kcc_lane_sum4(unsigned lanes) { return __dp4a(lanes, 0x01010101u, 0u); }

__device__ unsigned __kcc_join_bytes(uchar4 v) { return v.x | v.y << 8 | v.z << 16 | (unsigned)v.w << 24; }
__device__ int __kcc_join_bytes(char4 v) { return __kcc_join_bytes(make_uchar4(v.x, v.y, v.z, v.w)); }

#define KCC_DOT2(HALF, T, SHORT, BYTE, SHORT2, BYTE4, FIRST, SECOND, SHIFT)                                     \
    __device__ T __dp2a_##HALF(SHORT2 a, BYTE4 b, T c) { return (unsigned)c + a.x * b.FIRST + a.y * b.SECOND; } \
    __device__ T __dp2a_##HALF(T a, T b, T c) {                                                                 \
        return (unsigned)c + (SHORT)a * (BYTE)(b >> SHIFT) + (SHORT)(a >> 16) * (BYTE)(b >> (SHIFT + 8));       \
    }

#define KCC_DOTS(T, SHORT, BYTE, SHORT2, BYTE4, OPERATION)                                                     \
    __device__ T __dp4a(T, T, T) __kcc_operation(OPERATION);                                                   \
    __device__ T __dp4a(BYTE4 a, BYTE4 b, T c) { return __dp4a(__kcc_join_bytes(a), __kcc_join_bytes(b), c); } \
    KCC_DOT2(lo, T, SHORT, BYTE, SHORT2, BYTE4, x, y, 0)                                                       \
    KCC_DOT2(hi, T, SHORT, BYTE, SHORT2, BYTE4, z, w, 16)

KCC_DOTS(int, short, signed char, short2, char4, "dot4_s")
KCC_DOTS(unsigned, unsigned short, unsigned char, ushort2, uchar4, "dot4_u")

/* The dynamic programming intrinsics. `relation` holds when the first operand wins. */
#define KCC_DYNAMIC(name, relation, S, T, SHORT)                                                            \
    __device__ T __vi##name##3_##S##32(T a, T b, T c) { return name(name(a, b), c); }                       \
    __device__ T __viadd##name##_##S##32(T a, T b, T c) { return name((T)((unsigned)a + b), c); }           \
    __device__ T __vib##name##_##S##32(T a, T b, bool *first) { return *first = a relation b, name(a, b); } \
    __device__ unsigned __vi##name##3_##S##16x2(unsigned a, unsigned b, unsigned c) {                       \
        return __v##name##S##2(__v##name##S##2(a, b), c);                                                   \
    }                                                                                                       \
    __device__ unsigned __viadd##name##_##S##16x2(unsigned a, unsigned b, unsigned c) {                     \
        return __v##name##S##2(__vadd2(a, b), c);                                                           \
    }                                                                                                       \
    __device__ unsigned __vib##name##_##S##16x2(unsigned a, unsigned b, bool *high, bool *low) {            \
        SHORT a_high = a >> 16, b_high = b >> 16, a_low = a, b_low = b;                                     \
        *high = a_high relation b_high, *low = a_low relation b_low;                                        \
        return __v##name##S##2(a, b);                                                                       \
    }

#define KCC_RECTIFIED(name)                                                                     \
    __device__ int name##_s32_relu(int a, int b, int c) { return max(name##_s32(a, b, c), 0); } \
    __device__ unsigned name##_s16x2_relu(unsigned a, unsigned b, unsigned c) {                 \
        return __vmaxs2(name##_s16x2(a, b, c), 0);                                              \
    }

#define KCC_DYNAMIC_EXTREMUM(name, relation)                                          \
    KCC_DYNAMIC(name, relation, s, int, short)                                        \
    KCC_DYNAMIC(name, relation, u, unsigned, unsigned short)                          \
    KCC_RECTIFIED(__vi##name##3)                                                      \
    KCC_RECTIFIED(__viadd##name)                                                      \
    __device__ int __vi##name##_s32_relu(int a, int b) { return max(name(a, b), 0); } \
    KCC_SIMD(__vi##name##_s16x2_relu, __vmaxs2(__v##name##s2(a, b), 0))

KCC_DYNAMIC_EXTREMUM(min, <=)
KCC_DYNAMIC_EXTREMUM(max, >=)
