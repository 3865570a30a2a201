/* A 16-bit float format's arithmetic, comparisons and math functions, for scalars and for pairs.
 * N, T and T2 are as in format.h. B is the modifier that selects the format in an operation, ONE is the bits of 1,
 * and ADDS is the first architecture that adds in the format. The format supplies __kcc_N_fma and __kcc_N_fma2. */

/* V is the scalar or the pair type, P is nothing or 2, LANES repeats a constant, and `from` makes a V from bits. */
#define KCC_HALF_BINARY(N, V, MODE, from, name, OPERATION, FIRST, fallback)                  \
    __device__ unsigned __kcc_##N##name(unsigned, unsigned) __kcc_operation(OPERATION MODE); \
    __device__ V name(V a, V b) {                                                            \
        if constexpr (__CUDA_ARCH__ >= FIRST)                                                \
            return from(__kcc_##N##name(__kcc_bits(a), __kcc_bits(b)));                      \
        else                                                                                 \
            return fallback;                                                                 \
    }

/* Without _rn, a multiplication and an addition may fuse. */
#define KCC_HALF_ROUNDED_BINARY(N, V, P, MODE, from, name, FIRST, fallback)                     \
    KCC_HALF_BINARY(N, V, MODE, from, __h##name##P, "half_" #name ".contract", FIRST, fallback) \
    KCC_HALF_BINARY(N, V, MODE, from, __h##name##P##_rn, "half_" #name, FIRST, fallback)        \
    __device__ V __h##name##P##_sat(V a, V b) { return __kcc_saturate(__h##name##P(a, b)); }

#define KCC_HALF_OPERATOR(V, operation, assignment, function)                          \
    __device__ V operator operation(const V &a, const V &b) { return function(a, b); } \
    __device__ V &operator assignment(V &a, const V &b) { return a = function(a, b); }

#define KCC_HALF_STEP(V, operation, function, one)                          \
    __device__ V &operator operation(V &a) { return a = function(a, one); } \
    __device__ V operator operation(V &a, int) {                            \
        V old = a;                                                          \
        return a = function(a, one), old;                                   \
    }

#define KCC_HALF_OPERATIONS(N, V, P, MODE, from, LANES, ONE, ADDS, divide)                                 \
    __device__ V __hfma##P(V a, V b, V c) {                                                                \
        return from(__kcc_##N##_fma##P(__kcc_bits(a), __kcc_bits(b), __kcc_bits(c)));                      \
    }                                                                                                      \
    KCC_HALF_ROUNDED_BINARY(N, V, P, MODE, from, add, ADDS, __hfma##P(a, from((ONE) * (LANES)), b))        \
    KCC_HALF_ROUNDED_BINARY(N, V, P, MODE, from, sub, ADDS, __hfma##P(b, from((ONE | 0x8000) * LANES), a)) \
    KCC_HALF_ROUNDED_BINARY(N, V, P, MODE, from, mul, ADDS, __hfma##P(a, b, from(0x8000 * LANES)))         \
    KCC_HALF_BINARY(N, V, MODE, from, __hmin##P, "half_min", 800, __kcc_min_emulated(a, b))                \
    KCC_HALF_BINARY(N, V, MODE, from, __hmax##P, "half_max", 800, __kcc_max_emulated(a, b))                \
    __device__ V __kcc_saturate(V a) { return __hmin##P(__hmax##P(a, from(0)), from((ONE) * (LANES))); }   \
    __device__ V __hfma##P##_sat(V a, V b, V c) { return __kcc_saturate(__hfma##P(a, b, c)); }             \
    __device__ V __hfma##P##_relu(V a, V b, V c) { return __hmax##P##_nan(__hfma##P(a, b, c), from(0)); }  \
    __device__ V __hneg##P(V a) { return from(__kcc_bits(a) ^ 0x8000 * LANES); }                           \
    __device__ V __habs##P(V a) { return from(__kcc_bits(a) & 0x7fff * LANES); }                           \
    __device__ V operator+(const V &a) { return a; }                                                       \
    __device__ V operator-(const V &a) { return __hneg##P(a); }                                            \
    KCC_HALF_OPERATOR(V, +, +=, __hadd##P)                                                                 \
    KCC_HALF_OPERATOR(V, -, -=, __hsub##P)                                                                 \
    KCC_HALF_OPERATOR(V, *, *=, __hmul##P)                                                                 \
    KCC_HALF_OPERATOR(V, /, /=, divide)                                                                    \
    KCC_HALF_STEP(V, ++, __hadd##P, from((ONE) * (LANES)))                                                 \
    KCC_HALF_STEP(V, --, __hsub##P, from((ONE) * (LANES)))

/* A function that is computed in float from x (and y), lane by lane. */
#define KCC_HALF_FUNCTION(N, T, T2, name, expression) \
    __device__ T h##name(T a) {                       \
        float x = __##N##2float(a);                   \
        return __float2##N(expression);               \
    }                                                 \
    __device__ T2 h2##name(T2 a) { return make_##N##2(h##name(__low2##N(a)), h##name(__high2##N(a))); }

#define KCC_HALF_FUNCTION2(N, T, T2, name, pair_name, expression)                                 \
    __device__ T name(T a, T b) {                                                                 \
        float x = __##N##2float(a), y = __##N##2float(b);                                         \
        return __float2##N(expression);                                                           \
    }                                                                                             \
    __device__ T2 pair_name(T2 a, T2 b) {                                                         \
        return make_##N##2(name(__low2##N(a), __low2##N(b)), name(__high2##N(a), __high2##N(b))); \
    }

#define KCC_HALF_COMPARISON(N, T, T2, ONE, name, expression)                                                  \
    __device__ bool __h##name(T a, T b) {                                                                     \
        float x = __##N##2float(a), y = __##N##2float(b);                                                     \
        return expression;                                                                                    \
    }                                                                                                         \
    __device__ unsigned __h##name##2_mask(T2 a, T2 b) {                                                       \
        return (__h##name(__low2##N(a), __low2##N(b)) ? 0xffff : 0) |                                         \
               (__h##name(__high2##N(a), __high2##N(b)) ? 0xffff0000 : 0);                                    \
    }                                                                                                         \
    __device__ T2 __h##name##2(T2 a, T2 b) { return __kcc_##N##2(__h##name##2_mask(a, b) & ONE * 0x10001u); } \
    __device__ bool __hb##name##2(T2 a, T2 b) { return __h##name##2_mask(a, b) == 0xffffffff; }

/* A name that ends in u also holds when an operand is NaN. `U` says which one the operator means. */
#define KCC_HALF_RELATION(N, T, T2, ONE, name, operation, U, ordered, unordered)              \
    KCC_HALF_COMPARISON(N, T, T2, ONE, name, ordered)                                         \
    KCC_HALF_COMPARISON(N, T, T2, ONE, name##u, unordered)                                    \
    __device__ bool operator operation(const T &a, const T &b) { return __h##name##U(a, b); } \
    __device__ bool operator operation(const T2 &a, const T2 &b) { return __hb##name##U##2(a, b); }

/* Without an atomic addition, a loop swaps the word that holds the value. */
#define KCC_HALF_ATOMIC(N, V, P, MODE, from, ADDS)                                                            \
    __device__ unsigned __kcc_##N##_atomic##P(V *, unsigned) __kcc_operation("atomic_half_add" MODE);         \
    __device__ V atomicAdd(V *address, V value) {                                                             \
        if constexpr (__CUDA_ARCH__ >= ADDS)                                                                  \
            return from(__kcc_##N##_atomic##P(address, __kcc_bits(value)));                                   \
        else {                                                                                                \
            unsigned shift = ((size_t)address & 2) * 8, mask = __kcc_bits(from(-1)) << shift;                 \
            unsigned *word = (unsigned *)((char *)address - shift / 8), seen = *word, old;                    \
            do {                                                                                              \
                old = seen;                                                                                   \
                seen = atomicCAS(word, old, (old & ~mask) | __kcc_bits(from(old >> shift) + value) << shift); \
            } while (seen != old);                                                                            \
            return from(old >> shift);                                                                        \
        }                                                                                                     \
    }

#define KCC_HALF_ARITHMETIC(N, T, T2, B, ONE, ADDS)                                                                  \
    KCC_HALF_OPERATIONS(N, T, , B, __ushort_as_##N, 1u, ONE, ADDS, __hdiv)                                           \
    KCC_HALF_OPERATIONS(N, T2, 2, B ".pair", __kcc_##N##2, 0x10001u, ONE, ADDS, __h2div)                             \
    KCC_HALF_ATOMIC(N, T, , B ".u16", __ushort_as_##N, ADDS)                                                         \
    KCC_HALF_ATOMIC(N, T2, 2, B ".pair", __kcc_##N##2, ADDS)                                                         \
    KCC_HALF_RELATION(N, T, T2, ONE, eq, ==, , x == y, !(x < y || x > y))                                            \
    KCC_HALF_RELATION(N, T, T2, ONE, ne, !=, u, x < y || x > y, x != y)                                              \
    KCC_HALF_RELATION(N, T, T2, ONE, lt, <, , x < y, !(x >= y))                                                      \
    KCC_HALF_RELATION(N, T, T2, ONE, le, <=, , x <= y, !(x > y))                                                     \
    KCC_HALF_RELATION(N, T, T2, ONE, gt, >, , x > y, !(x <= y))                                                      \
    KCC_HALF_RELATION(N, T, T2, ONE, ge, >=, , x >= y, !(x < y))                                                     \
    KCC_HALF_FUNCTION2(N, T, T2, __hdiv, __h2div, __fdiv_rn(x, y))                                                   \
    KCC_HALF_FUNCTION2(N, T, T2, __kcc_min_emulated, __kcc_min_emulated, fminf(x, y))                                \
    KCC_HALF_FUNCTION2(N, T, T2, __kcc_max_emulated, __kcc_max_emulated, fmaxf(x, y))                                \
    KCC_HALF_FUNCTION2(N, T, T2, __hmin_nan, __hmin2_nan, isunordered(x, y) ? KCC_NAN : fminf(x, y))                 \
    KCC_HALF_FUNCTION2(N, T, T2, __hmax_nan, __hmax2_nan, isunordered(x, y) ? KCC_NAN : fmaxf(x, y))                 \
    KCC_HALF_FUNCTION(N, T, T2, sqrt, __kcc_sqrtf_approximate(x))                                                    \
    KCC_HALF_FUNCTION(N, T, T2, rsqrt, rsqrtf(x))                                                                    \
    KCC_HALF_FUNCTION(N, T, T2, rcp, __frcp_rn(x))                                                                   \
    KCC_HALF_FUNCTION(N, T, T2, exp, expf(x))                                                                        \
    KCC_HALF_FUNCTION(N, T, T2, exp2, exp2f(x))                                                                      \
    KCC_HALF_FUNCTION(N, T, T2, exp10, exp10f(x))                                                                    \
    KCC_HALF_FUNCTION(N, T, T2, log, __logf(x))                                                                      \
    KCC_HALF_FUNCTION(N, T, T2, log2, __log2f(x))                                                                    \
    KCC_HALF_FUNCTION(N, T, T2, log10, __log10f(x))                                                                  \
    KCC_HALF_FUNCTION(N, T, T2, sin, sinf(x))                                                                        \
    KCC_HALF_FUNCTION(N, T, T2, cos, cosf(x))                                                                        \
    KCC_HALF_FUNCTION(N, T, T2, tanh, tanhf(x))                                                                      \
    KCC_HALF_FUNCTION(N, T, T2, tanh_approx, __tanhf(x))                                                             \
    KCC_HALF_FUNCTION(N, T, T2, floor, floorf(x))                                                                    \
    KCC_HALF_FUNCTION(N, T, T2, ceil, ceilf(x))                                                                      \
    KCC_HALF_FUNCTION(N, T, T2, trunc, truncf(x))                                                                    \
    KCC_HALF_FUNCTION(N, T, T2, rint, rintf(x))                                                                      \
    __device__ bool __hisnan(T a) { return __hneu(a, a); }                                                           \
    __device__ T2 __hisnan2(T2 a) { return __hneu2(a, a); }                                                          \
    __device__ int __hisinf(T a) { return !__isinff(__##N##2float(a)) ? 0 : a.__x >> 15 ? -1 : 1; }                  \
    __device__ T2 __hcmadd(T2 a, T2 b, T2 c) {                                                                       \
        return __hfma2(__high2##N##2(a), make_##N##2(-__high2##N(b), __low2##N(b)), __hfma2(__low2##N##2(a), b, c)); \
    }
