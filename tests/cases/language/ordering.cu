// C++20's `<=>`: built in, overloaded, rewritten and defaulted.
// flags: -std=c++20
#include <compare>
#include <type_traits>
#include "both.h"

struct Version { int major; short rest[2]; auto operator<=>(const Version &) const = default; };
struct Build : Version { float time; friend auto operator<=>(const Build &, const Build &) = default; };
struct Loose { int v; BOTH bool operator==(const Loose &) const { return true; } auto operator<=>(const Loose &) const = default; };
struct Exact : Loose { int w; std::weak_ordering operator<=>(const Exact &) const = default; };
struct Tens {
  int v;
  BOTH std::weak_ordering operator<=>(int other) const { return v / 10 <=> other / 10; }
};
struct Sign { int v; BOTH int operator<=>(Sign other) const { return v - other.v; } };
struct Never { int v; BOTH bool operator<(const Never &) const { return false; } auto operator<=>(const Never &) const = default; };
struct Heir : Never { int w; auto operator<=>(const Heir &) const = default; };
struct Wraps { int v; BOTH Wraps(int v) : v(v) {} BOTH friend bool operator!=(Wraps, Wraps) { return true; } BOTH bool operator==(int x) const { return x == v; } };
enum class Level : unsigned char { low = 1, high = 200 };

template <class A, class B> BOTH int relations(const A &a, const B &b) { return (a < b) + 2 * (a <= b) + 4 * (a > b) + 8 * (a >= b); }
#define ORDER(...) [&] { auto o = __VA_ARGS__; return (o < 0) + 2 * (o <= 0) + 4 * (o > 0) + 8 * (o >= 0) + 16 * (o == 0) + 32 * (0 < o) + 64 * (0 >= o) + 128 * (0 != o); }()

BOTH void probe(long long *rows, int one) {
  float nan = __builtin_nanf("") * one;
  NOTE(ORDER(one <=> 2));
  NOTE(ORDER(one << 2 <=> 3));
  NOTE(ORDER(1.0 <=> one));
  NOTE(ORDER(nan <=> 1.f));
  NOTE(ORDER(0 <=> (one <=> 2)));
  NOTE(ORDER(rows + one <=> rows));
  NOTE(ORDER(Level::high <=> (Level)one));
  NOTE(ORDER((__int128)one << 70 <=> 5));
  NOTE(one <=> 2 < 0);
  NOTE((one <=> 1) == std::strong_ordering::equal && (nan <=> 0) == std::partial_ordering::unordered);
  NOTE(std::is_lt(one <=> 3) && (one <=> 0) == std::weak_ordering::greater);
  static_assert(Version{1, {2, 3}} < Version{1, {2, 4}} && Version{1} == Version{1});
  static_assert(std::is_same_v<decltype(Version() <=> Version()), std::strong_ordering>);
  static_assert(std::is_same_v<decltype(Build() <=> Build()), std::partial_ordering>);
  Build builds[] = {{{one, {2, 3}}, 1.f}, {{1, {2, 3}}, nan}, {{1, {1, 9}}, nan}, {{2, {0, 0}}, 0.f}, {{1, {2, 3}}, 2.f}};
  for (const Build &a : builds)
    for (const Build &b : builds) NOTE(relations(a, b) + 16 * (a == b) + 32 * ((Version)a != b));
  NOTE(Loose{one} == Loose{2});
  NOTE(Exact{{one}, 1} == Exact{{one}, 2});
  NOTE(relations(Exact{{one}, 1}, Exact{{one}, 2}));
  NOTE(relations(Tens{15}, 11 * one) + 16 * relations(25 * one, Tens{15}));
  NOTE(ORDER(25 * one <=> Tens{15}));
  NOTE(relations(Never{one}, Never{2}) + 16 * relations(Heir{{one}, 1}, Heir{{one}, 2}));
  NOTE((Wraps(one) != 1) + 2 * (1 != Wraps(one)) + 4 * (Wraps(one) != Wraps(1)));
  NOTE(relations(Sign{one}, Sign{3}));
}
