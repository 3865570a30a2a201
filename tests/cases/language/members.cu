// Several polymorphic bases, pointers to members, deduced class arguments, and the rarer literals.
#include "both.h"

struct Reader { int r = 1; BOTH virtual int read() { return r; } BOTH virtual int both() { return 1; } BOTH virtual ~Reader() {} };
struct Result { int a, b; };
struct Writer { long long *log; BOTH virtual Result write(int) = 0; BOTH virtual int both() { return 2; } BOTH virtual ~Writer() { *log += both(); } };
struct File : Reader, Writer { int f = 3; BOTH Result write(int v) override { return {f + v, r}; } BOTH int both() override { return 30; } };
struct Closer { int c = 4; BOTH virtual int close() { return c; } BOTH virtual ~Closer() {} };
struct Socket : Closer, File { BOTH int read() override { return c * 10 + f; } BOTH Result write(int) override { return {c, 0}; } BOTH ~Socket() { *log += 100; } };

struct Point {
  int x, y;
  BOTH int scaled(int k) const { return x * k; }
  BOTH int shifted(int k) const { return y + k; }
};
struct Pixel : Closer, Point {};
template <class C, class M> BOTH M &field(C &object, M C::*member) { return object.*member; }
template <int Point::*M> BOTH int fixed(Point p) { return p.*M; }

template <class A, class B = int> struct Pair { A a; B b; BOTH Pair(const A &a, B b) : a(a), b(b) {} };
template <class T> struct Wrap { T t; };
template <class T> Wrap(T) -> Wrap<T>;

BOTH constexpr long long operator"" _k(unsigned long long v) { return v * 1000; }
BOTH constexpr long long operator""_m(unsigned long long v) { return v * 1000000; }
BOTH constexpr float operator""_k(long double v) { return v * 1000; }
BOTH long double halve(long double v) { return v / 2; }

BOTH void probe(long long *rows, int one) {
  long long log = 0;
  Writer *writers[] = {new File, new Socket};
  for (Writer *w : writers) {
    w->log = &log;
    Reader *r = static_cast<File *>(w);
    NOTE(w->write(one).a * 10 + w->write(one).b), NOTE(w->both() + r->both()), NOTE(r->read());
    delete w;
  }
  NOTE(log), NOTE(sizeof(Socket));

  Pixel p;
  p.x = 3, p.y = 4;
  int Point::*axes[] = {&Point::x, &Point::y}, Point::*none = nullptr;
  int (Point::*move)(int) const = one ? &Point::shifted : &Point::scaled;
  p.*axes[one] += 2;
  NOTE(((&p)->*move)(5)), NOTE(field<Point>(p, axes[0])), NOTE(fixed<&Point::y>(p)), NOTE(!none + 2 * (axes[0] != nullptr) + 4 * (axes[1] == &Point::y));

  struct Heavy : Point { int weight; } heavy = {{1, 2}, 3};
  int Heavy::*inherited = &Heavy::y;
  NOTE(heavy.*inherited);

  Pair pair(2.5f, 'a'), copy = pair;
  const Wrap wrap{one + 1L};
  NOTE(sizeof copy), NOTE(pair.a * 2), NOTE(sizeof wrap), NOTE(Pair{one, 2.0}.b), NOTE(Wrap{'c'}.t);

  NOTE(2_k + 3_m + 1.5_k), NOTE(halve(7 * one) * 10);
  const wchar_t wide[] = L"aé\x100";
  NOTE(sizeof wide + wide[one] + wide[2]), NOTE(u"\U0001F600"[one]), NOTE(U'€'), NOTE(sizeof u8"é");
  int sparse[] = {[0] = 5, [1] = 6};
  NOTE(sizeof sparse + sparse[one]);
}
