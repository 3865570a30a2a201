/* What threads do together: barriers, fences, votes, shuffles, matches and warp reductions. */

__device__ void __syncthreads() __kcc_operation("barrier");
__device__ int __kcc_barrier_count(bool) __kcc_operation("barrier_count");
__device__ bool __kcc_barrier_all(bool) __kcc_operation("barrier_all");
__device__ bool __kcc_barrier_any(bool) __kcc_operation("barrier_any");
__device__ int __syncthreads_count(int predicate) { return __kcc_barrier_count(predicate); }
__device__ int __syncthreads_and(int predicate) { return __kcc_barrier_all(predicate); }
__device__ int __syncthreads_or(int predicate) { return __kcc_barrier_any(predicate); }
__device__ void __barrier_sync_count(unsigned, unsigned) __kcc_operation("named_barrier.unaligned");
__device__ void __barrier_sync(unsigned number) { __barrier_sync_count(number, 0); }
__device__ void __syncwarp(unsigned = 0xffffffff) __kcc_operation("warp_sync");

__device__ void __threadfence_block() __kcc_operation("fence.sc.cta");
__device__ void __threadfence_cluster() __kcc_operation("fence.sc.cluster");
__device__ void __threadfence() __kcc_operation("fence.sc");
__device__ void __threadfence_system() __kcc_operation("fence.sc.sys");

__device__ unsigned __activemask() __kcc_operation("active_mask");

#define KCC_VOTE(name, OPERATION, RAW, T)                                   \
    __device__ RAW __kcc_##name(bool, unsigned) __kcc_operation(OPERATION); \
    __device__ T __##name##_sync(unsigned mask, int predicate) { return __kcc_##name(predicate, mask); }

KCC_VOTE(all, "vote_all", bool, int)
KCC_VOTE(any, "vote_any", bool, int)
KCC_VOTE(uni, "vote_uniform", bool, int)
KCC_VOTE(ballot, "ballot", unsigned, unsigned)

/* The control word holds the lane bits that name a segment, and the last lane (the first, going up) within one. */
#define KCC_SHUFFLE_WORD(name, OPERATION, LANE, CLAMP, T)                       \
    __device__ T __kcc##name(T, int, int, unsigned) __kcc_operation(OPERATION); \
    __device__ T name(unsigned mask, T value, LANE lane, int width = 32) {      \
        return __kcc##name(value, lane, (32 - width) << 8 | CLAMP, mask);       \
    }

#define KCC_SHUFFLE_AS(name, LANE, T, to, from)                            \
    __device__ T name(unsigned mask, T value, LANE lane, int width = 32) { \
        return from(name(mask, to(value), lane, width));                   \
    }

#define KCC_SHUFFLE(name, OPERATION, LANE, CLAMP)                                                            \
    KCC_SHUFFLE_WORD(name, OPERATION, LANE, CLAMP, int)                                                      \
    KCC_SHUFFLE_WORD(name, OPERATION, LANE, CLAMP, unsigned)                                                 \
    KCC_SHUFFLE_WORD(name, OPERATION, LANE, CLAMP, float)                                                    \
    __device__ unsigned long long name(unsigned mask, unsigned long long value, LANE lane, int width = 32) { \
        unsigned low = name(mask, (unsigned)value, lane, width);                                             \
        return __kcc_pack(low, name(mask, (unsigned)(value >> 32), lane, width));                            \
    }                                                                                                        \
    KCC_SHUFFLE_AS(name, LANE, long, (unsigned long long), )                                                 \
    KCC_SHUFFLE_AS(name, LANE, unsigned long, (unsigned long long), )                                        \
    KCC_SHUFFLE_AS(name, LANE, long long, (unsigned long long), )                                            \
    KCC_SHUFFLE_AS(name, LANE, double, __double_as_longlong, __longlong_as_double)

KCC_SHUFFLE(__shfl_sync, "shuffle_index", int, 31)
KCC_SHUFFLE(__shfl_up_sync, "shuffle_up", unsigned, 0)
KCC_SHUFFLE(__shfl_down_sync, "shuffle_down", unsigned, 31)
KCC_SHUFFLE(__shfl_xor_sync, "shuffle_xor", int, 31)

__device__ unsigned __kcc_match_any(unsigned, unsigned) __kcc_operation("match_any");
__device__ unsigned __kcc_match_any(unsigned long, unsigned) __kcc_operation("match_any");
__device__ unsigned __kcc_match_all(unsigned, unsigned) __kcc_operation("match_all");
__device__ unsigned __kcc_match_all(unsigned long, unsigned) __kcc_operation("match_all");

#define KCC_MATCH(T, bits)                                                                                      \
    __device__ unsigned __match_any_sync(unsigned mask, T value) { return __kcc_match_any(bits(value), mask); } \
    __device__ unsigned __match_all_sync(unsigned mask, T value, int *same) {                                   \
        unsigned lanes = __kcc_match_all(bits(value), mask);                                                    \
        return *same = lanes != 0, lanes;                                                                       \
    }

KCC_MATCH(int, (unsigned))
KCC_MATCH(unsigned, )
KCC_MATCH(long, (unsigned long))
KCC_MATCH(unsigned long, )
KCC_MATCH(long long, (unsigned long))
KCC_MATCH(unsigned long long, (unsigned long))
KCC_MATCH(float, __float_as_uint)
KCC_MATCH(double, (unsigned long)__double_as_longlong)

#define KCC_REDUCE(name, T, OPERATION)                                \
    __device__ T __kcc##name(T, unsigned) __kcc_operation(OPERATION); \
    __device__ T name(unsigned mask, T value) { return __kcc##name(value, mask); }

KCC_REDUCE(__reduce_add_sync, int, "reduce_add")
KCC_REDUCE(__reduce_add_sync, unsigned, "reduce_add")
KCC_REDUCE(__reduce_min_sync, int, "reduce_min_s")
KCC_REDUCE(__reduce_min_sync, unsigned, "reduce_min_u")
KCC_REDUCE(__reduce_max_sync, int, "reduce_max_s")
KCC_REDUCE(__reduce_max_sync, unsigned, "reduce_max_u")
KCC_REDUCE(__reduce_and_sync, unsigned, "reduce_and")
KCC_REDUCE(__reduce_or_sync, unsigned, "reduce_or")
KCC_REDUCE(__reduce_xor_sync, unsigned, "reduce_xor")
