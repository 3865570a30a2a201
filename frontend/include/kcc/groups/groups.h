/* Cooperative groups: the common base, blocks and grids. Every group is also a thread_group, which remembers its
 * kind; once calls are inlined the kind is a constant, and the dispatch on it disappears. */

__device__ unsigned __kcc_lane() __kcc_operation("lane");
__device__ unsigned __kcc_lanes_below() __kcc_operation("lane_mask_lt");
__device__ unsigned __kcc_load_acquire(const unsigned *) __kcc_operation("load.acquire");
__device__ unsigned __kcc_add_release(unsigned *, unsigned) __kcc_operation("atomic_add.release");

namespace cooperative_groups {

__device__ unsigned __rank_in_block() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }
__device__ unsigned __block_size() { return blockDim.x * blockDim.y * blockDim.z; }
__device__ unsigned long long __block_count() { return (unsigned long long)gridDim.x * (gridDim.y * gridDim.z); }
__device__ unsigned long long __block_rank() {
    return (unsigned long long)(blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
}

/* A cooperative launch passes the address of two words in %envreg1 and %envreg2. The second counts arrivals. */
__device__ unsigned *__grid_workspace() {
    unsigned high, low;
    asm("mov.u32 %0, %%envreg1;" : "=r"(high));
    asm("mov.u32 %0, %%envreg2;" : "=r"(low));
    return (unsigned *)__kcc_pack(low, high);
}

/* The blocks' contributions add up to 2^31, so the last arrival flips the counter's top bit and restores the rest. */
__device__ unsigned __grid_arrive() {
    if (!__grid_workspace()) __trap();
    __barrier_sync(0);
    if (__rank_in_block()) return 0;
    return __kcc_add_release(__grid_workspace() + 1, __block_rank() ? 1 : 0x80000001 - __block_count());
}

__device__ void __grid_wait(unsigned arrival) {
    if (__rank_in_block() == 0)
        while ((int)(__kcc_load_acquire(__grid_workspace() + 1) ^ arrival) >= 0) {
        }
    __barrier_sync(0);
}

/* Tiles of several warps count arrivals in shared memory. Numbered like a heap, all sizes fit in one array. */
__device__ unsigned *__tile_counter(unsigned size) {
    __shared__ unsigned counters[32];
    return counters + (1024 + __rank_in_block()) / size;
}

__device__ void __sync_warps(unsigned size) {
    __syncwarp();
    if (__kcc_lane() == 0) {
        unsigned *counter = __tile_counter(size), warps = size / 32;
        __threadfence_block();
        unsigned last = atomicAdd_block(counter, 1u) | (warps - 1);
        while ((int)(*(volatile unsigned *)counter - last) <= 0) {
        }
        __threadfence_block();
    }
    __syncwarp();
}

/* Where a warp leaves a value for the other warps of its tile. */
template <class T> __device__ T *__warp_slot(unsigned warp) {
    static_assert(sizeof(T) <= 32, "tiles of several warps exchange values of at most 32 bytes");
    __shared__ ulong4 slots[32];
    return (T *)(slots + warp);
}

enum __group_kind { __group_of_lanes, __group_of_warps, __group_of_block, __group_of_grid };

class thread_group {
  public:
    __group_kind __kind;
    unsigned __mask, __size; /* which lanes, if it is a group of lanes, and how many threads, unless it is a grid */

    __device__ thread_group(__group_kind kind, unsigned mask, unsigned size)
        : __kind(kind), __mask(mask), __size(size) {}
    __device__ unsigned long long size() const { return num_threads(); }
    __device__ unsigned long long num_threads() const {
        return __kind == __group_of_grid ? __block_count() * __block_size() : __size;
    }
    __device__ unsigned long long thread_rank() const {
        if (__kind == __group_of_lanes) return __popc(__mask & __kcc_lanes_below());
        if (__kind == __group_of_warps) return __rank_in_block() & (__size - 1);
        return (__kind == __group_of_grid ? __block_rank() * __block_size() : 0) + __rank_in_block();
    }
    __device__ void sync() const {
        if (__kind == __group_of_lanes)
            __syncwarp(__mask);
        else if (__kind == __group_of_block)
            __barrier_sync(0);
        else if (__kind == __group_of_warps)
            __sync_warps(__size);
        else
            __grid_wait(__grid_arrive());
    }
};

class thread_block : public thread_group {
  public:
    struct arrival_token {};

    __device__ thread_block() : thread_group(__group_of_block, 0, __block_size()) {}
    static __device__ void sync() { __barrier_sync(0); }
    __device__ arrival_token barrier_arrive() const { return {}; }
    __device__ void barrier_wait(arrival_token &&) const { sync(); }
    static __device__ unsigned size() { return __block_size(); }
    static __device__ unsigned num_threads() { return __block_size(); }
    static __device__ unsigned thread_rank() { return __rank_in_block(); }
    static __device__ dim3 group_index() { return dim3(blockIdx.x, blockIdx.y, blockIdx.z); }
    static __device__ dim3 thread_index() { return dim3(threadIdx.x, threadIdx.y, threadIdx.z); }
    static __device__ dim3 dim_threads() { return dim3(blockDim.x, blockDim.y, blockDim.z); }
    static __device__ dim3 group_dim() { return dim_threads(); }
};

class grid_group : public thread_group {
  public:
    typedef unsigned arrival_token;

    __device__ grid_group() : thread_group(__group_of_grid, 0, 0) {}
    __device__ bool is_valid() const { return __grid_workspace(); }
    __device__ void sync() const { __grid_wait(__grid_arrive()); }
    __device__ arrival_token barrier_arrive() const { return __grid_arrive(); }
    __device__ void barrier_wait(arrival_token &&arrival) const { __grid_wait(arrival); }
    static __device__ unsigned long long size() { return num_threads(); }
    static __device__ unsigned long long num_threads() { return __block_count() * __block_size(); }
    static __device__ unsigned long long thread_rank() { return __block_rank() * __block_size() + __rank_in_block(); }
    static __device__ unsigned long long num_blocks() { return __block_count(); }
    static __device__ unsigned long long block_rank() { return __block_rank(); }
    static __device__ dim3 block_index() { return thread_block::group_index(); }
    static __device__ dim3 dim_blocks() { return dim3(gridDim.x, gridDim.y, gridDim.z); }
    static __device__ dim3 group_dim() { return dim_blocks(); }
    static __device__ dim3 dim_threads() {
        return dim3(gridDim.x * blockDim.x, gridDim.y * blockDim.y, gridDim.z * blockDim.z);
    }
    static __device__ dim3 thread_index() {
        return dim3(blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
                    blockIdx.z * blockDim.z + threadIdx.z);
    }
};

/* Users may declare this scratch space for large tiles, but kcc's tiles bring their own. */
template <unsigned MaxBlockSize = 1024> struct block_tile_memory {};

__device__ thread_block this_thread_block() { return thread_block(); }
template <unsigned Size> __device__ thread_block this_thread_block(block_tile_memory<Size> &) { return thread_block(); }
__device__ grid_group this_grid() { return grid_group(); }

template <class Group> __device__ void sync(const Group &group) { group.sync(); }
template <class Group> __device__ void synchronize(const Group &group) { group.sync(); }
template <class Group> __device__ unsigned long long thread_rank(const Group &group) { return group.thread_rank(); }
template <class Group> __device__ unsigned long long group_size(const Group &group) { return group.num_threads(); }

template <class Group, class Function, class... Arguments>
__device__ void invoke_one(const Group &group, Function &&function, Arguments &&...arguments) {
    if (group.thread_rank() == 0) function(static_cast<Arguments &&>(arguments)...);
}

template <class Group, class Function, class... Arguments>
__device__ auto invoke_one_broadcast(const Group &group, Function &&function, Arguments &&...arguments) {
    decltype(function(static_cast<Arguments &&>(arguments)...)) result{};
    if (group.thread_rank() == 0) result = function(static_cast<Arguments &&>(arguments)...);
    return group.shfl(result, 0);
}

} // namespace cooperative_groups
