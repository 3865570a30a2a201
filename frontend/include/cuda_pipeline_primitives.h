/* Asynchronous copies from global to shared memory. Before sm_80 they complete at once. */

#define KCC_COPY_ASYNC(cache, size)                                                                                  \
    asm volatile("cp.async" cache ".shared.global [%0], [%1], " #size ", %2;" ::"r"(__kcc_to_shared(to)), "l"(from), \
                 "r"((unsigned)(size - zeros))                                                                       \
                 : "memory")

__device__ void __pipeline_memcpy_async(void *to, const void *from, size_t size, size_t zeros = 0) {
#if __CUDA_ARCH__ >= 800
    if (size == 16)
        KCC_COPY_ASYNC(".cg", 16);
    else if (size == 8)
        KCC_COPY_ASYNC(".ca", 8);
    else
        KCC_COPY_ASYNC(".ca", 4);
#else
    memcpy(to, from, size - zeros);
    memset((char *)to + size - zeros, 0, zeros);
#endif
}

__device__ void __pipeline_commit() {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

#define KCC_WAIT_ASYNC(pending) asm volatile("cp.async.wait_group " #pending ";" ::: "memory")

/* The instruction takes only a constant. Waiting for more copies than asked is harmless. */
__device__ void __pipeline_wait_prior(size_t pending) {
#if __CUDA_ARCH__ >= 800
    if (pending == 0)
        KCC_WAIT_ASYNC(0);
    else if (pending == 1)
        KCC_WAIT_ASYNC(1);
    else if (pending == 2)
        KCC_WAIT_ASYNC(2);
    else if (pending == 3)
        KCC_WAIT_ASYNC(3);
    else
        KCC_WAIT_ASYNC(4);
#endif
}
