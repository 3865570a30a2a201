/* Square roots, cube roots and Euclidean norms. */

__device__ float sqrtf(float x) {
#if __KCC_PREC_SQRT__
    return __fsqrt_rn(x);
#else
    return __kcc_sqrtf_approximate(x);
#endif
}

__device__ float __kcc_sqrtf_approximate(float) __kcc_operation("sqrt_approx");
__device__ float rsqrtf(float) __kcc_operation("rsqrt_approx");
__device__ double sqrt(double) __kcc_operation("fsqrt");

__device__ double rsqrt(double x) {
    if (__builtin_expect(__double2hiint(x) - 0x01000000u < 0x7e000000, 1)) return __kcc_rsqrt_normal(x);
    double scale = x < 1 ? 0x1p50 : 0x1p-50, scaled = x * (scale * scale);
    return x > 0 && __finite(x) ? __kcc_rsqrt_normal(scaled) * scale : __kcc_rsqrt_unit(scaled);
}

/* A double's reciprocal root is close enough that rounding it again gives the nearest float. */
__device__ float __frsqrt_rn(float x) { return (float)rsqrt((double)x); }

/* a^(-1/3), to about 19 bits. */
__device__ float __kcc_rcbrtf_estimate(float a) { return __kcc_exp2f_unit(__kcc_log2f_unit(a) * (-1.0f / 3)); }

__device__ float cbrtf(float x) {
    bool tiny = fabsf(x) < 0x1p-90f;
    float a = tiny ? fabsf(x) * 0x1p48f : fabsf(x), r = __kcc_rcbrtf_estimate(a), root = a * r * r;
    root = fmaf(fmaf(root * root, -root, a), r * r * (1.0f / 3), root);
    return x + x == x ? x : copysignf(tiny ? root * 0x1p-16f : root, x);
}

__device__ float rcbrtf(float x) {
    bool tiny = fabsf(x) < 0x1p-90f;
    float a = tiny ? fabsf(x) * 0x1p48f : fabsf(x), r = __kcc_rcbrtf_estimate(a);
    if (x + x != x) r = fmaf(fmaf(r * r, -a * r, 1.0f), r * (1.0f / 3), r);
    return copysignf(tiny ? r * 0x1p16f : r, x);
}

/* |x| = a * 8^n, with a near one, and r is a^(-1/3) to about 40 bits. */
struct __kcc_cube {
    double a, r;
    int n;
};

__device__ __kcc_cube __kcc_reduce_cube(double x) {
    int exponent;
    double mantissa = frexp(fabs(x), &exponent), a = mantissa * __kcc_pow2(exponent % 3);
    double r = __kcc_rcbrtf_estimate((float)a);
    __kcc_cube cube = {a, fma(fma(r * r, -a * r, 1.0), r * (1.0 / 3), r), exponent / 3};
    return cube;
}

__device__ double cbrt(double x) {
    __kcc_cube c = __kcc_reduce_cube(x);
    double root = c.a * (c.r * c.r);
    root = fma(fma(root * root, -root, c.a), c.r * c.r * (1.0 / 3), root);
    return x + x == x ? x : copysign(root * __kcc_pow2(c.n), x);
}

__device__ double rcbrt(double x) {
    __kcc_cube c = __kcc_reduce_cube(x);
    double r = fma(fma(c.r * c.r, -c.a * c.r, 1.0), c.r * (1.0 / 3), c.r);
    return copysign(x == 0 ? KCC_INFINITY : __isinf(x) ? 0 : r * __kcc_pow2(-c.n), x);
}

/* The even exponent n, of a normal power of two, that brings largest / 2^n near one. */
__device__ int __kcc_norm_exponentf(float largest) { return min(__float_as_int(largest) >> 23 | 1, 253) - 127; }
__device__ int __kcc_norm_exponent(double largest) { return min(__double2hiint(largest) >> 20 | 1, 2045) - 1023; }

/* Scaling by a power of two keeps the squares in range. An infinite coordinate wins over NaN. The reciprocal
 * takes a Newton step that accounts for what rounding took from the squares and their sum. */
#define KCC_NORMS(T, F)                                                                             \
    __device__ T __kcc_largest##F(int count, const T *values) {                                     \
        T largest = 0;                                                                              \
        for (int i = 0; i < count; i++) largest = fmax##F(largest, fabs##F(values[i]));             \
        return largest;                                                                             \
    }                                                                                               \
    __device__ T norm##F(int count, const T *values) {                                              \
        T largest = __kcc_largest##F(count, values), sum = 0;                                       \
        int n = __kcc_norm_exponent##F(largest);                                                    \
        for (int i = 0; i < count; i++) {                                                           \
            T value = values[i] * __kcc_pow2##F(-n);                                                \
            sum = fma##F(value, value, sum);                                                        \
        }                                                                                           \
        return __isinf##F(largest) ? largest : __kcc_sqrt##F##_normal(sum) * __kcc_pow2##F(n);      \
    }                                                                                               \
    __device__ T rnorm##F(int count, const T *values) {                                             \
        T largest = __kcc_largest##F(count, values), sum = 0, lost = 0;                             \
        T scale = __kcc_pow2##F(-__kcc_norm_exponent##F(largest));                                  \
        for (int i = 0; i < count; i++) {                                                           \
            T value = values[i] * scale, total = fma##F(value, value, sum), kept = total - sum;     \
            lost += fma##F(value, value, -kept) + (sum - (total - kept)), sum = total;              \
        }                                                                                           \
        T r = rsqrt##F(sum);                                                                        \
        if (sum != 0) r = fma##F(fma##F(r * r, -lost, fma##F(r * r, -sum, 1.0##F)), 0.5##F * r, r); \
        return __isinf##F(largest) ? 0 : r * scale;                                                 \
    }                                                                                               \
    KCC_FIXED_NORMS(T, F, )                                                                         \
    KCC_FIXED_NORMS(T, F, r)

#define KCC_FIXED_NORMS(T, F, R)                    \
    __device__ T R##hypot##F(T x, T y) {            \
        T values[] = {x, y};                        \
        return R##norm##F(2, values);               \
    }                                               \
    __device__ T R##norm3d##F(T x, T y, T z) {      \
        T values[] = {x, y, z};                     \
        return R##norm##F(3, values);               \
    }                                               \
    __device__ T R##norm4d##F(T x, T y, T z, T w) { \
        T values[] = {x, y, z, w};                  \
        return R##norm##F(4, values);               \
    }

KCC_NORMS(float, f)
KCC_NORMS(double, )
