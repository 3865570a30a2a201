/* CUDA's vector types, with the GPU's alignments, and the functions that make them. */
#pragma once
#define __VECTOR_TYPES_H__

#define __KCC_VECTOR(name, alignment, members, parameters, ...)                                                        \
    typedef struct __attribute__((aligned(alignment))) name {                                                          \
        members;                                                                                                       \
    } name;                                                                                                            \
    static inline name make_##name parameters {                                                                        \
        name vector = {__VA_ARGS__};                                                                                   \
        return vector;                                                                                                 \
    }

#define __KCC_VECTOR4(name, T, alignment)                                                                              \
    __KCC_VECTOR(name, alignment, T x; T y; T z; T w, (T x, T y, T z, T w), x, y, z, w)

#define __KCC_VECTORS(name, T)                                                                                         \
    __KCC_VECTOR(name##1, sizeof(T), T x, (T x), x)                                                                    \
    __KCC_VECTOR(name##2, 2 * sizeof(T), T x; T y, (T x, T y), x, y)                                                   \
    __KCC_VECTOR(name##3, sizeof(T), T x; T y; T z, (T x, T y, T z), x, y, z)                                          \
    __KCC_VECTOR4(name##4, T, sizeof(T) < 4 ? 4 * sizeof(T) : 16)

#define __KCC_WIDE_VECTORS(name, T)                                                                                    \
    __KCC_VECTORS(name, T) __KCC_VECTOR4(name##4_16a, T, 16) __KCC_VECTOR4(name##4_32a, T, 32)

__KCC_VECTORS(char, signed char)
__KCC_VECTORS(uchar, unsigned char)
__KCC_VECTORS(short, short)
__KCC_VECTORS(ushort, unsigned short)
__KCC_VECTORS(int, int)
__KCC_VECTORS(uint, unsigned)
__KCC_VECTORS(float, float)
__KCC_WIDE_VECTORS(long, long)
__KCC_WIDE_VECTORS(ulong, unsigned long)
__KCC_WIDE_VECTORS(longlong, long long)
__KCC_WIDE_VECTORS(ulonglong, unsigned long long)
__KCC_WIDE_VECTORS(double, double)

typedef struct dim3 {
    unsigned x, y, z;
#ifdef __cplusplus
    constexpr dim3(unsigned width = 1, unsigned height = 1, unsigned depth = 1) : x(width), y(height), z(depth) {}
    constexpr dim3(uint3 vector) : x(vector.x), y(vector.y), z(vector.z) {}
    constexpr operator uint3() const {
        return uint3{x, y, z};
    }
#endif
} dim3;
