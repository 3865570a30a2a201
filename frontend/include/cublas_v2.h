/* What device code sees of cuBLAS: its handle, and the types that its header brings in. */

#include <cuda_bf16.h>

typedef struct cublasContext *cublasHandle_t;
