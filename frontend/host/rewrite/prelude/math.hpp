// The functions that CUDA adds to the host's math library.
#define __KCC_INTEGERS(R, A, B, least, most) \
    static inline R least(A a, B b) { return (R)a < (R)b ? (R)a : (R)b; } \
    static inline R most(A a, B b) { return (R)a > (R)b ? (R)a : (R)b; }
#define __KCC_SIGNS(T) \
    __KCC_INTEGERS(T, T, T, min, max) \
    __KCC_INTEGERS(unsigned T, unsigned T, unsigned T, min, max) \
    __KCC_INTEGERS(unsigned T, T, unsigned T, min, max) \
    __KCC_INTEGERS(unsigned T, unsigned T, T, min, max)
__KCC_SIGNS(int)
__KCC_SIGNS(long)
__KCC_SIGNS(long long)
__KCC_INTEGERS(unsigned, unsigned, unsigned, umin, umax)
__KCC_INTEGERS(long long, long long, long long, llmin, llmax)
__KCC_INTEGERS(unsigned long long, unsigned long long, unsigned long long, ullmin, ullmax)

#define __KCC_REALS(R, A, B) \
    static inline R min(A a, B b) { return fmin(R(a), R(b)); } \
    static inline R max(A a, B b) { return fmax(R(a), R(b)); }
__KCC_REALS(float, float, float)
__KCC_REALS(double, double, double)
__KCC_REALS(double, float, double)
__KCC_REALS(double, double, float)

// Where the monotonic function has the value y, by bisection between a point below that and one above.
static inline double __kcc_invert(double (*function)(double), double y, double below, double above) {
    if (y == function(0)) return 0;
    if (!(y > function(below) && y < function(above)))
        return y == function(below) ? below * HUGE_VAL : y == function(above) ? above * HUGE_VAL : NAN;
    for (double middle; middle = (below + above) / 2, middle != below && middle != above;)
        (function(middle) < y ? below : above) = middle;
    return above;
}

// They are declared as the C library declares those that it has taken up.
#define __KCC_FUNCTION(name, value) \
    extern "C" inline double name(double x) throw() { return value; } \
    extern "C" inline float name##f(float x) throw() { return float(name(double(x))); }
#if __GLIBC_MINOR__ < 41
__KCC_FUNCTION(sinpi, x == floor(x) ? 0 * x : sin(M_PI * remainder(x, 2)))
__KCC_FUNCTION(cospi, sinpi(0.5 - fabs(remainder(x, 2))))
#endif
#if __GLIBC_MINOR__ < 42
__KCC_FUNCTION(rsqrt, 1 / sqrt(x))
#endif
__KCC_FUNCTION(rcbrt, 1 / cbrt(x))
__KCC_FUNCTION(erfinv, __kcc_invert(erf, x, -7, 7))
__KCC_FUNCTION(erfcinv, __kcc_invert(erfc, x, 28, -7))
__KCC_FUNCTION(normcdf, erfc(-x * M_SQRT1_2) / 2)
__KCC_FUNCTION(normcdfinv, -M_SQRT2 * erfcinv(2 * x))

#define __KCC_OVERLOAD(name) static inline float name(float x) { return name##f(x); }
__KCC_OVERLOAD(sinpi)
__KCC_OVERLOAD(cospi)
__KCC_OVERLOAD(rsqrt)
__KCC_OVERLOAD(rcbrt)
__KCC_OVERLOAD(erfinv)
__KCC_OVERLOAD(erfcinv)
__KCC_OVERLOAD(normcdf)
__KCC_OVERLOAD(normcdfinv)

static inline void sincos(float x, float *sine, float *cosine) { sincosf(x, sine, cosine); }
static inline void sincospi(double x, double *sine, double *cosine) { *sine = sinpi(x), *cosine = cospi(x); }
static inline void sincospif(float x, float *sine, float *cosine) { *sine = sinpif(x), *cosine = cospif(x); }
