/* The __nv_atomic_* functions, which take a memory order and a scope: a relaxed access between the fences that the
 * order calls for. Orders and scopes are constants, so the tests on them fold. */

enum {
    __NV_ATOMIC_RELAXED,
    __NV_ATOMIC_CONSUME,
    __NV_ATOMIC_ACQUIRE,
    __NV_ATOMIC_RELEASE,
    __NV_ATOMIC_ACQ_REL,
    __NV_ATOMIC_SEQ_CST
};

enum {
    __NV_THREAD_SCOPE_THREAD,
    __NV_THREAD_SCOPE_BLOCK,
    __NV_THREAD_SCOPE_CLUSTER,
    __NV_THREAD_SCOPE_DEVICE,
    __NV_THREAD_SCOPE_SYSTEM
};

#define KCC_ORDER int order, int scope = __NV_THREAD_SCOPE_SYSTEM

/* Calls the form of `name` that covers the scope. */
#define KCC_IN_SCOPE(name, ...)                                      \
    (scope <= __NV_THREAD_SCOPE_BLOCK    ? name##_block(__VA_ARGS__) \
     : scope <= __NV_THREAD_SCOPE_DEVICE ? name(__VA_ARGS__)         \
                                         : name##_system(__VA_ARGS__))

__device__ void __nv_atomic_thread_fence(KCC_ORDER) {
    if (order != __NV_ATOMIC_RELAXED) KCC_IN_SCOPE(__threadfence, );
}

__device__ void __kcc_release(int order, int scope) {
    if (order >= __NV_ATOMIC_RELEASE) __nv_atomic_thread_fence(order, scope);
}

template <class T> __device__ T __kcc_acquire(T result, int order, int scope) {
    if (order != __NV_ATOMIC_RELEASE) __nv_atomic_thread_fence(order, scope);
    return result;
}

/* The types that the plain atomics take in T's place: for its bits, for sums, and for comparisons. */
template <class T> struct __kcc_atomic {
    static_assert(sizeof(T) == 4 || sizeof(T) == 8, "an atomic update takes 4 or 8 bytes");
    typedef std::conditional_t<sizeof(T) == 4, unsigned, unsigned long long> Bits;
    typedef std::conditional_t<__is_floating_point(T), T, Bits> Sum;
    typedef std::conditional_t<std::is_signed_v<T> &&__is_integral(T), std::make_signed_t<Bits>, Sum> Ordered;
};

template <class T> __device__ T __nv_atomic_load_n(const T *address, KCC_ORDER) {
    __kcc_release(order, scope);
    return __kcc_acquire(*(const volatile T *)address, order, scope);
}

template <class T> __device__ void __nv_atomic_store_n(T *address, std::type_identity_t<T> value, KCC_ORDER) {
    __kcc_release(order, scope);
    *(volatile T *)address = value;
}

#define KCC_ORDERED_UPDATE(name, function, AS, operand)                                                              \
    template <class T> __device__ T name(T *address, std::type_identity_t<T> value, KCC_ORDER) {                     \
        typedef typename __kcc_atomic<T>::AS Word;                                                                   \
        __kcc_release(order, scope);                                                                                 \
        Word word = __builtin_bit_cast(Word, value);                                                                 \
        return __kcc_acquire(__builtin_bit_cast(T, KCC_IN_SCOPE(function, (Word *)address, operand)), order, scope); \
    }

#define KCC_ORDERED_UPDATES(fetching, plain, ...)                                                    \
    KCC_ORDERED_UPDATE(fetching, __VA_ARGS__)                                                        \
    template <class T> __device__ void plain(T *address, std::type_identity_t<T> value, KCC_ORDER) { \
        fetching(address, value, order, scope);                                                      \
    }

KCC_ORDERED_UPDATE(__nv_atomic_exchange_n, atomicExch, Bits, word)
KCC_ORDERED_UPDATES(__nv_atomic_fetch_add, __nv_atomic_add, atomicAdd, Sum, word)
KCC_ORDERED_UPDATES(__nv_atomic_fetch_sub, __nv_atomic_sub, atomicAdd, Sum, -word)
KCC_ORDERED_UPDATES(__nv_atomic_fetch_and, __nv_atomic_and, atomicAnd, Bits, word)
KCC_ORDERED_UPDATES(__nv_atomic_fetch_or, __nv_atomic_or, atomicOr, Bits, word)
KCC_ORDERED_UPDATES(__nv_atomic_fetch_xor, __nv_atomic_xor, atomicXor, Bits, word)
KCC_ORDERED_UPDATES(__nv_atomic_fetch_min, __nv_atomic_min, atomicMin, Ordered, word)
KCC_ORDERED_UPDATES(__nv_atomic_fetch_max, __nv_atomic_max, atomicMax, Ordered, word)

template <class T>
__device__ bool __nv_atomic_compare_exchange_n(T *address, T *expected, std::type_identity_t<T> value, bool /* weak */,
                                               int order, int failure_order, int scope = __NV_THREAD_SCOPE_SYSTEM) {
    typedef typename __kcc_atomic<T>::Bits Word;
    Word wanted = __builtin_bit_cast(Word, *expected);
    __kcc_release(order, scope);
    Word seen = KCC_IN_SCOPE(atomicCAS, (Word *)address, wanted, __builtin_bit_cast(Word, value));
    if (seen != wanted) *expected = __builtin_bit_cast(T, seen);
    return __kcc_acquire(seen == wanted, seen == wanted ? order : failure_order, scope);
}
