// Elided copies, what a lambda captures, lookup from templates, bindings, and definitions that add to a declaration.
#include <array>
#include <utility>
#include "both.h"

struct Counted {
  int v, *ends;
  BOTH Counted(int v, int *ends) : v(v), ends(ends) {}
  BOTH Counted(const Counted &other) : v(other.v + 100), ends(other.ends) {}
  BOTH ~Counted() { *ends = *ends * 10 + v % 10; }
};
BOTH Counted always(int early, int *ends) { Counted before(7, ends), c(1, ends), after(8, ends); if (early) return c; c.v++; return (c); }
BOTH Counted sometimes(int early, int *ends) { if (early) return Counted(5, ends); Counted c(1, ends); return c; }

namespace late { struct S {}; BOTH int f(S, long) { return 1; } BOTH int call(int (*g)(S)) { return g(S()); } }
template <class T> BOTH int fixed(T) { late::S s; return f(s, 1); }
template <class T> BOTH int dependent(T t) { return f(t, 1); }
namespace late { BOTH int f(S, int) { return 2; } }
BOTH int callback(late::S) { return 3; }

struct Later { BOTH int add(int a, int b); BOTH int pick(int) { return 1; } BOTH int pick(float) { return 2; } template <class T> BOTH int size() { return sizeof(T); } };
BOTH int Later::add(int a, int b = 40) { return a + b; }
template <class C> BOTH int by_float(C c, int (C::*m)(float)) { return (c.*m)(0); }
struct Bits { unsigned a : 3, b : 5; };

struct Interval { int low, high; template <size_t I> BOTH int get() const { return I ? high - low : low; } };
template <> struct std::tuple_size<Interval> { static constexpr size_t value = 2; };
template <size_t I> struct std::tuple_element<I, Interval> { using type = int; };

template <class T> T twice(T x) { return x + x; }
template <> BOTH int twice(int x) { return 2 * x + 1; }
BOTH constexpr int when() { return __builtin_is_constant_evaluated() ? 1 : 2; }

template <class T, T... Values> struct Sequence {};
template <int... Values> using Numbers = Sequence<int, Values...>;
template <int First, int... Rest> BOTH int head(Numbers<First, Rest...>) { return First * 10 + sizeof...(Rest); }
template <class T = int, T Zero = T()> BOTH T zero() { return Zero; }
constexpr Interval unit = {2, 9};
template <const Interval &Range> BOTH int width() { return Range.high - Range.low; }
template <class T> struct Part { BOTH int id() { return sizeof(T); } BOTH int operator[](Interval i) { return i.high; } };
struct Whole : Part<char>, Part<long> {};
template <class T> struct Range { using value = T; T last; template <class U> BOTH Range(T *, value last, U) : last(last) {} };
BOTH constexpr size_t operator""_length(const char *, size_t length) { return length; }
template <char... Digits> BOTH constexpr int operator""_digits() { return sizeof...(Digits); }

struct Forms {
  int form;
  BOTH Forms(int form = 42) : form(form) {}
  BOTH operator int() { return 3; }
  BOTH operator float() { return 4; }
  template <class T> BOTH operator T *() { return nullptr; }
  BOTH Forms &touched() { return form++, *this; }
  static BOTH int five() { return 5; }
};
struct Stateless { BOTH int get() { return 1; } BOTH int get() const { return 2; } };

BOTH void probe(long long *rows, int one) {
  int ends = 0;
  NOTE(always(one, &ends).v), NOTE(always(0, &ends).v);
  NOTE(ends);
  ends = 0;
  NOTE(sometimes(0, &ends).v);
  NOTE(ends);

  double big[8] = {}, shadowed = 1;
  auto measure = [=] { int shadowed = sizeof big + sizeof(big[0]); decltype(one) x = 2; return shadowed + x; };
  auto both = [=] { int sum = 0; for (int one = 0; one < 3; one++) { sum += one; } return sum + one; };
  NOTE(sizeof measure), NOTE(measure()), NOTE(both()), NOTE(shadowed);
  NOTE(fixed(0)), NOTE(dependent(late::S())), NOTE(call(callback));

  int (Later::*pick)(int) = &Later::pick, (Later::*size)() = &Later::size<short>;
  NOTE(Later().add(2)), NOTE((Later().*pick)(0)), NOTE((Later().*size)()), NOTE(by_float(Later(), &Later::pick)), NOTE(twice(one));

  Bits bits = {1, 2};
  NOTE((one ? bits.a : bits.b) = 13), NOTE((one ? bits.b : bits.a) += 31), NOTE((!one ? bits.a : bits.b)++), NOTE(bits.a * 100 + bits.b);

  const auto [start, length] = Interval{3, 10};
  std::array<int, 2> pair = {4, 5};
  auto &[left, right] = pair;
  auto [first, second] = std::pair<int &, char>(left, 'a');
  first += 10;
  NOTE(start * 100 + length), NOTE(pair[0]), NOTE([=] { return right; }()), NOTE(sizeof(decltype(second)));

  int *const pointer(&left), &reference(*pointer), *none(0);
  Part<short> part;
  NOTE(reference + !none), NOTE(head(Numbers<4, 5, 6>())), NOTE(zero()), NOTE(width<unit>()), NOTE(Whole().Part<long>::id()), NOTE(part[{1, 2}]);
  NOTE(Range(pointer, 2, 'a').last * 2), NOTE("four"_length + 123456_digits);
  auto *made = new auto(one + 1L);
  NOTE(sizeof *made + *made);
  delete made;

  Forms forms = Forms({});
  Stateless stateless;
  int (*five)() = forms.touched().five;
  NOTE(forms.form), NOTE(forms.operator float() + five()), NOTE(!forms.operator char *()), NOTE([=] { return stateless.get(); }());

  constexpr int early = when(), counts = __builtin_popcount(0xf1) + 10 * __builtin_clz(5) + 1000 * __builtin_ctzll(64);
  NOTE(early), NOTE(when() * one), NOTE(counts);
}
