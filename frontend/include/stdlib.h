/* The device heap. */

extern "C" __device__ void *malloc(size_t size);
extern "C" __device__ void free(void *pointer);

#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1
#define RAND_MAX 2147483647
