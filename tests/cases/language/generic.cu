// Deduction, specialization, packs, substitution failure, lambdas and constant evaluation.
// flags: -std=c++20
#include <type_traits>
#include <utility>
#include "both.h"

template <class T, int N = 2> struct Vec;
template <class E, int M> struct Vec {
  E v[M];
  static constexpr int size = M;
  struct Inner { BOTH int get() const; };
  BOTH E sum() const;
  template <class U> BOTH Vec<U, M> as() const;
  template <class U> BOTH explicit operator Vec<U, 1>() const { return {{U(v[0])}}; }
  friend BOTH Vec operator-(Vec a) { for (E &e : a.v) e = -e; return a; }
};
template <class T, int N> BOTH T Vec<T, N>::sum() const { T s{}; for (auto e : v) s += e; return s; }
template <> BOTH char Vec<char, 2>::sum() const { return 'c'; }
template <class T, int N> BOTH int Vec<T, N>::Inner::get() const { return size; }
template <class T, int N> template <class U> BOTH Vec<U, N> Vec<T, N>::as() const {
  Vec<U, N> r;
  for (int i = 0; i < N; i++) r.v[i] = static_cast<U>(v[i]);
  return r;
}
template <class T, int N> BOTH auto operator*(const Vec<T, N> &a, typename std::common_type<T>::type k) -> Vec<T, N> { return {{a.v[0] * k, a.v[1] * k}}; }
template <class T> using Two = Vec<T, 2>;
template <class T> struct Derived : Two<T> { BOTH T first() { return this->v[0] + Two<T>::size; } };
template <template <class, int> class C, class T, int N> BOTH int length(const C<T, N> &) { return N; }

template <class T, typename std::enable_if<std::is_integral<T>::value, int>::type = 0> BOTH int kind(T) { return 1; }
template <class T, std::enable_if_t<std::is_floating_point_v<T>> * = nullptr> BOTH int kind(T) { return 2; }
template <class T> BOTH auto kind(const T &t) -> decltype(t.sum(), 0) { return 3; }
template <class T, class = void> struct HasSize : std::false_type {};
template <class T> struct HasSize<T, std::void_t<decltype(T::size)>> : std::true_type {};
template <class T> BOTH int probed(typename T::Inner *) { return 1; }
template <class T> BOTH int probed(...) { return 2; }
template <class T> BOTH int is_set(const T *p) { return p != nullptr; }
template <class T, int N = 1> BOTH int special() { return 1; }
template <> BOTH int special<int>() { return 2; }
template <class T> BOTH int later(T, int = 4);
template <class T> BOTH int category(T &&) { return std::is_lvalue_reference<T>::value + 2 * std::is_const<std::remove_reference_t<T>>::value; }
template <class T> BOTH int order(T &) { return 1; }
template <class T> BOTH int order(const T &) { return 2; }
template <class T> BOTH int order(T *const &, int = 0) { return 3; }

template <class... Ts> struct Tuple {};
template <class T, class... Rest> struct Tuple<T, Rest...> : Tuple<Rest...> {
  T head;
  BOTH Tuple(T h, Rest... rest) : Tuple<Rest...>(rest...), head(h) {}
};
template <int I, class T, class... Rest> BOTH decltype(auto) get(Tuple<T, Rest...> &t) {
  if constexpr (I == 0) return static_cast<T &>(t.head);
  else return get<I - 1>(static_cast<Tuple<Rest...> &>(t));
}
BOTH int total() { return 0; }
template <class T, class... Ts> BOTH int total(T t, Ts &&...rest) { return t + 10 * total(std::forward<Ts>(rest)...); }
template <class F, class T, size_t... I> BOTH int spread(F f, T &t, std::index_sequence<I...>) { return f(get<I>(t)...); }
template <int... N> BOTH int folds() { int a[] = {0, (N * 2)...}; return (N - ...) * 100 + (20 - ... - N) + a[sizeof...(N)] + (... && N); }
template <class... Ts> BOTH int nested(Ts... v) { return total((total(v...) % 7 + v)...) + (HasSize<Ts>::value + ... + 0); }
template <class T> constexpr T Pi = T(3.14159);
template <> constexpr char Pi<char> = 'p';
template <int (*F)(int), auto K> BOTH int apply() { return F(K); }
BOTH int negate(int x) { return -x; }
BOTH float negate(float x) { return x; }
inline short on_host(int) { return 0; }
template <class D> struct Counted { BOTH int twice() { return 2 * static_cast<D *>(this)->value(); } };
struct Seven : Counted<Seven> { BOTH int value() { return 7; } };
template <class... F> struct Overloaded : F... { using F::operator()...; };
struct OnInt { BOTH int operator()(int) { return 1; } };
struct OnRest { BOTH int operator()(...) { return 2; } };
BOTH int shadowed() { return 1; }
struct Shadows { BOTH int shadowed() { return 2; } };
template <class B> struct Looks : B { BOTH int get() { return shadowed() * 10 + this->shadowed(); } };
BOTH int early(double) { return 1; }
BOTH int before() { return early(1); }
BOTH int early(int) { return 2; }

