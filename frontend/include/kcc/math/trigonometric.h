/* Circular functions and their inverses. An angle is reduced to quadrant * pi/2 + r, with |r| <= pi/4: by subtracting
 * three parts of pi/2 (Cody and Waite) or, if it is large, by multiplying with a window of 2/pi (Payne and Hanek). */

struct __kcc_anglef {
    float r;
    unsigned quadrant;
};

struct __kcc_angle {
    double r;
    unsigned quadrant;
};

/* The 64 bits that start `offset` bits into first:second. */
__device__ unsigned long __kcc_window(unsigned long first, unsigned long second, unsigned offset) {
    return first << (offset & 63) | second >> 1 >> (~offset & 63);
}

/* For |x| >= 2^17. Earlier bits of 2/pi only add whole turns. The rest are few enough to be immediates. */
__device__ __kcc_anglef __kcc_reduce_largef(float x) {
    unsigned bits = __float_as_uint(x), offset = (bits >> 23 & 0xff) - 144;
    unsigned long first = 0x00a2f9836e4e4415, second = 0x29fc2757d1f534dd, third = 0xc0db6295993c4390;
    if (offset >= 64) first = second, second = third, third = 0x41fe5163abdebbc5;
    unsigned long mantissa = (bits & 0x7fffff) | 0x800000;
    unsigned long turns =
        mantissa * __kcc_window(first, second, offset) + (mantissa * (__kcc_window(second, third, offset) >> 32) >> 32);
    if (x < 0) turns = -turns;
    __kcc_anglef angle = {fmaf(x, 0.0f, (float)((long)(turns << 2) * (KCC_PI * 0x1p-65))),
                          (unsigned)((turns + (1ul << 61)) >> 62)};
    return angle;
}

__device__ __kcc_anglef __kcc_reduce_anglef(float x) {
    float rounded = fmaf(x, 0x1.45f306p-1f, KCC_ROUNDER_F), n = rounded - KCC_ROUNDER_F;
    __kcc_anglef angle = {fmaf(n, -0x1.846988p-48f, fmaf(n, -0x1.4442dp-24f, fmaf(n, -0x1.921fb4p0f, x))),
                          __float_as_uint(rounded)};
    if (__builtin_expect(fabsf(x) >= 0x1p17f, 0)) angle = __kcc_reduce_largef(x);
    return angle;
}

__device__ const unsigned long __kcc_two_over_pi[20] = {
    0x0000000000000000, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
    0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484, 0xe99c7026b45f7e41,
    0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7,
    0x4f463f669e5fea2d, 0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab};

/* For |x| >= 2^31. */
__device__ __kcc_angle __kcc_reduce_large(double x) {
    unsigned offset = (__kcc_magnitude(x) >> 20) - 1013;
    const unsigned long *words = __kcc_two_over_pi + offset / 64;
    unsigned long mantissa = (__double_as_longlong(x) & 0xfffffffffffff) | 1ul << 52;
    unsigned long middle = __kcc_window(words[1], words[2], offset);
    unsigned long low = mantissa * middle + __umul64hi(mantissa, __kcc_window(words[2], words[3], offset));
    unsigned long high =
        mantissa * __kcc_window(words[0], words[1], offset) + __umul64hi(mantissa, middle) + (low < mantissa * middle);
    /* The signed fraction of a quadrant, in three pieces that convert exactly. */
    __kcc_pair fraction = __kcc_exact_sum((long)(high << 2 & -2048), (long)((high & 511) << 44 | low >> 20) * 0x1p-42);
    fraction.low = fma((double)(int)(low & 0xfffff), 0x1p-62, fraction.low);
    double r = fma(fraction.high, KCC_PI, fma(fraction.high, KCC_PI_REST, fraction.low * KCC_PI));
    unsigned quadrant = (high + (1ul << 61)) >> 62;
    __kcc_angle angle = {fma(__kcc_flip(r, __double2hiint(x)), 0x1p-65, x * 0), x < 0 ? -quadrant : quadrant};
    return angle;
}

