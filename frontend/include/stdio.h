/* Formatted output, which the runtime prints at the next synchronization. */

extern "C" __device__ int printf(const char *format, ...);

typedef struct _IO_FILE FILE;

#define EOF (-1)
#define BUFSIZ 8192
#define FILENAME_MAX 4096
