/* Formatted output, which the runtime prints at the next synchronization. */

extern "C" __device__ int printf(const char *format, ...);

#define EOF (-1)
#define BUFSIZ 8192
#define FILENAME_MAX 4096
