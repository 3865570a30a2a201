/* The type names and byte order macros that glibc makes visible everywhere. */

typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long int64_t;
typedef unsigned char u_int8_t, u_char;
typedef unsigned short u_int16_t, u_short, ushort;
typedef unsigned u_int32_t, u_int, uint;
typedef unsigned long u_int64_t, u_long, ulong;
typedef long ssize_t, off_t;

#define __LITTLE_ENDIAN 1234
#define __BIG_ENDIAN 4321
#define __BYTE_ORDER __LITTLE_ENDIAN
#define LITTLE_ENDIAN __LITTLE_ENDIAN
#define BIG_ENDIAN __BIG_ENDIAN
#define BYTE_ORDER __BYTE_ORDER
#define __WORDSIZE 64
