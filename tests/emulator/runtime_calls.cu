// The runtime's calls and their errors. It passes on a GPU too, which is how the expected errors are known.
#include <assert.h>
#include "check.h"
#include "fails.h"

#define LAUNCH_FAILS(launch, error) (launch, EQ(cudaGetLastError(), error))

__device__ int total = 5;
__managed__ int managed_count = 3;

__global__ void add(int *cells, int amount) { cells[threadIdx.x] += amount; }
__global__ void __launch_bounds__(64) count() { atomicAdd(&managed_count, total); }
__global__ void insist(int value) { assert(value); }

__global__ void touch_last(int size, int *out) {
  extern __shared__ int dynamic[];
  __shared__ int fixed[4];
  fixed[threadIdx.x] = dynamic[size / 4 - 1] = size;
  __syncthreads();
  *out = dynamic[size / 4 - 1] + fixed[0];
}

__global__ void use_heap(int *out) {
  int *block = (int *)malloc(16);
  block[3] = 7;
  *out = block[3] + !malloc(1 << 30);
  free(block);
}

static void test_memory() {
  int host[4] = {1, 2, 3, 4}, *device = UPLOAD(int, host), *pinned, *managed;
  FAILS(cudaMemcpy(device + 1, host, sizeof host, cudaMemcpyHostToDevice), cudaErrorInvalidValue);
  FAILS(cudaMemcpy(host, device, 4, (cudaMemcpyKind)7), cudaErrorInvalidMemcpyDirection);
  FAILS(cudaMemset(device, 0, sizeof host + 1), cudaErrorInvalidValue);
  FAILS(cudaFree(device + 1), cudaErrorInvalidValue);
  FAILS(cudaMalloc(&pinned, (size_t)1 << 50), cudaErrorMemoryAllocation);
  FAILS(cudaMemcpyToSymbol(host, host, 4), cudaErrorInvalidSymbol);
  FAILS(cudaMemcpyToSymbol(total, host, 8), cudaErrorInvalidValue);
  CUDA(cudaFree(NULL));

  CUDA(cudaMallocHost(&pinned, 4));
  CUDA(cudaMallocManaged(&managed, 4));
  CUDA(cudaHostRegister(host, sizeof host, cudaHostRegisterMapped));
  FAILS(cudaHostRegister(host, sizeof host, 0), cudaErrorHostMemoryAlreadyRegistered);
  *pinned = *managed = 1;
  int *all[] = {pinned, managed, host};
  for (int i = 0; i < 3; i++) add<<<1, 1>>>(all[i], 10 + i);
  CUDA(cudaDeviceSynchronize());
  for (int i = 0; i < 3; i++) EQ_AT(i, *all[i], 11 + i);
  cudaPointerAttributes attributes;
  CUDA(cudaPointerGetAttributes(&attributes, managed));
  EQ(attributes.type, cudaMemoryTypeManaged);
  CUDA(cudaHostUnregister(host));
  CUDA(cudaFreeHost(pinned));
  CUDA(cudaFree(managed));
  FAILS(cudaFree(managed), cudaErrorInvalidValue);

  use_heap<<<1, 1>>>(device);
  DOWNLOAD(host, device);
  EQ(host[0], 8);
}

static void test_pitches() {
  char rows[3][4] = {"abc", "def", "ghi"}, got[2][2], *device;
  size_t pitch;
  CUDA(cudaMallocPitch(&device, &pitch, 4, 3));
  EQ(pitch, 512);
  CUDA(cudaMemcpy2D(device, pitch, rows, 4, 4, 3, cudaMemcpyHostToDevice));
  CUDA(cudaMemset2D(device + 2, pitch, '-', 1, 2));
  CUDA(cudaMemcpy2D(got, 2, device + pitch + 1, pitch, 2, 2, cudaMemcpyDefault));
  EQ(memcmp(got, "e-hi", 4), 0);
  FAILS(cudaMemcpy2D(got, 1, device, pitch, 2, 2, cudaMemcpyDeviceToHost), cudaErrorInvalidPitchValue);
}

