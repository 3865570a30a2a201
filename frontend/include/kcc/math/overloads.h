/* The C++ overloads of the math functions: float arguments give a float, and any other mixture a double. */

#define KCC_UNARY(name) \
    __device__ float name(float x) { return name##f(x); }
#define KCC_BINARY(name) \
    __device__ float name(float x, float y) { return name##f(x, y); }

/* clang-format off */
#define KCC_STANDARD_UNARY(X) \
    X(acos) X(acosh) X(asin) X(asinh) X(atan) X(atanh) X(cbrt) X(ceil) X(cos) X(cosh) X(erf) X(erfc) X(exp) X(exp2) \
    X(expm1) X(fabs) X(floor) X(lgamma) X(log) X(log10) X(log1p) X(log2) X(logb) X(nearbyint) X(rint) X(round) X(sin) \
    X(sinh) X(sqrt) X(tan) X(tanh) X(tgamma) X(trunc)
#define KCC_STANDARD_BINARY(X) \
    X(atan2) X(copysign) X(fdim) X(fmax) X(fmin) X(fmod) X(hypot) X(nextafter) X(pow) X(remainder)
#define KCC_STANDARD_OTHERS(X) \
    X(fma) X(frexp) X(ilogb) X(ldexp) X(llrint) X(llround) X(lrint) X(lround) X(modf) X(nan) X(remquo) X(scalbln) \
    X(scalbn)
#define KCC_CLASSIFIERS(X) X(fpclassify) X(isfinite) X(isinf) X(isnan) X(isnormal) X(signbit)
#define KCC_RELATIONS(X) X(isgreater) X(isgreaterequal) X(isless) X(islessequal) X(islessgreater) X(isunordered)
#define KCC_CUDA_UNARY(X) \
    X(cospi) X(cyl_bessel_i0) X(cyl_bessel_i1) X(erfcinv) X(erfcx) X(erfinv) X(exp10) X(j0) X(j1) X(normcdf) \
    X(normcdfinv) X(rcbrt) X(rsqrt) X(sinpi) X(y0) X(y1)
/* clang-format on */

KCC_STANDARD_UNARY(KCC_UNARY)
KCC_STANDARD_BINARY(KCC_BINARY)
KCC_CUDA_UNARY(KCC_UNARY)

__device__ float fma(float, float, float) __kcc_operation("fma");
__device__ float frexp(float x, int *exponent) { return frexpf(x, exponent); }
__device__ float ldexp(float x, int n) { return ldexpf(x, n); }
__device__ float scalbn(float x, int n) { return ldexpf(x, n); }
__device__ float scalbln(float x, long n) { return scalblnf(x, n); }
__device__ float modf(float x, float *whole) { return modff(x, whole); }
__device__ float remquo(float x, float y, int *quotient) { return remquof(x, y, quotient); }
__device__ float jn(int n, float x) { return jnf(n, x); }
__device__ float yn(int n, float x) { return ynf(n, x); }
__device__ int ilogb(float x) { return ilogbf(x); }
__device__ long lrint(float x) { return lrintf(x); }
__device__ long lround(float x) { return lroundf(x); }
__device__ long long llrint(float x) { return llrintf(x); }
__device__ long long llround(float x) { return llroundf(x); }
__device__ void sincos(float x, float *sine, float *cosine) { sincosf(x, sine, cosine); }
__device__ void sincospi(float x, float *sine, float *cosine) { sincospif(x, sine, cosine); }

/* Exists only where its condition holds. */
template <bool, class T> struct __kcc_only_if {};
template <class T> struct __kcc_only_if<true, T> { typedef T type; };

#define KCC_PROMOTED(RESULT, name)                                                                   \
    template <class T> __device__ typename __kcc_only_if<__is_integral(T), RESULT>::type name(T x) { \
        return name((double)x);                                                                      \
    }
#define KCC_PROMOTED2(RESULT, name)                                                                            \
    template <class A, class B>                                                                                \
    __device__ typename __kcc_only_if<__is_arithmetic(A) && __is_arithmetic(B), RESULT>::type name(A x, B y) { \
        return name((double)x, (double)y);                                                                     \
    }
#define KCC_PROMOTED_UNARY(name) KCC_PROMOTED(double, name)
#define KCC_PROMOTED_BINARY(name) KCC_PROMOTED2(double, name)
#define KCC_PROMOTED_RELATION(name) KCC_PROMOTED2(bool, name)

KCC_STANDARD_UNARY(KCC_PROMOTED_UNARY)
KCC_STANDARD_BINARY(KCC_PROMOTED_BINARY)
KCC_RELATIONS(KCC_PROMOTED_RELATION)
KCC_PROMOTED(bool, isfinite)
KCC_PROMOTED(bool, isinf)
KCC_PROMOTED(bool, isnan)
KCC_PROMOTED(bool, isnormal)
KCC_PROMOTED(bool, signbit)
KCC_PROMOTED(int, fpclassify)
KCC_PROMOTED(int, ilogb)
KCC_PROMOTED(long, lrint)
KCC_PROMOTED(long, lround)
KCC_PROMOTED(long long, llrint)
KCC_PROMOTED(long long, llround)

template <class T> __device__ typename __kcc_only_if<__is_integral(T), double>::type ldexp(T x, int n) {
    return ldexp((double)x, n);
}

template <class A, class B, class C>
__device__ typename __kcc_only_if<__is_arithmetic(A) && __is_arithmetic(B) && __is_arithmetic(C), double>::type
fma(A x, B y, C z) {
    return fma((double)x, (double)y, (double)z);
}
