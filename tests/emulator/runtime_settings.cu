// What the host asks and sets, and the calls that take a stream. It passes on an H100 too.
// flags: -arch=sm_90
#include "check.h"
#include "fails.h"

__constant__ int table[4] = {1, 2, 3, 4};

__global__ void add(int *cells, int amount) {
  asm volatile("griddepcontrol.wait;" ::: "memory");
  cells[threadIdx.x] += amount;
}

__global__ void take_heap(int *taken, size_t size) { *taken = malloc(size) != NULL; }

static void test_properties() {
  cudaDeviceProp properties;
  int count = 0, device = -1, value = 0;
  CUDA(cudaGetDeviceCount(&count));
  CUDA(cudaGetDevice(&device));
  EQ(device, 0);
  CUDA(cudaGetDeviceProperties(&properties, device));
  EQ(properties.major * 10 + properties.minor, 90);
  EQ(properties.sharedMemPerBlockOptin, 227 << 10);
  EQ(properties.maxGridSize[1], 65535);
  CUDA(cudaDeviceGetAttribute(&value, cudaDevAttrMultiProcessorCount, device));
  EQ(value, properties.multiProcessorCount);
  CUDA(cudaDeviceGetAttribute(&value, cudaDevAttrMaxBlockDimZ, device));
  EQ(value, 64);
  CUDA(cudaRuntimeGetVersion(&value));
  EQ(value, CUDART_VERSION);
  CUDA(cudaChooseDevice(&value, &properties));
  EQ(value, 0);
  CUDA(cudaDeviceCanAccessPeer(&value, device, device));
  EQ(value, 0);
  FAILS(cudaDeviceEnablePeerAccess(count, 0), cudaErrorInvalidDevice);
  FAILS(cudaGetDeviceProperties(&properties, count), cudaErrorInvalidDevice);
  FAILS(cudaDeviceGetAttribute(&value, (cudaDeviceAttr)0, device), cudaErrorInvalidValue);
  FAILS(cudaGetDeviceCount(NULL), cudaErrorInvalidValue);
}

static void test_settings() {
  unsigned flags = 0;
  cudaFuncCache preference;
  CUDA(cudaSetDeviceFlags(cudaDeviceScheduleYield));
  CUDA(cudaGetDeviceFlags(&flags));
  EQ(flags, cudaDeviceScheduleYield | cudaDeviceMapHost);
  CUDA(cudaDeviceSetCacheConfig(cudaFuncCachePreferShared));
  CUDA(cudaDeviceGetCacheConfig(&preference));
  EQ(preference, cudaFuncCachePreferShared);
  CUDA(cudaFuncSetCacheConfig(add, cudaFuncCachePreferL1));
  FAILS(cudaFuncSetCacheConfig(opaque, cudaFuncCachePreferL1), cudaErrorInvalidResourceHandle);

  cudaFuncAttributes attributes;
  FAILS(cudaFuncGetAttributes(&attributes, opaque), cudaErrorInvalidResourceHandle);
  FAILS(cudaFuncSetAttribute(opaque, cudaFuncAttributeMaxDynamicSharedMemorySize, 0), cudaErrorInvalidResourceHandle);
  FAILS(cudaLaunchKernel(opaque, 1, 1, NULL), cudaErrorInvalidResourceHandle);
}

static void test_heap_limit() {
  size_t size = 0;
  int taken[2], *device = ZEROS(int, 2);
  CUDA(cudaDeviceGetLimit(&size, cudaLimitMallocHeapSize));
  EQ(size, 8 << 20);
  CUDA(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 64 << 20));
  take_heap<<<1, 1>>>(device, 32 << 20);
  take_heap<<<1, 1>>>(device + 1, 48 << 20);
  DOWNLOAD(taken, device);
  EQ(taken[0], 1);
  EQ(taken[1], 0);
  FAILS(cudaDeviceGetLimit(&size, (cudaLimit)99), cudaErrorInvalidValue);
}

