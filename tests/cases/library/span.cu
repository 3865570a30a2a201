// A std::span that the host makes is the same span on the device.
// flags: -std=c++20
#include <array>
#include <span>
#include "../check.h"

__device__ int sum(std::span<const int> values) {
  int total = 0;
  for (int value : values) total += value;
  return total;
}

template <class T> __global__ void kernel(long long *rows, std::span<T> all, std::span<T, 2> pair) {
  int local[] = {10, 20, 30};
  std::array two = {5, 6};
  std::span view(local);
  EXPECT(all.size(), 4);
  EXPECT(sum(all), 10);
  EXPECT(sum(all.subspan(1, 2)), 5);
  EXPECT(pair[1] + pair.size_bytes() + sizeof pair, 20);
  EXPECT(view.extent + view.last<1>().front(), 33);
  EXPECT(sum(local) + sum(two) + std::span(two).size(), 73);
  EXPECT((two == std::array{5, 6}) + 2 * (two != std::array{5, 7}), 3);
  EXPECT_END();
}

int main() {
  int values[] = {1, 2, 3, 4}, *device = UPLOAD(int, values);
  long long *rows = ROWS();
  kernel<<<1, 1>>>(rows, std::span<int>(device, 4), std::span<int, 2>(device + 2, 2));
  check_rows(rows);
  return done();
}
