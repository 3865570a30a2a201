/* Counting and rotating the bits of unsigned integers, for std and for cuda::std. */

#define KCC_OF_BITS(RESULT, name, ...) \
    template <class T> __host__ __device__ constexpr RESULT name(T x) { return (RESULT)(__VA_ARGS__); }

#define KCC_BIT_FUNCTIONS                                                                                   \
    template <class To, class From> __host__ __device__ constexpr To bit_cast(const From &from) {           \
        return __builtin_bit_cast(To, from);                                                                \
    }                                                                                                       \
    KCC_OF_BITS(int, popcount, sizeof x > 4 ? __builtin_popcountll(x) : __builtin_popcount(x))              \
    KCC_OF_BITS(int, bit_width, !x ? 0 : sizeof x > 4 ? 64 - __builtin_clzll(x) : 32 - __builtin_clz(x))    \
    KCC_OF_BITS(int, countl_zero, 8 * sizeof x - bit_width(x))                                              \
    KCC_OF_BITS(int, countr_zero, !x ? 8 * sizeof x : sizeof x > 4 ? __builtin_ctzll(x) : __builtin_ctz(x)) \
    KCC_OF_BITS(int, countl_one, countl_zero(T(~x)))                                                        \
    KCC_OF_BITS(int, countr_one, countr_zero(T(~x)))                                                        \
    KCC_OF_BITS(bool, has_single_bit, x && !(x & (x - 1)))                                                  \
    KCC_OF_BITS(T, bit_floor, x ? T(1) << (bit_width(x) - 1) : 0)                                           \
    KCC_OF_BITS(T, bit_ceil, x > 1 ? T(1) << bit_width(T(x - 1)) : 1)                                       \
    template <class T> __host__ __device__ constexpr T rotl(T x, int count) {                               \
        return T(x << (count & (8 * sizeof x - 1)) | x >> (-count & (8 * sizeof x - 1)));                   \
    }                                                                                                       \
    template <class T> __host__ __device__ constexpr T rotr(T x, int count) { return rotl(x, -count); }
