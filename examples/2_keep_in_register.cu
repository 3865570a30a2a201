// Can a value read from shared memory be kept in a register?
// One shared load must serve all four uses, and `register` must be accepted and honoured.
// ptx-count: 1 ld\.shared
// ptx-count: 4 add\.\S*f32 .*%tmp_0
extern "C" __global__ void spread(float *a, const float *in, int i) {
  __shared__ float sh[256];
  sh[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  register float tmp = sh[i];
  a += 4 * threadIdx.x;
  a[0] += tmp;
  a[1] += tmp;
  a[2] += tmp;
  a[3] += tmp;
}
