/* Atomic operations. S is a scope as a function's name spells it, and SCOPE as an operation's does. */

#define KCC_ATOMIC(name, T, OPERATION) __device__ T name(T *, T) __kcc_operation(OPERATION);

#define KCC_ATOMIC_BITS(S, SCOPE, T)                \
    KCC_ATOMIC(atomicAnd##S, T, "atomic_and" SCOPE) \
    KCC_ATOMIC(atomicOr##S, T, "atomic_or" SCOPE)   \
    KCC_ATOMIC(atomicXor##S, T, "atomic_xor" SCOPE)

#define KCC_ATOMIC_ORDERED(S, SCOPE, T, SIGN)            \
    KCC_ATOMIC_BITS(S, SCOPE, T)                         \
    KCC_ATOMIC(atomicMin##S, T, "atomic_min" SIGN SCOPE) \
    KCC_ATOMIC(atomicMax##S, T, "atomic_max" SIGN SCOPE)

#define KCC_ATOMIC_INTEGER(S, SCOPE, T, SIGN)             \
    KCC_ATOMIC_ORDERED(S, SCOPE, T, SIGN)                 \
    KCC_ATOMIC(atomicAdd##S, T, "atomic_add" SCOPE)       \
    KCC_ATOMIC(atomicExch##S, T, "atomic_exchange" SCOPE) \
    __device__ T atomicCAS##S(T *, T, T) __kcc_operation("atomic_compare_exchange" SCOPE);

#define KCC_ATOMICS(S, SCOPE)                                                                                         \
    KCC_ATOMIC_INTEGER(S, SCOPE, int, "_s")                                                                           \
    KCC_ATOMIC_INTEGER(S, SCOPE, unsigned, "_u")                                                                      \
    KCC_ATOMIC_INTEGER(S, SCOPE, unsigned long long, "_u")                                                            \
    KCC_ATOMIC_ORDERED(S, SCOPE, long long, "_s")                                                                     \
    KCC_ATOMIC(atomicAdd##S, float, "atomic_fadd" SCOPE)                                                              \
    KCC_ATOMIC(atomicAdd##S, double, "atomic_fadd" SCOPE)                                                             \
    KCC_ATOMIC(atomicInc##S, unsigned, "atomic_increment" SCOPE)                                                      \
    KCC_ATOMIC(atomicDec##S, unsigned, "atomic_decrement" SCOPE)                                                      \
    __device__ int atomicSub##S(int *address, int value) { return atomicAdd##S(address, (int)-(unsigned)value); }     \
    __device__ unsigned atomicSub##S(unsigned *address, unsigned value) { return atomicAdd##S(address, -value); }     \
    __device__ float atomicExch##S(float *address, float value) {                                                     \
        return __int_as_float(atomicExch##S((int *)address, __float_as_int(value)));                                  \
    }                                                                                                                 \
    __device__ float2 atomicAdd##S(float2 *address, float2 v) {                                                       \
        float2 old = {atomicAdd##S(&address->x, v.x), atomicAdd##S(&address->y, v.y)};                                \
        return old;                                                                                                   \
    }                                                                                                                 \
    __device__ float4 atomicAdd##S(float4 *address, float4 v) {                                                       \
        float4 old = {atomicAdd##S(&address->x, v.x), atomicAdd##S(&address->y, v.y), atomicAdd##S(&address->z, v.z), \
                      atomicAdd##S(&address->w, v.w)};                                                                \
        return old;                                                                                                   \
    }

KCC_ATOMICS(, "")
KCC_ATOMICS(_block, ".cta")
KCC_ATOMICS(_system, ".sys")

__device__ unsigned short atomicCAS(unsigned short *, unsigned short, unsigned short)
    __kcc_operation("atomic_compare_exchange.u16");
