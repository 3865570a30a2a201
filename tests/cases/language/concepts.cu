// C++20: concepts, `auto` parameters, equality and the smaller additions.
// flags: -std=c++20
#include <bit>
#include <concepts>
#include <numbers>
#include "both.h"

template <class T> concept Sized = requires(const T &t) { { t.size() } -> std::convertible_to<int>; typename T::item; };
template <class T> concept Indexed = Sized<T> && requires(T t, int i) { t[i]; requires sizeof(T) > 1; };
template <class T> concept Number = std::integral<T> || std::floating_point<T>;
struct Count { using item = int; BOTH long size() const { return 3; } };
struct List : Count { int v[3]; BOTH int operator[](int i) { return v[i]; } };

template <class T> BOTH int rank(T) { return 0; }
template <Sized T> BOTH int rank(T) { return 1; }
template <class T> requires Indexed<T> BOTH int rank(T) { return 2; }
template <class T> BOTH auto rank(T) -> int requires Number<T> { return 3; }
BOTH int rank(std::signed_integral auto) { return 4; }
BOTH auto sum(const Number auto &...terms) { return (terms + ...); }
template <class... T> requires(std::same_as<T, int> && ...) BOTH int count(T...) { return sizeof...(T); }
BOTH int count(auto...) { return -1; }

template <class T> struct Box {
  static const int kind = 0;
  BOTH int get() const requires(sizeof(T) == 1) { return 1; }
  BOTH int get() const { return 2; }
};
template <std::floating_point T> struct Box<T> { static const int kind = 1; };

struct Key { int id; char name[2]; bool operator==(const Key &) const = default; BOTH bool operator==(int n) const { return id == n; } };
struct Entry : Key { float weight; friend bool operator==(const Entry &, const Entry &) = default; };
struct Small { template <class T> explicit(sizeof(T) > 1) BOTH Small(T) {} };
enum class Side { left, right };

BOTH void probe(long long *rows, int one) {
  NOTE(std::bit_cast<int>(1.f * one)), NOTE(std::countl_zero(5ul * one)), NOTE(std::countr_one(7u * one)), NOTE(std::rotr(3u * one, 1)), NOTE(std::bit_floor(9u * one));
  using enum Side;
  Entry entry = {{one, "a"}, 2};
  int (*next)(int) = [](auto x) { return x + 1; };
  NOTE(entry == Entry{{1, "a"}, 2}), NOTE(entry != Entry{{1, "b"}, 2}), NOTE(1 != Key(one)), NOTE(right), NOTE(next(one));
  NOTE(std::convertible_to<char, Small>), NOTE(std::convertible_to<int, Small>);
  NOTE(rank(rows)), NOTE(rank(Count())), NOTE(rank(List())), NOTE(rank(1.f)), NOTE(rank(one)), NOTE(rank(1u));
  NOTE(sum(one, 2.5, 'a') * 2), NOTE(count(1, 2)), NOTE(count(1, 2.0));
  NOTE(Box<char>().get()), NOTE(Box<int>().get()), NOTE(Box<int>::kind), NOTE(Box<double>::kind);
  Number auto half = std::numbers::pi_v<float> / 2;
  auto twice = []<class T>(T x) requires Number<T> { return 2 * x; };
  NOTE(twice(half) * 1e6), NOTE(std::invocable<decltype(twice), Count>), NOTE(Indexed<Count>), NOTE(requires { one + half; });
}
