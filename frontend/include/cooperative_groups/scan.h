/* Prefix sums over a tile or a coalesced group, and the operations that they and reductions take. */

#include <cooperative_groups.h>

namespace cooperative_groups {

#define KCC_GROUP_OPERATION(name, expression)                          \
    template <class T> struct name {                                   \
        __device__ T operator()(T a, T b) const { return expression; } \
    };

KCC_GROUP_OPERATION(plus, a + b)
KCC_GROUP_OPERATION(less, b < a ? b : a)
KCC_GROUP_OPERATION(greater, a < b ? b : a)
KCC_GROUP_OPERATION(bit_and, a &b)
KCC_GROUP_OPERATION(bit_or, a | b)
KCC_GROUP_OPERATION(bit_xor, a ^ b)

template <class Group> constexpr bool __spans_warps = false;
template <unsigned Size, class Parent> constexpr bool __spans_warps<thread_block_tile<Size, Parent>> = Size > 32;

template <class Group, class T, class Operation = plus<T>>
__device__ T inclusive_scan(const Group &group, T value, Operation operation = Operation()) {
    if constexpr (__spans_warps<Group>) {
        value = inclusive_scan(thread_block_tile<32>(0, 1), value, operation);
        T earlier = group.__across_warps(value, group.thread_rank() / 32, operation);
        return group.thread_rank() < 32 ? value : operation(value, earlier);
    } else {
        for (unsigned distance = 1; distance < group.size(); distance *= 2) {
            T earlier = group.shfl_up(value, distance);
            if (distance <= group.thread_rank()) value = operation(value, earlier);
        }
        return value;
    }
}

template <class Group, class T, class Operation = plus<T>>
__device__ T exclusive_scan(const Group &group, T value, Operation operation = Operation()) {
    if constexpr (__spans_warps<Group>) {
        value = inclusive_scan(thread_block_tile<32>(0, 1), value, operation);
        T earlier = group.__across_warps(value, group.thread_rank() / 32, operation);
        value = __shuffle_up(~0u, value, 1, 32);
        if (group.thread_rank() >= 32) value = __kcc_lane() ? operation(value, earlier) : earlier;
    } else {
        value = group.shfl_up(inclusive_scan(group, value, operation), 1);
    }
    return group.thread_rank() ? value : T{};
}

} // namespace cooperative_groups
