// Of libcu++, <cuda/barrier> gives only the barrier and its copies.
// error: 5 libcu++
#include <cuda/barrier>

__global__ void kernel() { cuda::pipeline<cuda::thread_scope_block> stages; }
