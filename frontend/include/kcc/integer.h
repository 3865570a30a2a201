/* Integer intrinsics, and min, max and abs for every arithmetic type. */

#define KCC_EXTREMUM_OF(name, T, OPERATION) __device__ T name(T, T) __kcc_operation(OPERATION);

/* A signed and an unsigned operand compare as unsigned, and a float and a double as doubles. */
#define KCC_MIXED_EXTREMUM(name, T)                                        \
    __device__ unsigned T name(T, unsigned T) __kcc_operation(#name "_u"); \
    __device__ unsigned T name(unsigned T, T) __kcc_operation(#name "_u");

#define KCC_EXTREMUM(name)                                                           \
    KCC_EXTREMUM_OF(name, int, #name "_s")                                           \
    KCC_EXTREMUM_OF(name, float, "f" #name)                                          \
    KCC_EXTREMUM_OF(name, unsigned, #name "_u")                                      \
    KCC_EXTREMUM_OF(name, double, "f" #name)                                         \
    KCC_EXTREMUM_OF(name, unsigned long, #name "_u")                                 \
    KCC_EXTREMUM_OF(name, long, #name "_s")                                          \
    KCC_EXTREMUM_OF(name, unsigned long long, #name "_u")                            \
    KCC_EXTREMUM_OF(name, long long, #name "_s")                                     \
    KCC_MIXED_EXTREMUM(name, int)                                                    \
    KCC_MIXED_EXTREMUM(name, long)                                                   \
    KCC_MIXED_EXTREMUM(name, long long)                                              \
    __device__ double name(float a, double b) { return f##name((double)a, b); }      \
    __device__ double name(double a, float b) { return f##name(a, (double)b); }      \
    __device__ unsigned u##name(unsigned, unsigned) __kcc_operation(#name "_u");     \
    __device__ long long ll##name(long long, long long) __kcc_operation(#name "_s"); \
    __device__ unsigned long long ull##name(unsigned long long, unsigned long long) __kcc_operation(#name "_u");

KCC_EXTREMUM(min)
KCC_EXTREMUM(max)

__device__ int abs(int) __kcc_operation("abs");
__device__ long abs(long) __kcc_operation("abs");
__device__ long long abs(long long) __kcc_operation("abs");
__device__ float abs(float) __kcc_operation("fabs");
__device__ double abs(double) __kcc_operation("fabs");
__device__ long labs(long) __kcc_operation("abs");
__device__ long long llabs(long long) __kcc_operation("abs");

__device__ int __mulhi(int, int) __kcc_operation("mul_high_s");
__device__ unsigned __umulhi(unsigned, unsigned) __kcc_operation("mul_high_u");
__device__ long long __mul64hi(long long, long long) __kcc_operation("mul_high_s");
__device__ unsigned long long __umul64hi(unsigned long long, unsigned long long) __kcc_operation("mul_high_u");
__device__ int __mul24(int a, int b) {
    return (unsigned)((int)((unsigned)a << 8) >> 8) * ((int)((unsigned)b << 8) >> 8);
}
__device__ unsigned __umul24(unsigned a, unsigned b) { return (a & 0xffffff) * (b & 0xffffff); }
__device__ unsigned __sad(int a, int b, unsigned c) { return (unsigned)max(a, b) - min(a, b) + c; }
__device__ unsigned __usad(unsigned a, unsigned b, unsigned c) { return max(a, b) - min(a, b) + c; }
__device__ int __hadd(int a, int b) { return (a & b) + ((a ^ b) >> 1); }
__device__ int __rhadd(int a, int b) { return (a | b) - ((a ^ b) >> 1); }
__device__ unsigned __uhadd(unsigned a, unsigned b) { return (a & b) + ((a ^ b) >> 1); }
__device__ unsigned __urhadd(unsigned a, unsigned b) { return (a | b) - ((a ^ b) >> 1); }

__device__ int __popc(unsigned) __kcc_operation("popcount");
__device__ int __popcll(unsigned long long) __kcc_operation("popcount");
__device__ int __clz(int) __kcc_operation("leading_zeros");
__device__ int __clzll(long long) __kcc_operation("leading_zeros");
__device__ unsigned __brev(unsigned) __kcc_operation("reverse_bits");
__device__ unsigned long long __brevll(unsigned long long) __kcc_operation("reverse_bits");
__device__ int __ffs(int x) { return 32 - __clz(x & -(unsigned)x); }
__device__ int __ffsll(long long x) { return 64 - __clzll(x & -(unsigned long long)x); }
__device__ unsigned __funnelshift_l(unsigned, unsigned, unsigned) __kcc_operation("funnel_left");
__device__ unsigned __funnelshift_lc(unsigned, unsigned, unsigned) __kcc_operation("funnel_left.sat");
__device__ unsigned __funnelshift_r(unsigned, unsigned, unsigned) __kcc_operation("funnel_right");
__device__ unsigned __funnelshift_rc(unsigned, unsigned, unsigned) __kcc_operation("funnel_right.sat");
__device__ unsigned long long __kcc_pack(unsigned, unsigned) __kcc_operation("pack");
__device__ unsigned __kcc_permute(unsigned, unsigned, unsigned) __kcc_operation("permute");

/* A selector's fourth bit would spread the byte's sign. */
__device__ unsigned __byte_perm(unsigned low, unsigned high, unsigned selector) {
    return __kcc_permute(low, high, selector & 0x7777);
}

__device__ unsigned short __nv_bswap16(unsigned short x) { return __kcc_permute(x, 0, 0x4401); }
__device__ unsigned __nv_bswap32(unsigned x) { return __kcc_permute(x, 0, 0x0123); }
__device__ unsigned long long __nv_bswap64(unsigned long long x) {
    return __kcc_pack(__nv_bswap32(x >> 32), __nv_bswap32(x));
}

/* The position of the set bit that has `rank` set bits below it, by bisection. */
__device__ unsigned __kcc_select_bit(unsigned mask, unsigned rank) {
    unsigned position = 0;
#pragma unroll
    for (unsigned step = 16; step; step >>= 1)
        if (__popc(mask & ((1u << (position + step)) - 1)) <= rank) position += step;
    return position;
}

__device__ unsigned __fns(unsigned mask, unsigned base, int offset) {
    if (offset == 0) return mask >> base & 1 ? base : -1;
    unsigned ahead = offset > 0 ? mask >> base : __brev(mask) >> (31 - base);
    if (__popc(ahead) < abs(offset)) return -1;
    unsigned distance = __kcc_select_bit(ahead, abs(offset) - 1);
    return offset > 0 ? base + distance : base - distance;
}

/* g++'s bit functions, for an unsigned type whose intrinsics end in WIDE. */
#define KCC_BIT_BUILTINS(SUFFIX, T, WIDE)                                                                \
    __device__ constexpr int __builtin_popcount##SUFFIX(T x) {                                           \
        return !__builtin_is_constant_evaluated() ? __popc##WIDE(x)                                      \
               : x                                ? 1 + __builtin_popcount##SUFFIX(x & (x - 1))          \
                                                  : 0;                                                                                  \
    }                                                                                                    \
    __device__ constexpr int __builtin_clz##SUFFIX(T x) {                                                \
        return !__builtin_is_constant_evaluated() ? __clz##WIDE(x)                                       \
               : x                                ? __builtin_clz##SUFFIX(x >> 1) - 1                    \
                                                  : 8 * (int)sizeof x;                                                                  \
    }                                                                                                    \
    __device__ constexpr int __builtin_ctz##SUFFIX(T x) {                                                \
        return !__builtin_is_constant_evaluated() ? __clz##WIDE(__brev##WIDE(x))                         \
                                                  : __builtin_popcount##SUFFIX(~x & (x - 1));            \
    }                                                                                                    \
    __device__ constexpr int __builtin_parity##SUFFIX(T x) { return __builtin_popcount##SUFFIX(x) & 1; } \
    __device__ int __builtin_ffs##SUFFIX(T x) { return __ffs##WIDE(x); }

KCC_BIT_BUILTINS(, unsigned, )
KCC_BIT_BUILTINS(l, unsigned long, ll)
KCC_BIT_BUILTINS(ll, unsigned long long, ll)
