// What only the system's headers declare: C types, and the constexpr parts of the C++ library.
// flags: --expt-relaxed-constexpr
#include <sys/time.h>
#include <unistd.h>
#include <algorithm>
#include <array>
#include <chrono>
#include <complex>
#include <list>
#include <numeric>
#include <optional>
#include <string_view>
#include <tuple>
#include <variant>
#include "../language/both.h"

template <class T> struct Kind { static const int value = 0; };
template <> struct Kind<pid_t> { static const int value = 1; };
struct Shared { std::list<int> names; timeval time; std::complex<float> z; };

BOTH std::tuple<int, double, char> three(int one) { return {one, 2.5, 'c'}; }
BOTH std::optional<int> half(int n) { return n % 2 ? std::nullopt : std::optional<int>(n / 2); }

BOTH void probe(long long *rows, int one) {
  struct timeval time = {3, one};
  NOTE(time.tv_sec + time.tv_usec), NOTE(Kind<int>::value), NOTE(sizeof(Shared)), NOTE(offsetof(Shared, z)), NOTE(ITIMER_PROF);

  auto [a, b, c] = three(one);
  auto joined = std::tuple_cat(std::make_tuple(a), std::make_pair(b, c));
  NOTE(a + b * 2 + c), NOTE(sizeof joined), NOTE(std::get<char>(joined)), NOTE(joined < three(2));
  NOTE(std::apply([](auto... x) { return (x + ...); }, joined)), NOTE(sizeof(std::tuple<std::less<int>, int>));

  NOTE(half(one).has_value()), NOTE(half(8 * one).value()), NOTE(half(3).value_or(-1));
  std::variant<int, float> either = 1.5f * one;
  NOTE(either.index()), NOTE(std::get<float>(either) * 2), NOTE(std::visit([](auto x) { return (int)sizeof x; }, either));

  std::array values{4, one, 9};
  NOTE(values.at(2)), NOTE(*values.rbegin()), NOTE(std::size(values)), NOTE(std::minmax({3, one, 7}).second), NOTE(std::gcd(12, 18 * one));
  std::string_view text = "device code";
  NOTE(text.size()), NOTE(text.substr(7)[one]), NOTE(std::chrono::milliseconds(std::chrono::seconds(2 * one)).count());
  NOTE(std::sqrt(16.f * one) + std::abs(-one) + std::pow(2, 3 * one) + std::isnan(1.0) + std::numeric_limits<short>::max());
}
