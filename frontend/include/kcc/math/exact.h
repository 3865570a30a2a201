/* Functions whose result is exact or correctly rounded: arithmetic, rounding, classification and remainders. */

/* T is the type, F the suffix of its functions and literals, and BELOW_HALF the largest T under 1/2. */
#define KCC_EXACT_FUNCTIONS(T, F, BELOW_HALF, SMALLEST_NORMAL)                                                \
    __device__ T fabs##F(T) __kcc_operation("fabs");                                                          \
    __device__ T fmin##F(T, T) __kcc_operation("fmin");                                                       \
    __device__ T fmax##F(T, T) __kcc_operation("fmax");                                                       \
    __device__ T fma##F(T, T, T) __kcc_operation("fma");                                                      \
    __device__ T copysign##F(T, T) __kcc_operation("copy_sign");                                              \
    __device__ T floor##F(T) __kcc_operation("fround.rm");                                                    \
    __device__ T ceil##F(T) __kcc_operation("fround.rp");                                                     \
    __device__ T trunc##F(T) __kcc_operation("fround.rz");                                                    \
    __device__ T rint##F(T) __kcc_operation("fround");                                                        \
    __device__ T nearbyint##F(T x) { return rint##F(x); }                                                     \
    __device__ T round##F(T x) { return trunc##F(x + copysign##F(BELOW_HALF, x)); }                           \
    __device__ long lrint##F(T x) { return __##T##2ll_rn(x); }                                                \
    __device__ long long llrint##F(T x) { return __##T##2ll_rn(x); }                                          \
    __device__ long lround##F(T x) { return (long)round##F(x); }                                              \
    __device__ long long llround##F(T x) { return (long long)round##F(x); }                                   \
    __device__ T fdim##F(T x, T y) { return x <= y ? 0 : x - y; }                                             \
    __device__ int __isnan##F(T x) { return x != x; }                                                         \
    __device__ int __isinf##F(T x) { return fabs##F(x) == KCC_INFINITY; }                                     \
    __device__ int __finite##F(T x) { return fabs##F(x) < KCC_INFINITY; }                                     \
    __device__ bool isnan(T x) { return x != x; }                                                             \
    __device__ bool isinf(T x) { return fabs##F(x) == KCC_INFINITY; }                                         \
    __device__ bool isfinite(T x) { return fabs##F(x) < KCC_INFINITY; }                                       \
    __device__ bool isnormal(T x) { return isfinite(x) && fabs##F(x) >= SMALLEST_NORMAL; }                    \
    __device__ bool signbit(T x) { return __signbit##F(x); }                                                  \
    __device__ int fpclassify(T x) { return isnan(x) ? 0 : isinf(x) ? 1 : x == 0 ? 2 : isnormal(x) ? 4 : 3; } \
    __device__ bool isgreater(T x, T y) { return x > y; }                                                     \
    __device__ bool isgreaterequal(T x, T y) { return x >= y; }                                               \
    __device__ bool isless(T x, T y) { return x < y; }                                                        \
    __device__ bool islessequal(T x, T y) { return x <= y; }                                                  \
    __device__ bool islessgreater(T x, T y) { return x < y || x > y; }                                        \
    __device__ bool isunordered(T x, T y) { return x != x || y != y; }                                        \
    __device__ T nan##F(const char *) { return KCC_NAN; }                                                     \
    __device__ T modf##F(T x, T *whole) {                                                                     \
        *whole = trunc##F(x);                                                                                 \
        return copysign##F(isinf(x) ? 0 : x - trunc##F(x), x);                                                \
    }                                                                                                         \
    __device__ T scalbn##F(T x, int n) { return ldexp##F(x, n); }                                             \
    __device__ T scalbln##F(T x, long n) { return ldexp##F(x, (int)llmax(llmin(n, 4096), -4096)); }           \
    __device__ int ilogb##F(T x) {                                                                            \
        int exponent;                                                                                         \
        frexp##F(x, &exponent);                                                                               \
        return isinf(x) ? 0x7fffffff : fabs##F(x) > 0 ? exponent - 1 : (int)0x80000000;                       \
    }                                                                                                         \
    __device__ T logb##F(T x) { return x == 0 ? -KCC_INFINITY : isfinite(x) ? (T)ilogb##F(x) : x * x; }

KCC_EXACT_FUNCTIONS(float, f, 0x1.fffffep-2f, 0x1p-126f)
KCC_EXACT_FUNCTIONS(double, , 0x1.fffffffffffffp-2, 0x1p-1022)

/* What a rounded quotient leaves over is representable, so each step of fmod is exact and gains a whole mantissa. */
#define KCC_REMAINDERS(T, F, DIVIDE)                                                                        \
    __device__ T fmod##F(T x, T y) {                                                                        \
        T rest = fabs##F(x), divisor = fabs##F(y);                                                          \
        if (!(rest < KCC_INFINITY && divisor > 0)) return KCC_NAN;                                          \
        while (fabs##F(rest) >= divisor) {                                                                  \
            T multiple = divisor;                                                                           \
            while (fabs##F(rest) > multiple * 0x1p100##F) multiple *= 0x1p100##F;                           \
            rest = fma##F(trunc##F(DIVIDE(rest, multiple)), -multiple, rest);                               \
        }                                                                                                   \
        return copysign##F(rest < 0 ? rest + divisor : rest, x);                                            \
    }                                                                                                       \
    __device__ T remquo##F(T x, T y, int *quotient) {                                                       \
        T divisor = fabs##F(y), rest = fmod##F(fabs##F(x), 8 * divisor);                                    \
        int low_bits = 0;                                                                                   \
        for (int bit = 4; bit; bit >>= 1)                                                                   \
            if (rest >= bit * divisor) rest -= bit * divisor, low_bits += bit;                              \
        if (rest > divisor - rest || (rest == divisor - rest && low_bits & 1)) rest -= divisor, low_bits++; \
        *quotient = signbit(x) != signbit(y) ? -low_bits : low_bits;                                        \
        return signbit(x) ? -rest : rest;                                                                   \
    }                                                                                                       \
    __device__ T remainder##F(T x, T y) {                                                                   \
        int quotient;                                                                                       \
        return remquo##F(x, y, &quotient);                                                                  \
    }

