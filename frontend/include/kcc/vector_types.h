/* The built-in vector types and their make_ functions. */

#define KCC_VECTOR4(NAME, T, ALIGNMENT)               \
    struct __align__(ALIGNMENT) NAME {                \
        T x, y, z, w;                                 \
    };                                                \
    __device__ NAME make_##NAME(T x, T y, T z, T w) { \
        NAME vector = {x, y, z, w};                   \
        return vector;                                \
    }

#define KCC_VECTORS(NAME, T, ALIGNMENT2, ALIGNMENT4)   \
    struct NAME##1 {                                   \
        T x;                                           \
    };                                                 \
    struct __align__(ALIGNMENT2) NAME##2 {             \
        T x, y;                                        \
    };                                                 \
    struct NAME##3 {                                   \
        T x, y, z;                                     \
    };                                                 \
    __device__ NAME##1 make_##NAME##1(T x) {           \
        NAME##1 vector = {x};                          \
        return vector;                                 \
    }                                                  \
    __device__ NAME##2 make_##NAME##2(T x, T y) {      \
        NAME##2 vector = {x, y};                       \
        return vector;                                 \
    }                                                  \
    __device__ NAME##3 make_##NAME##3(T x, T y, T z) { \
        NAME##3 vector = {x, y, z};                    \
        return vector;                                 \
    }                                                  \
    KCC_VECTOR4(NAME##4, T, ALIGNMENT4)

#define KCC_WIDE_VECTORS(NAME, T)   \
    KCC_VECTORS(NAME, T, 16, 16)    \
    KCC_VECTOR4(NAME##4_16a, T, 16) \
    KCC_VECTOR4(NAME##4_32a, T, 32)

KCC_VECTORS(char, signed char, 2, 4)
KCC_VECTORS(uchar, unsigned char, 2, 4)
KCC_VECTORS(short, short, 4, 8)
KCC_VECTORS(ushort, unsigned short, 4, 8)
KCC_VECTORS(int, int, 8, 16)
KCC_VECTORS(uint, unsigned, 8, 16)
KCC_VECTORS(float, float, 8, 16)
KCC_WIDE_VECTORS(long, long)
KCC_WIDE_VECTORS(ulong, unsigned long)
KCC_WIDE_VECTORS(longlong, long long)
KCC_WIDE_VECTORS(ulonglong, unsigned long long)
KCC_WIDE_VECTORS(double, double)

struct dim3 {
    unsigned x, y, z;
    __device__ constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
    __device__ constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
    __device__ constexpr operator uint3() const { return uint3{x, y, z}; }
};

/* The toolkit's headers put these around their uses of double4 and its kin. */
#define __NV_SILENCE_DEPRECATION_BEGIN
#define __NV_SILENCE_DEPRECATION_END
