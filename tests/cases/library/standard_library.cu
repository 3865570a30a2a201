// Type traits, limits and utilities give on the device what libstdc++ gives on the host.
#include <algorithm>
#include <array>
#include <cfloat>
#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <type_traits>
#include <unordered_map>
#include <utility>
#include <vector>
#include "check.h"
using namespace std;
#define R 512

enum Small : unsigned char {};
struct Empty {};
struct Derived : Empty {
  int x;
};

struct Shared {
  char tag;
  string name;
  vector<int> numbers;
  vector<bool> flags;
  unique_ptr<int> owned;
  shared_ptr<int> shared;
  set<int> keys;
  map<int, string> names;
  unordered_map<string, int> indices;
  function<void(int)> callback;
  int count;
};

template <class T> __host__ __device__ void describe(double *&out) {
  *out++ = is_integral_v<T> + 2 * is_floating_point<T>::value + 4 * is_signed_v<T> + 8 * is_unsigned_v<T>;
  *out++ = is_pointer_v<T> + 2 * is_reference_v<T> + 4 * is_const_v<T> + 8 * is_array_v<T> + 16 * is_enum_v<T>;
  *out++ = is_class_v<T> + 2 * is_scalar_v<T> + 4 * is_empty_v<T> + 8 * is_base_of_v<Empty, T>;
  *out++ = is_same_v<decay_t<T>, T> + 2 * is_same_v<decay_t<T>, int *> + 4 * is_convertible_v<T, int>;
}

template <class T> __host__ __device__ void describe_number(double *&out) {
  typedef numeric_limits<T> Limits;
  describe<T>(out);
  *out++ = Limits::min(), *out++ = Limits::max(), *out++ = Limits::lowest(), *out++ = Limits::epsilon();
  *out++ = Limits::infinity(), *out++ = Limits::denorm_min(), *out++ = Limits::digits, *out++ = Limits::digits10;
  *out++ = Limits::max_exponent, *out++ = Limits::is_signed + 2 * Limits::is_integer;
}

template <size_t... I> __host__ __device__ int digits(index_sequence<I...>) {
  int number = 0;
  for (int digit : {(int)I...}) number = number * 10 + digit;
  return number;
}

__host__ __device__ void results(double *out, int seven) {
  describe_number<bool>(out), describe_number<char>(out), describe_number<uint16_t>(out), describe_number<int>(out);
  describe_number<int64_t>(out), describe_number<size_t>(out), describe_number<float>(out);
  describe_number<double>(out);
  describe<const int>(out), describe<int *const>(out), describe<const int &>(out), describe<int[3]>(out);
  describe<Small>(out), describe<Empty>(out), describe<Derived>(out);
  *out++ = is_same_v<make_unsigned_t<long long>, unsigned long long> + 2 * is_same_v<make_signed_t<Small>, signed char>;
  *out++ = sizeof(common_type_t<char, float, long>) * 10 + sizeof(conditional_t<conjunction_v<true_type>, short, int>);
  *out++ = sizeof(Shared);
  *out++ = FLT_MAX, *out++ = DBL_EPSILON, *out++ = UINT64_MAX, *out++ = INT32_MIN, *out++ = M_SQRT1_2;
  *out++ = std::min(seven, 3), *out++ = std::max({1, seven, 4}), *out++ = clamp(seven, 1, 5);
  *out++ = digits(make_index_sequence<5>());
  array<int, 3> numbers = {4, seven, 2};
  *out++ = *min_element(numbers.begin(), numbers.end()) + numbers.size() * numbers[1];
  *out++ = multiplies<int>()(get<1>(numbers), 3) + less<>()(seven, 7.5);
  *out++ = is_trivial_v<Derived> + 2 * is_constructible_v<Small, int> + 4 * alignof(aligned_storage_t<3, 8>);
  *out++ = __builtin_popcount(seven) + 10 * __builtin_ctzll(seven * 64ull << 32) + 1000 * __builtin_clz(seven);
  pair<int, float> both = make_pair(move(seven), 2.5f);
  *out++ = both.first * both.second + (both < make_pair(7, 3.0f));
}

__global__ void kernel(double *out, int seven) { results(out, seven); }

int main() {
  static double got[R], want[R];
  double *out = ZEROS(double, R);
  kernel<<<1, 1>>>(out, 7);
  DOWNLOAD(got, out);
  results(want, 7);
  for (int i = 0; i < R; i++) EQ_AT(i, double_bits(got[i]), double_bits(want[i]));
  return done();
}
