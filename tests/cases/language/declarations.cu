// Declarators, initializers, layout and the corners of C.
#include "both.h"
typedef struct { int a; char b[3]; } Pair, *PairPointer;
typedef struct Node Node;
struct Node { struct Leaf *leaf; Node *next; int value; };
struct Leaf { short s; };
enum Small { A = -1, B, C = B + 5, D };
enum { Big = 0x100000000LL, Bigger };
enum __attribute__((packed)) Byte { Low, High = 200 };
enum class Later : short;
enum class Later : short { X = -3, Y };
union Word { unsigned u; float f; struct { unsigned short low, high; }; unsigned char bytes[4]; };
struct Flags { bool on : 1; int : 3; signed s : 4; unsigned long long wide : 61; Small e : 4; char tail; };
#pragma pack(push, 2)
struct Packed { char c; long long l; int bits : 20, more : 20; short a[2]; };
#pragma pack(pop)
struct alignas(32) Aligned { char c; alignas(8) char d; };
typedef struct { float v[4]; } __attribute__((aligned(16))) Quad;
typedef float WideFloat __attribute__((aligned(16)));
struct HoldsWide { char c; WideFloat *p, f; };
struct Empty {};
struct OnEmpty : Empty { Empty e; int i; };
struct Tail { BOTH Tail() {} int i; char c; };
struct InTail : Tail { char d; };
struct PlainTail { int i; char c; };
struct AfterPlain : PlainTail { char d; };
struct Flexible { int n; double rest[]; };
static const int Count = 3, Twice = Count * 2;
const float Third = 1.f / 3;
const Pair Fixed = {7, "ab"};
const int Copied(Count);

BOTH int (*pick(int which))(int);
static BOTH int plus_one(int x) { return x + 1; }
int BOTH minus_one(int);
BOTH int minus_one(int x) { return x - 1; }
BOTH int (*pick(int which))(int) { return which ? plus_one : &minus_one; }
BOTH int sum(const int rows[][3], int n, int (&last)[3]) { return rows[n][1] + last[2]; }
BOTH int counter(void) { static int calls = 40; return ++calls; }
BOTH Pair swapped(Pair p) { char t = p.b[0]; p.b[0] = p.b[1], p.b[1] = t; return p; }
struct Large { int v[50]; };
BOTH __attribute__((noinline)) Large bumped(Large l, Word w, Packed p) { l.v[49] += w.high + p.more; return l; }

