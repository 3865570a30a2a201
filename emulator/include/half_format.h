/* The host's side of a 16-bit float format: its types, its conversions and its arithmetic.
 * N is the format's name within a function's, T the scalar type and T2 the pair. */
#pragma once

#include "cuda_runtime.h"

/* The emulator's own conversions. The roundings are to nearest, towards zero, down and up. */
extern "C" unsigned short __cudaRoundToHalf(double number, bool is_bfloat, int rounding);
extern "C" float __cudaWidenHalf(unsigned short bits, bool is_bfloat);

/* Keeps what a double would round away as one sticky bit, so that rounding again does no harm. */
template <class Number> double __kcc_half_source(Number number) {
    long double exact = number;
    if (exact == (double)number) return (double)number;
    return (double)(((unsigned long long)__builtin_fabsl(exact) | 2048) & ~2047ULL) * (exact < 0 ? -1 : 1);
}

template <class Integer> Integer __kcc_saturate(float whole) {
    const Integer most = (Integer)(~0ULL >> (64 - 8 * sizeof(Integer) + (Integer(-1) < Integer(1)))),
                  least = (Integer)~most;
    if (whole != whole) return sizeof(Integer) == 8 ? (Integer)(1ULL << 63) : 0;
    return whole >= (float)most ? most : whole <= (float)least ? least : (Integer)whole;
}

/* clang-format off */
#define __KCC_HALF_MEMBERS(T, IS_BFLOAT, Integer) \
    T(Integer number) : __x(__cudaRoundToHalf(__kcc_half_source(number), IS_BFLOAT, 0)) {} \
    operator Integer() const { return __kcc_saturate<Integer>(float(*this)); }

