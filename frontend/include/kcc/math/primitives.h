/* What the math routines are made of: refined hardware approximations, exact scaling and two-word arithmetic. */

/* The special function unit. These flush denormals, so that each is one instruction. */
__device__ float __kcc_exp2f_unit(float) __kcc_operation("exp2_approx.ftz");
__device__ float __kcc_log2f_unit(float) __kcc_operation("log2_approx.ftz");
__device__ float __kcc_rcpf_unit(float) __kcc_operation("reciprocal_approx.ftz");
__device__ float __kcc_rsqrtf_unit(float) __kcc_operation("rsqrt_approx.ftz");
__device__ double __kcc_rcp_unit(double) __kcc_operation("reciprocal_approx.ftz");
__device__ double __kcc_rsqrt_unit(double) __kcc_operation("rsqrt_approx.ftz");

__device__ float __kcc_fmaf_saturated(float, float, float) __kcc_operation("fma.sat");

#define KCC_INFINITY __builtin_huge_valf()
#define KCC_NAN __builtin_nanf("")

/* Adding one of these rounds a small number to an integer, and leaves that integer in the low bits of the sum. */
#define KCC_ROUNDER_F 0x1.8p23f
#define KCC_ROUNDER 0x1.8p52

/* A constant's _REST is what rounding took from it. */
#define KCC_PI_F 0x1.921fb6p1f
#define KCC_PI_REST_F -0x1.777a5cp-24f
#define KCC_LN2_F 0x1.62e43p-1f
#define KCC_LOG2E_F 0x1.715476p0f
#define KCC_LOG2E_REST_F 0x1.4ae0cp-26f
#define KCC_PI 0x1.921fb54442d18p1
#define KCC_PI_REST 0x1.1a62633145c07p-53
#define KCC_LN2 0x1.62e42fefa39efp-1
#define KCC_LN2_REST 0x1.abc9e3b39803fp-56
#define KCC_LOG2E 0x1.71547652b82fep0
#define KCC_LOG10_2 0x1.34413509f79ffp-2
#define KCC_LOG10_2_REST -0x1.9dc1da994fd21p-59
#define KCC_SQRT2 0x1.6a09e667f3bcdp0
#define KCC_RSQRT_PI 0x1.20dd750429b6dp-1

/* 2^n, for n that gives a normal number. */
__device__ float __kcc_pow2f(int n) { return __int_as_float((n + 127) << 23); }
__device__ double __kcc_pow2(int n) { return __hiloint2double((n + 1023) << 20, 0); }

/* The upper word of |x|. Comparing it instead of x spares the double-precision unit. */
__device__ int __kcc_magnitude(double x) { return __double2hiint(x) & 0x7fffffff; }

/* |x| < limit, for a limit whose lower word is zero. False for NaN. */
__device__ bool __kcc_below(double x, double limit) { return __kcc_magnitude(x) < __double2hiint(limit); }

/* x, negated if bit 31 of `sign` is set. */
__device__ float __kcc_flipf(float x, unsigned sign) {
    return __uint_as_float(__float_as_uint(x) ^ (sign & 0x80000000));
}
__device__ double __kcc_flip(double x, unsigned sign) {
    return __hiloint2double(__double2hiint(x) ^ (sign & 0x80000000), __double2loint(x));
}

/* Almost correctly rounded, with no slow path: operands and results must be normal. Roots also take zero. */
__device__ double __kcc_rcp_normal(double x) {
    double r = __kcc_rcp_unit(x), error = fma(-x, r, 1.0);
    return fma(fma(error, error, error), r, r);
}
__device__ double __kcc_rsqrt_normal(double x) {
    double r = __kcc_rsqrt_unit(x), error = fma(r * r, -x, 1.0);
    return fma(fma(error, 0.375, 0.5), error * r, r);
}
__device__ float __kcc_sqrtf_normal(float x) {
    float r = __kcc_rsqrtf_unit(x + 0x1p-120f), root = x * r;
    return fmaf(fmaf(root, -root, x), 0.5f * r, root);
}
__device__ double __kcc_sqrt_normal(double x) {
    double r = __kcc_rsqrt_unit(x + 0x1p-1000), root = x * r, half = 0.5 * r;
    root = fma(fma(root, -root, x), half, root);
    return fma(fma(root, -root, x), half, root);
}

/* The unevaluated sum high + low, which carries about twice a double's precision. */
struct __kcc_pair {
    double high, low;
};

/* a + b exactly, where |a| >= |b| or a is zero. */
__device__ __kcc_pair __kcc_exact_sum(double a, double b) {
    __kcc_pair sum = {a + b, a - (a + b) + b};
    return sum;
}

__device__ __kcc_pair __kcc_exact_product(double a, double b) {
    __kcc_pair product = {a * b, fma(a, b, -(a * b))};
    return product;
}

__device__ __kcc_pair __kcc_pair_product(__kcc_pair a, __kcc_pair b) {
    __kcc_pair product = __kcc_exact_product(a.high, b.high);
    product.low = fma(a.high, b.low, fma(a.low, b.high, product.low));
    return product;
}
