/* The types and constants of the emulator's CUDA runtime. Constants have the values that CUDA gives them. */
#pragma once
#define __DRIVER_TYPES_H__

#include "kcc_errors.h"
#include "vector_types.h"

#include <stddef.h>

/* Host files may share headers with device code. kcc defines these anew in a CUDA file. */
#define __host__
#define __device__
#define __global__
#define __forceinline__ inline __attribute__((always_inline))
#define __align__(alignment) __attribute__((aligned(alignment)))
#define CUDART_CB
#define CUDARTAPI

/* What the toolkit's cuRAND headers expect of the runtime's. */
#define __NV_SILENCE_DEPRECATION_BEGIN
#define __NV_SILENCE_DEPRECATION_END
#if __has_include(<library_types.h>)
#include <library_types.h>
#endif

/* Memory. */

enum cudaMemcpyKind {
    cudaMemcpyHostToHost,
    cudaMemcpyHostToDevice,
    cudaMemcpyDeviceToHost,
    cudaMemcpyDeviceToDevice,
    cudaMemcpyDefault
};
enum cudaMemoryType { cudaMemoryTypeUnregistered, cudaMemoryTypeHost, cudaMemoryTypeDevice, cudaMemoryTypeManaged };
enum cudaMemLocationType { cudaMemLocationTypeInvalid, cudaMemLocationTypeDevice, cudaMemLocationTypeHost };
enum cudaMemoryAdvise {
    cudaMemAdviseSetReadMostly = 1,
    cudaMemAdviseUnsetReadMostly,
    cudaMemAdviseSetPreferredLocation,
    cudaMemAdviseUnsetPreferredLocation,
    cudaMemAdviseSetAccessedBy,
    cudaMemAdviseUnsetAccessedBy
};

#define cudaHostAllocDefault 0
#define cudaHostAllocPortable 1
#define cudaHostAllocMapped 2
#define cudaHostAllocWriteCombined 4
#define cudaHostRegisterDefault 0
#define cudaHostRegisterPortable 1
#define cudaHostRegisterMapped 2
#define cudaMemAttachGlobal 1
#define cudaMemAttachHost 2
#define cudaMemAttachSingle 4
#define cudaCpuDeviceId (-1)
#define cudaInvalidDeviceId (-2)

struct cudaMemLocation {
    enum cudaMemLocationType type;
    int id;
};

struct cudaPointerAttributes {
    enum cudaMemoryType type;
    int device;
    void *devicePointer, *hostPointer;
};

struct cudaExtent {
    size_t width, height, depth;
};

struct cudaPos {
    size_t x, y, z;
};

struct cudaPitchedPtr {
    void *ptr;
    size_t pitch, xsize, ysize;
};

/* The emulator has no arrays or textures, but declarations and CUB's templates name these. */
typedef struct cudaArray *cudaArray_t;
typedef unsigned long long cudaTextureObject_t, cudaSurfaceObject_t;
enum cudaResourceType { cudaResourceTypeLinear = 2 };
enum cudaTextureReadMode { cudaReadModeElementType };

struct cudaChannelFormatDesc {
    int x, y, z, w;
};

struct cudaResourceDesc {
    enum cudaResourceType resType;
    union {
        struct {
            void *devPtr;
            struct cudaChannelFormatDesc desc;
            size_t sizeInBytes;
        } linear;
    } res;
};

struct cudaTextureDesc {
    enum cudaTextureReadMode readMode;
};

struct cudaMemcpy3DParms {
    cudaArray_t srcArray;
    struct cudaPos srcPos;
    struct cudaPitchedPtr srcPtr;
    cudaArray_t dstArray;
    struct cudaPos dstPos;
    struct cudaPitchedPtr dstPtr;
    struct cudaExtent extent;
    enum cudaMemcpyKind kind;
};

/* Streams and events. */

typedef struct CUstream_st *cudaStream_t;
typedef struct CUevent_st *cudaEvent_t;
typedef void (*cudaHostFn_t)(void *data);
typedef void (*cudaStreamCallback_t)(cudaStream_t stream, cudaError_t status, void *data);

