// Cache-hinted accesses of every width, scoped, ordered and vector atomics, address spaces and the device heap.
#include "check.h"

struct Data {
  float4 quad;
  double2 pair;
  char4 bytes;
  ushort2 shorts;
  signed char byte;
  long long wide;
};

__global__ void kernel(long long *rows, Data *out, const Data *in) {
  EXPECT(__ldg(&in->byte), -5);
  EXPECT(__ldg(&in->bytes).z, -3);
  EXPECT(__ldg(&in->quad).w, 4);
  EXPECT(__ldca(&in->shorts).y, 65535);
  __stcs(&out->quad, __ldcs(&in->quad));
  __stcg(&out->pair, __ldlu(&in->pair));
  __stwb(&out->bytes, __ldcg(&in->bytes));
  __stwt(&out->wide, __ldcv(&in->wide));
  __stwt(&out->byte, (signed char)-9);
  EXPECT(out->pair.y * 100 + __ldcv(&out->bytes).w * 10 + __ldcg(&out->byte), 551);

  EXPECT(atomicAdd(&out->quad, make_float4(1, 1, 1, 10)).y, 2);
  EXPECT(atomicExch_block(&out->quad.w, 0.5f), 14);
  EXPECT(atomicMin_system(&out->wide, -1ll), 1ll << 40);
  EXPECT(atomicCAS(&out->shorts.y, 0, 7), 0);
  EXPECT(out->wide * 100 + out->shorts.y * 10 + out->shorts.x, -30);

  long long expected = 0;
  __nv_atomic_store_n(&out->wide, -4ll, __NV_ATOMIC_RELEASE, __NV_THREAD_SCOPE_DEVICE);
  EXPECT(__nv_atomic_fetch_sub(&out->pair.x, 0.5, __NV_ATOMIC_ACQ_REL, __NV_THREAD_SCOPE_BLOCK) * 2, 10);
  EXPECT(__nv_atomic_load_n(&out->wide, __NV_ATOMIC_ACQUIRE, __NV_THREAD_SCOPE_SYSTEM), -4);
  EXPECT(__nv_atomic_fetch_max(&out->wide, 3ll, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_DEVICE), -4);
  EXPECT(__nv_atomic_compare_exchange_n(&out->wide, &expected, 9ll, false, __NV_ATOMIC_SEQ_CST, __NV_ATOMIC_RELAXED,
                                        __NV_THREAD_SCOPE_DEVICE), 0);
  EXPECT(expected + out->pair.x * 100, 453);

  __shared__ int shared[2];
  *(int *)__cvta_shared_to_generic(__cvta_generic_to_shared(shared) + 4) = 8;
  EXPECT(shared[1], 8);

  Data *copy = (Data *)malloc(sizeof(Data));
  EXPECT(((Data *)memcpy(copy, in, sizeof(Data)))->wide, 1ll << 40);
  EXPECT(((Data *)memset(copy, 0x1ff, sizeof(Data)))->wide, -1);
  free(copy);
  EXPECT_END();
}

int main() {
  Data in[] = {{{1, 2, 3, 4}, {5, 6}, {-1, -2, -3, -4}, {1, 65535}, -5, 1ll << 40}};
  long long *rows = ROWS();
  kernel<<<1, 1>>>(rows, ZEROS(Data, 1), UPLOAD(Data, in));
  check_rows(rows);
  return done();
}