struct Primes { int v[5]; const char *name; };
BOTH constexpr Primes primes() {
  Primes p{{}, "primes"};
  for (int n = 2, found = 0; found < 5; ++n) {
    bool is = true;
    for (const int *q = p.v; q != p.v + found; q++) switch (n % *q) { case 0: is = false; break; default: continue; }
    if (is) p.v[found++] = n;
  }
  return p;
}
BOTH constexpr long long fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

BOTH void probe(long long *rows, int one) {
  Vec<float> v = {{1.5f, 2.f * one}};
  NOTE(v.as<int>().sum()), NOTE((-v * 2).sum()), NOTE(v.as<char>().sum()), NOTE(Vec<int, 3>::Inner().get()), NOTE(static_cast<Vec<int, 1>>(v).v[0]);
  Derived<short> d{};
  NOTE(d.first()), NOTE(length(v)), NOTE(kind(one) * 100 + kind(1.) * 10 + kind(v)), NOTE(HasSize<int>{} + 2 * HasSize<Two<int>>{}), NOTE(later('a'));
  NOTE(probed<Two<int>>(0) * 100 + probed<int>(0) * 10 + is_set<float>(nullptr));
  decltype(auto) copy = one;
  decltype(auto) alias = (copy);
  NOTE(special<int>() * 10 + special<int, 2>()), NOTE(++alias), NOTE(copy * 10 + one);
  const int fixed = one;
  int *pointer = &one;
  NOTE(category(one) * 100 + category(fixed) * 10 + category(1)), NOTE(order(one) * 100 + order(fixed) * 10 + order(+pointer));
  Tuple<int, char, double> t(one, 2, 3.5);
  get<1>(t) += 3;
  NOTE(spread([](auto... a) { return total(a...); }, t, std::make_index_sequence<3>{})), NOTE(sizeof t), NOTE(folds<9, 4, 2>()), NOTE(nested(one, 2, 3L));
  NOTE(Pi<float> * 100 + Pi<int> + Pi<char>), NOTE(apply<negate, 'a'>()), NOTE(Seven().twice()), NOTE(Looks<Shadows>().get()), NOTE(before());
  constexpr Primes table = primes();
  static_assert(table.v[4] == 11 && table.name[1] == 'r' && fibonacci(15) == 610);
  char sized[fibonacci(7) + table.v[2]];
  NOTE(sizeof sized), NOTE(table.v[one + 2]), NOTE(table.name[one]);
  constexpr int Width = 4;
  auto unrolled = [&](auto index) { int row[Width + decltype(index)::value]; return sizeof row + one; };
  NOTE(unrolled(std::integral_constant<int, 3>()));
  [&](auto i) { [&](auto j) { constexpr int k = i + j; NOTE(k + sizeof on_host(k)); }(i); }(std::integral_constant<int, 3>());
  NOTE([&]<size_t... I>(std::index_sequence<I...>, auto k) { return ((I * k) + ... + one); }(std::make_index_sequence<4>{}, 2));
  auto recurse = [](auto &self, int n) -> int { return n ? n * self(self, n - 1) : 1; };
  NOTE(recurse(recurse, 5)), NOTE([&, two = one * 2]() mutable { return two += one++; }()), NOTE(one);
  int a = 1, b = 2, c = 3;
  Overloaded<OnInt, OnRest> either;
  NOTE(either(a) * 10 + either(&a, b++)), NOTE(b);
  NOTE(v.v[0] < b && c > (a)), NOTE(t.head < b || c > (a));
}
template <class U> BOTH int later(U u, int n) { return u + n; }
