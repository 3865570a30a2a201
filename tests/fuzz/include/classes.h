/* What the programs of the `classes` generator share. */
#pragma once

#include "checksum.h"

#define NOT_INLINED __device__ __attribute__((noinline))

template <class T> __device__ T &&moved(T &x) {
    return static_cast<T &&>(x);
}

/* Records a number and its type. */
template <class T> __device__ void show(T x) {
    record(sizeof x + 16 * ((T)-1 < (T)0) + 32 * ((T)0.5 != (T)0));
    record((T)0.5 != (T)0 ? (int64_t)(x * 64) : (int64_t)x);
}

/* Records what happens to it. */
struct Traced {
    int value;
    __device__ Traced(int value = 9) : value(value % 50) { record(100 + this->value); }
    __device__ Traced(const Traced &other) : value(other.value + 1) { record(200 + value); }
    __device__ Traced(Traced &&other) : value(other.value + 2) { record(300 + value), other.value = 1; }
    __device__ Traced &operator=(const Traced &other) { return record(400 + value), value = other.value, *this; }
    __device__ Traced &operator=(Traced &&other) { return record(500 + value), value = other.value, *this; }
    __device__ ~Traced() { record(600 + value); }
    __device__ Traced operator-() const { return Traced(50 - value); }
    __device__ Traced operator+(int more) const { return {value + more}; }
    __device__ explicit operator bool() const { return value & 1; }
    __device__ const Traced &self() const { return *this; }
    __device__ int kind() & { return 1; }
    __device__ int kind() const & { return 2; }
    __device__ int kind() && { return 3; }
};

struct Pair {
    Traced first, second = 4;
};

struct Derived : Traced {
    Traced member{5};
    using Traced::Traced;
    __device__ Derived(int a, int b) : Derived(a) { member.value += b % 7; }
};

__device__ inline int look_at(const Traced &x) {
    return x.value;
}
NOT_INLINED int consume(Traced x) {
    return x.value;
}
NOT_INLINED Traced produce(int x) {
    return x & 1 ? Traced(x) : -Traced(x);
}
__device__ inline Traced pass_on(Traced x) {
    return x;
}

/* For initializers. */
struct Inner {
    short halves[2];
    char letter;
};
struct Aggregate {
    int first;
    Inner inner[2];
    unsigned bits : 3;
    union {
        long wide;
        char narrow;
    };
    char text[4];
    int last = first + 1;
};

NOT_INLINED void show_aggregate(const Aggregate &x) {
    for (const Inner &inner : x.inner) record(inner.halves[0]), record(inner.halves[1]), record(inner.letter);
    for (char letter : x.text) record(letter);
    record(x.first), record(x.bits), record(x.wide), record(x.last);
}

/* For overloads to choose between. */
enum Plain { PLAIN = 3 };
enum Small : unsigned char { SMALL = 200 };
enum Wide : long { WIDE = -5 };
enum class Scoped { ONE = 1 };
struct Empty {};
struct Base {
    int x;
};
struct Middle : Base {};
struct Leaf : Middle {};
struct FromInt {
    __device__ FromInt(int) {}
};
struct FromBase {
    __device__ FromBase(const Base &) {}
};
struct ToShort {
    __device__ operator short() const { return 1; }
};
struct ToLeaf {
    __device__ operator Leaf() const { return {}; }
};
template <class T> struct Box { T item; };
