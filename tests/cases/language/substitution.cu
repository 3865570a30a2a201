// What makes a substitution fail, what the traits say of host-only members, and noexcept as part of a type.
// flags: -w
#include <array>
#include <type_traits>
#include <utility>
#include "both.h"

#define DETECT(name, ...) \
  template <class T, class = void> struct name : std::false_type {}; \
  template <class T> struct name<T, std::void_t<__VA_ARGS__>> : std::true_type {}
#define VALUE std::declval<T &>()
DETECT(fits_char, decltype(char{VALUE}));
DETECT(fits_byte, decltype((unsigned char){0}, T{300}));
DETECT(takes_double, decltype(T{std::declval<double>()}));
DETECT(is_large, char[(sizeof(T) > 4)]);
DETECT(steps, decltype(++VALUE));
DETECT(has_type, typename T::type);
DETECT(has_value, decltype(VALUE.value));
DETECT(calls, decltype(VALUE.get()));
DETECT(adds, decltype(VALUE + VALUE));
DETECT(indexes, decltype(VALUE[0]));
DETECT(runs, decltype(VALUE(1)));
DETECT(names_get, decltype(&T::get));
DETECT(from_int, decltype(T(1)));
DETECT(has_common, typename std::common_type<T, int>::type);

struct Open { typedef int type; int value; BOTH int get() { return 1; } };
class Closed { typedef int type; int value; BOTH int get() { return 1; } friend struct Unrelated; };
struct Guarded { protected: typedef int type; int value; BOTH int get() { return 1; } };
struct Hiding : private Open {};
struct Opening : Guarded { using Guarded::get; using Guarded::value; };
class Trusting { int value; template <class, class> friend struct has_value; };
struct Takes { BOTH Takes(int) {} };
struct Host { int v; Host(int); int operator[](int) const; int operator()(int); int get() const; };
Host operator+(Host, Host);
struct HostCopy { int v; HostCopy(const HostCopy &other) : v(other.v + 1) {} };
struct HostEnd { int v; ~HostEnd() { v = 0; } };
struct Holder { HostEnd end; };
struct Fixed { const int v; };
struct Last final {};
struct Endless { BOTH Endless(int); ~Endless() = delete; };
struct Explicit { BOTH explicit Explicit(int, int); };
struct Twice : Opening, Guarded {};
template <class T> BOTH void take(T);
DETECT(is_dropped, decltype(T(1), 0));
DETECT(from_braces, decltype(take<T>({1, 2})));
struct Overlap { [[no_unique_address]] Last last; int v; };

BOTH int safe(int x) noexcept { return x + 1; }
BOTH int risky(int x) { return x + 2; }
BOTH int through(int (*f)(int)) { return 10 * f(1); }
BOTH int through(int (*f)(int) noexcept) { return 100 * f(1); }
template <class F> struct promises { static const int value = -1; };
template <class R, class A, bool B> struct promises<R(A) noexcept(B)> { static const int value = B; };
struct Suffixes { BOTH auto get() const & noexcept -> int { return 4; } };
struct Throwing { BOTH Throwing() {} };
struct Around { Throwing t; };

BOTH void probe(long long *rows, int one) {
  NOTE(fits_char<char>::value), NOTE(fits_char<int>::value), NOTE(fits_byte<short>::value), NOTE(fits_byte<char>::value);
  NOTE(takes_double<double>::value), NOTE(takes_double<Takes>::value), NOTE(takes_double<Open>::value);
  NOTE(is_large<long>::value), NOTE(is_large<int>::value), NOTE(steps<int>::value), NOTE(steps<bool>::value), NOTE(steps<void *>::value);
#define MEMBERS(T) NOTE(has_type<T>::value + 2 * has_value<T>::value + 4 * calls<T>::value)
  MEMBERS(Open), MEMBERS(Closed), MEMBERS(Guarded), MEMBERS(Hiding), MEMBERS(Opening);
  NOTE(std::is_convertible<Hiding *, Open *>::value), NOTE(std::is_convertible<Opening &, Guarded &>::value);
  NOTE(adds<Host>::value), NOTE(indexes<Host>::value), NOTE(runs<Host>::value), NOTE(names_get<Host>::value), NOTE(from_int<Host>::value);
  NOTE(adds<Open>::value), NOTE(has_common<Open>::value), NOTE(has_common<char>::value);
  NOTE(std::is_trivially_copyable<HostCopy>::value), NOTE(std::is_trivially_destructible<Holder>::value), NOTE(std::is_trivial<Open>::value);
  NOTE(std::is_copy_assignable<Fixed>::value), NOTE(std::is_copy_assignable<Open>::value), NOTE(std::is_final<Last>::value);
  NOTE(std::is_standard_layout<Opening>::value), NOTE(std::is_pod<Around>::value), NOTE(sizeof(Overlap)), NOTE(sizeof(std::array<int, 0>));
  NOTE(std::is_same<std::make_unsigned_t<const int>, const unsigned>::value), NOTE(std::is_floating_point<long double>::value);

  NOTE(is_dropped<Endless>::value), NOTE(is_dropped<Takes>::value), NOTE(from_braces<Explicit>::value), NOTE(from_braces<std::pair<int, int>>::value);
  NOTE(std::is_convertible<Twice *, Guarded *>::value);

  auto pointer = safe;
  int (*plain)(int) = pointer;
  NOTE(through(safe)), NOTE(through(risky)), NOTE(through(plain)), NOTE(noexcept(pointer(one))), NOTE(noexcept(plain(one)));
  NOTE(promises<decltype(safe)>::value), NOTE(promises<decltype(risky)>::value), NOTE(noexcept(Around())), NOTE(noexcept(Open()));
  NOTE(noexcept(Suffixes().get())), NOTE(Suffixes().get());
}
