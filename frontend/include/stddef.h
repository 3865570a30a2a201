/* Basic types and macros. */

typedef unsigned long size_t;
typedef long ptrdiff_t;

#define NULL 0L
#define offsetof(type, member) __builtin_offsetof(type, member)

/* Two words of C++20. A device variable's initializer is always constant. */
enum char8_t : unsigned char {};
#define constinit
