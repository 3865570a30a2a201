/* The driver API's handles that kernels take. */

#include <stdint.h>

typedef unsigned long long CUdeviceptr, CUtexObject, CUsurfObject;
