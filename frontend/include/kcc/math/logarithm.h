/* Logarithms, powers and inverse hyperbolic functions: x = 2^n * (1 + f), with 1 + f between sqrt(1/2) and sqrt(2). */

struct __kcc_splitf {
    float n, f;
};

__device__ __kcc_splitf __kcc_split_exponentf(float x) {
    bool tiny = x < 0x1p-126f;
    unsigned bits = __float_as_uint(tiny ? x * 0x1p24f : x), exponent = (bits - 0x3f3504f3) & 0xff800000;
    __kcc_splitf split = {fmaf((int)exponent, 0x1p-23f, tiny ? -24.0f : 0.0f), __uint_as_float(bits - exponent) - 1};
    return split;
}

/* The special function unit knows the logarithms of zero, infinity, NaN and negative numbers. */
__device__ float __kcc_finish_logf(float x, float result) {
    float normal = x < 0x1p-126f ? x * 0x1p24f : x;
    return __float_as_uint(normal) - 1 < 0x7f7fffff ? result : __kcc_log2f_unit(normal);
}

__device__ float __kcc_log_splitf(float n, float f) { return fmaf(n, KCC_LN2_F, fmaf(__kcc_fit_logf(f) * f, f, f)); }

/* logf, whatever the options. */
__device__ float __kcc_logf(float x) {
    __kcc_splitf s = __kcc_split_exponentf(x);
    return __kcc_finish_logf(x, __kcc_log_splitf(s.n, s.f));
}

__device__ float logf(float x) {
#if __KCC_FAST_MATH__
    return __logf(x);
#else
    return __kcc_logf(x);
#endif
}

__device__ float log2f(float x) {
#if __KCC_FAST_MATH__
    return __log2f(x);
#else
    __kcc_splitf s = __kcc_split_exponentf(x);
    return __kcc_finish_logf(x, fmaf(s.f, KCC_LOG2E_F, __kcc_fit_log2f(s.f) * s.f) + s.n);
#endif
}

__device__ float log10f(float x) {
#if __KCC_FAST_MATH__
    return __log10f(x);
#else
    __kcc_splitf s = __kcc_split_exponentf(x);
    float rest = fmaf(s.f, 0x1.bcb7b2p-2f, fmaf(__kcc_fit_log10f(s.f), s.f, s.n * -0x1.ec10cp-27f));
    return __kcc_finish_logf(x, fmaf(s.n, 0x1.344136p-2f, rest));
#endif
}

/* f = x / 2^n + (1 / 2^n - 1) keeps the bits of x that 1 + x drops. */
__device__ float log1pf(float x) {
    unsigned exponent = (__float_as_uint(1 + x) - 0x3f3504f3) & 0xff800000;
    float f = __uint_as_float(__float_as_uint(x) - exponent) + fmaf(__uint_as_float(0x40800000 - exponent), 0.25f, -1);
    float result = x == 0 ? x : __kcc_log_splitf((int)exponent * 0x1p-23f, f);
    return __float_as_uint(1 + x) - 1 < 0x7f7fffff ? result : __kcc_log2f_unit(1 + x);
}

struct __kcc_pairf {
    float high, low;
};

/* For a positive finite x. log2(1 + f) = 2 atanh(s) / ln 2, with s = f / (2 + f), is carried in two words. */
__device__ __kcc_pairf __kcc_log2f_extended(float x) {
    __kcc_splitf split = __kcc_split_exponentf(x);
    float f = split.f, r = __kcc_rcpf_unit(2 + f), s = f * r, s_low = fmaf(s, -f, fmaf(s, -2.0f, f)) * r;
    float series = __kcc_fit_powf(s * s) * (s * s), head = fmaf(s, 2 * KCC_LOG2E_F, split.n);
    float tail = fmaf(s, 2 * KCC_LOG2E_REST_F, fmaf(s, 2 * KCC_LOG2E_F, split.n - head));
    tail = fmaf(series, s, fmaf(s_low, fmaf(series, 3.0f, 2 * KCC_LOG2E_F), tail));
    float high = head + tail;
    return {high, head - high + tail};
}

__device__ float __kcc_powf_positive(float x, float y) {
    __kcc_pairf l = __kcc_log2f_extended(x);
    return __kcc_exp2f_extended(y * l.high, fmaf(y, l.low, fmaf(y, l.high, -(y * l.high))), 1.0f);
}

struct __kcc_logarithm {
    double n, u, u_low; /* log(x) = n ln 2 + 2 atanh((u + u_low) / 2) */
};

/* For a positive finite x. */
__device__ __kcc_logarithm __kcc_reduce_log(double x) {
    int bias = 0;
    if (__kcc_below(x, 0x1p-1022)) x *= 0x1p54, bias = 54;
    int n = (int)(__double2hiint(x) - 0x3fe6a09eu) >> 20;
    double mantissa = __hiloint2double(__double2hiint(x) - ((unsigned)n << 20), __double2loint(x));
    double f = mantissa - 1, r = __kcc_rcp_normal(fma(mantissa, 0.5, 0.5)), u = f * r;
    __kcc_logarithm reduced = {(double)(n - bias), u, fma(u, -0.5 * f, f - u) * r};
    return reduced;
}

/* log(x) - n ln 2 - u */
__device__ double __kcc_log_tail(__kcc_logarithm l) {
    return fma(__kcc_fit_log(l.u * l.u) * (l.u * l.u), l.u, l.u_low);
}

__device__ double __kcc_natural_log(__kcc_logarithm l) {
    return fma(l.n, KCC_LN2, l.u + fma(l.n, KCC_LN2_REST, __kcc_log_tail(l)));
}

