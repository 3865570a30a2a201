/* IEEE half precision, for host code. */
#pragma once
#define __CUDA_FP16_H__

#include "half_format.h"

__KCC_HALF_FORMAT(half, __half, __half2, false)

typedef __half half, nv_half, __nv_half;
typedef __half2 half2, nv_half2, __nv_half2;