static void test_volumes() {
  char got[2][2][3];
  cudaMemcpy3DParms copy = {};
  CUDA(cudaMalloc3D(&copy.srcPtr, make_cudaExtent(4, 3, 3)));
  CUDA(cudaMemset3D(copy.srcPtr, 'a', make_cudaExtent(4, 3, 3)));
  CUDA(cudaMemset3D(copy.srcPtr, 'b', make_cudaExtent(2, 2, 2)));
  copy.srcPos = make_cudaPos(1, 1, 1);
  copy.dstPtr = make_cudaPitchedPtr(got, 3, 3, 2);
  copy.extent = make_cudaExtent(3, 2, 2);
  copy.kind = cudaMemcpyDeviceToHost;
  CUDA(cudaMemcpy3D(&copy));
  EQ(memcmp(got, "baaaaaaaaaaa", sizeof got), 0);
}

static void test_launches() {
  int got[1], *out = ZEROS(int, 1), large = 64 << 10;
  LAUNCH_FAILS((add<<<0, 1>>>(out, 1)), cudaErrorInvalidValue);
  LAUNCH_FAILS((add<<<1, 1025>>>(out, 1)), cudaErrorInvalidValue);
  LAUNCH_FAILS((add<<<dim3(1, 65536), 1>>>(out, 1)), cudaErrorInvalidValue);
  LAUNCH_FAILS((count<<<1, 65>>>()), cudaErrorInvalidValue);
  LAUNCH_FAILS((touch_last<<<1, 1, large>>>(large, out)), cudaErrorInvalidValue);
  CUDA(cudaFuncSetAttribute(touch_last, cudaFuncAttributeMaxDynamicSharedMemorySize, large));
  touch_last<<<1, 1, large>>>(large, out);
  count<<<2, 64>>>();
  DOWNLOAD(got, out);
  EQ(got[0], 2 * large);
  EQ(managed_count, 3 + 128 * 5);

  cudaFuncAttributes attributes;
  CUDA(cudaFuncGetAttributes(&attributes, count));
  EQ(attributes.maxThreadsPerBlock, 64);
  CUDA(cudaOccupancyMaxActiveBlocksPerMultiprocessor(got, touch_last, 128, large));
  EQ(got[0], 3);
}

static void test_streams() {
  cudaStream_t stream;
  cudaEvent_t start, end;
  float milliseconds = -1;
  int seen = 0, *cell = ZEROS(int, 1);
  CUDA(cudaStreamCreate(&stream));
  CUDA(cudaEventCreate(&start));
  CUDA(cudaEventCreate(&end));
  CUDA(cudaEventRecord(start, stream));
  FAILS(cudaEventElapsedTime(&milliseconds, start, end), cudaErrorInvalidResourceHandle);
  add<<<1, 1, 0, stream>>>(cell, 4);
  CUDA(cudaMemcpyAsync(&seen, cell, 4, cudaMemcpyDeviceToHost, stream));
  CUDA(cudaLaunchHostFunc(stream, [](void *data) { *(int *)data *= 3; }, &seen));
  CUDA(cudaEventRecord(end, stream));
  CUDA(cudaEventSynchronize(end));
  CUDA(cudaEventElapsedTime(&milliseconds, start, end));
  EQ(seen, 12);
  EQ(milliseconds > 0, 1);
  CUDA(cudaEventDestroy(start));
  CUDA(cudaStreamDestroy(stream));
}

static void test_reset_and_assertion() {
  int value = 9;
  FAILS(cudaSetDevice(99), cudaErrorInvalidDevice);
  CUDA(cudaMemcpyToSymbol(total, &value, 4));
  CUDA(cudaDeviceReset());
  CUDA(cudaMemcpyFromSymbol(&value, total, 4));
  EQ(value, 5);

  insist<<<1, 1>>>(0);
  EQ(cudaDeviceSynchronize(), cudaErrorAssert);
  EQ(cudaGetLastError(), cudaErrorAssert);
  EQ(cudaGetLastError(), cudaSuccess);
  EQ(cudaMemcpyFromSymbol(&value, total, 4), cudaErrorAssert);
  EQ(strcmp(cudaGetErrorName(cudaErrorAssert), "cudaErrorAssert"), 0);
}

int main() {
  test_memory();
  test_pitches();
  test_volumes();
  test_launches();
  test_streams();
  test_reset_and_assertion();
  if (!check_failures) puts("ok");
  return check_failures != 0;
}
