/* Takes the place of Csmith's runtime header, and makes its output, unedited, a one-thread kernel. */
#pragma once

#include "checksum.h"

#define SAFE_FUNCTION(Type, name) static __device__ Type safe_##name

/* Wide is the unsigned type, of 32 bits or more, in which Type's arithmetic may wrap. */
#define SAFE_SHIFTS(Type, Wide, suffix, Count)                                                                         \
    SAFE_FUNCTION(Type, lshift_func_##Type##suffix)(Type a, Count count) {                                             \
        return (unsigned)count < 8 * sizeof(Wide) ? (Wide)a << count : a;                                              \
    }                                                                                                                  \
    SAFE_FUNCTION(Type, rshift_func_##Type##suffix)(Type a, Count count) {                                             \
        return (unsigned)count < 8 * sizeof(Wide) ? a >> count : a;                                                    \
    }

#define SAFE_UNSIGNED(Type, Wide)                                                                                      \
    SAFE_FUNCTION(Type, unary_minus_func_##Type##_u)(Type a) {                                                         \
        return -a;                                                                                                     \
    }                                                                                                                  \
    SAFE_FUNCTION(Type, add_func_##Type##_u_u)(Type a, Type b) {                                                       \
        return a + b;                                                                                                  \
    }                                                                                                                  \
    SAFE_FUNCTION(Type, sub_func_##Type##_u_u)(Type a, Type b) {                                                       \
        return a - b;                                                                                                  \
    }                                                                                                                  \
    SAFE_FUNCTION(Type, mul_func_##Type##_u_u)(Type a, Type b) {                                                       \
        return (Wide)a * b;                                                                                            \
    }                                                                                                                  \
    SAFE_FUNCTION(Type, div_func_##Type##_u_u)(Type a, Type b) {                                                       \
        return b ? a / b : a;                                                                                          \
    }                                                                                                                  \
    SAFE_FUNCTION(Type, mod_func_##Type##_u_u)(Type a, Type b) {                                                       \
        return b ? a % b : a;                                                                                          \
    }                                                                                                                  \
    SAFE_SHIFTS(Type, Wide, _u_s, int)                                                                                 \
    SAFE_SHIFTS(Type, Wide, _u_u, unsigned)

/* Signed arithmetic stays signed behind its guard, so that the optimizer may assume that it does not overflow. */
#define SAFE_SIGNED(Type, Wide, MAX)                                                                                   \
    SAFE_FUNCTION(Type, unary_minus_func_##Type##_s)(Type a) {                                                         \
        return a < -MAX ? a : -a;                                                                                      \
    }                                                                                                                  \
    SAFE_FUNCTION(Type, add_func_##Type##_s_s)(Type a, Type b) {                                                       \
        return (b > 0 ? a > MAX - b : a < -MAX - 1 - b) ? a : a + b;                                                   \
    }                                                                                                                  \
    SAFE_FUNCTION(Type, sub_func_##Type##_s_s)(Type a, Type b) {                                                       \
        return (b < 0 ? a > MAX + b : a < -MAX - 1 + b) ? a : a - b;                                                   \
    }                                                                                                                  \
    SAFE_FUNCTION(Type, mul_func_##Type##_s_s)(Type a, Type b) {                                                       \
        return a == (int16_t)a && b == (int16_t)b ? a * b : (Type)((Wide)a * (Wide)b);                                 \
    }                                                                                                                  \
    SAFE_FUNCTION(Type, div_func_##Type##_s_s)(Type a, Type b) {                                                       \
        return !b || (a < -MAX && b == -1) ? a : a / b;                                                                \
    }                                                                                                                  \
    SAFE_FUNCTION(Type, mod_func_##Type##_s_s)(Type a, Type b) {                                                       \
        return !b || (a < -MAX && b == -1) ? a : a % b;                                                                \
    }                                                                                                                  \
    SAFE_SHIFTS(Type, Wide, _s_s, int)                                                                                 \
    SAFE_SHIFTS(Type, Wide, _s_u, unsigned)

SAFE_UNSIGNED(uint8_t, uint32_t)
SAFE_UNSIGNED(uint16_t, uint32_t)
SAFE_UNSIGNED(uint32_t, uint32_t)
SAFE_UNSIGNED(uint64_t, uint64_t)
SAFE_SIGNED(int8_t, uint32_t, 0x7f)
SAFE_SIGNED(int16_t, uint32_t, 0x7fff)
SAFE_SIGNED(int32_t, uint32_t, 0x7fffffff)
SAFE_SIGNED(int64_t, uint64_t, 0x7fffffffffffffff)

#define transparent_crc(value, name, verbose) record(value)
#define crc32_gentab()
#define platform_main_begin()
#define platform_main_end(checksum, verbose)
#define printf(...) (void)0

/* Csmith makes everything at file scope static, and nothing else. */
#define static static __device__
#define main __device__ program
