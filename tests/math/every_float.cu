// Checks each unary float function on all 2^32 arguments against its double version, which ulps.cu checks against
// MPFR. Arguments with no bound in ulps are left out. It needs a GPU.
#include <stdio.h>

__device__ unsigned long long worst; // the error in the upper half, and its argument in the lower

__device__ unsigned distance(float got, float want) {
    if (got != got || want != want) return got != got && want != want ? 0 : ~0u;
    return signbit(got) != signbit(want) ? ~0u : __usad(__float_as_uint(got), __float_as_uint(want), 0);
}

#define OTHER(...)
#define UNARY(name, float_bound, double_bound, low, high, absolute, ...)                                               \
    __global__ void name##_kernel() {                                                                                  \
        unsigned long long largest = 0;                                                                                \
        for (unsigned i = 0; i < 256; i++) {                                                                           \
            unsigned bits = (blockIdx.x * 256 + i) * 256 + threadIdx.x;                                                \
            float x = __uint_as_float(bits);                                                                           \
            if (absolute) continue;                                                                                    \
            largest = max(largest, (unsigned long long)distance(name##f(x), name((double)x)) << 32 | bits);            \
        }                                                                                                              \
        if (largest >> 32 > worst >> 32) atomicMax(&worst, largest);                                                   \
    }
#include "functions.def"
#undef UNARY

static bool within_bound(const char *name, void (*kernel)(), unsigned bound) {
    unsigned long long result = 0;
    cudaMemcpyToSymbol(worst, &result, sizeof result);
    kernel<<<65536, 256>>>();
    if (cudaError_t error = cudaMemcpyFromSymbol(&result, worst, sizeof result))
        return puts(cudaGetErrorString(error)), false;
    printf("%-16s %llu ulps (bound %u) at 0x%08x\n", name, result >> 32, bound, (unsigned)result);
    return result >> 32 <= bound;
}

int main() {
    bool passed = true;
#define UNARY(name, bound, ...) passed &= within_bound(#name "f", name##_kernel, bound);
#include "functions.def"
    return !passed;
}