__device__ __kcc_angle __kcc_reduce_angle(double x) {
    double rounded = fma(x, 0x1.45f306dc9c883p-1, KCC_ROUNDER), n = rounded - KCC_ROUNDER;
    __kcc_angle angle = {fma(n, -0x1.c1cd129024e08p-107, fma(n, -0x1.1a62633145c06p-54, fma(n, -KCC_PI / 2, x))),
                         (unsigned)__double2loint(rounded)};
    if (__builtin_expect(!__kcc_below(x, 0x1p31), 0)) angle = __kcc_reduce_large(x);
    return angle;
}

/* `shift` is 0 for a sine and 1 for a cosine. Both polynomials are evaluated, which costs no more than choosing
 * coefficients, and lets a sine and a cosine of one angle share nearly everything. Adding zero to r^3 keeps the sign
 * of sin(-0). Half turns from WHOLE up are even integers. */
#define KCC_SINES(T, F, PI, WHOLE)                                                                          \
    __device__ T __kcc_sine##F(__kcc_angle##F angle, unsigned shift) {                                      \
        T r = angle.r, square = r * r;                                                                      \
        T sine = fma##F(__kcc_fit_sin##F(square), fma##F(square, r, 0.0##F), r);                            \
        T cosine = fma##F(__kcc_fit_cos##F(square), square, 1.0##F);                                        \
        return __kcc_flip##F((angle.quadrant + shift) & 1 ? cosine : sine, (angle.quadrant + shift) << 30); \
    }                                                                                                       \
    __device__ T __kcc_sine_pi##F(T x, unsigned shift) {                                                    \
        T halves = fabs##F(x) < WHOLE ? rint##F(x + x) : 0;                                                 \
        T r = fabs##F(x) < WHOLE ? fma##F(halves, -0.5##F, x) : x * 0, square = r * r;                      \
        T sine = fma##F(r, PI, __kcc_fit_sinpi##F(square) * r),                                             \
          cosine = fma##F(__kcc_fit_cospi##F(square), square, 1.0##F);                                      \
        unsigned quadrant = (unsigned)(long)halves + shift;                                                 \
        T result = __kcc_flip##F(quadrant & 1 ? cosine : sine, quadrant << 30);                             \
        return result != 0 ? result : shift ? 0 : x * 0;                                                    \
    }                                                                                                       \
    __device__ T sinpi##F(T x) { return __kcc_sine_pi##F(x, 0); }                                           \
    __device__ T cospi##F(T x) { return __kcc_sine_pi##F(x, 1); }                                           \
    __device__ void sincospi##F(T x, T *sine, T *cosine) { *sine = sinpi##F(x), *cosine = cospi##F(x); }

KCC_SINES(float, f, KCC_PI_F, 0x1p24f)
KCC_SINES(double, , KCC_PI, 0x1p53)

__device__ float sinf(float x) {
#if __KCC_FAST_MATH__
    return __sinf(x);
#else
    return __kcc_sinef(__kcc_reduce_anglef(x), 0);
#endif
}

__device__ float cosf(float x) {
#if __KCC_FAST_MATH__
    return __cosf(x);
#else
    return __kcc_sinef(__kcc_reduce_anglef(x), 1);
#endif
}

__device__ void sincosf(float x, float *sine, float *cosine) {
#if __KCC_FAST_MATH__
    __sincosf(x, sine, cosine);
#else
    __kcc_anglef angle = __kcc_reduce_anglef(x);
    *sine = __kcc_sinef(angle, 0), *cosine = __kcc_sinef(angle, 1);
#endif
}