BOTH void probe(long long *rows, int one) {
  NOTE(sizeof(Flags) * 100 + sizeof(Packed)), NOTE(sizeof(Aligned) + offsetof(Aligned, d)), NOTE(alignof(Quad));
  NOTE(sizeof(OnEmpty) * 100 + sizeof(InTail)), NOTE(sizeof(AfterPlain) * 100 + sizeof(Flexible)), NOTE(sizeof(Byte) + sizeof Big);
  NOTE(A), NOTE(D * one), NOTE(Bigger), NOTE(High + one), NOTE(Later::Y), NOTE(A < 0u), NOTE(offsetof(Packed, a[1]));
  NOTE(offsetof(HoldsWide, p) * 100 + sizeof(HoldsWide) + alignof(WideFloat)), NOTE((one - 1 ?: 4) + (one++ ?: 7)), NOTE(--one);
  NOTE(Twice + Copied), NOTE(Third * 3e6f), NOTE(Fixed.a);
  int grid[][3] = {1, 2, 3, {4}, 7, 8, one}, last[3] = {};
  NOTE(sizeof grid), NOTE(grid[1][1]), NOTE(sum(grid, 2, grid[0])), NOTE(last[one]), NOTE(2[grid][one]);
  Pair pairs[3] = {1, "xy", {2, {'a', 'b'}}}, named = {.a = one, .b = "q"};
  PairPointer p = pairs;
  NOTE(p[0].b[1]), NOTE((p + one)->b[2]), NOTE(pairs[2].a + named.b[0]), NOTE(swapped(*p).b[0]), NOTE(&pairs[2] - p), NOTE(p < p + one);
  pairs[2] = pairs[one] = swapped(pairs[0]);
  NOTE(pairs[2].b[1]), NOTE((one ? pairs[0] : named).a), NOTE(((Pair){3, "z"}).b[0]);
  Leaf leaf = {5};
  Node second = {&leaf, 0, 2}, first = {NULL, &second, 1};
  NOTE(first.next->leaf->s), NOTE(!first.leaf), NOTE(first.next != nullptr);
  Word w;
  w.f = -1.5f * one;
  NOTE(w.high), NOTE(w.bytes[3]);
  union { int i; char c[4]; };
  i = 0x01020304 * one;
  NOTE(c[1]);
  struct { unsigned bits : 20; } narrow = {2};
  Flags f = {true, -3, 0x1fffffffffffffffULL, A, 'x'};
  NOTE(f.s = 9), NOTE(f.s++), NOTE(f.s -= 7), NOTE(f.wide += 2), NOTE(f.e), NOTE(f.tail), NOTE(f.on), NOTE(f.on = 2);
  NOTE(sizeof(+f.on)), NOTE(narrow.bits-- - 5 < 0), NOTE((long)[&] { return narrow.bits; }());
  Packed packed = {1, -2, -3, 0x7ffff, {5, 6}};
  packed.l <<= 33, packed.bits *= 9;
  NOTE(packed.l), NOTE(packed.bits), NOTE(packed.more), NOTE(packed.a[one]);
  Large large = {{1}};
  NOTE(bumped(large, w, packed).v[49]), NOTE(large.v[49]);
  NOTE(pick(one)(5)), NOTE((**pick(!one))(5)), NOTE(counter()), NOTE(counter());
  NOTE('\377'), NOTE('\x41' + '\n'), NOTE('ab'), NOTE(sizeof "a\0b" "\u00e9"), NOTE(R"x(a")b)x"[2]), NOTE(1'000 + 0b11 + 017), NOTE(0x1.8p1 + 1e2 + .5f);
  NOTE(sizeof(2147483648) * 10 + sizeof(0x80000000)), NOTE(-1 < 1ul), NOTE(-1L < 1u), NOTE((char)(200 * one)), NOTE((bool)(0.5 * one));
  unsigned char byte = 250;
  bool truth = false;
  float real = 1;
  NOTE(byte += 10), NOTE(byte -= 0.5), NOTE(truth += 2), NOTE(truth ^= true), NOTE(real++ + 1), NOTE(-~byte), NOTE(byte >>= 1L);
  int a = 1, b = a + 1, *const q = &a;
  NOTE((one ? a : b) += 5), NOTE(*q), NOTE(({ int t = a; t * b; })), NOTE((a = 3, b) = 4), NOTE(++++a);
  int *level = &a, **two = &level;
  const int *const *other = two;
  const int **third = nullptr;
  NOTE(two == third), NOTE(**(one ? two : other)), NOTE(__builtin_expect(a > 3 && b, 0) ? 1 : 2);
  volatile int shared = 4;
  NOTE(shared += one), NOTE(shared);
  if (int v = one - 1) NOTE(v); else NOTE(v + 9);
  if (int v = 3; v > one) NOTE(v);
  while (int left = --a) NOTE(left);
  switch (long long k = -one * 0x100000000LL) { case 0: case -1: case 1: case 2: case 3: NOTE(0); break; case -0x100000000LL: NOTE(k); [[fallthrough]]; default: NOTE(2); }
  switch (0u - one) { case 1: case 2: case 3: case 4: case 0x80000000: break; case 0xffffffff: NOTE(3); }
  for (int v = -4; v < 9; v += one) switch (v) { case -3 ... 1: NOTE(1); break; case 3: case 4: case 5: case 6 ... 7: NOTE(2); }
again:
  if (++a < 3) goto again;
  NOTE(a);
  __typeof__(a) unsigned_sum = 0;
  for (;;) { do { if (++unsigned_sum & 1) continue; NOTE(unsigned_sum); } while (unsigned_sum < 4); break; }
}
