/* bfloat16, for host code. */
#pragma once
#define __CUDA_BF16_H__

#include "cuda_fp16.h"

__KCC_HALF_FORMAT(bfloat16, __nv_bfloat16, __nv_bfloat162, true)

typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;
