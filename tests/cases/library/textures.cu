// Texels written through surfaces come back through textures: filtered, layered, gathered and in narrow types.
// needs: gpu
#include "check.h"

__global__ void fill(cudaSurfaceObject_t plane, cudaSurfaceObject_t layers, cudaSurfaceObject_t volume) {
  int x = threadIdx.x, y = threadIdx.y, z = threadIdx.z;
  if (z == 0) surf2Dwrite(x + 10.0f * y, plane, x * sizeof(float), y);
  surf2DLayeredwrite(make_char2(-x, y + 10 * z), layers, x * sizeof(char2), y, z);
  surf3Dwrite(make_int4(x, y, z, -1), volume, x * sizeof(int4), y, z);
}

struct Image {
  cudaTextureObject_t texture;
  cudaSurfaceObject_t surface;
};

__global__ void kernel(long long *rows, Image plane, Image layers, Image volume, cudaTextureObject_t linear) {
  EXPECT(tex1Dfetch<short>(linear, 1), -7);
  EXPECT(tex2D<float>(plane.texture, 2.5f, 1.5f), 12);
  EXPECT(tex2D<float>(plane.texture, 2.5f, 2.0f), 17);
  EXPECT(tex2DLod<float>(plane.texture, 1.5f, 3.5f, 0), 31);
  EXPECT(tex2DGrad<float>(plane.texture, 1.5f, 2.5f, make_float2(0, 0), make_float2(0, 0)), 21);
  float4 corners = tex2Dgather<float4>(plane.texture, 1, 1);
  EXPECT(corners.x * 1000000 + corners.y * 10000 + corners.z * 100 + corners.w, 10110100);
  char2 narrow = tex2DLayered<char2>(layers.texture, 3, 1, 2);
  EXPECT(narrow.x * 100 + narrow.y, -279);
  int4 wide;
  tex3D(&wide, volume.texture, 1, 2, 3);
  EXPECT(wide.x * 1000 + wide.y * 100 + wide.z * 10 + wide.w, 1229);
  EXPECT(surf2Dread<float>(plane.surface, 400, 1, cudaBoundaryModeClamp), 13);
  EXPECT(surf2Dread<float>(plane.surface, 400, 1, cudaBoundaryModeZero), 0);
  EXPECT(surf2DLayeredread<char2>(layers.surface, 4, 1, 3).y, 31);
  surf3Dread(&wide, volume.surface, 48, 2, 1);
  EXPECT(wide.x * 100 + wide.y * 10 + wide.z, 321);
  EXPECT_END();
}

template <class T> Image make_image(int depth, unsigned flags, cudaTextureFilterMode filter) {
  cudaChannelFormatDesc format = cudaCreateChannelDesc<T>();
  cudaResourceDesc resource = {cudaResourceTypeArray};
  cudaTextureDesc sampling = {};
  sampling.filterMode = filter;
  Image image;
  CUDA(cudaMalloc3DArray(&resource.res.array.array, &format, make_cudaExtent(4, 4, depth), flags | cudaArraySurfaceLoadStore));
  CUDA(cudaCreateTextureObject(&image.texture, &resource, &sampling, NULL));
  CUDA(cudaCreateSurfaceObject(&image.surface, &resource));
  return image;
}

int main() {
  Image plane = make_image<float>(0, cudaArrayTextureGather, cudaFilterModeLinear);
  Image layers = make_image<char2>(4, cudaArrayLayered, cudaFilterModePoint);
  Image volume = make_image<int4>(4, 0, cudaFilterModePoint);
  short numbers[] = {5, -7, 9};
  cudaResourceDesc resource = {cudaResourceTypeLinear};
  resource.res.linear = {UPLOAD(short, numbers), cudaCreateChannelDesc<short>(), sizeof numbers};
  cudaTextureDesc sampling = {};
  cudaTextureObject_t linear;
  CUDA(cudaCreateTextureObject(&linear, &resource, &sampling, NULL));
  long long *rows = ROWS();
  fill<<<1, dim3(4, 4, 4)>>>(plane.surface, layers.surface, volume.surface);
  kernel<<<1, 1>>>(rows, plane, layers, volume, linear);
  check_rows(rows);
  return done();
}
