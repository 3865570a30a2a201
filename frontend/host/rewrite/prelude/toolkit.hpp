// cuda_runtime.h shows its C++ overloads only under __CUDACC__, but then includes headers that only nvcc can read. So its
// other parts come first, and the guards of those headers are set by hand.
#define __CUDA_INCLUDE_COMPILER_INTERNAL_HEADERS__
#include <cuda_runtime_api.h>
#include <library_types.h>
#include <channel_descriptor.h>
#include <driver_functions.h>
#include <vector_functions.h>
#include <crt/host_config.h>
#include <utility>

#define __COMMON_FUNCTIONS_H__
#define __DEVICE_FUNCTIONS_H__
#define __DEVICE_LAUNCH_PARAMETERS_H__
#define __CUDACC__
#include <cuda_runtime.h>
#undef __CUDACC__
#undef __DEVICE_LAUNCH_PARAMETERS_H__

#include <device_launch_parameters.h>
#undef __CUDA_INCLUDE_COMPILER_INTERNAL_HEADERS__