__device__ float tanf(float x) {
#if __KCC_FAST_MATH__
    return __tanf(x);
#else
    __kcc_anglef angle = __kcc_reduce_anglef(x);
    float r = angle.r, tangent = fmaf(__kcc_fit_tanf(r * r) * (r * r), r, r);
    return angle.quadrant & 1 ? __kcc_rcpf_unit(-tangent) : tangent;
#endif
}

__device__ double sin(double x) { return __kcc_sine(__kcc_reduce_angle(x), 0); }
__device__ double cos(double x) { return __kcc_sine(__kcc_reduce_angle(x), 1); }

__device__ void sincos(double x, double *sine, double *cosine) {
    __kcc_angle angle = __kcc_reduce_angle(x);
    *sine = __kcc_sine(angle, 0), *cosine = __kcc_sine(angle, 1);
}

__device__ double tan(double x) {
    __kcc_angle angle = __kcc_reduce_angle(x);
    double r = angle.r, series = __kcc_fit_tan(r * r) * (r * r), tangent = fma(series, r, r);
    if (!(angle.quadrant & 1)) return tangent;
    double inverse = __kcc_rcp_normal(-tangent), lost = fma(series, r, r - tangent);
    return fma(fma(inverse, lost, fma(inverse, tangent, 1.0)), inverse, inverse);
}

/* Away from zero, asin(a) = pi/2 - 2 asin(sqrt((1 - a) / 2)). Above one, atan(a) = pi/2 - atan(1 / a). */
#define KCC_INVERSE_CIRCULAR(T, F, PI, PI_REST)                                                       \
    __device__ T __kcc_folded_asin##F(T x) {                                                          \
        T z = fma##F(fabs##F(x), -0.5##F, 0.5##F),                                                    \
          s = fabs##F(x) > 0.5625##F ? __kcc_sqrt##F##_normal(z) : fabs##F(x);                        \
        T square = fabs##F(x) > 0.5625##F ? z : x * x;                                                \
        return fma##F(__kcc_fit_asin##F(square) * square, s, s);                                      \
    }                                                                                                 \
    __device__ T asin##F(T x) {                                                                       \
        T angle = __kcc_folded_asin##F(x);                                                            \
        return copysign##F(fabs##F(x) > 0.5625##F ? fma##F(angle, -2.0##F, PI / 2) : angle, x);       \
    }                                                                                                 \
    __device__ T acos##F(T x) {                                                                       \
        T angle = copysign##F(__kcc_folded_asin##F(x), x);                                            \
        return fabs##F(x) > 0.5625##F ? fma##F(angle, 2.0##F, x < 0 ? PI : 0) : PI / 2 - angle;       \
    }                                                                                                 \
    __device__ T __kcc_folded_atan##F(T ratio, bool inverted) {                                       \
        T angle = fma##F(__kcc_fit_atan##F(ratio * ratio) * (ratio * ratio), ratio, ratio);           \
        return inverted ? PI / 2 - (angle - PI_REST / 2) : angle;                                     \
    }                                                                                                 \
    __device__ T atan2##F(T y, T x) {                                                                 \
        T across = fabs##F(x), up = fabs##F(y);                                                       \
        T ratio = across == up ? up != 0 : (up > across ? across : up) / (up > across ? up : across); \
        T angle = __kcc_folded_atan##F(ratio, up > across);                                           \
        return copysign##F(__signbit##F(x) ? PI - angle : angle, y);                                  \
    }

KCC_INVERSE_CIRCULAR(float, f, KCC_PI_F, KCC_PI_REST_F)
KCC_INVERSE_CIRCULAR(double, , KCC_PI, KCC_PI_REST)

__device__ float atanf(float x) {
    float a = fabsf(x);
    return copysignf(__kcc_folded_atanf(a > 1 ? __kcc_rcpf_unit(a) : a, a > 1), x);
}

__device__ double atan(double x) {
    double a = fabs(x);
    return copysign(__kcc_folded_atan(a > 1 ? __kcc_rcp_normal(fmin(a, 0x1p60)) : a, a > 1), x);
}