static void test_mapped_and_managed() {
  int *pinned, *mapped, *managed, *plain = ZEROS(int, 1);
  size_t before, after, total;
  cudaMemLocation device = {cudaMemLocationTypeDevice, 0};
  CUDA(cudaMemGetInfo(&before, &total));
  ZEROS(char, 64 << 20);
  CUDA(cudaMemGetInfo(&after, &total));
  EQ(before - after >= 64 << 20 && before <= total, 1);

  CUDA(cudaHostAlloc(&pinned, 4, cudaHostAllocMapped));
  CUDA(cudaHostGetDevicePointer(&mapped, pinned, 0));
  CUDA(cudaMallocManaged(&managed, 4));
  *pinned = *managed = 1;
  CUDA(cudaMemAdvise(managed, 4, cudaMemAdviseSetPreferredLocation, device));
  CUDA(cudaMemPrefetchAsync(managed, 4, device, 0));
  add<<<1, 1>>>(mapped, 2);
  add<<<1, 1>>>(managed, 3);
  CUDA(cudaDeviceSynchronize());
  EQ(*pinned, 3);
  EQ(*managed, 4);
  FAILS(cudaMemPrefetchAsync(plain, 4, device, 0), cudaErrorInvalidValue);
  FAILS(cudaHostGetDevicePointer(&mapped, &total, 0), cudaErrorInvalidValue);
}

static void count_call(cudaStream_t, cudaError_t status, void *calls) { *(int *)calls += status == cudaSuccess; }

static void test_work_on_a_stream() {
  cudaStream_t stream;
  unsigned flags = 0;
  int priority = -1, calls = 0, nine = 9, from_table[4], got[2][2], *cells, *copy = ZEROS(int, 4);
  CUDA(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, 0));
  CUDA(cudaStreamGetFlags(stream, &flags));
  CUDA(cudaStreamGetPriority(stream, &priority));
  EQ(flags, cudaStreamNonBlocking);
  EQ(priority, 0);

  CUDA(cudaMallocAsync(&cells, sizeof got, stream));
  CUDA(cudaMemsetAsync(cells, 0, sizeof got, stream));
  CUDA(cudaMemset2DAsync(cells, 8, 1, 1, 2, stream));
  add<<<1, 4, 0, stream>>>(cells, 10);
  CUDA(cudaMemcpyPeerAsync(copy, 0, cells, 0, sizeof got, stream));
  CUDA(cudaFreeAsync(cells, stream));
  CUDA(cudaMemcpy2DAsync(got, 8, copy, 8, 8, 2, cudaMemcpyDeviceToHost, stream));
  CUDA(cudaMemcpyToSymbolAsync(table, &nine, 4, 8, cudaMemcpyHostToDevice, stream));
  CUDA(cudaMemcpyFromSymbolAsync(from_table, table, sizeof from_table, 0, cudaMemcpyDeviceToHost, stream));
  CUDA(cudaStreamAddCallback(stream, count_call, &calls, 0));
  CUDA(cudaStreamSynchronize(stream));
  for (int row = 0; row < 2; row++) EQ_AT(row, got[row][0] * 100 + got[row][1], 1110);
  int want[] = {1, 2, 9, 4};
  EQ_ALL(from_table, want);
  EQ(calls, 1);
}

static void test_launch_attributes() {
  int got[3], want[] = {12, 12, 0}, *cells = ZEROS(int, 3);
  cudaLaunchAttribute attribute;
  attribute.id = cudaLaunchAttributeCooperative;
  attribute.val.cooperative = 1;
  cudaLaunchConfig_t configuration = {1, 2};
  CUDA(cudaLaunchKernelEx(&configuration, add, cells, 5.5));
  configuration.attrs = &attribute;
  configuration.numAttrs = 1;
  CUDA(cudaLaunchKernelEx(&configuration, add, cells, (char)7));
  DOWNLOAD(got, cells);
  EQ_ALL(got, want);
  configuration.gridDim = 1 << 20;
  FAILS(cudaLaunchKernelEx(&configuration, add, cells, 1), cudaErrorCooperativeLaunchTooLarge);
}

int main() {
  test_properties();
  test_settings();
  test_heap_limit();
  test_mapped_and_managed();
  test_work_on_a_stream();
  test_launch_attributes();
  return done();
}
