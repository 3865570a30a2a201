// The lifetimes of temporaries, deduction from initializers, and what the traits say can be constructed.
#include <initializer_list>
#include <type_traits>

#include "both.h"

// Appends a digit to the log when it is destroyed.
struct Traced {
  int *log, digit;
  BOTH Traced(int *log, int digit) : log(log), digit(digit) {}
  BOTH Traced(const Traced &other) : log(other.log), digit(other.digit + 1) {}
  BOTH ~Traced() { *log = *log * 10 + digit; }
};
struct View { const Traced &first, &second; };
struct Row { Traced items[2]; };

struct Counting { BOTH Counting(int *count) { ++*count; } };
struct Counted : Counting { int value; };
struct Point { int x, y; };
struct Named : Point {};

BOTH int listed(std::initializer_list<int>) { return 1; }
BOTH int listed(int) { return 2; }

typedef int __attribute__((aligned(16))) Aligned;
using AlsoAligned = Aligned;
struct Padded { char first; AlsoAligned second; };

struct MoveOnly { MoveOnly(MoveOnly &&) = default; };
struct HoldsMoveOnly { MoveOnly part; };
struct HoldsReference { int &part; };
struct HostOnly { HostOnly(int); operator float(); };
struct Abstract { BOTH virtual void run() = 0; };

struct Cell {
  int value;
  BOTH Cell &operator=(int given) { return value = given, *this; }
  BOTH void operator+=(int given) { value += given; }
};

struct Promising {
  BOTH Promising() noexcept {}
  BOTH Promising(int) {}
  template <class T> BOTH static int make(T value) noexcept(noexcept(Promising(value))) { return 1; }
};

typedef int Unary(int);
BOTH Unary doubled;

// Whether a derived class may use the tail padding of each.
struct Explicit { explicit Explicit() = default; int word; char byte; };
struct HostAssigned { HostAssigned &operator=(const HostAssigned &); int word; char byte; };
struct Wide { __int128 word; char byte; };
template <class Base> struct Extended : Base { char more; };

BOTH void probe(long long *rows, int one) {
  int log = 0;
  { View view{Traced(&log, 1), Traced(&log, 2)}; NOTE(log); }
  NOTE(log), log = 0;
  { std::initializer_list<Traced> list = {Traced(&log, 1), Traced(&log, 2)}; NOTE(log); }
  NOTE(log), log = 0;
  { const Traced &item = Row{{{&log, 1}, {&log, 2}}}.items[one]; NOTE(log); }
  NOTE(log), log = 0;
  { Traced pair[] = {{&log, 1}, {&log, 3}}; auto [first, second] = pair; NOTE(second.digit); }
  NOTE(log), log = 0;

  Counted counted{{&log}, 5};
  NOTE(log), NOTE(counted.value);
  auto [x, y] = Named{{one, 2}};
  NOTE(x * 10 + y);

  int numbers[] = {1, 2, 3};
  auto(&same)[3] = numbers;
  auto [a, b, c] = numbers;
  same[0] = 9;
  NOTE(numbers[0] * 10 + a);
  auto list = {one, 2, 3};
  NOTE(list.size() * 10 + list.begin()[2]), NOTE(listed({one})), NOTE(sizeof(Padded));

  Cell cells[4] = {};
  int next = 0;
  cells[next++] = next++ + 5;
  cells[next++] += next++ + 5;
  for (Cell cell : cells) NOTE(cell.value);

  NOTE(noexcept(Promising())), NOTE(noexcept(Promising(1))), NOTE(noexcept(one + 1)), NOTE(noexcept(one ? 0 : listed(1)));
  NOTE(noexcept(Promising::make(Promising()))), NOTE(noexcept(Promising::make(1))), NOTE(doubled(one));

  NOTE(sizeof(Extended<Explicit>)), NOTE(sizeof(Extended<HostAssigned>)), NOTE(sizeof(Extended<Wide>));

  NOTE(std::is_constructible<HostOnly, int>::value), NOTE(std::is_convertible<HostOnly, float>::value);
  NOTE(std::is_copy_constructible<MoveOnly>::value), NOTE(std::is_constructible<MoveOnly, MoveOnly>::value);
  NOTE(std::is_copy_constructible<HoldsMoveOnly>::value), NOTE(std::is_constructible<HoldsMoveOnly, HoldsMoveOnly>::value);
  NOTE(std::is_convertible<MoveOnly &, MoveOnly>::value), NOTE(std::is_copy_constructible<Named>::value);
  NOTE(std::is_default_constructible<HoldsReference>::value), NOTE(std::is_default_constructible<Abstract>::value);
}

BOTH int doubled(int value) { return 2 * value; }
