/* Loads and stores with cache hints, and conversions between address spaces. */

#define KCC_LOAD_SCALAR(name, HINT, T, NARROW) __device__ T name(const T *) __kcc_operation("load.global" HINT NARROW);
#define KCC_STORE_SCALAR(name, HINT, T, NARROW) \
    __device__ void name(T *, T) __kcc_operation("store.global" HINT NARROW);

/* A vector V has elements of the PTX type PTX, which travel in registers of type R and constraint C. */
#define KCC_LOAD_VECTOR2(name, HINT, V, PTX, R, C)                                                                  \
    __device__ V name(const V *address) {                                                                           \
        R x, y;                                                                                                     \
        asm volatile("ld.global" HINT ".v2" PTX " {%0, %1}, [%2];" : "=" C(x), "=" C(y) : "l"(address) : "memory"); \
        return make_##V(x, y);                                                                                      \
    }
#define KCC_LOAD_VECTOR4(name, HINT, V, PTX, R, C)                         \
    __device__ V name(const V *address) {                                  \
        R x, y, z, w;                                                      \
        asm volatile("ld.global" HINT ".v4" PTX " {%0, %1, %2, %3}, [%4];" \
                     : "=" C(x), "=" C(y), "=" C(z), "=" C(w)              \
                     : "l"(address)                                        \
                     : "memory");                                          \
        return make_##V(x, y, z, w);                                       \
    }
#define KCC_STORE_VECTOR2(name, HINT, V, PTX, R, C)                                                                  \
    __device__ void name(V *address, V v) {                                                                          \
        asm volatile("st.global" HINT ".v2" PTX " [%0], {%1, %2};" ::"l"(address), C((R)v.x), C((R)v.y) : "memory"); \
    }
#define KCC_STORE_VECTOR4(name, HINT, V, PTX, R, C)                                                              \
    __device__ void name(V *address, V v) {                                                                      \
        asm volatile("st.global" HINT ".v4" PTX " [%0], {%1, %2, %3, %4};" ::"l"(address), C((R)v.x), C((R)v.y), \
                     C((R)v.z), C((R)v.w)                                                                        \
                     : "memory");                                                                                \
    }

#define KCC_HINTED_VECTORS(ACCESS, name, HINT, V, PTX, R, C) \
    ACCESS##_VECTOR2(name, HINT, V##2, PTX, R, C) ACCESS##_VECTOR4(name, HINT, V##4, PTX, R, C)

/* S8 and S16 are the narrowings for signed types. */
#define KCC_HINTED(ACCESS, name, HINT, S8, S16)                                                                     \
    ACCESS##_SCALAR(name, HINT, char, S8) ACCESS##_SCALAR(name, HINT, signed char,                                  \
                                                          S8) ACCESS##_SCALAR(name, HINT, unsigned char, ".u8")     \
        ACCESS##_SCALAR(name, HINT, short, S16) ACCESS##_SCALAR(name, HINT, unsigned short, ".u16")                 \
            ACCESS##_SCALAR(name, HINT, int, "") ACCESS##_SCALAR(name, HINT, unsigned, "")                          \
                ACCESS##_SCALAR(name, HINT, long, "") ACCESS##_SCALAR(name, HINT, unsigned long, "")                \
                    ACCESS##_SCALAR(name, HINT, long long, "") ACCESS##_SCALAR(name, HINT, unsigned long long, "")  \
                        ACCESS##_SCALAR(name, HINT, float, "") ACCESS##_SCALAR(name, HINT, double, "")              \
                            KCC_HINTED_VECTORS(ACCESS, name, HINT, char, ".s8", int,                                \
                                               "r") KCC_HINTED_VECTORS(ACCESS, name, HINT, uchar, ".u8", int, "r")  \
                                KCC_HINTED_VECTORS(ACCESS, name, HINT, short, ".s16", int, "r")                     \
                                    KCC_HINTED_VECTORS(ACCESS, name, HINT, ushort, ".u16", int, "r")                \
                                        KCC_HINTED_VECTORS(ACCESS, name, HINT, int, ".s32", int, "r")               \
                                            KCC_HINTED_VECTORS(ACCESS, name, HINT, uint, ".u32", int, "r")          \
                                                KCC_HINTED_VECTORS(ACCESS, name, HINT, float, ".f32", float, "f")   \
                                                    ACCESS##_VECTOR2(name, HINT, longlong2, ".s64", long, "l")      \
                                                        ACCESS##_VECTOR2(name, HINT, ulonglong2, ".u64", long, "l") \
                                                            ACCESS##_VECTOR2(name, HINT, double2, ".f64", double, "d")

#define KCC_LOAD_HINTS(X, ...)                                                                \
    X(__ldg, ".nc", __VA_ARGS__)                                                              \
    X(__ldca, ".ca", __VA_ARGS__) X(__ldcg, ".cg", __VA_ARGS__) X(__ldcs, ".cs", __VA_ARGS__) \
        X(__ldlu, ".lu", __VA_ARGS__) X(__ldcv, ".cv", __VA_ARGS__)
#define KCC_STORE_HINTS(X, ...)   \
    X(__stwb, ".wb", __VA_ARGS__) \
    X(__stcg, ".cg", __VA_ARGS__) X(__stcs, ".cs", __VA_ARGS__) X(__stwt, ".wt", __VA_ARGS__)

#define KCC_HINT(name, HINT, ACCESS, S8, S16) KCC_HINTED(ACCESS, name, HINT, S8, S16)
KCC_LOAD_HINTS(KCC_HINT, KCC_LOAD, ".s8", ".s16")
KCC_STORE_HINTS(KCC_HINT, KCC_STORE, ".u8", ".u16")

#define KCC_SPACE_TEST(name, SPACE)                                                 \
    __device__ bool __kcc##name(const void *) __kcc_operation("is_in_space" SPACE); \
    __device__ unsigned name(const void *address) { return __kcc##name(address); }

KCC_SPACE_TEST(__isGlobal, ".global")
KCC_SPACE_TEST(__isShared, ".shared")
KCC_SPACE_TEST(__isConstant, ".const")
KCC_SPACE_TEST(__isLocal, ".local")
KCC_SPACE_TEST(__isGridConstant, ".param")

#define KCC_SPACE_CONVERSIONS(name, SPACE)                                                               \
    __device__ unsigned __kcc_to_##name(const void *) __kcc_operation("from_generic" SPACE);             \
    __device__ void *__kcc_from_##name(unsigned) __kcc_operation("to_generic" SPACE);                    \
    __device__ size_t __cvta_generic_to_##name(const void *address) { return __kcc_to_##name(address); } \
    __device__ void *__cvta_##name##_to_generic(size_t address) { return __kcc_from_##name(address); }

KCC_SPACE_CONVERSIONS(shared, ".shared")
KCC_SPACE_CONVERSIONS(constant, ".const")
KCC_SPACE_CONVERSIONS(local, ".local")

__device__ size_t __cvta_generic_to_global(const void *address) { return (size_t)address; }
__device__ void *__cvta_global_to_generic(size_t address) { return (void *)address; }
