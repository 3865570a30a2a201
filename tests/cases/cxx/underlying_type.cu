// std::underlying_type names an enumeration's base in device code.
#include <type_traits>
#include "check.h"

enum class Level : short { Low = -2 };

__global__ void kernel(long long *rows) {
  EXPECT(sizeof(std::underlying_type_t<Level>), 2);
  EXPECT(static_cast<std::underlying_type<Level>::type>(Level::Low), -2);
  EXPECT_END();
}

int main() {
  long long *rows = ROWS();
  kernel<<<1, 1>>>(rows);
  check_rows(rows);
  return done();
}
