/* Basic types and macros. */

typedef unsigned long size_t;
typedef long ptrdiff_t;

#define NULL 0L
#define offsetof(type, member) __builtin_offsetof(type, member)
