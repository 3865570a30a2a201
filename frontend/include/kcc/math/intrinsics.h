/* Floating-point intrinsics: arithmetic and conversions in each rounding mode, bit casts and fast approximations. */

/* R is the mode as a function's name spells it, and MODE as an operation's does. */
#define KCC_ROUNDED_CONVERSIONS(T, NAME, INTEGER, SIGN, R, MODE)                       \
    __device__ INTEGER __##T##2##NAME##_##R(T) __kcc_operation("float_to_" SIGN MODE); \
    __device__ T __##NAME##2##T##_##R(INTEGER) __kcc_operation(SIGN "_to_float" MODE);

#define KCC_ROUNDED(T, P, FMA, R, MODE)                                 \
    __device__ T __##P##add_##R(T, T) __kcc_operation("fadd" MODE);     \
    __device__ T __##P##sub_##R(T, T) __kcc_operation("fsub" MODE);     \
    __device__ T __##P##mul_##R(T, T) __kcc_operation("fmul" MODE);     \
    __device__ T __##P##div_##R(T, T) __kcc_operation("fdiv" MODE);     \
    __device__ T __##P##rcp_##R(T) __kcc_operation("freciprocal" MODE); \
    __device__ T __##P##sqrt_##R(T) __kcc_operation("fsqrt" MODE);      \
    __device__ T __##FMA##_##R(T, T, T) __kcc_operation("fma" MODE);    \
    KCC_ROUNDED_CONVERSIONS(T, int, int, "s", R, MODE)                  \
    KCC_ROUNDED_CONVERSIONS(T, uint, unsigned, "u", R, MODE)            \
    KCC_ROUNDED_CONVERSIONS(T, ll, long long, "s", R, MODE)             \
    KCC_ROUNDED_CONVERSIONS(T, ull, unsigned long long, "u", R, MODE)

#define KCC_ROUNDING_MODE(R, MODE, PTX_MODE)                                                       \
    KCC_ROUNDED(float, f, fmaf, R, MODE)                                                           \
    KCC_ROUNDED(double, d, fma, R, MODE)                                                           \
    __device__ float __double2float_##R(double) __kcc_operation("float_convert" MODE);             \
    __device__ float __fmaf_ieee_##R(float a, float b, float c) { /* keeps denormals under -ftz */ \
        asm("fma" PTX_MODE ".f32 %0, %0, %1, %2;" : "+f"(a) : "f"(b), "f"(c));                     \
        return a;                                                                                  \
    }

KCC_ROUNDING_MODE(rn, "", ".rn")
KCC_ROUNDING_MODE(rz, ".rz", ".rz")
KCC_ROUNDING_MODE(ru, ".rp", ".rp")
KCC_ROUNDING_MODE(rd, ".rm", ".rm")

__device__ int __float_as_int(float) __kcc_operation("bitcast");
__device__ unsigned __float_as_uint(float) __kcc_operation("bitcast");
__device__ float __int_as_float(int) __kcc_operation("bitcast");
__device__ float __uint_as_float(unsigned) __kcc_operation("bitcast");
__device__ long long __double_as_longlong(double) __kcc_operation("bitcast");
__device__ double __longlong_as_double(long long) __kcc_operation("bitcast");
__device__ int __double2hiint(double x) { return (unsigned long long)__double_as_longlong(x) >> 32; }
__device__ int __double2loint(double x) { return __double_as_longlong(x); }
__device__ double __hiloint2double(int high, int low) { return __longlong_as_double(__kcc_pack(low, high)); }

__device__ float __saturatef(float) __kcc_operation("float_convert.sat");
__device__ float __fdividef(float, float) __kcc_operation("fdiv_approx");
__device__ float __sinf(float) __kcc_operation("sin_approx");
__device__ float __cosf(float) __kcc_operation("cos_approx");
__device__ float __tanhf(float) __kcc_operation("tanh_approx");
__device__ float __log2f(float) __kcc_operation("log2_approx");
__device__ void __sincosf(float x, float *sine, float *cosine) { *sine = __sinf(x), *cosine = __cosf(x); }
__device__ float __tanf(float x) { return __fdividef(__sinf(x), __cosf(x)); }
__device__ float __expf(float x) { return exp2f(x * KCC_LOG2E_F); }
__device__ float __exp10f(float x) { return exp2f(x * 0x1.a934fp1f); }
__device__ float __logf(float x) { return __log2f(x) * KCC_LN2_F; }
__device__ float __log10f(float x) { return __log2f(x) * 0x1.344136p-2f; }
__device__ float __powf(float x, float y) { return exp2f(y * __log2f(x)); }
__device__ double fdivide(double x, double y) { return x / y; }

__device__ float fdividef(float x, float y) {
#if __KCC_FAST_MATH__ && !__KCC_PREC_DIV__
    return __fdividef(x, y);
#else
    return x / y;
#endif
}
