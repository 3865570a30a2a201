/* A group's copy between global and shared memory. It completes at once, which the interface allows. */

#include <cooperative_groups.h>

namespace cooperative_groups {

template <class Unit, class Group>
__device__ void __copy_units(const Group &group, void *to, const void *from, size_t size) {
    for (size_t i = group.thread_rank(); i < size / sizeof(Unit); i += group.size())
        ((Unit *)to)[i] = ((const Unit *)from)[i];
}

template <class Group> __device__ void memcpy_async(const Group &group, void *to, const void *from, size_t size) {
    size_t low_bits = (size_t)to | (size_t)from | size;
    if (low_bits % 16 == 0)
        __copy_units<uint4>(group, to, from, size);
    else if (low_bits % 4 == 0)
        __copy_units<unsigned>(group, to, from, size);
    else
        __copy_units<char>(group, to, from, size);
}

template <class Group, class T>
__device__ void memcpy_async(const Group &group, T *to, size_t to_count, const T *from, size_t from_count) {
    memcpy_async(group, to, from, min(to_count, from_count) * sizeof(T));
}

template <class Group> __device__ void wait(const Group &group) { group.sync(); }
template <unsigned Pending, class Group> __device__ void wait_prior(const Group &group) { group.sync(); }

} // namespace cooperative_groups