__device__ double __kcc_finish_log(double x, double result) {
    if (__double2hiint(x) - 1u < 0x7fefffff) return result;
    return x == 0 ? -KCC_INFINITY : x < 0 ? KCC_NAN : x < 1 ? result : x + x;
}

__device__ double log(double x) { return __kcc_finish_log(x, __kcc_natural_log(__kcc_reduce_log(x))); }

__device__ double log2(double x) {
    __kcc_logarithm l = __kcc_reduce_log(x);
    double rest = fma(l.u, 0x1.777d0ffda0d24p-56, __kcc_log_tail(l) * KCC_LOG2E);
    return __kcc_finish_log(x, fma(l.u, KCC_LOG2E, rest) + l.n);
}

__device__ double log10(double x) {
    __kcc_logarithm l = __kcc_reduce_log(x);
    double rest = fma(l.u, 0x1.95355baaafad3p-57, fma(__kcc_log_tail(l), 0x1.bcb7b1526e50ep-2, l.n * KCC_LOG10_2_REST));
    return __kcc_finish_log(x, fma(l.n, KCC_LOG10_2, fma(l.u, 0x1.bcb7b1526e50ep-2, rest)));
}

__device__ double log1p(double x) {
    if (__kcc_below(x, 0x1p-27)) return fma(-0.5 * x, x, x);
    double sum = 1 + x, lost = (x - (sum - 1)) * __kcc_rcp_normal(fmin(sum, 0x1p1000));
    __kcc_logarithm l = __kcc_reduce_log(sum);
    l.u_low += lost;
    return __kcc_finish_log(sum, __kcc_natural_log(l));
}

/* log(x) to about 66 bits, for a positive finite x. */
__device__ __kcc_pair __kcc_log_extended(double x) {
    __kcc_logarithm l = __kcc_reduce_log(x);
    __kcc_pair u = {l.u, l.u_low}, square = __kcc_exact_product(l.u, l.u);
    square.low = fma(l.u + l.u, l.u_low, square.low);
    __kcc_pair series = __kcc_exact_sum(1.0 / 12, fma(__kcc_fit_pow(square.high), square.high, 0x1.5555555555555p-58));
    __kcc_pair cubic = __kcc_pair_product(__kcc_pair_product(square, u), series);
    __kcc_pair mantissa = __kcc_exact_sum(l.u, cubic.high);
    __kcc_pair sum = __kcc_exact_sum(l.n * 0x1.62e42fefa38p-1, mantissa.high); /* this part of ln 2 has 42 bits */
    sum.low = fma(l.n, 0x1.ef35793c7673p-45, sum.low + (mantissa.low + (cubic.low + l.u_low)));
    return __kcc_exact_sum(sum.high, sum.low);
}

__device__ double __kcc_pow_positive(double x, double y) {
    __kcc_pair l = __kcc_log_extended(x), product = __kcc_exact_product(y, l.high);
    return __kcc_exp_extended(product.high, fma(y, l.low, product.low), 0);
}

/* Squares are common, and testing for them costs nothing when the exponent is a constant. */
#define KCC_POW(T, F)                                                                        \
    __device__ T __kcc_pow##F(T x, T y) {                                                    \
        if (y == 2) return x * x;                                                            \
        T base = fabs##F(x), result = __kcc_pow##F##_positive(base, y);                      \
        if (x > 0 && x + fabs##F(y) < KCC_INFINITY) return result;                           \
        if (y == 0 || x == 1) return 1;                                                      \
        if (x != x || y != y) return x + y;                                                  \
        if (base == 0 || __isinf##F(base) || __isinf##F(y))                                  \
            result = base == 1 ? 1 : (base > 1) == (y > 0) ? KCC_INFINITY : 0;               \
        else if (x < 0 && y != trunc##F(y))                                                  \
            return KCC_NAN;                                                                  \
        return fabs##F(y - 2 * trunc##F(y * 0.5##F)) == 1 ? copysign##F(result, x) : result; \
    }

KCC_POW(float, f)
KCC_POW(double, )

__device__ float powf(float x, float y) {
#if __KCC_FAST_MATH__
    return __powf(x, y);
#else
    return __kcc_powf(x, y);
#endif
}

__device__ double pow(double x, double y) { return __kcc_pow(x, y); }

/* Past 2^30 the root in asinh and acosh equals x, and x * x might overflow. */
#define KCC_INVERSE_HYPERBOLIC(T, F, LN2)                                                                \
    __device__ T asinh##F(T x) {                                                                         \
        T a = fabs##F(x), excess = fma##F(a, a / (1 + __kcc_sqrt##F##_normal(fma##F(a, a, 1.0##F))), a); \
        return copysign##F(log1p##F(a > 0x1p30##F ? a - 1 : excess) + (a > 0x1p30##F ? LN2 : 0), x);     \
    }                                                                                                    \
    __device__ T acosh##F(T x) {                                                                         \
        T t = x - 1, excess = t + __kcc_sqrt##F##_normal(fma##F(t, x, t));                               \
        return x < 1 ? KCC_NAN : log1p##F(x > 0x1p30##F ? t : excess) + (x > 0x1p30##F ? LN2 : 0);       \
    }                                                                                                    \
    __device__ T atanh##F(T x) {                                                                         \
        T a = fabs##F(x), twice = a + a;                                                                 \
        return a > 1 ? KCC_NAN : copysign##F(0.5##F * log1p##F(fma##F(twice, a / (1 - a), twice)), x);   \
    }

KCC_INVERSE_HYPERBOLIC(float, f, KCC_LN2_F)
KCC_INVERSE_HYPERBOLIC(double, , KCC_LN2)
