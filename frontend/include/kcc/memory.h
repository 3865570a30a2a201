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

#define KCC_SCALAR(ACCESS, ...) ACCESS##_SCALAR(__VA_ARGS__)
#define KCC_VECTOR(ACCESS, name, HINT, V, N, ...) ACCESS##_VECTOR##N(name, HINT, V##N, __VA_ARGS__)

/* S8 and S16 are the narrowings for signed types. */
#define KCC_HINTED(name, HINT, ACCESS, S8, S16)                    \
    KCC_SCALAR(ACCESS, name, HINT, float, "")                      \
    KCC_SCALAR(ACCESS, name, HINT, int, "")                        \
    KCC_SCALAR(ACCESS, name, HINT, unsigned, "")                   \
    KCC_SCALAR(ACCESS, name, HINT, double, "")                     \
    KCC_SCALAR(ACCESS, name, HINT, char, S8)                       \
    KCC_SCALAR(ACCESS, name, HINT, signed char, S8)                \
    KCC_SCALAR(ACCESS, name, HINT, unsigned char, ".u8")           \
    KCC_SCALAR(ACCESS, name, HINT, short, S16)                     \
    KCC_SCALAR(ACCESS, name, HINT, unsigned short, ".u16")         \
    KCC_SCALAR(ACCESS, name, HINT, long, "")                       \
    KCC_SCALAR(ACCESS, name, HINT, unsigned long, "")              \
    KCC_SCALAR(ACCESS, name, HINT, long long, "")                  \
    KCC_SCALAR(ACCESS, name, HINT, unsigned long long, "")         \
    KCC_VECTOR(ACCESS, name, HINT, float, 4, ".f32", float, "f")   \
    KCC_VECTOR(ACCESS, name, HINT, float, 2, ".f32", float, "f")   \
    KCC_VECTOR(ACCESS, name, HINT, int, 4, ".s32", int, "r")       \
    KCC_VECTOR(ACCESS, name, HINT, int, 2, ".s32", int, "r")       \
    KCC_VECTOR(ACCESS, name, HINT, uint, 4, ".u32", int, "r")      \
    KCC_VECTOR(ACCESS, name, HINT, uint, 2, ".u32", int, "r")      \
    KCC_VECTOR(ACCESS, name, HINT, char, 4, ".s8", int, "r")       \
    KCC_VECTOR(ACCESS, name, HINT, char, 2, ".s8", int, "r")       \
    KCC_VECTOR(ACCESS, name, HINT, uchar, 4, ".u8", int, "r")      \
    KCC_VECTOR(ACCESS, name, HINT, uchar, 2, ".u8", int, "r")      \
    KCC_VECTOR(ACCESS, name, HINT, short, 4, ".s16", int, "r")     \
    KCC_VECTOR(ACCESS, name, HINT, short, 2, ".s16", int, "r")     \
    KCC_VECTOR(ACCESS, name, HINT, ushort, 4, ".u16", int, "r")    \
    KCC_VECTOR(ACCESS, name, HINT, ushort, 2, ".u16", int, "r")    \
    KCC_VECTOR(ACCESS, name, HINT, double, 2, ".f64", double, "d") \
    KCC_VECTOR(ACCESS, name, HINT, longlong, 2, ".s64", long, "l") \
    KCC_VECTOR(ACCESS, name, HINT, ulonglong, 2, ".u64", long, "l")

#define KCC_LOAD_HINTS(EACH, ...)    \
    EACH(__ldg, ".nc", __VA_ARGS__)  \
    EACH(__ldca, ".ca", __VA_ARGS__) \
    EACH(__ldcg, ".cg", __VA_ARGS__) \
    EACH(__ldcs, ".cs", __VA_ARGS__) \
    EACH(__ldlu, ".lu", __VA_ARGS__) \
    EACH(__ldcv, ".cv", __VA_ARGS__)
#define KCC_STORE_HINTS(EACH, ...)   \
    EACH(__stwb, ".wb", __VA_ARGS__) \
    EACH(__stcg, ".cg", __VA_ARGS__) \
    EACH(__stcs, ".cs", __VA_ARGS__) \
    EACH(__stwt, ".wt", __VA_ARGS__)

KCC_LOAD_HINTS(KCC_HINTED, KCC_LOAD, ".s8", ".s16")
KCC_STORE_HINTS(KCC_HINTED, KCC_STORE, ".u8", ".u16")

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