KCC_REMAINDERS(float, f, __fdiv_rn)
KCC_REMAINDERS(double, , __ddiv_rn)

__device__ int __signbitf(float x) { return __float_as_uint(x) >> 31; }
__device__ int __signbit(double x) { return __double2hiint(x) < 0; }

/* Only the last multiplication may round: if an earlier one underflows, the result is zero anyway. */
#define KCC_LDEXP(T, F, RANGE)                                                                         \
    __device__ T ldexp##F(T x, int n) {                                                                \
        int last = max(min(n, RANGE), -RANGE);                                                         \
        if (n != last) {                                                                               \
            int middle = max(min(n - last, RANGE), -RANGE);                                            \
            x = x * __kcc_pow2##F(max(min(n - last - middle, RANGE), -RANGE)) * __kcc_pow2##F(middle); \
        }                                                                                              \
        return x * __kcc_pow2##F(last);                                                                \
    }

KCC_LDEXP(float, f, 126)
KCC_LDEXP(double, , 1022)

__device__ float frexpf(float x, int *exponent) {
    bool tiny = fabsf(x) < 0x1p-126f, ordinary = x != 0 && __finitef(x);
    unsigned bits = __float_as_uint(tiny ? x * 0x1p24f : x);
    *exponent = ordinary ? (int)(bits >> 23 & 0xff) - (tiny ? 150 : 126) : 0;
    return ordinary ? __uint_as_float((bits & 0x807fffff) | 0x3f000000) : x;
}

__device__ double frexp(double x, int *exponent) {
    bool tiny = __kcc_below(x, 0x1p-1022), ordinary = x != 0 && __finite(x);
    double normal = tiny ? x * 0x1p54 : x;
    *exponent = ordinary ? (__kcc_magnitude(normal) >> 20) - (tiny ? 1076 : 1022) : 0;
    return ordinary ? __hiloint2double((__double2hiint(normal) & 0x800fffff) | 0x3fe00000, __double2loint(normal)) : x;
}

__device__ float nextafterf(float x, float y) {
    if (x != x || y != y) return x + y;
    if (x == y) return y;
    if (x == 0) return copysignf(0x1p-149f, y);
    return __int_as_float(__float_as_int(x) + ((x < y) == (x > 0) ? 1 : -1));
}

__device__ double nextafter(double x, double y) {
    if (x != x || y != y) return x + y;
    if (x == y) return y;
    if (x == 0) return copysign(0x1p-1074, y);
    return __longlong_as_double(__double_as_longlong(x) + ((x < y) == (x > 0) ? 1 : -1));
}
