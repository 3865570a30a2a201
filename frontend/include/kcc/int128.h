/* __int128, as a class of two words. Its operators have a namespace of their own, so that only its users parse them. */

typedef __int128 __int128_t;
typedef unsigned __int128 __uint128_t;

namespace __kcc_wide {

template <class T> constexpr bool __is_plain_number = __is_arithmetic(T) || __is_enum(T);

template <bool Signed> struct alignas(16) __kcc_int128 {
    unsigned long long __low, __high;

    __kcc_int128() = default;
    __device__ constexpr __kcc_int128(unsigned long long low, unsigned long long high) : __low(low), __high(high) {}
    __device__ constexpr __kcc_int128(const __kcc_int128<!Signed> &other) : __low(other.__low), __high(other.__high) {}

    template <class T, std::enable_if_t<__is_plain_number<T>, int> = 0>
    __device__ constexpr __kcc_int128(T value) : __low(0), __high(0) {
        if constexpr (__is_floating_point(T)) {
            double magnitude = value < 0 ? -value : value;
            __high = magnitude * 0x1p-64, __low = magnitude - __high * 0x1p64;
            if (value < 0) *this = -*this;
        } else {
            __low = value, __high = value < 0 ? ~0ull : 0;
        }
    }

    template <class T, std::enable_if_t<__is_plain_number<T>, int> = 0> __device__ constexpr operator T() const {
        if constexpr (__is_same(T, bool))
            return __low | __high;
        else if constexpr (__is_floating_point(T))
            return __negative() ? -__to_float<T>(-*this) : __to_float<T>(*this);
        else
            return (T)__low;
    }

    __device__ constexpr bool __negative() const { return Signed && __high >> 63; }
    __device__ constexpr bool operator!() const { return !(__low | __high); }
    __device__ constexpr __kcc_int128 operator+() const { return *this; }
    __device__ constexpr __kcc_int128 operator-() const { return {-__low, -__high - (__low != 0)}; }
    __device__ constexpr __kcc_int128 operator~() const { return {~__low, ~__high}; }
    __device__ constexpr __kcc_int128 &operator++() { return *this += 1; }
    __device__ constexpr __kcc_int128 &operator--() { return *this -= 1; }
    __device__ constexpr __kcc_int128 operator++(int) { return ++*this - 1; }
    __device__ constexpr __kcc_int128 operator--(int) { return --*this + 1; }
};

typedef __kcc_int128<true> __signed_wide;
typedef __kcc_int128<false> __unsigned_wide;

template <class T> constexpr bool __is_wide = __is_same(T, __signed_wide) || __is_same(T, __unsigned_wide);
template <class T> constexpr bool __is_number = __is_wide<T> || __is_plain_number<T>;

/* The type of the usual arithmetic conversions. It exists only for numbers of which one is wide. */
template <class A, class B>
using __common = std::enable_if_t<
    __is_number<A> && __is_number<B> && (__is_wide<A> || __is_wide<B>),
    std::conditional_t<
        __is_floating_point(A), A,
        std::conditional_t<__is_floating_point(B), B,
                           __kcc_int128<!__is_same(A, __unsigned_wide) && !__is_same(B, __unsigned_wide)>>>>;

__device__ constexpr int __leading_zeros(__unsigned_wide x) {
    return x.__high ? __clzll(x.__high) : 64 + __clzll(x.__low);
}

/* Rounds once: the bits below the top 64 survive as one sticky bit. */
template <class T> __device__ constexpr T __to_float(__unsigned_wide x) {
    if (!x.__high) return x.__low;
    int shift = __leading_zeros(x);
    x <<= shift;
    return T(x.__high | (x.__low != 0)) * (T(0x1p64) / T(1ull << shift));
}

/* Divides `rest` by shifting and subtracting, and leaves the remainder in it. */
__device__ constexpr __unsigned_wide __divide(__unsigned_wide &rest, __unsigned_wide divisor) {
    __unsigned_wide quotient = 0;
    if (!(rest.__high | divisor.__high)) {
        quotient.__low = rest.__low / divisor.__low, rest.__low -= quotient.__low * divisor.__low;
    } else if (divisor <= rest) {
        int steps = __leading_zeros(divisor) - __leading_zeros(rest);
        for (divisor <<= steps; steps-- >= 0; divisor >>= 1) {
            quotient <<= 1;
            if (divisor <= rest) rest -= divisor, quotient.__low |= 1;
        }
    }
    return quotient;
}

template <class T> __device__ constexpr T __quotient_or_remainder(T a, T b, bool wants_quotient) {
    __unsigned_wide rest = a.__negative() ? -a : a, quotient = __divide(rest, b.__negative() ? -b : b);
    if (wants_quotient) return a.__negative() != b.__negative() ? -quotient : quotient;
    return a.__negative() ? -rest : rest;
}

template <class T> __device__ constexpr bool __less(T a, T b) {
    if (a.__high == b.__high) return a.__low < b.__low;
    return (a.__high < b.__high) != (a.__negative() != b.__negative());
}

/* The rest is the result, from a and b in their common type T. */
#define KCC_WIDE_BINARY(RESULT, operation, ...)                       \
    template <class A, class B, class T = __common<A, B>>             \
    __device__ constexpr RESULT operator operation(A left, B right) { \
        T a = left, b = right;                                        \
        if constexpr (__is_floating_point(T))                         \
            return a operation b;                                     \
        else                                                          \
            return __VA_ARGS__;                                       \
    }

#define KCC_WIDE_ASSIGNMENT(operation, assignment)                                                               \
    template <class A, class B, class = __common<A, B>> __device__ constexpr A &operator assignment(A &a, B b) { \
        return a = A(a operation b);                                                                             \
    }

#define KCC_WIDE_ARITHMETIC(operation, assignment, ...) \
    KCC_WIDE_BINARY(T, operation, __VA_ARGS__)          \
    KCC_WIDE_ASSIGNMENT(operation, assignment)

KCC_WIDE_ARITHMETIC(+, +=, T(a.__low + b.__low, a.__high + b.__high + (a.__low + b.__low < a.__low)))
KCC_WIDE_ARITHMETIC(-, -=, T(a.__low - b.__low, a.__high - b.__high - (a.__low < b.__low)))
KCC_WIDE_ARITHMETIC(*, *=, T(a.__low *b.__low, __umul64hi(a.__low, b.__low) + a.__low * b.__high + a.__high * b.__low))
KCC_WIDE_ARITHMETIC(/, /=, __quotient_or_remainder(a, b, true))
KCC_WIDE_ARITHMETIC(%, %=, __quotient_or_remainder(a, b, false))
KCC_WIDE_ARITHMETIC(&, &=, T(a.__low &b.__low, a.__high &b.__high))
KCC_WIDE_ARITHMETIC(|, |=, T(a.__low | b.__low, a.__high | b.__high))
KCC_WIDE_ARITHMETIC(^, ^=, T(a.__low ^ b.__low, a.__high ^ b.__high))
KCC_WIDE_BINARY(bool, ==, a.__low == b.__low && a.__high == b.__high)
KCC_WIDE_BINARY(bool, !=, !(a == b))
KCC_WIDE_BINARY(bool, <, __less(a, b))
KCC_WIDE_BINARY(bool, >, __less(b, a))
KCC_WIDE_BINARY(bool, <=, !__less(b, a))
KCC_WIDE_BINARY(bool, >=, !__less(a, b))

template <class A, class B, class = __common<A, B>> __device__ constexpr auto operator<<(A a, B count) {
    unsigned n = count;
    if constexpr (!__is_wide<A>)
        return a << n;
    else
        return n & 64 ? A(0, a.__low << n % 64) : A(a.__low << n, a.__high << n | a.__low >> 1 >> (63 - n));
}

template <class A, class B, class = __common<A, B>> __device__ constexpr auto operator>>(A a, B count) {
    unsigned n = count;
    if constexpr (!__is_wide<A>) {
        return a >> n;
    } else {
        unsigned long long sign = a.__negative() ? ~0ull : 0, high = (a.__high ^ sign) >> n % 64 ^ sign;
        return n & 64 ? A(high, sign) : A(a.__low >> n | a.__high << 1 << (63 - n), high);
    }
}

KCC_WIDE_ASSIGNMENT(<<, <<=)
KCC_WIDE_ASSIGNMENT(>>, >>=)

} // namespace __kcc_wide

using __kcc_wide::__kcc_int128;
