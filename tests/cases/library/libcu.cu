// cuda::std and cuda::atomic, on the host and on the device.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuda/atomic>
#include <cuda/std/array>
#include <cuda/std/bit>
#include <cuda/std/complex>
#include <cuda/std/cstdint>
#include <cuda/std/limits>
#include <cuda/std/span>
#include <cuda/std/type_traits>
#include "../check.h"

namespace stl = cuda::std;
typedef stl::complex<float> Complex;
struct Counters { cuda::atomic<int, cuda::thread_scope_device> sum; stl::atomic<float> real; cuda::atomic<bool> seen; unsigned char bytes[4]; long most; };

__global__ void count(Counters *c) {
  c->sum += 2, c->sum--, c->real.fetch_add(0.5f, cuda::memory_order_relaxed);
  namespace cg = cooperative_groups;
  cg::reduce_update_async(cg::tiled_partition<32>(cg::this_thread_block()), c->sum, 100, cg::plus<int>());
  if (!c->seen.exchange(true)) c->sum.fetch_add(1000);
  cuda::atomic_ref<unsigned char>(c->bytes[threadIdx.x % 4]).fetch_add(1);
  cuda::atomic_ref<long, cuda::thread_scope_block>(c->most).fetch_max(threadIdx.x, stl::memory_order_acq_rel);
}

__global__ void table(long long *rows, stl::array<int, 3> values, Complex z) {
  stl::span<int> all = values;
  EXPECT(all.subspan(1).front() + all.size(), 23);
  EXPECT(sizeof(stl::span<int, 3>), 8);
  EXPECT(stl::numeric_limits<stl::int16_t>::max(), 32767);
  EXPECT((stl::is_same_v<stl::remove_cvref_t<const int &>, int>), 1);
  EXPECT(stl::popcount(7u) + 10 * stl::countl_zero((stl::uint8_t)3) + 100 * stl::bit_ceil(5u), 863);
  EXPECT(stl::rotl(0x80000001u, 1), 3);
  EXPECT(stl::bit_cast<int>(1.0f), 0x3f800000);
  EXPECT(alignof(Complex), 8);
  EXPECT(stl::abs(z) + stl::abs(-1), 6);
  EXPECT(z * conj(z) == 25.f, 1);
  z *= Complex(0, 2), z -= 1.f;
  EXPECT(z.real() * 10 + z.imag(), -84);
  EXPECT(lrintf(100 * (z / Complex(1e30f, 1e30f) * 1e30f).imag()), 750);
  EXPECT(lrintf(100 * stl::sqrt(Complex(-4)).imag()), 200);
  EXPECT(lrintf(100 * stl::exp(Complex(0, 3.14159265f)).real()), -100);
  EXPECT(cuda::ceil_div(7, 2), 4);
  EXPECT_END();
}

int main() {
  long long *rows = ROWS();
  table<<<1, 1>>>(rows, {10, 20, 30}, Complex(1, 2) + Complex(2, 2));
  check_rows(rows);
  Counters *counters;
  CUDA(cudaMallocManaged(&counters, sizeof *counters));
  memset((void *)counters, 0, sizeof *counters);
  counters->sum = 5;
  count<<<1, 64>>>(counters);
  CUDA(cudaDeviceSynchronize());
  EQ(++counters->sum, 7470), EQ(counters->real.load(), 32), EQ(counters->bytes[3], 16), EQ(counters->most, 63);
  return done();
}
