/* What the kernels of the `threads` generator share. The guards against undefined behaviour live here, where the
 * reducer cannot remove them. */
#pragma once

typedef unsigned char uchar;
typedef signed char schar;
typedef unsigned short ushort;
typedef unsigned long long u64;
typedef long long i64;

struct Record {
    unsigned word;
    short half;
    uchar bytes[2];
    float real;
    int low : 5;
    unsigned high : 11;
    u64 wide;
};

struct Settings {
    int stride;
    unsigned seeds[3];
};

#define WARP 0xffffffffu
#define AT(words, index) (words)[(index)&7]
#define BYTE_AT(words, index) ((uchar *)(words))[(index)&31]
#define BELOW(x, bound) ((unsigned)(x) % (bound))
#define SMALL(x) ((int)((unsigned)(x)&1023) - 300)

/* Through unsigned, where overflow is defined. */
#define WRAP(a, op, b) ((int)((unsigned)(a)op(unsigned)(b)))
#define WRAP64(a, op, b) ((i64)((u64)(a)op(u64)(b)))

static __device__ unsigned nonzero(unsigned x) {
    return x ? x : 7;
}
static __device__ u64 nonzero64(u64 x) {
    return x ? x : 7;
}
static __device__ int divisor(int x) {
    return x == 0 || x == -1 ? -3 : x;
}
static __device__ i64 divisor64(i64 x) {
    return x == 0 || x == -1 ? -3 : x;
}
static __device__ int to_int(double x) {
    return x > -2e9 && x < 2e9 ? (int)x : 5;
}
static __device__ unsigned to_unsigned(float x) {
    return x > -1 && x < 4e9f ? (unsigned)x : 5;
}
static __device__ i64 to_i64(float x) {
    return x > -9e18f && x < 9e18f ? (i64)x : 5;
}

/* No compiler promises the sign or the payload of a NaN. */
static __device__ unsigned bits(float x) {
    return x != x ? 1 : __float_as_uint(x);
}
static __device__ u64 bits64(double x) {
    return x != x ? 1 : __double_as_longlong(x);
}

static __device__ unsigned mix(unsigned hash, unsigned x) {
    return (hash ^ hash >> 15) * 0x2c1b3c6d + x;
}
static __device__ unsigned mix64(unsigned hash, u64 x) {
    return mix(mix(hash, x), x >> 32);
}

/* Idioms that the optimizer looks for. */
static __device__ unsigned rotated(unsigned a, unsigned b) {
    return a << 5 | b >> 27;
}
static __device__ unsigned lesser(unsigned a, unsigned b) {
    return a < b ? a : b;
}
static __device__ int greater(int a, int b) {
    return a <= b ? b : a;
}
static __device__ int distance(int a, int b) {
    int x = a / 4 - b / 4;
    return x < 0 ? -x : x;
}
static __device__ unsigned quotient_and_rest(unsigned a, unsigned b) {
    return a % nonzero(b) * 3 + a / nonzero(b);
}
static __device__ int quotient_and_rest(int a, int b) {
    return a / divisor(b) ^ a % divisor(b);
}

static __device__ unsigned fibonacci(unsigned n, unsigned x) {
    return n < 2 ? x + n : fibonacci(n - 1, x) * 3 + fibonacci(n - 2, ~x);
}
static __device__ unsigned (*operations[3])(unsigned, unsigned) = {rotated, mix, lesser};
static __device__ unsigned first_seed(const Settings *settings) {
    return settings->seeds[0];
}

/* `cells` holds a lock, and the sum that it protects. */
static __device__ void add_under_lock(unsigned *cells, unsigned x) {
    while (atomicCAS(cells, 0u, 1u)) {
    }
    __threadfence();
    ((volatile unsigned *)cells)[1] += x;
    __threadfence();
    atomicExch(cells, 0u);
}
