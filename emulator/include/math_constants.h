/* CUDA's names for common numbers. This header serves device code too. */
#pragma once

#define CUDART_INF __builtin_huge_val()
#define CUDART_NAN __builtin_nan("")
#define CUDART_ZERO 0.0
#define CUDART_ONE 1.0
#define CUDART_PI 3.14159265358979323846
#define CUDART_PIO2 (CUDART_PI / 2)
#define CUDART_PIO4 (CUDART_PI / 4)
#define CUDART_SQRT_TWO 1.41421356237309504880
#define CUDART_SQRT_HALF (CUDART_SQRT_TWO / 2)
#define CUDART_L2E 1.44269504088896340736
#define CUDART_LN2 0.69314718055994530942

#define CUDART_INF_F __builtin_huge_valf()
#define CUDART_NAN_F __builtin_nanf("")
#define CUDART_MAX_NORMAL_F 0x1.fffffep127f
#define CUDART_ZERO_F 0.0f
#define CUDART_ONE_F 1.0f
#define CUDART_PI_F ((float)CUDART_PI)
#define CUDART_PIO2_F ((float)CUDART_PIO2)
#define CUDART_PIO4_F ((float)CUDART_PIO4)
#define CUDART_SQRT_TWO_F ((float)CUDART_SQRT_TWO)
#define CUDART_SQRT_HALF_F ((float)CUDART_SQRT_HALF)
#define CUDART_L2E_F ((float)CUDART_L2E)
#define CUDART_LN2_F ((float)CUDART_LN2)
