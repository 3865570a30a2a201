/* The multiprocessor's cycle counter. */

typedef long clock_t;
typedef long time_t;

__device__ clock_t clock() __kcc_operation("clock");

#define CLOCKS_PER_SEC 1000000L
