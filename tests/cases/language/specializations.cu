// Specializations and definitions that stand apart from what they define, and argument-dependent lookup.
#include <type_traits>
#include <vector>

#include "both.h"

template <class U> struct Outer {
  struct Nested { enum { value = 1 }; };
  template <class T> struct Member { enum { value = 1 }; };
  template <class T> struct Later;
  template <class T> BOTH static int call() { return 1; }
};
template <class T> struct Outer<std::vector<T>> {};
template <> struct Outer<int>::Nested { enum { value = 2 }; };
template <class U> template <class T> struct Outer<U>::Member<T *> { enum { value = 10 + sizeof(U) }; };
template <> template <> struct Outer<int>::Member<int> { enum { value = 3 }; };
template <class U> template <class T> struct Outer<U>::Later { U first; T rest[4]; };
template <> template <class T> BOTH int Outer<char>::call() { return 4; }
template <> template <> BOTH int Outer<char>::call<char>() { return 5; }

struct Plain {
  template <class T> static constexpr int variable = 1;
  static const int one, two;
  enum class Kind : int;
  template <class T> BOTH static int take(T &&);
  template <class T> BOTH static int take(const T &);
  template <class T, std::enable_if_t<sizeof(T) == 1, int> = 0> BOTH static int pick(T);
  template <class T, std::enable_if_t<sizeof(T) != 1, int> = 0> BOTH static int pick(T);
};
template <> constexpr int Plain::variable<int> = 2;
template <class T> constexpr int Plain::variable<T *> = 3;
template <class T> BOTH int Plain::take(T &&) { return 1; }
template <class T> BOTH int Plain::take(const T &) { return 2; }
const int Plain::one = 1, Plain::two = 2;
enum class Plain::Kind : int { seven = 7 };
template <class T, std::enable_if_t<sizeof(T) == 1, int>> BOTH int Plain::pick(T) { return 1; }
template <class T, std::enable_if_t<sizeof(T) != 1, int>> BOTH int Plain::pick(T) { return 2; }

typedef unsigned Word;
namespace library {
typedef char Word;
inline namespace version {
template <class T> struct Trait { enum { value = 1 }; };
template <class T> BOTH int function(T) { return 1; }
template <class T> constexpr int variable = 1;
}
template <> struct Trait<int> { enum { value = 2 }; };
template <> BOTH int function(int) { return 3; }
template <> constexpr int variable<int> = 4;
struct Tag {};
template <class T> BOTH int found(T) { return 1; }
}
template <> struct library::Trait<Word> { enum { value = 5 }; };
template <> BOTH int library::function<Word>(unsigned) { return 6; }
template <class T> constexpr int library::variable<T *> = 7;
BOTH int found(...) { return 2; }

struct Shadowing {
  typedef char Word;
  template <class T> BOTH static T result() { return 1; }
};
template <> BOTH Word Shadowing::result() { return 2; }

template <class T> BOTH int only_int(T) = delete;
template <> BOTH int only_int(int);
template <> BOTH int only_int(int) { return 8; }

BOTH void probe(long long *rows, int one) {
  NOTE(Outer<int>::Nested::value), NOTE(Outer<char>::Nested::value);
  NOTE(Outer<int>::Member<int>::value), NOTE(Outer<char>::Member<int>::value), NOTE(Outer<short>::Member<int *>::value);
  NOTE(sizeof(Outer<char>::Later<short>));
  NOTE(Outer<int>::call<int>()), NOTE(Outer<char>::call<int>()), NOTE(Outer<char>::call<char>());

  NOTE(Plain::variable<char>), NOTE(Plain::variable<int>), NOTE(Plain::variable<int *>);
  NOTE(Plain::one), NOTE(Plain::two), NOTE(Plain::Kind::seven), NOTE(Plain::pick('a')), NOTE(Plain::pick(one));
  const int two = 2;
  NOTE(Plain::take(one)), NOTE(Plain::take(two));

  NOTE(library::Trait<int>::value), NOTE(library::Trait<unsigned>::value), NOTE(library::Trait<char>::value);
  NOTE(library::function(one)), NOTE(library::function(1u)), NOTE(library::function('a'));
  NOTE(library::variable<int>), NOTE(library::variable<int *>), NOTE(only_int(one));

  NOTE(found(Outer<library::Tag *>())), NOTE(found(Outer<Outer<library::Tag>>())), NOTE((found)(library::Tag()));
  NOTE(Shadowing::result<char>()), NOTE(Shadowing::result<unsigned>());
}
