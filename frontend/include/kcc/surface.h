/* Surface objects. An access moves a texel's bytes, so only the size of its type matters. x counts bytes. */

#include "kcc/texture.h"

enum cudaSurfaceBoundaryMode { cudaBoundaryModeZero, cudaBoundaryModeClamp, cudaBoundaryModeTrap };

/* %0 holds a texel of one or two bytes, %1 to %4 a larger one, and %5 the surface. `place` lists the coordinates. */
#define KCC_SURFACE_READ(instruction, data, place, ...)                                         \
    asm volatile("suld" instruction " " data ", [%5, " place "];"                               \
                 : "=h"(narrow), "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3]) \
                 : "l"(surface), __VA_ARGS__                                                    \
                 : "memory")
#define KCC_SURFACE_WRITE(instruction, data, place, ...)                                                       \
    asm volatile("sust" instruction " [%5, " place "], " data ";" ::"h"(narrow), "r"(words[0]), "r"(words[1]), \
                 "r"(words[2]), "r"(words[3]), "l"(surface), __VA_ARGS__                                       \
                 : "memory")

#define KCC_SURFACE_MODES(ACCESS, instruction, ...) \
    if (mode == cudaBoundaryModeZero)               \
        ACCESS(instruction ".zero", __VA_ARGS__);   \
    else if (mode == cudaBoundaryModeClamp)         \
        ACCESS(instruction ".clamp", __VA_ARGS__);  \
    else                                            \
        ACCESS(instruction ".trap", __VA_ARGS__);

#define KCC_SURFACE_SIZES(ACCESS, geometry, ...)                                            \
    if constexpr (sizeof(T) == 1) {                                                         \
        KCC_SURFACE_MODES(ACCESS, ".b" geometry ".b8", "{%0}", __VA_ARGS__)                 \
    } else if constexpr (sizeof(T) == 2) {                                                  \
        KCC_SURFACE_MODES(ACCESS, ".b" geometry ".b16", "{%0}", __VA_ARGS__)                \
    } else if constexpr (sizeof(T) == 4) {                                                  \
        KCC_SURFACE_MODES(ACCESS, ".b" geometry ".b32", "{%1}", __VA_ARGS__)                \
    } else if constexpr (sizeof(T) == 8) {                                                  \
        KCC_SURFACE_MODES(ACCESS, ".b" geometry ".v2.b32", "{%1, %2}", __VA_ARGS__)         \
    } else {                                                                                \
        static_assert(sizeof(T) == 16, "a surface holds texels of 1, 2, 4, 8 or 16 bytes"); \
        KCC_SURFACE_MODES(ACCESS, ".b" geometry ".v4.b32", "{%1, %2, %3, %4}", __VA_ARGS__) \
    }

#define KCC_BOUNDARY cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap

#define KCC_SURFACE(name, geometry, parameters, arguments, ...)                                                  \
    template <class T> __device__ T name##read(cudaSurfaceObject_t surface, KCC_LIST parameters, KCC_BOUNDARY) { \
        unsigned short narrow;                                                                                   \
        unsigned words[4];                                                                                       \
        T texel;                                                                                                 \
        KCC_SURFACE_SIZES(KCC_SURFACE_READ, geometry, __VA_ARGS__)                                               \
        if constexpr (sizeof(T) < 4)                                                                             \
            memcpy(&texel, &narrow, sizeof(T));                                                                  \
        else                                                                                                     \
            memcpy(&texel, words, sizeof(T));                                                                    \
        return texel;                                                                                            \
    }                                                                                                            \
    template <class T>                                                                                           \
    __device__ void name##read(T *texel, cudaSurfaceObject_t surface, KCC_LIST parameters, KCC_BOUNDARY) {       \
        *texel = name##read<T>(surface, KCC_LIST arguments, mode);                                               \
    }                                                                                                            \
    template <class T>                                                                                           \
    __device__ void name##write(T texel, cudaSurfaceObject_t surface, KCC_LIST parameters, KCC_BOUNDARY) {       \
        unsigned words[4] = {};                                                                                  \
        memcpy(words, &texel, sizeof(T));                                                                        \
        unsigned short narrow = words[0];                                                                        \
        KCC_SURFACE_SIZES(KCC_SURFACE_WRITE, geometry, __VA_ARGS__)                                              \
    }

KCC_SURFACE(surf1D, ".1d", (int x), (x), "{%6}", "r"(x))
KCC_SURFACE(surf2D, ".2d", (int x, int y), (x, y), "{%6, %7}", "r"(x), "r"(y))
KCC_SURFACE(surf3D, ".3d", (int x, int y, int z), (x, y, z), "{%6, %7, %8, %8}", "r"(x), "r"(y), "r"(z))
KCC_SURFACE(surf1DLayered, ".a1d", (int x, int layer), (x, layer), "{%6, %7}", "r"(layer), "r"(x))

#define KCC_LAYERED_SURFACE(name) \
    KCC_SURFACE(name, ".a2d", (int x, int y, int layer), (x, y, layer), "{%6, %7, %8, %8}", "r"(layer), "r"(x), "r"(y))

KCC_LAYERED_SURFACE(surf2DLayered)
KCC_LAYERED_SURFACE(surfCubemap)
KCC_LAYERED_SURFACE(surfCubemapLayered)
