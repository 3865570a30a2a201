/* Exponentials and hyperbolic functions: b^x = 2^n * b^r, with an integer n and a small r. */

/* 2^(x * (high + low) + shift). n stays where its power is normal; r takes the excess, and overflows or underflows. */
__device__ float __kcc_exponentialf(float x, float high, float low, float shift) {
    float bias = KCC_ROUNDER_F + 127 + shift,
          place_in_range = __kcc_fmaf_saturated(x, high * (1.0f / 253), (126 + shift) * (1.0f / 253));
    float biased = fmaf(place_in_range, 253.0f, KCC_ROUNDER_F + 1);
    return __kcc_exp2f_unit(fmaf(x, low, fmaf(x, high, bias - biased))) *
           __uint_as_float(__float_as_uint(biased) << 23);
}

/* factor * 2^(high + low), more accurately than the special function unit can. */
__device__ float __kcc_exp2f_extended(float high, float low, float factor) {
    float rounded = high + KCC_ROUNDER_F, r = high - (rounded - KCC_ROUNDER_F) + low;
    int n = __float_as_uint(rounded) - __float_as_uint(KCC_ROUNDER_F);
    if (fabsf(high) > 200) return high < 0 ? 0 : KCC_INFINITY;
    return factor * fmaf(__kcc_fit_exp2f(r), r, 1.0f) * __kcc_pow2f(n >> 1) * __kcc_pow2f(n - (n >> 1));
}

__device__ float expf(float x) {
#if __KCC_FAST_MATH__
    return __expf(x);
#else
    return __kcc_exponentialf(x, KCC_LOG2E_F, KCC_LOG2E_REST_F, 0);
#endif
}

__device__ float exp10f(float x) {
#if __KCC_FAST_MATH__
    return __exp10f(x);
#else
    return __kcc_exponentialf(x, 0x1.a934fp1f, 0x1.2f346ep-24f, 0);
#endif
}

__device__ float exp2f(float) __kcc_operation("exp2_approx");

__device__ float expm1f(float x) {
    float clamped = fminf(fmaxf(x, -18.0f), 89.0f);
    float rounded = fabsf(x) < 0.41f ? KCC_ROUNDER_F : fmaf(clamped, KCC_LOG2E_F, KCC_ROUNDER_F);
    float n = rounded - KCC_ROUNDER_F, r = fmaf(n, 0x1.05c61p-29f, fmaf(n, -KCC_LN2_F, clamped));
    float half_power = __uint_as_float((__float_as_uint(rounded) + 126) << 23); /* 2^n itself may overflow */
    float half = fmaf(fmaf(__kcc_fit_expm1f(r) * r, r, r), half_power, half_power - 0.5f);
    return fabsf(x) >= 0x1p-25f ? half + half : x;
}

__device__ float sinhf(float x) {
    float half = __kcc_exponentialf(fabsf(x), KCC_LOG2E_F, KCC_LOG2E_REST_F, -1);
    if (fabsf(x) < 1) return fmaf(__kcc_fit_sinhf(x * x) * (x * x), x, x);
    return copysignf(fmaf(__kcc_rcpf_unit(half), -0.25f, half), x);
}

__device__ float coshf(float x) {
    float half = __kcc_exponentialf(fabsf(x), KCC_LOG2E_F, KCC_LOG2E_REST_F, -1);
    return fmaf(__kcc_rcpf_unit(half), 0.25f, half);
}

__device__ float tanhf(float x) {
#if __KCC_FAST_MATH__ && __CUDA_ARCH__ >= 750
    return __tanhf(x);
#else
    float near = fmaf(fmaf(__kcc_fit_tanhf(x * x), x * x, 0.0f), fabsf(x), fabsf(x));
    float far = fmaf(__kcc_rcpf_unit(__kcc_exp2f_unit(fabsf(x) * (2 * KCC_LOG2E_F)) + 1), -2.0f, 1.0f);
    return copysignf(fabsf(x) < 0.625f ? near : far, x);
#endif
}

/* mantissa * 2^n, for an exponential of x that is normal while |x| < limit, and zero or infinite past twice that. */
__device__ double __kcc_scale_exponential(double mantissa, int n, double x, double limit) {
    if (__kcc_below(x, limit))
        return __hiloint2double(__double2hiint(mantissa) + ((unsigned)n << 20), __double2loint(mantissa));
    if (__kcc_below(x, 2 * limit)) return mantissa * __kcc_pow2(n >> 1) * __kcc_pow2(n - (n >> 1));
    return x < 0 ? 0 : x + KCC_INFINITY;
}

/* e^(high + low) * 2^shift. A `low` of -0 costs nothing. */
__device__ double __kcc_exp_extended(double high, double low, int shift) {
    double rounded = fma(high, KCC_LOG2E, KCC_ROUNDER), n = rounded - KCC_ROUNDER;
    double r = fma(n, -KCC_LN2_REST, fma(n, -KCC_LN2, high) + low);
    double mantissa = fma(fma(__kcc_fit_exp(r), r, 1.0), r, 1.0);
    return __kcc_scale_exponential(mantissa, (unsigned)__double2loint(rounded) + shift, high, 700);
}

__device__ double exp(double x) { return __kcc_exp_extended(x, -0.0, 0); }

__device__ double exp2(double x) {
    double rounded = x + KCC_ROUNDER, r = x - (rounded - KCC_ROUNDER);
    return __kcc_scale_exponential(fma(__kcc_fit_exp2(r), r, 1.0), __double2loint(rounded), x, 1020);
}

__device__ double exp10(double x) {
    double rounded = fma(x, 0x1.a934f0979a371p1, KCC_ROUNDER), n = rounded - KCC_ROUNDER;
    double r = fma(n, -KCC_LOG10_2_REST, fma(n, -KCC_LOG10_2, x));
    return __kcc_scale_exponential(fma(__kcc_fit_exp10(r), r, 1.0), __double2loint(rounded), x, 300);
}

__device__ double expm1(double x) {
    if (!(x > -40 && x < 710)) return x < 0 ? -1 : x + KCC_INFINITY;
    double rounded = __kcc_below(x, 0.40625) ? KCC_ROUNDER : fma(x, KCC_LOG2E, KCC_ROUNDER);
    double n = rounded - KCC_ROUNDER, r = fma(n, -KCC_LN2_REST, fma(n, -KCC_LN2, x));
    double half_power = __kcc_pow2(__double2loint(rounded) - 1);
    double half = fma(fma(__kcc_fit_expm1(r) * r, r, r), half_power, half_power - 0.5);
    return __kcc_below(x, 0x1p-54) ? x : half + half;
}

/* (e^|x| + sign * e^-|x|) / 2 */
__device__ double __kcc_hyperbolic(double x, double sign) {
    double half = __kcc_exp_extended(fabs(x), -0.0, -1);
    return __kcc_below(x, 32) ? fma(__kcc_rcp_normal(half), 0.25 * sign, half) : half;
}

__device__ double sinh(double x) {
    if (__kcc_below(x, 1)) return fma(__kcc_fit_sinh(x * x) * (x * x), x, x);
    return copysign(__kcc_hyperbolic(x, -1), x);
}

__device__ double cosh(double x) { return __kcc_hyperbolic(x, 1); }

__device__ double tanh(double x) {
    if (__kcc_below(x, 0.875)) return fma(fma(__kcc_fit_tanh(x * x), x * x, 0.0), x, x);
    return copysign(fabs(x) > 20 ? 1 : fma(__kcc_rcp_normal(exp(2 * fabs(x)) + 1), -2.0, 1.0), x);
}
