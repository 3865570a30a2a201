// What the stubs of kernels and device functions are made of.
#define __NVCC__ 1
#define __KCC__ 1
#define __CUDACC_VER_MAJOR__ (CUDART_VERSION / 1000)
#define __CUDACC_VER_MINOR__ (CUDART_VERSION % 1000 / 10)
#define __CUDACC_VER_BUILD__ 0

#ifdef __clang__
#define __kcc_opaque __attribute__((noinline, optnone, unused))
#else
#define __kcc_opaque __attribute__((noipa, unused))
#endif
#define __kcc_device_only __kcc_opaque __attribute__((error("host code cannot call a __device__ function")))

extern "C" unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block = 1, size_t shared = 0, cudaStream_t stream = 0);
extern "C" cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared, void *stream);

static inline void __kcc_launch_kernel(const void *kernel, const volatile void **arguments) {
    dim3 grid, block;
    size_t shared;
    cudaStream_t stream;
    if (__cudaPopCallConfiguration(&grid, &block, &shared, &stream) == cudaSuccess)
        cudaLaunchKernel(kernel, grid, block, const_cast<void **>(arguments), shared, stream);
}

template <size_t... sizes> struct __kcc_sum { enum { value = 0 }; };
template <size_t size, size_t... rest> struct __kcc_sum<size, rest...> { enum { value = size + __kcc_sum<rest...>::value }; };

// A stub learns its own address from the assembly, where assembly.c puts its label in the place of `self`. The total size
// of the parameters goes along, to be compared with that on the device.
#define __kcc_launch(self, ...) \
    const void *__kcc_kernel; \
    __asm__("movq " #self "_%c1@GOTPCREL(%%rip), %0" : "=r"(__kcc_kernel) : "n"(int(__kcc_sum<__VA_ARGS__>::value))); \
    __kcc_launch_kernel(__kcc_kernel, __kcc_arguments)
