// A standard container has a layout on the device, but cannot be made there.
// error: 6 host
#include <vector>

__global__ void kernel() {
  std::vector<int> numbers;
}

int main() { kernel<<<1, 1>>>(); }
