/* A cluster of blocks, and the shared memory that they can reach in one another. */

namespace cooperative_groups {

struct cluster_group {
    struct arrival_token {};

    static __device__ arrival_token barrier_arrive() { return __cluster_barrier_arrive(), arrival_token(); }
    static __device__ void barrier_wait(arrival_token && = {}) { __cluster_barrier_wait(); }
    static __device__ void sync() { barrier_wait(barrier_arrive()); }
    static __device__ unsigned block_rank() { return __clusterRelativeBlockRank(); }
    static __device__ unsigned num_blocks() { return __clusterSizeInBlocks(); }
    static __device__ unsigned thread_rank() { return block_rank() * __block_size() + __rank_in_block(); }
    static __device__ unsigned num_threads() { return num_blocks() * __block_size(); }
    static __device__ unsigned size() { return num_threads(); }
    static __device__ dim3 block_index() { return __clusterRelativeBlockIdx(); }
    static __device__ dim3 dim_blocks() { return __clusterDim(); }
    static __device__ dim3 dim_threads() {
        return dim3(dim_blocks().x * blockDim.x, dim_blocks().y * blockDim.y, dim_blocks().z * blockDim.z);
    }
    static __device__ unsigned query_shared_rank(const void *pointer) { return __cluster_query_shared_rank(pointer); }
    template <class T> static __device__ T *map_shared_rank(T *pointer, int rank) {
        return (T *)__cluster_map_shared_rank((const void *)pointer, rank);
    }
};

__device__ cluster_group this_cluster() { return {}; }

} // namespace cooperative_groups
