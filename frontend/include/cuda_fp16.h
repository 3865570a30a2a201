/* IEEE half precision. */

#include "kcc/half/arithmetic.h"
#include "kcc/half/format.h"

#define __CUDA_FP16_H__
#define __CUDA_FP16_TYPES_EXIST__

KCC_HALF_FORMAT(half, __half, __half2)
KCC_HALF_ARITHMETIC(half, __half, __half2, "", 0x3c00, 0)

typedef __half half, nv_half, __nv_half;
typedef __half2 half2, nv_half2, __nv_half2;
typedef __half_raw __nv_half_raw;
typedef __half2_raw __nv_half2_raw;

__device__ unsigned __kcc_round_half_rn(float) __kcc_operation("to_half");
__device__ unsigned __kcc_round_half_rz(float) __kcc_operation("to_half.rz");
__device__ unsigned __kcc_round_half_ru(float) __kcc_operation("to_half.rp");
__device__ unsigned __kcc_round_half_rd(float) __kcc_operation("to_half.rm");
__device__ unsigned __kcc_round_half2(float, float) __kcc_operation("to_half_pair");
__device__ unsigned __kcc_round_double_to_half(double) __kcc_operation("to_half");
__device__ float __kcc_widen_half(unsigned) __kcc_operation("from_half");
__device__ unsigned __kcc_half_fma(unsigned, unsigned, unsigned) __kcc_operation("half_fma");
__device__ unsigned __kcc_half_fma2(unsigned, unsigned, unsigned) __kcc_operation("half_fma.pair");

/* An integer that a float cannot hold is far past the largest half. */
template <class Integer> __device__ float __kcc_half_source(Integer value) { return value; }

__device__ __half __double2half(double x) { return __ushort_as_half(__kcc_round_double_to_half(x)); }

#define CUDART_INF_FP16 __ushort_as_half(0x7c00)
#define CUDART_NAN_FP16 __ushort_as_half(0x7fff)
#define CUDART_MIN_DENORM_FP16 __ushort_as_half(1)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define CUDART_NEG_ZERO_FP16 __ushort_as_half(0x8000)
#define CUDART_ZERO_FP16 __ushort_as_half(0)
#define CUDART_ONE_FP16 __ushort_as_half(0x3c00)
