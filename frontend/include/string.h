/* Copying and filling memory. */

__device__ void __kcc_copy(void *, const void *, size_t) __kcc_operation("copy");
__device__ void __kcc_fill(void *, int, size_t) __kcc_operation("fill");
__device__ void *memcpy(void *to, const void *from, size_t size) { return __kcc_copy(to, from, size), to; }
__device__ void *memset(void *to, int byte, size_t size) { return __kcc_fill(to, byte & 0xff, size), to; }

/* The standard library's constexpr functions call these. */
__device__ constexpr size_t __builtin_strlen(const char *text) {
    size_t length = 0;
    while (text[length]) length++;
    return length;
}

template <class A, class B> __device__ constexpr int __builtin_memcmp(const A *a, const B *b, size_t size) {
    for (size_t i = 0; i < size; i++)
        if (int difference = ((const unsigned char *)a)[i] - ((const unsigned char *)b)[i]) return difference;
    return 0;
}

__device__ constexpr void *__builtin_memchr(const char *bytes, int wanted, size_t size) {
    for (size_t i = 0; i < size; i++)
        if (bytes[i] == (char)wanted) return (void *)(bytes + i);
    return nullptr;
}
