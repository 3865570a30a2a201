/* Reductions over a tile or a coalesced group. Every thread gets the result. */

#include <cooperative_groups/scan.h>

namespace cooperative_groups {

/* From sm_80 on, one instruction reduces 32-bit integers under the standard operations. */
template <class T, class Operation>
constexpr bool __reduces_at_once = __CUDA_ARCH__ >= 800 && (__is_same(T, int) || __is_same(T, unsigned)) &&
                                   (__is_same(Operation, plus<T>) || __is_same(Operation, less<T>) ||
                                    __is_same(Operation, greater<T>) || __is_same(Operation, bit_and<T>) ||
                                    __is_same(Operation, bit_or<T>) || __is_same(Operation, bit_xor<T>));

template <class T, class Operation> __device__ T __reduce_at_once(unsigned mask, T value, Operation) {
    if constexpr (__is_same(Operation, plus<T>))
        return __reduce_add_sync(mask, value);
    else if constexpr (__is_same(Operation, less<T>))
        return __reduce_min_sync(mask, value);
    else if constexpr (__is_same(Operation, greater<T>))
        return __reduce_max_sync(mask, value);
    else if constexpr (__is_same(Operation, bit_and<T>))
        return __reduce_and_sync(mask, value);
    else if constexpr (__is_same(Operation, bit_or<T>))
        return __reduce_or_sync(mask, value);
    else
        return __reduce_xor_sync(mask, value);
}

template <unsigned Size, class Parent, class T, class Operation>
__device__ T reduce(const thread_block_tile<Size, Parent> &tile, T value, Operation operation) {
    if constexpr (Size > 32) {
        return tile.__across_warps(reduce(thread_block_tile<32>(0, 1), value, operation), Size / 32, operation);
    } else if constexpr (__reduces_at_once<T, Operation>) {
        return __reduce_at_once(__tile_mask(Size), value, operation);
    } else {
#pragma unroll
        for (unsigned distance = Size / 2; distance; distance /= 2)
            value = operation(value, tile.shfl_xor(value, distance));
        return value;
    }
}

template <class T, class Operation> __device__ T reduce(const coalesced_group &group, T value, Operation operation) {
    if constexpr (__reduces_at_once<T, Operation>)
        return __reduce_at_once(group.__mask, value, operation);
    else
        return __shuffle(group.__mask, inclusive_scan(group, value, operation), 31 - __clz(group.__mask), 32);
}

/* One thread gives the group's result to a cuda::atomic or a cuda::atomic_ref. */

#define KCC_REDUCE_UPDATE(OPERATION, update)                                                                    \
    template <class Group, class Atomic, class T, class U>                                                      \
    __device__ void reduce_update_async(const Group &group, Atomic &&target, T value, OPERATION<U> operation) { \
        U total = reduce(group, U(value), operation);                                                           \
        if (group.thread_rank() == 0) target.update(total, cuda::memory_order_relaxed);                         \
    }

KCC_REDUCE_UPDATE(plus, fetch_add)
KCC_REDUCE_UPDATE(less, fetch_min)
KCC_REDUCE_UPDATE(greater, fetch_max)
KCC_REDUCE_UPDATE(bit_and, fetch_and)
KCC_REDUCE_UPDATE(bit_or, fetch_or)
KCC_REDUCE_UPDATE(bit_xor, fetch_xor)

} // namespace cooperative_groups
