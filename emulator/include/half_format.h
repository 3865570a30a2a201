/* The host's side of a 16-bit float format: its types, its conversions and its arithmetic.
 * N is the format's name within a function's, T the scalar type and T2 the pair. */
#pragma once

#include "cuda_runtime.h"

/* The emulator's own conversions. The roundings are to nearest, towards zero, down and up. */
extern "C" unsigned short __cudaRoundToHalf(double number, bool is_bfloat, int rounding);
extern "C" float __cudaWidenHalf(unsigned short bits, bool is_bfloat);

/* clang-format off */
#define __KCC_HALF_FROM(T, IS_BFLOAT, Source) \
    T(Source number) : __x(__cudaRoundToHalf((double)number, IS_BFLOAT, 0)) {} \
    operator Source() const { return (Source)__cudaWidenHalf(__x, IS_BFLOAT); }

#define __KCC_HALF_ROUNDED(N, T, IS_BFLOAT, suffix, rounding) \
    inline T __float2##N##suffix(float number) { return T##_raw{__cudaRoundToHalf(number, IS_BFLOAT, rounding)}; } \
    inline T __int2##N##suffix(int number) { return T##_raw{__cudaRoundToHalf(number, IS_BFLOAT, rounding)}; }

/* A float has more than twice the precision, so rounding twice does no harm. */
#define __KCC_HALF_ARITHMETIC(T, T2, name, symbol) \
    inline T operator symbol(const T &a, const T &b) { return float(a) symbol float(b); } \
    inline T2 operator symbol(const T2 &a, const T2 &b) { return T2(a.x symbol b.x, a.y symbol b.y); } \
    inline T &operator symbol##=(T &a, const T &b) { return a = a symbol b; } \
    inline T2 &operator symbol##=(T2 &a, const T2 &b) { return a = a symbol b; } \
    inline T __h##name(T a, T b) { return a symbol b; } \
    inline T2 __h##name##2(T2 a, T2 b) { return a symbol b; }

#define __KCC_HALF_COMPARISON(T, name, symbol) \
    inline bool operator symbol(const T &a, const T &b) { return float(a) symbol float(b); } \
    inline bool __h##name(T a, T b) { return a symbol b; }

#define __KCC_HALF_FORMAT(N, T, T2, IS_BFLOAT) \
    struct T##_raw { unsigned short x; }; \
    struct alignas(4) T2##_raw { unsigned short x, y; }; \
    struct T { \
        unsigned short __x; \
        T() = default; \
        constexpr T(const T##_raw &raw) : __x(raw.x) {} \
        operator T##_raw() const { return T##_raw{__x}; } \
        operator bool() const { return __x & 0x7fff; } \
        __KCC_HALF_FROM(T, IS_BFLOAT, float) \
        __KCC_HALF_FROM(T, IS_BFLOAT, short) \
        __KCC_HALF_FROM(T, IS_BFLOAT, unsigned short) \
        __KCC_HALF_FROM(T, IS_BFLOAT, int) \
        __KCC_HALF_FROM(T, IS_BFLOAT, unsigned) \
        __KCC_HALF_FROM(T, IS_BFLOAT, long) \
        __KCC_HALF_FROM(T, IS_BFLOAT, unsigned long) \
        __KCC_HALF_FROM(T, IS_BFLOAT, long long) \
        __KCC_HALF_FROM(T, IS_BFLOAT, unsigned long long) \
        T(double number) : __x(__cudaRoundToHalf(number, IS_BFLOAT, 0)) {} \
    }; \
    struct alignas(4) T2 { \
        T x, y; \
        T2() = default; \
        constexpr T2(const T &low, const T &high) : x(low), y(high) {} \
    }; \
    __KCC_HALF_ROUNDED(N, T, IS_BFLOAT, , 0) \
    __KCC_HALF_ROUNDED(N, T, IS_BFLOAT, _rn, 0) \
    __KCC_HALF_ROUNDED(N, T, IS_BFLOAT, _rz, 1) \
    __KCC_HALF_ROUNDED(N, T, IS_BFLOAT, _rd, 2) \
    __KCC_HALF_ROUNDED(N, T, IS_BFLOAT, _ru, 3) \
    inline T __double2##N(double number) { return number; } \
    inline float __##N##2float(T value) { return value; } \
    inline T __ushort_as_##N(unsigned short bits) { return T##_raw{bits}; } \
    inline T __short_as_##N(short bits) { return __ushort_as_##N((unsigned short)bits); } \
    inline unsigned short __##N##_as_ushort(T value) { return value.__x; } \
    inline short __##N##_as_short(T value) { return (short)value.__x; } \
    inline T2 make_##N##2(T low, T high) { return T2(low, high); } \
    inline T2 __halves2##N##2(T low, T high) { return T2(low, high); } \
    inline T2 __##N##2##N##2(T value) { return T2(value, value); } \
    inline T2 __floats2##N##2_rn(float low, float high) { return T2(low, high); } \
    inline T2 __float2##N##2_rn(float number) { return T2(number, number); } \
    inline T2 __float22##N##2_rn(float2 numbers) { return T2(numbers.x, numbers.y); } \
    inline float2 __##N##22float2(T2 pair) { return make_float2(pair.x, pair.y); } \
    inline T __low2##N(T2 pair) { return pair.x; } \
    inline T __high2##N(T2 pair) { return pair.y; } \
    inline float __low2float(T2 pair) { return pair.x; } \
    inline float __high2float(T2 pair) { return pair.y; } \
    inline T operator-(const T &value) { return -float(value); } \
    inline T __hneg(T value) { return -value; } \
    inline T __habs(T value) { return __builtin_fabsf(value); } \
    inline T __hmin(T a, T b) { return __builtin_fminf(a, b); } \
    inline T __hmax(T a, T b) { return __builtin_fmaxf(a, b); } \
    inline bool __hisnan(T value) { return __builtin_isnan(float(value)); } \
    __KCC_HALF_ARITHMETIC(T, T2, add, +) \
    __KCC_HALF_ARITHMETIC(T, T2, sub, -) \
    __KCC_HALF_ARITHMETIC(T, T2, mul, *) \
    __KCC_HALF_ARITHMETIC(T, T2, div, /) \
    __KCC_HALF_COMPARISON(T, eq, ==) \
    __KCC_HALF_COMPARISON(T, neu, !=) \
    __KCC_HALF_COMPARISON(T, lt, <) \
    __KCC_HALF_COMPARISON(T, le, <=) \
    __KCC_HALF_COMPARISON(T, gt, >) \
    __KCC_HALF_COMPARISON(T, ge, >=)
/* clang-format on */
