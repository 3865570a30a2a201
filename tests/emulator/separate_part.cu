// The other file of separate.cu.
template <class T> __device__ T counter;

__global__ void count_once(int *out) { *out = ++counter<int>; }
void read_other_counter(int *out) { count_once<<<1, 1>>>(out); }