#define cudaStreamDefault 0
#define cudaStreamNonBlocking 1
#define cudaStreamLegacy ((cudaStream_t)1)
#define cudaStreamPerThread ((cudaStream_t)2)
#define cudaEventDefault 0
#define cudaEventBlockingSync 1
#define cudaEventDisableTiming 2

/* Kernels. */

enum cudaFuncAttribute {
    cudaFuncAttributeMaxDynamicSharedMemorySize = 8,
    cudaFuncAttributePreferredSharedMemoryCarveout
};
enum cudaFuncCache {
    cudaFuncCachePreferNone,
    cudaFuncCachePreferShared,
    cudaFuncCachePreferL1,
    cudaFuncCachePreferEqual
};
enum cudaSharedCarveout {
    cudaSharedmemCarveoutDefault = -1,
    cudaSharedmemCarveoutMaxL1,
    cudaSharedmemCarveoutMaxShared = 100
};
enum cudaSharedMemConfig {
    cudaSharedMemBankSizeDefault,
    cudaSharedMemBankSizeFourByte,
    cudaSharedMemBankSizeEightByte
};

struct cudaFuncAttributes {
    size_t sharedSizeBytes, constSizeBytes, localSizeBytes;
    int maxThreadsPerBlock, numRegs, ptxVersion, binaryVersion, cacheModeCA;
    int maxDynamicSharedSizeBytes, preferredShmemCarveout;
};

typedef enum cudaLaunchAttributeID {
    cudaLaunchAttributeIgnore,
    cudaLaunchAttributeCooperative = 2,
    cudaLaunchAttributeProgrammaticStreamSerialization = 6,
    cudaLaunchAttributePriority = 8
} cudaLaunchAttributeID;

typedef union cudaLaunchAttributeValue {
    int cooperative, programmaticStreamSerializationAllowed, priority;
} cudaLaunchAttributeValue;

typedef struct cudaLaunchAttribute_st {
    cudaLaunchAttributeID id;
    cudaLaunchAttributeValue val;
} cudaLaunchAttribute;

typedef struct cudaLaunchConfig_st {
    dim3 gridDim, blockDim;
    size_t dynamicSmemBytes;
    cudaStream_t stream;
    cudaLaunchAttribute *attrs;
    unsigned numAttrs;
} cudaLaunchConfig_t;

/* The device. */

enum cudaLimit { cudaLimitStackSize, cudaLimitPrintfFifoSize, cudaLimitMallocHeapSize };
enum cudaComputeMode {
    cudaComputeModeDefault,
    cudaComputeModeExclusive,
    cudaComputeModeProhibited,
    cudaComputeModeExclusiveProcess
};

#define cudaDeviceScheduleAuto 0
#define cudaDeviceScheduleSpin 1
#define cudaDeviceScheduleYield 2
#define cudaDeviceScheduleBlockingSync 4
#define cudaDeviceBlockingSync 4
#define cudaDeviceMapHost 8

