/* The CUDA runtime's errors: each one's name, number and text. Programs name many that the emulator never returns. */
#pragma once

#define __KCC_ERRORS(X)                                                                                                \
    X(cudaSuccess, 0, "no error")                                                                                      \
    X(cudaErrorInvalidValue, 1, "invalid argument")                                                                    \
    X(cudaErrorMemoryAllocation, 2, "out of memory")                                                                   \
    X(cudaErrorInitializationError, 3, "initialization error")                                                         \
    X(cudaErrorCudartUnloading, 4, "driver shutting down")                                                             \
    X(cudaErrorProfilerDisabled, 5, "the profiler is disabled")                                                        \
    X(cudaErrorInvalidConfiguration, 9, "invalid configuration argument")                                              \
    X(cudaErrorInvalidPitchValue, 12, "invalid pitch argument")                                                        \
    X(cudaErrorInvalidSymbol, 13, "invalid device symbol")                                                             \
    X(cudaErrorInvalidDevicePointer, 17, "invalid device pointer")                                                     \
    X(cudaErrorInvalidTexture, 18, "invalid texture")                                                                  \
    X(cudaErrorInvalidTextureBinding, 19, "invalid texture binding")                                                   \
    X(cudaErrorInvalidChannelDescriptor, 20, "invalid channel descriptor")                                             \
    X(cudaErrorInvalidMemcpyDirection, 21, "invalid copy direction for memcpy")                                        \
    X(cudaErrorInvalidFilterSetting, 26, "invalid filter setting")                                                     \
    X(cudaErrorInvalidNormSetting, 27, "invalid normalization setting")                                                \
    X(cudaErrorInsufficientDriver, 35, "the driver is too old")                                                        \
    X(cudaErrorDuplicateVariableName, 43, "two variables have one name")                                               \
    X(cudaErrorDuplicateTextureName, 44, "two textures have one name")                                                 \
    X(cudaErrorDuplicateSurfaceName, 45, "two surfaces have one name")                                                 \
    X(cudaErrorDevicesUnavailable, 46, "the devices are busy or unavailable")                                          \
    X(cudaErrorIncompatibleDriverContext, 49, "the driver's context does not suit the runtime")                        \
    X(cudaErrorMissingConfiguration, 52, "the launch has no configuration")                                            \
    X(cudaErrorLaunchMaxDepthExceeded, 65, "launches nest too deeply")                                                 \
    X(cudaErrorLaunchFileScopedTex, 66, "a nested launch uses a texture of its file")                                  \
    X(cudaErrorLaunchFileScopedSurf, 67, "a nested launch uses a surface of its file")                                 \
    X(cudaErrorSyncDepthExceeded, 68, "synchronization nests too deeply")                                              \
    X(cudaErrorInvalidDeviceFunction, 98, "invalid device function")                                                   \
    X(cudaErrorNoDevice, 100, "no CUDA-capable device is detected")                                                    \
    X(cudaErrorInvalidDevice, 101, "invalid device ordinal")                                                           \
    X(cudaErrorStartupFailure, 127, "the runtime could not start")                                                     \
    X(cudaErrorInvalidKernelImage, 200, "invalid kernel image")                                                        \
    X(cudaErrorMapBufferObjectFailed, 205, "the buffer could not be mapped")                                           \
    X(cudaErrorUnmapBufferObjectFailed, 206, "the buffer could not be unmapped")                                       \
    X(cudaErrorAlreadyMapped, 208, "the resource is already mapped")                                                   \
    X(cudaErrorNoKernelImageForDevice, 209, "no kernel image for the device")                                          \
    X(cudaErrorECCUncorrectable, 214, "an uncorrectable memory error")                                                 \
    X(cudaErrorUnsupportedLimit, 215, "unsupported limit")                                                             \
    X(cudaErrorDeviceAlreadyInUse, 216, "another thread has the device")                                               \
    X(cudaErrorPeerAccessUnsupported, 217, "peer access is not supported")                                             \
    X(cudaErrorSharedObjectSymbolNotFound, 302, "a shared object lacks a symbol")                                      \
    X(cudaErrorSharedObjectInitFailed, 303, "a shared object could not start")                                         \
    X(cudaErrorOperatingSystem, 304, "a call of the operating system failed")                                          \
    X(cudaErrorInvalidResourceHandle, 400, "invalid resource handle")                                                  \
    X(cudaErrorNotReady, 600, "device not ready")                                                                      \
    X(cudaErrorIllegalAddress, 700, "an illegal memory access was encountered")                                        \
    X(cudaErrorLaunchOutOfResources, 701, "too many resources requested for launch")                                   \
    X(cudaErrorLaunchTimeout, 702, "the launch timed out")                                                             \
    X(cudaErrorPeerAccessAlreadyEnabled, 704, "peer access is already enabled")                                        \
    X(cudaErrorPeerAccessNotEnabled, 705, "peer access is not enabled")                                                \
    X(cudaErrorSetOnActiveProcess, 708, "the device is already in use")                                                \
    X(cudaErrorAssert, 710, "device-side assert triggered")                                                            \
    X(cudaErrorTooManyPeers, 711, "too many peers")                                                                    \
    X(cudaErrorHostMemoryAlreadyRegistered, 712, "the memory is already registered")                                   \
    X(cudaErrorHostMemoryNotRegistered, 713, "the memory is not registered")                                           \
    X(cudaErrorIllegalInstruction, 715, "an illegal instruction was encountered")                                      \
    X(cudaErrorMisalignedAddress, 716, "misaligned address")                                                           \
    X(cudaErrorLaunchFailure, 719, "unspecified launch failure")                                                       \
    X(cudaErrorCooperativeLaunchTooLarge, 720, "too many blocks in cooperative launch")                                \
    X(cudaErrorNotPermitted, 800, "operation not permitted")                                                           \
    X(cudaErrorNotSupported, 801, "operation not supported")                                                           \
    X(cudaErrorUnknown, 999, "unknown error")

#define __KCC_ERROR_CONSTANT(name, value, text) name = value,
typedef enum cudaError { __KCC_ERRORS(__KCC_ERROR_CONSTANT) } cudaError_t;
