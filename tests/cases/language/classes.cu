// Members, special members, conversions, inheritance, virtual calls and allocation.
#include <initializer_list>
#include <new>
#include <utility>
#include "both.h"

struct Traced {
  long long *log; int id;
  BOTH Traced(long long *l, int i = 1) : log(l), id(i) { note(1); }
  BOTH Traced(const Traced &o) : log(o.log), id(o.id) { note(2); }
  BOTH Traced(Traced &&o) noexcept : log(o.log), id(o.id) { note(3); }
  BOTH Traced &operator=(const Traced &o) { id = o.id; note(4); return *this; }
  BOTH Traced &operator=(Traced &&o) { id = o.id; note(5); return *this; }
  BOTH ~Traced();
  BOTH void note(int event) const { *log = (*log * 31 + event * 7 + id) % 1000003; }
};
BOTH Traced::~Traced() { if (id == 8) return; note(6); }
struct Holder { Traced parts[2]; int extra = 5; };
struct Inherits : Traced { using Traced::Traced; int more = id + 10; };

struct Shape {
  int sides = 0;
  BOTH Shape() { sides = corners(); }
  BOTH virtual ~Shape() {}
  BOTH virtual int area() const = 0;
  BOTH virtual int corners() const { return -1; }
  BOTH int twice() const { return 2 * area(); }
};
struct Named { char name = 'n'; BOTH char initial() const { return name; } };
class Square : public Named, public Shape {
  int side; long long *log;
 public:
  BOTH explicit Square(int s, long long *l) : side{s}, log(l) {}
  BOTH ~Square() override { *log += side; }
  BOTH int area() const override { return side * side; }
  BOTH int corners() const final { return 4 + Shape::corners(); }
};
struct Cube final : Square { BOTH Cube(int s, long long *l) : Square(s, l) {} BOTH int area() const { return 6 * Square::area(); } };

class Meters {
  float value;
 public:
  static constexpr int Scale = 100;
  static const int Table[2];
  enum Unit { Metric = 3 };
  struct Range;
  Meters() = default;
  BOTH constexpr Meters(float v) : value(v) {}
  BOTH operator float() const { return value; }
  BOTH static Meters unit() { return Metric; }
  friend BOTH Meters operator+(Meters a, Meters b) { return a.value + b.value + 1000; }
  friend BOTH bool operator==(const Meters &, const Meters &);
};
struct Meters::Range { Meters low, high; };
BOTH bool operator==(const Meters &a, const Meters &b) { return a.value != b.value; }

struct Cursor {
  int *at;
  mutable int reads;
  BOTH int &operator*() const { reads++; return *at; }
  BOTH Cursor &operator++() { ++at; return *this; }
  BOTH bool operator!=(Cursor o) const { return at != o.at; }
  BOTH const Cursor *operator->() const { return this; }
  BOTH int operator()(int a, int b = 2) & { return a + b; }
  BOTH int operator()(int a, int b = 2) && { return a - b; }
  BOTH operator int *() { return at; }
};
struct Span { int *p, n; BOTH Cursor begin() { return {p}; } BOTH Cursor end() { return {p + n}; } };
struct Bag { int total = 0; BOTH Bag(int, int) : total(-1) {} BOTH Bag(std::initializer_list<int> l) { for (int v : l) total += v; } };
struct Variant { int tag; union { int i; float f = 2; }; BOTH Variant() : tag(0) {} BOTH Variant(int v) : tag(1), i(v) {} };
enum class Bits { A = 1, B = 2 };
BOTH Bits operator|(Bits a, Bits b) { return Bits((int)a | int(b)); }
BOTH int which(const Named &) { return 1; }
BOTH int which(const Square &) { return 2; }
BOTH int which(void *) { return 3; }
BOTH int which(Shape *) { return 4; }
BOTH int takes(bool) { return 1; }
BOTH int takes(int *) { return 2; }
BOTH Traced pass(Traced t) { return t; }

BOTH void probe(long long *rows, int one) {
  long long log = 0;
  { Holder h{{{&log, 1}, {&log, 2}}}, copy = h, moved = std::move(h); copy = moved; moved = std::move(copy); NOTE(moved.extra); }
  NOTE(log);
  { const Traced fixed(&log, 1); Traced a(&log, 2); a = one ? fixed : std::move(a); }
  { Inherits i(&log, 4); NOTE(i.more); Traced sliced = i; NOTE(pass(sliced).id); }
  NOTE(log);
  { Traced t = one ? Traced(&log, 3) : Traced(&log, 8); for (Traced u(&log, 5); u.id < 7; u.id++) if (u.id == 6) goto out; }
out:
  NOTE(log);
  Shape *shapes[] = {new Square(one + 2, &log), new Cube{2, &log}};
  for (const Shape *s : shapes) NOTE(s->twice() * 100 + s->corners() * 10 + s->sides);
  Named *named = static_cast<Square *>(shapes[one]), *none = (Square *)nullptr;
  NOTE(named->initial()), NOTE((char *)named - (char *)shapes[1]), NOTE(none == 0), NOTE(static_cast<Cube &>(*named).area()), NOTE(sizeof(Cube));
  NOTE(which(*static_cast<Cube *>(named)) * 10 + which((Cube *)named));
  NOTE(takes(nullptr));
  for (auto &s : shapes) delete s;
  NOTE(log);
  Traced *many = new Traced[2]{{&log, 1}, {&log, 2}};
  delete[] many;
  int *zeros = new int[one + 2](), *single = new int(7);
  NOTE(zeros[2] + *single), NOTE(log);
  delete[] zeros, delete single;
  alignas(Traced) char room[sizeof(Traced)];
  (new (room) Traced(&log, 9))->~Traced();
  NOTE(log);
  Meters m = 2.5f, zero{};
  Meters::Range range = {1, m};
  NOTE(m + range.low), NOTE(m * 4), NOTE(-m < zero), NOTE(m == m), NOTE(Meters::unit() / 2 * m.Scale), NOTE(m ? 1 : 0), NOTE((double)m * 2);
  int values[] = {1, 2, 3};
  for (int &v : Span{values, 3}) v *= 3;
  const Cursor c = {values + one, 0};
  Cursor d = c;
  NOTE(*c), NOTE(c->reads), NOTE(d(5) * 10 + Cursor{}(5)), NOTE(d[1]), NOTE(*(d + 1));
  NOTE(Bag(1, 2).total), NOTE(Bag{1, 2}.total), NOTE(Variant().f), NOTE(Variant(6).i), NOTE(Bits::A | Bits::B);
  for (int v : {one, 5}) NOTE(v);
  struct Local : Named { int next() { return name + 1; } } local;
  Named plain;
  (one ? local : plain).name = 'a';
  NOTE(local.next());
  auto [low, high] = range;
  auto &[x, y, z] = values;
  y = low * 2.f;
  NOTE(values[1] + x + z), NOTE(high * 2);
}