#define __KCC_HALF_TYPES(T, T2, IS_BFLOAT) \
    struct T##_raw { unsigned short x; }; \
    struct alignas(4) T2##_raw { unsigned short x, y; }; \
    struct T { \
        unsigned short __x; \
        T() = default; \
        constexpr T(const T##_raw &raw) : __x(raw.x) {} \
        T(float number) : T(double(number)) {} \
        T(double number) : __x(__cudaRoundToHalf(number, IS_BFLOAT, 0)) {} \
        operator T##_raw() const { return T##_raw{__x}; } \
        operator float() const { return __cudaWidenHalf(__x, IS_BFLOAT); } \
        operator bool() const { return __x & 0x7fff; } \
        __KCC_HALF_MEMBERS(T, IS_BFLOAT, char) \
        __KCC_HALF_MEMBERS(T, IS_BFLOAT, signed char) \
        __KCC_HALF_MEMBERS(T, IS_BFLOAT, unsigned char) \
        __KCC_HALF_MEMBERS(T, IS_BFLOAT, short) \
        __KCC_HALF_MEMBERS(T, IS_BFLOAT, unsigned short) \
        __KCC_HALF_MEMBERS(T, IS_BFLOAT, int) \
        __KCC_HALF_MEMBERS(T, IS_BFLOAT, unsigned) \
        __KCC_HALF_MEMBERS(T, IS_BFLOAT, long) \
        __KCC_HALF_MEMBERS(T, IS_BFLOAT, unsigned long) \
        __KCC_HALF_MEMBERS(T, IS_BFLOAT, long long) \
        __KCC_HALF_MEMBERS(T, IS_BFLOAT, unsigned long long) \
    }; \
    struct alignas(4) T2 { \
        T x, y; \
        T2() = default; \
        constexpr T2(const T &low, const T &high) : x(low), y(high) {} \
        constexpr T2(const T2##_raw &raw) : x(T##_raw{raw.x}), y(T##_raw{raw.y}) {} \
        operator T2##_raw() const { return T2##_raw{x.__x, y.__x}; } \
    };

#define __KCC_HALF_INTEGER(N, T, IS_BFLOAT, suffix, rounding, round, name, Integer) \
    inline T __##name##2##N##suffix(Integer number) { \
        return T##_raw{__cudaRoundToHalf(__kcc_half_source(number), IS_BFLOAT, rounding)}; \
    } \
    inline Integer __##N##2##name##suffix(T value) { return __kcc_saturate<Integer>(__builtin_##round(value)); }

#define __KCC_HALF_ROUNDED(N, T, IS_BFLOAT, suffix, rounding, round) \
    inline T __float2##N##suffix(float number) { return T##_raw{__cudaRoundToHalf(number, IS_BFLOAT, rounding)}; } \
    __KCC_HALF_INTEGER(N, T, IS_BFLOAT, suffix, rounding, round, short, short) \
    __KCC_HALF_INTEGER(N, T, IS_BFLOAT, suffix, rounding, round, ushort, unsigned short) \
    __KCC_HALF_INTEGER(N, T, IS_BFLOAT, suffix, rounding, round, int, int) \
    __KCC_HALF_INTEGER(N, T, IS_BFLOAT, suffix, rounding, round, uint, unsigned) \
    __KCC_HALF_INTEGER(N, T, IS_BFLOAT, suffix, rounding, round, ll, long long) \
    __KCC_HALF_INTEGER(N, T, IS_BFLOAT, suffix, rounding, round, ull, unsigned long long)

#define __KCC_HALF_CONVERSIONS(N, T, T2, IS_BFLOAT) \
    __KCC_HALF_ROUNDED(N, T, IS_BFLOAT, _rn, 0, rintf) \
    __KCC_HALF_ROUNDED(N, T, IS_BFLOAT, _rz, 1, truncf) \
    __KCC_HALF_ROUNDED(N, T, IS_BFLOAT, _rd, 2, floorf) \
    __KCC_HALF_ROUNDED(N, T, IS_BFLOAT, _ru, 3, ceilf) \
    inline T __float2##N(float number) { return number; } \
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
    inline T2 __low2##N##2(T2 pair) { return T2(pair.x, pair.x); } \
    inline T2 __high2##N##2(T2 pair) { return T2(pair.y, pair.y); } \
    inline T2 __lows2##N##2(T2 a, T2 b) { return T2(a.x, b.x); } \
    inline T2 __highs2##N##2(T2 a, T2 b) { return T2(a.y, b.y); } \
    inline T2 __lowhigh2highlow(T2 pair) { return T2(pair.y, pair.x); }

/* Each computes a float from x (and y), lane by lane. A float has over twice the precision, so rounding twice is safe. */
#define __KCC_HALF_UNARY(T, T2, name, expression) \
    inline T __h##name(T a) { float x = a; return float(expression); } \
    inline T2 __h##name##2(T2 a) { return T2(__h##name(a.x), __h##name(a.y)); }

#define __KCC_HALF_BINARY(T, T2, name, suffix, expression) \
    inline T __h##name##suffix(T a, T b) { float x = a, y = b; return expression; } \
    inline T2 __h##name##2##suffix(T2 a, T2 b) { return T2(__h##name##suffix(a.x, b.x), __h##name##suffix(a.y, b.y)); }

#define __KCC_HALF_OPERATOR(T, T2, name, symbol) \
    __KCC_HALF_BINARY(T, T2, name, , x symbol y) \
    __KCC_HALF_BINARY(T, T2, name, _rn, x symbol y) \
    __KCC_HALF_BINARY(T, T2, name, _sat, x symbol y > 1 ? 1 : x symbol y > 0 ? x symbol y : 0) \
    inline T operator symbol(const T &a, const T &b) { return __h##name(a, b); } \
    inline T2 operator symbol(const T2 &a, const T2 &b) { return __h##name##2(a, b); } \
    inline T &operator symbol##=(T &a, const T &b) { return a = a symbol b; } \
    inline T2 &operator symbol##=(T2 &a, const T2 &b) { return a = a symbol b; }

#define __KCC_HALF_STEP(V, symbol, one) \
    inline V &operator symbol##symbol(V &a) { return a symbol##= one; } \
    inline V operator symbol##symbol(V &a, int) { V old = a; a symbol##= one; return old; }

#define __KCC_HALF_TEST(T, T2, name, expression) \
    inline bool __h##name(T a, T b) { float x = a, y = b; return expression; } \
    inline T2 __h##name##2(T2 a, T2 b) { return T2(int(__h##name(a.x, b.x)), int(__h##name(a.y, b.y))); } \
    inline bool __hb##name##2(T2 a, T2 b) { return __h##name(a.x, b.x) && __h##name(a.y, b.y); } \
    inline unsigned __h##name##2_mask(T2 a, T2 b) { return __h##name(a.x, b.x) * 0xffffU | __h##name(a.y, b.y) * ~0xffffU; }

#define __KCC_HALF_COMPARISON(T, T2, name, symbol, by_operator) \
    __KCC_HALF_TEST(T, T2, name, !__builtin_isunordered(x, y) && x symbol y) \
    __KCC_HALF_TEST(T, T2, name##u, __builtin_isunordered(x, y) || x symbol y) \
    inline bool operator symbol(const T &a, const T &b) { return __h##by_operator(a, b); } \
    inline bool operator symbol(const T2 &a, const T2 &b) { return __hb##by_operator##2(a, b); }

#define __KCC_HALF_FORMAT(N, T, T2, IS_BFLOAT) \
    __KCC_HALF_TYPES(T, T2, IS_BFLOAT) \
    __KCC_HALF_CONVERSIONS(N, T, T2, IS_BFLOAT) \
    __KCC_HALF_OPERATOR(T, T2, add, +) \
    __KCC_HALF_OPERATOR(T, T2, sub, -) \
    __KCC_HALF_OPERATOR(T, T2, mul, *) \
    __KCC_HALF_OPERATOR(T, T2, div, /) \
    __KCC_HALF_STEP(T, +, T(1)) \
    __KCC_HALF_STEP(T, -, T(1)) \
    __KCC_HALF_STEP(T2, +, T2(1, 1)) \
    __KCC_HALF_STEP(T2, -, T2(1, 1)) \
    __KCC_HALF_UNARY(T, T2, neg, -x) \
    __KCC_HALF_UNARY(T, T2, abs, __builtin_fabsf(x)) \
    __KCC_HALF_BINARY(T, T2, min, , x < y || y != y || (x == y && __builtin_signbit(x)) ? x : y) \
    __KCC_HALF_BINARY(T, T2, max, , x > y || y != y || (x == y && __builtin_signbit(y)) ? x : y) \
    __KCC_HALF_BINARY(T, T2, min, _nan, __builtin_isunordered(x, y) ? x + y : float(__hmin(a, b))) \
    __KCC_HALF_BINARY(T, T2, max, _nan, __builtin_isunordered(x, y) ? x + y : float(__hmax(a, b))) \
    __KCC_HALF_COMPARISON(T, T2, eq, ==, eq) \
    __KCC_HALF_COMPARISON(T, T2, ne, !=, neu) \
    __KCC_HALF_COMPARISON(T, T2, lt, <, lt) \
    __KCC_HALF_COMPARISON(T, T2, le, <=, le) \
    __KCC_HALF_COMPARISON(T, T2, gt, >, gt) \
    __KCC_HALF_COMPARISON(T, T2, ge, >=, ge) \
    inline T operator-(const T &a) { return __hneg(a); } \
    inline T2 operator-(const T2 &a) { return __hneg2(a); } \
    inline T2 __h2div(T2 a, T2 b) { return a / b; } \
    inline bool __hisnan(T a) { return __hneu(a, a); } \
    inline T2 __hisnan2(T2 a) { return __hneu2(a, a); } \
    inline int __hisinf(T a) { return __builtin_isinf_sign(float(a)); }
/* clang-format on */
