/* The driver API's handles, which reach kernels as parameters or as members of shared structures. */

#include <stdint.h>

typedef unsigned long long CUdeviceptr, CUtexObject, CUsurfObject;
typedef int CUdevice;
typedef struct CUctx_st *CUcontext;
typedef struct CUmod_st *CUmodule;
typedef struct CUfunc_st *CUfunction;
typedef struct CUstream_st *CUstream;
typedef struct CUevent_st *CUevent;