/* Each attribute's name and number, and the property that holds it. */
#define __KCC_ATTRIBUTES(X)                                                                                            \
    X(MaxThreadsPerBlock, 1, maxThreadsPerBlock)                                                                       \
    X(MaxBlockDimX, 2, maxThreadsDim[0])                                                                               \
    X(MaxBlockDimY, 3, maxThreadsDim[1])                                                                               \
    X(MaxBlockDimZ, 4, maxThreadsDim[2])                                                                               \
    X(MaxGridDimX, 5, maxGridSize[0])                                                                                  \
    X(MaxGridDimY, 6, maxGridSize[1])                                                                                  \
    X(MaxGridDimZ, 7, maxGridSize[2])                                                                                  \
    X(MaxSharedMemoryPerBlock, 8, sharedMemPerBlock)                                                                   \
    X(TotalConstantMemory, 9, totalConstMem)                                                                           \
    X(WarpSize, 10, warpSize)                                                                                          \
    X(MaxPitch, 11, memPitch)                                                                                          \
    X(MaxRegistersPerBlock, 12, regsPerBlock)                                                                          \
    X(ClockRate, 13, clockRate)                                                                                        \
    X(TextureAlignment, 14, textureAlignment)                                                                          \
    X(GpuOverlap, 15, deviceOverlap)                                                                                   \
    X(MultiProcessorCount, 16, multiProcessorCount)                                                                    \
    X(KernelExecTimeout, 17, kernelExecTimeoutEnabled)                                                                 \
    X(Integrated, 18, integrated)                                                                                      \
    X(CanMapHostMemory, 19, canMapHostMemory)                                                                          \
    X(ComputeMode, 20, computeMode)                                                                                    \
    X(SurfaceAlignment, 30, surfaceAlignment)                                                                          \
    X(ConcurrentKernels, 31, concurrentKernels)                                                                        \
    X(EccEnabled, 32, ECCEnabled)                                                                                      \
    X(PciBusId, 33, pciBusID)                                                                                          \
    X(PciDeviceId, 34, pciDeviceID)                                                                                    \
    X(TccDriver, 35, tccDriver)                                                                                        \
    X(MemoryClockRate, 36, memoryClockRate)                                                                            \
    X(GlobalMemoryBusWidth, 37, memoryBusWidth)                                                                        \
    X(L2CacheSize, 38, l2CacheSize)                                                                                    \
    X(MaxThreadsPerMultiProcessor, 39, maxThreadsPerMultiProcessor)                                                    \
    X(AsyncEngineCount, 40, asyncEngineCount)                                                                          \
    X(UnifiedAddressing, 41, unifiedAddressing)                                                                        \
    X(PciDomainId, 50, pciDomainID)                                                                                    \
    X(ComputeCapabilityMajor, 75, major)                                                                               \
    X(ComputeCapabilityMinor, 76, minor)                                                                               \
    X(StreamPrioritiesSupported, 78, streamPrioritiesSupported)                                                        \
    X(MaxSharedMemoryPerMultiprocessor, 81, sharedMemPerMultiprocessor)                                                \
    X(MaxRegistersPerMultiprocessor, 82, regsPerMultiprocessor)                                                        \
    X(ManagedMemory, 83, managedMemory)                                                                                \
    X(IsMultiGpuBoard, 84, isMultiGpuBoard)                                                                            \
    X(PageableMemoryAccess, 88, pageableMemoryAccess)                                                                  \
    X(ConcurrentManagedAccess, 89, concurrentManagedAccess)                                                            \
    X(ComputePreemptionSupported, 90, computePreemptionSupported)                                                      \
    X(CooperativeLaunch, 95, cooperativeLaunch)                                                                        \
    X(MaxSharedMemoryPerBlockOptin, 97, sharedMemPerBlockOptin)                                                        \
    X(MaxBlocksPerMultiprocessor, 106, maxBlocksPerMultiProcessor)                                                     \
    X(MemoryPoolsSupported, 115, memoryPoolsSupported)

#define __KCC_ATTRIBUTE_CONSTANT(name, value, property) cudaDevAttr##name = value,
enum cudaDeviceAttr { __KCC_ATTRIBUTES(__KCC_ATTRIBUTE_CONSTANT) };

typedef struct CUuuid_st {
    char bytes[16];
} cudaUUID_t;

struct cudaDeviceProp {
    char name[256];
    cudaUUID_t uuid;
    int major, minor, multiProcessorCount, warpSize, clockRate, memoryClockRate, memoryBusWidth, l2CacheSize;
    size_t totalGlobalMem, totalConstMem, memPitch, textureAlignment, surfaceAlignment;
    size_t sharedMemPerBlock, sharedMemPerBlockOptin, sharedMemPerMultiprocessor;
    int regsPerBlock, regsPerMultiprocessor;
    int maxThreadsPerBlock, maxThreadsDim[3], maxGridSize[3], maxThreadsPerMultiProcessor, maxBlocksPerMultiProcessor;
    int maxTexture1D, maxTexture2D[2], maxTexture3D[3], maxTexture1DLayered[2], maxTexture2DLayered[3];
    int deviceOverlap, asyncEngineCount, concurrentKernels, streamPrioritiesSupported, cooperativeLaunch;
    int canMapHostMemory, unifiedAddressing, managedMemory, concurrentManagedAccess, pageableMemoryAccess;
    int memoryPoolsSupported, computePreemptionSupported, kernelExecTimeoutEnabled, computeMode;
    int integrated, isMultiGpuBoard, ECCEnabled, tccDriver, pciBusID, pciDeviceID, pciDomainID;
};
