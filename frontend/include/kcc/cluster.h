/* Thread block clusters, which need sm_90. */

#define KCC_CLUSTER_NUMBER(name, special)                \
    __device__ unsigned name() {                         \
        unsigned value;                                  \
        asm("mov.u32 %0, %%" special ";" : "=r"(value)); \
        return value;                                    \
    }
#define KCC_CLUSTER_DIMENSIONS(name, special)  \
    KCC_CLUSTER_NUMBER(name##_x, special ".x") \
    KCC_CLUSTER_NUMBER(name##_y, special ".y") \
    KCC_CLUSTER_NUMBER(name##_z, special ".z") \
    __device__ dim3 name() { return dim3(name##_x(), name##_y(), name##_z()); }

KCC_CLUSTER_NUMBER(__clusterRelativeBlockRank, "cluster_ctarank")
KCC_CLUSTER_NUMBER(__clusterSizeInBlocks, "cluster_nctarank")
KCC_CLUSTER_DIMENSIONS(__clusterDim, "cluster_nctaid")
KCC_CLUSTER_DIMENSIONS(__clusterRelativeBlockIdx, "cluster_ctaid")
KCC_CLUSTER_DIMENSIONS(__clusterGridDimInClusters, "nclusterid")
KCC_CLUSTER_DIMENSIONS(__clusterIdx, "clusterid")

__device__ void __cluster_barrier_arrive() { asm volatile("barrier.cluster.arrive;" ::: "memory"); }
__device__ void __cluster_barrier_arrive_relaxed() { asm volatile("barrier.cluster.arrive.relaxed;" ::: "memory"); }
__device__ void __cluster_barrier_wait() { asm volatile("barrier.cluster.wait;" ::: "memory"); }
__device__ void __threadfence_cluster() { asm volatile("fence.sc.cluster;" ::: "memory"); }

__device__ void *__cluster_map_shared_rank(const void *pointer, unsigned rank) {
    void *mapped;
    asm("mapa.u64 %0, %1, %2;" : "=l"(mapped) : "l"(pointer), "r"(rank));
    return mapped;
}

__device__ unsigned __cluster_query_shared_rank(const void *pointer) {
    unsigned rank;
    asm("getctarank.u64 %0, %1;" : "=r"(rank) : "l"(pointer));
    return rank;
}
