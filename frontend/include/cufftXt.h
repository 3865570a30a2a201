/* The types of cuFFT's callbacks. */

#include <cufft.h>

#define KCC_CUFFT_CALLBACKS(letter, T)                                                              \
    typedef T (*cufftCallbackLoad##letter)(void *data, size_t offset, void *context, void *shared); \
    typedef void (*cufftCallbackStore##letter)(void *data, size_t offset, T element, void *context, void *shared);

KCC_CUFFT_CALLBACKS(C, cufftComplex)
KCC_CUFFT_CALLBACKS(Z, cufftDoubleComplex)
KCC_CUFFT_CALLBACKS(R, cufftReal)
KCC_CUFFT_CALLBACKS(D, cufftDoubleReal)
