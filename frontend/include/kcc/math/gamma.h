/* The gamma function: a recurrence brings a small argument to a polynomial, Stirling's series serves from 8 up,
 * and reflection covers the negative side. tgammaf uses Stirling's form from 1.5 up. */

/* Stirling's rest is lgamma(x) - (x - 1/2) * (log(x) - 1). */
#define KCC_LOG_GAMMA(T, F, logarithm)                                                                       \
    __device__ T __kcc_stirling_rest##F(T x) {                                                               \
        T r = 1 / x;                                                                                         \
        return fma##F(__kcc_fit_stirling##F(r * r), r, 0x1.acfe390c97d69p-2##F);                             \
    }                                                                                                        \
    __device__ T __kcc_lgamma_positive##F(T x) {                                                             \
        if (!(x < 8)) return fma##F(x - 0.5##F, logarithm(x) - 1, __kcc_stirling_rest##F(x));                \
        if (x < 1.5##F) {                                                                                    \
            T t = x < 0.5##F ? x : x - 1;                                                                    \
            return fma##F(__kcc_fit_lgamma_near_1##F(t), t, x < 0.5##F ? -logarithm(x) : 0);                 \
        }                                                                                                    \
        T product = 1;                                                                                       \
        while (x >= 3) product *= --x;                                                                       \
        return fma##F(__kcc_fit_lgamma_near_2##F(x - 2), x - 2, logarithm(product));                         \
    }                                                                                                        \
    __device__ T lgamma##F(T x) {                                                                            \
        T positive = __kcc_lgamma_positive##F(fabs##F(x));                                                   \
        if (!(x < -0x1p-60##F)) return positive;                                                             \
        return x == trunc##F(x) ? KCC_INFINITY : logarithm((T)KCC_PI / fabs##F(x * sinpi##F(x))) - positive; \
    }

KCC_LOG_GAMMA(float, f, __kcc_logf)
KCC_LOG_GAMMA(double, , log)

/* gamma(x)^power, for x >= 8 and a power of 1/2 or -1/2, which stays in range where gamma itself does not. */
__device__ double __kcc_gamma_root(double x, double power) {
    __kcc_pair l = __kcc_log_extended(x), product = __kcc_exact_product(x - 0.5, l.high - 1);
    __kcc_pair sum = __kcc_exact_sum(product.high, fma(x - 0.5, l.low, product.low) + __kcc_stirling_rest(x));
    return __kcc_exp_extended(sum.high * power, sum.low * power, 0);
}

__device__ double tgamma(double x) {
    if (x != x || (x < 0 && x == trunc(x))) return KCC_NAN;
    if (fabs(x) >= 8) {
        double root = __kcc_gamma_root(fmin(fabs(x), 200.0), copysign(0.5, x));
        return (x < 0 ? -KCC_PI / (x * sinpi(x)) * root : root) * root;
    }
    double above = 1, below = 1;
    while (x > 1.5) above *= --x;
    while (x < -0.5) below *= x++;
    double t = x < 0.5 ? x : x - 1;
    if (x < 0.5) below *= x;
    return above / (below * fma(__kcc_fit_reciprocal_gamma(t), t, 1.0));
}

/* gamma(x), or for a negative x its reflection, from 2^((a - 1/2) log2(a) - a log2(e)), where a = |x| >= 1.5. */
__device__ float __kcc_stirling_gammaf(float x) {
    float a = fminf(fabsf(x), 45.0f), y = a - 0.5f, r = __kcc_rcpf_unit(a);
    __kcc_pairf l = __kcc_log2f_extended(a);
    float power = y * l.high, loss = a * KCC_LOG2E_F, high = power - loss, back = high - power;
    float low = fmaf(y, l.low, fmaf(y, l.high, -power)) - fmaf(a, KCC_LOG2E_REST_F, fmaf(a, KCC_LOG2E_F, -loss));
    low += (power - (high - back)) - (loss + back);
    if (x > 0) return __kcc_exp2f_extended(high, low, fmaf(__kcc_fit_gammaf(r), r, 0x1.40d932p+1f));
    float sine = sinpif(x), factor = fmaf(__kcc_fit_reflected_gammaf(r), r, 0x1.40d932p+0f);
    return __kcc_exp2f_extended(-high, -low, factor / (a * sine));
}

__device__ float tgammaf(float x) {
    if (x != x || (x < 0 && x == truncf(x))) return KCC_NAN;
    if (fabsf(x) >= 1.5f) return __kcc_stirling_gammaf(x);
    float t = x - rintf(x), below = x < -0.5f ? fmaf(x, x, x) : x <= 0.5f ? x : 1;
    return 1 / fmaf(__kcc_fit_reciprocal_gammaf(t) * t, below, below);
}
