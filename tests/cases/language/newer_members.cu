// What C++20 changes about special members, aggregates and returns.
// flags: -std=c++20
#include <type_traits>
#include "both.h"

template <class T> struct Ending {
  int *mark;
  ~Ending() requires(sizeof(T) == 8) = default;
  BOTH ~Ending() requires(sizeof(T) == 4) { *mark = 1; }
  BOTH ~Ending() { *mark = 2; }
};
template <class T> struct Copied {
  int v;
  BOTH Copied(int v) : v(v) {}
  BOTH Copied(const Copied &other) : v(other.v + 10) {}
  Copied(const Copied &) requires(sizeof(T) > 1) = default;
};
template <class T> struct Chosen {
  int v;
  Chosen() requires(sizeof(T) == 1) = default;
  BOTH Chosen() : v(7) {}
  BOTH operator int() requires(sizeof(T) == 1) { return 4; }
  BOTH operator long() requires(sizeof(T) != 1) { return 5; }
  BOTH static int rank() requires(sizeof(T) == 1);
  BOTH static int rank() requires(sizeof(T) == 4);
  BOTH static int rank() requires(sizeof(T) == 2);
};
template <class U> BOTH int Chosen<U>::rank() requires(sizeof(U) == 1) { return 1; }
template <class U> BOTH int Chosen<U>::rank() requires(sizeof(U) == 4) { return 4; }
template <class U> BOTH int Chosen<U>::rank() requires(sizeof(U) == 2) { return 2; }
template <class T> concept Wide = sizeof(T) > 1;
struct Apart { template <Wide T> BOTH static int f(T); template <class T> BOTH static int f(T); };
template <Wide T> BOTH int Apart::f(T) { return 1; }
template <class T> BOTH int Apart::f(T) { return 2; }
template <class T> BOTH int choices() {
  int (*rank)() = &Chosen<T>::rank;
  long converted = Chosen<T>();
  return Chosen<T>().v + 10 * converted + 100 * rank() + 1000 * Chosen<T>::rank() + 10000 * Apart::f(T());
}
struct Moved {
  int v;
  BOTH Moved(int v) : v(v) {}
  BOTH Moved(const Moved &other) : v(other.v + 10) {}
  BOTH Moved(Moved &&other) : v(other.v + 100) {}
};
BOTH Moved passed_on(Moved &&moved) { return moved; }
BOTH Moved copied_out(Moved &kept) { return kept; }
struct Defaulted { int a, b; Defaulted() = default; };
struct Inner { int a, b; };
struct Outer { Inner inner; int c; };
struct Nothing {};
struct Something : Nothing { int v; };
struct Overlaid : Inner, Nothing {};
BOTH constexpr Nothing nothing() { return {}; }
struct Pair { BOTH Pair(int, int) {} };
BOTH int takes(Defaulted) { return 1; }
BOTH int takes(Pair) { return 2; }
BOTH constexpr int when() { return std::is_constant_evaluated() ? 1 : 2; }

struct Base { int v = 0; BOTH virtual Base &operator=(const Base &other) { v = other.v + 1; return *this; } };
struct Heir : Base { int w = 0; BOTH Base &operator=(const Base &) override { w = 99; return *this; } };

template <class T> BOTH int ends() { int mark = 0; { Ending<T> ending{&mark}; } return mark + 10 * std::is_trivially_destructible_v<Ending<T>>; }
template <class T> BOTH int copies() { Copied<T> first(1), second = first; return second.v + 100 * std::is_trivially_copyable_v<Copied<T>>; }

BOTH void probe(long long *rows, int one) {
  NOTE(ends<char>()); NOTE(ends<int>()); NOTE(ends<double>());
  NOTE(copies<char>()); NOTE(copies<int>());
  NOTE(choices<char>()); NOTE(choices<short>()); NOTE(choices<int>());
  Moved kept(one);
  NOTE(passed_on(Moved(one)).v); NOTE(copied_out(kept).v);
  NOTE(takes({1, 2}));
  const int early = when();
  NOTE(early + 10 * (when() + one));
  int three[3](one, 2);
  NOTE(three[0] + 10 * three[1] + 100 * three[2]);
  NOTE(std::is_constructible_v<Outer, int, int> + 2 * std::is_constructible_v<Outer, Inner, double>);
  int effects = 0;
  Something something{(effects++, Nothing{}), 7};
  NOTE(effects + something.v);
  Overlaid plain{{one, 2}, {}}, chosen{{one, 2}, one ? nothing() : Nothing()};
  constexpr Overlaid fixed{{3, 4}, Nothing{}};
  NOTE(plain.a + 10 * chosen.a + 100 * fixed.a);
  NOTE(u8"\xff"[0]);
  Heir to, from;
  from.v = 4;
  to = from;
  NOTE(to.v + 1000 * to.w);
}
