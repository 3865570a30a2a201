// Constants that a lambda captures keep both their addresses and their values.
#include <type_traits>
#include "both.h"

BOTH const int &same(const int &x) { return x; }
struct Scaled { const int &factor; };
struct Unit {};
BOTH Scaled operator*(Unit, const int &factor) { return {factor}; }
template <int N> struct Number { static constexpr int value = N; };
struct Shape { int rows, columns; };
template <class Three> BOTH int with_tag(Three three) { return [&] { return Number<Three::value>::value + three; }(); }
struct Sizes { template <class T> static constexpr int of = sizeof(T); int low, high; };

BOTH void probe(long long *rows, int one) {
  const int n = 4;
  constexpr Shape shape = {2, 3};
  Unit unit;
  NOTE([&] { return &n; }() == &n);
  NOTE([&] { return &same(n); }() == &n);
  NOTE(&[&] { return unit * n; }().factor == &n);
  NOTE([&] { return [&] { return &n; }(); }() == &n);
  NOTE([&] { return &unit; }() == &unit);
  auto copy = [=] { return &n; };
  NOTE(copy() == copy() && copy() != &n && (const char *)copy() == (const char *)&copy);
  NOTE([&] { int a[n] = {}; return sizeof a + Number<n * 2>::value; }());
  NOTE([=](auto x) { if constexpr (n == 4) return x + Number<n>::value; }(one));
  NOTE([&] { return [=] { return Number<n>::value + n * one; }(); }());
  NOTE([&] { return shape.rows + (&shape)->columns; }());
  constexpr auto twice = [&](int x) { return x * n; };
  NOTE(Number<twice(3)>::value);
  NOTE(with_tag(std::integral_constant<int, 3>()));

  Sizes sizes = {one, 2}, *pointer = &sizes;
  NOTE(sizes.of<double> + pointer->of<char[3]> * 2);
  NOTE(sizes.low < 2 && sizes.high > -1);
  NOTE(sizes.low < sizes.high >> one);
}
