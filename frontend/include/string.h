/* Copying and filling memory. */

__device__ void __kcc_copy(void *, const void *, size_t) __kcc_operation("copy");
__device__ void __kcc_fill(void *, int, size_t) __kcc_operation("fill");
__device__ void *memcpy(void *to, const void *from, size_t size) { return __kcc_copy(to, from, size), to; }
__device__ void *memset(void *to, int byte, size_t size) { return __kcc_fill(to, byte & 0xff, size), to; }
