// A header whose kernel is rewritten, so its text takes the place of the #include.
#pragma once
#include "late.cuh"

namespace inner {
__device__ int offsets[2] = {100, 200};
__global__ void in_header(int *out, int min) { out[0] = ::min(out[0], min) + offsets[out[0] & 1] + read_late(); }
}  // namespace inner
