/* A 16-bit float format's two types, their conversions and their lane movements. N is `half` or `bfloat16`, and T and
 * T2 are the scalar and pair types. The format supplies __kcc_round_N_R, __kcc_round_N2, __kcc_widen_N and
 * __kcc_N_source, which makes an integer into a float that rounds to N as the integer would. */

#define KCC_HALF_MEMBERS_FOR(T, N, OTHER, NAME, to)                            \
    __device__ T(OTHER value) : __x(__kcc_bits(__##NAME##2##N##_rn(value))) {} \
    __device__ operator OTHER() const { return to(*this); }

#define KCC_HALF_TYPES(N, T, T2)                                                                                     \
    struct __align__(2) T##_raw {                                                                                    \
        unsigned short x;                                                                                            \
    };                                                                                                               \
    struct __align__(4) T2##_raw {                                                                                   \
        unsigned short x, y;                                                                                         \
    };                                                                                                               \
    struct __align__(2) T {                                                                                          \
        unsigned short __x;                                                                                          \
        T() = default;                                                                                               \
        __device__ constexpr T(const T##_raw &raw) : __x(raw.x) {}                                                   \
        __device__ T(double value) : __x(__double2##N(value).__x) {}                                                 \
        template <class Other, class = decltype(Other::__x)> __device__ explicit T(Other value) : T((float)value) {} \
        __device__ operator T##_raw() const { return T##_raw{__x}; }                                                 \
        __device__ operator bool() const { return __x & 0x7fff; }                                                    \
        __device__ operator char() const { return __##N##2char_rz(*this); }                                          \
        __device__ operator signed char() const { return __##N##2char_rz(*this); }                                   \
        __device__ operator unsigned char() const { return __##N##2uchar_rz(*this); }                                \
        KCC_HALF_MEMBERS_FOR(T, N, float, float, __##N##2float)                                                      \
        KCC_HALF_MEMBERS_FOR(T, N, short, short, __##N##2short_rz)                                                   \
        KCC_HALF_MEMBERS_FOR(T, N, unsigned short, ushort, __##N##2ushort_rz)                                        \
        KCC_HALF_MEMBERS_FOR(T, N, int, int, __##N##2int_rz)                                                         \
        KCC_HALF_MEMBERS_FOR(T, N, unsigned, uint, __##N##2uint_rz)                                                  \
        KCC_HALF_MEMBERS_FOR(T, N, long, ll, __##N##2ll_rz)                                                          \
        KCC_HALF_MEMBERS_FOR(T, N, unsigned long, ull, __##N##2ull_rz)                                               \
        KCC_HALF_MEMBERS_FOR(T, N, long long, ll, __##N##2ll_rz)                                                     \
        KCC_HALF_MEMBERS_FOR(T, N, unsigned long long, ull, __##N##2ull_rz)                                          \
    };                                                                                                               \
    struct __align__(4) T2 {                                                                                         \
        T x, y;                                                                                                      \
        T2() = default;                                                                                              \
        __device__ constexpr T2(const T &x, const T &y) : x(x), y(y) {}                                              \
        __device__ T2(const T2##_raw &raw) { x.__x = raw.x, y.__x = raw.y; }                                         \
        __device__ operator T2##_raw() const { return T2##_raw{x.__x, y.__x}; }                                      \
    };                                                                                                               \
    __device__ T __ushort_as_##N(unsigned short bits) {                                                              \
        T value;                                                                                                     \
        value.__x = bits;                                                                                            \
        return value;                                                                                                \
    }                                                                                                                \
    __device__ T2 __kcc_##N##2(unsigned bits) {                                                                      \
        T2 pair;                                                                                                     \
        *(unsigned *)&pair = bits;                                                                                   \
        return pair;                                                                                                 \
    }                                                                                                                \
    __device__ unsigned __kcc_bits(T value) { return value.__x; }                                                    \
    __device__ unsigned __kcc_bits(T2 pair) { return *(unsigned *)&pair; }                                           \
    __device__ T __short_as_##N(short bits) { return __ushort_as_##N(bits); }                                        \
    __device__ unsigned short __##N##_as_ushort(T value) { return value.__x; }                                       \
    __device__ short __##N##_as_short(T value) { return value.__x; }

/* Conversions to integers saturate. */
#define KCC_HALF_INTEGER(N, T, R, NAME, INTEGER, expression)                                                   \
    __device__ T __##NAME##2##N##_##R(INTEGER value) { return __float2##N##_##R(__kcc_##N##_source(+value)); } \
    __device__ INTEGER __##N##2##NAME##_##R(T value) {                                                         \
        float x = __##N##2float(value);                                                                        \
        return expression;                                                                                     \
    }

#define KCC_HALF_ROUNDED(N, T, R)                                                                 \
    __device__ T __float2##N##_##R(float x) { return __ushort_as_##N(__kcc_round_##N##_##R(x)); } \
    KCC_HALF_INTEGER(N, T, R, short, short, max(min(__float2int_##R(x), 32767), -32768))          \
    KCC_HALF_INTEGER(N, T, R, ushort, unsigned short, umin(__float2uint_##R(x), 65535))           \
    KCC_HALF_INTEGER(N, T, R, int, int, __float2int_##R(x))                                       \
    KCC_HALF_INTEGER(N, T, R, uint, unsigned, __float2uint_##R(x))                                \
    KCC_HALF_INTEGER(N, T, R, ll, long long, __float2ll_##R(x))                                   \
    KCC_HALF_INTEGER(N, T, R, ull, unsigned long long, __float2ull_##R(x))

#define KCC_HALF_CONVERSIONS(N, T, T2)                                                                        \
    KCC_HALF_ROUNDED(N, T, rn)                                                                                \
    KCC_HALF_ROUNDED(N, T, rz)                                                                                \
    KCC_HALF_ROUNDED(N, T, ru)                                                                                \
    KCC_HALF_ROUNDED(N, T, rd)                                                                                \
    __device__ T __float2##N(float x) { return __float2##N##_rn(x); }                                         \
    __device__ float __##N##2float(T value) { return __kcc_widen_##N(value.__x); }                            \
    __device__ signed char __##N##2char_rz(T value) { return max(min(__##N##2int_rz(value), 127), -128); }    \
    __device__ unsigned char __##N##2uchar_rz(T value) { return umin(__##N##2uint_rz(value), 255); }          \
    __device__ float __low2float(T2 pair) { return __##N##2float(__low2##N(pair)); }                          \
    __device__ float __high2float(T2 pair) { return __##N##2float(__high2##N(pair)); }                        \
    __device__ float2 __##N##22float2(T2 pair) { return make_float2(__low2float(pair), __high2float(pair)); } \
    __device__ T2 __float2##N##2_rn(float x) { return __floats2##N##2_rn(x, x); }                             \
    __device__ T2 __float22##N##2_rn(float2 v) { return __floats2##N##2_rn(v.x, v.y); }                       \
    __device__ T2 __floats2##N##2_rn(float low, float high) {                                                 \
        if constexpr (__CUDA_ARCH__ >= 800)                                                                   \
            return __kcc_##N##2(__kcc_round_##N##2(high, low));                                               \
        else                                                                                                  \
            return __halves2##N##2(__float2##N(low), __float2##N(high));                                      \
    }

#define KCC_HALF_PERMUTE(N, a, b, selector) __kcc_##N##2(__kcc_permute(__kcc_bits(a), __kcc_bits(b), selector))

#define KCC_HALF_LANES(N, T, T2)                                                                    \
    __device__ T __low2##N(T2 pair) { return __ushort_as_##N(__kcc_bits(pair)); }                   \
    __device__ T __high2##N(T2 pair) { return __ushort_as_##N(__kcc_bits(pair) >> 16); }            \
    __device__ T2 __halves2##N##2(T low, T high) { return KCC_HALF_PERMUTE(N, low, high, 0x5410); } \
    __device__ T2 make_##N##2(T low, T high) { return __halves2##N##2(low, high); }                 \
    __device__ T2 __##N##2##N##2(T value) { return __halves2##N##2(value, value); }                 \
    __device__ T2 __lows2##N##2(T2 a, T2 b) { return KCC_HALF_PERMUTE(N, a, b, 0x5410); }           \
    __device__ T2 __highs2##N##2(T2 a, T2 b) { return KCC_HALF_PERMUTE(N, a, b, 0x7632); }          \
    __device__ T2 __low2##N##2(T2 pair) { return __lows2##N##2(pair, pair); }                       \
    __device__ T2 __high2##N##2(T2 pair) { return __highs2##N##2(pair, pair); }                     \
    __device__ T2 __lowhigh2highlow(T2 pair) { return KCC_HALF_PERMUTE(N, pair, pair, 0x1032); }

#define KCC_HALF_LOAD(name, HINT, T, BITS, from) \
    __device__ T name(const T *address) { return from(name((const BITS *)address)); }
#define KCC_HALF_STORE(name, HINT, T, BITS) \
    __device__ void name(T *address, T value) { name((BITS *)address, (BITS)__kcc_bits(value)); }

/* Moving a scalar or a pair between threads, or to and from memory, as BITS. */
#define KCC_HALF_TRANSFERS(T, BITS, from)                           \
    KCC_SHUFFLE_AS(__shfl_sync, int, T, __kcc_bits, from)           \
    KCC_SHUFFLE_AS(__shfl_up_sync, unsigned, T, __kcc_bits, from)   \
    KCC_SHUFFLE_AS(__shfl_down_sync, unsigned, T, __kcc_bits, from) \
    KCC_SHUFFLE_AS(__shfl_xor_sync, int, T, __kcc_bits, from)       \
    KCC_LOAD_HINTS(KCC_HALF_LOAD, T, BITS, from)                    \
    KCC_STORE_HINTS(KCC_HALF_STORE, T, BITS)

#define KCC_HALF_FORMAT(N, T, T2)                          \
    KCC_HALF_TYPES(N, T, T2)                               \
    KCC_HALF_CONVERSIONS(N, T, T2)                         \
    KCC_HALF_LANES(N, T, T2)                               \
    KCC_HALF_TRANSFERS(T, unsigned short, __ushort_as_##N) \
    KCC_HALF_TRANSFERS(T2, unsigned, __kcc_##N##2)
