/* The error function, its inverse and the normal distribution. The tails are e^(-x^2) * erfcx(x), with the square
 * carried in two words. erfcx follows Shepherd and Laframboise, and the inverse follows Giles. */

__device__ float erff(float x) {
    float a = fabsf(x), near = fmaf(__kcc_fit_erff(x * x), a, a);
    float far = 1 - __kcc_exp2f_unit(__kcc_fit_erff_tail(fminf(a, 4.0f) - 1));
    return copysignf(a >= 1 ? far : near, x);
}

__device__ double erf(double x) {
    if (!(fabs(x) >= 1)) return fma(__kcc_fit_erf(x * x), x, x);
    return copysign(1 - exp(__kcc_fit_erf_tail(fmin(fabs(x), 6.0) - 1)), x);
}

/* factor * e^(c x^2), where c is a power of two or its negative. */
__device__ float __kcc_gaussianf(float x, float c, float factor) {
    float square = x * x, high = square * (c * KCC_LOG2E_F);
    float low = fmaf(square, c * KCC_LOG2E_REST_F, fmaf(square, c * KCC_LOG2E_F, -high));
    return __kcc_exp2f_extended(high, fmaf(fmaf(x, x, -square), c * KCC_LOG2E_F, low), factor);
}

__device__ double __kcc_gaussian(double x, double c, double factor) {
    __kcc_pair square = __kcc_exact_product(c * x, x);
    return __kcc_exp_extended(square.high, square.low, 0) * factor;
}

/* Both quotients get a correction from their residual. */
#define KCC_ERROR_FUNCTIONS(T, F, PIVOT, RECIPROCAL, LARGE)                                                 \
    __device__ T __kcc_erfcx_moderate##F(T a) {                                                             \
        T r = RECIPROCAL(a + PIVOT), q = (a - PIVOT) * r;                                                   \
        q = fma##F(fma##F(q, -a, fma##F(q + 1, (T)-PIVOT, a)), r, q);                                       \
        T excess = __kcc_fit_erfcx##F(q), inverse = RECIPROCAL(fma##F(a, 2.0##F, 1.0##F)),                  \
          result = fma##F(excess, inverse, inverse);                                                        \
        return fma##F(fma##F(result, -2 * a, 1.0##F) - result + excess, inverse, result);                   \
    }                                                                                                       \
    __device__ T erfcx##F(T x) {                                                                            \
        T a = fabs##F(x), right = a > LARGE ? (T)KCC_RSQRT_PI / a : __kcc_erfcx_moderate##F(a);             \
        return x < 0 ? __kcc_gaussian##F(x, 1, 2) - right : right;                                          \
    }                                                                                                       \
    __device__ T erfc##F(T x) {                                                                             \
        T tail = __kcc_gaussian##F(x, -1, __kcc_erfcx_moderate##F(fmin##F(fabs##F(x), 40.0##F)));           \
        return x < 0 ? 2 - tail : tail;                                                                     \
    }                                                                                                       \
    __device__ T normcdf##F(T x) {                                                                          \
        T a = fmin##F(fabs##F(x), 40.0##F) * (T)(KCC_SQRT2 / 2);                                            \
        T tail = __kcc_gaussian##F(x, -0.5##F, 0.5##F * __kcc_erfcx_moderate##F(a));                        \
        return x < 0 ? tail : 1 - tail;                                                                     \
    }                                                                                                       \
    __device__ T erfinv##F(T x) { return __kcc_erfinv##F(x, fma##F(x, -x, 1.0##F)); }                       \
    __device__ T erfcinv##F(T y) { return y > 2 ? KCC_NAN : __kcc_erfinv##F(1 - y, fma##F(y, -y, y + y)); } \
    __device__ T normcdfinv##F(T p) { return fma##F(erfcinv##F(p + p), (T)-KCC_SQRT2, 0.0##F); }

KCC_ERROR_FUNCTIONS(float, f, 2, __kcc_rcpf_unit, 0x1p20f)
KCC_ERROR_FUNCTIONS(double, , 4, __kcc_rcp_normal, 0x1p40)

/* `complement` is 1 - x^2, which erfcinv knows better than x does. */
__device__ float __kcc_erfinvf(float x, float complement) {
    if (!(complement < 0x1p-7f)) return x == 0 ? x : fmaf(__kcc_fit_erfinvf(__kcc_log2f_unit(complement) + 3), x, x);
    float w = -__kcc_logf(complement), root = __kcc_sqrtf_normal(w);
    return copysignf(complement == 0 ? w : root + __kcc_fit_erfinvf_tail(__kcc_rsqrtf_unit(root) - 0.5f), x);
}

__device__ double __kcc_erfinv(double x, double complement) {
    double w = -log(complement);
    if (!(w > 6.25)) return x == 0 ? x : fma(__kcc_fit_erfinv(w), x, x);
    double root = __kcc_sqrt_normal(w), t = __kcc_rsqrt_normal(root) - 0.5;
    return copysign(complement == 0 ? w : root + (w < 30 ? __kcc_fit_erfinv_tail(t) : __kcc_fit_erfinv_far(t)), x);
}
