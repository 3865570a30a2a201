// The other file of linked.cu. Its static names are that file's too.
__device__ int calls = 10;
__constant__ int factor = 3;
static __device__ int own = 200;

static __device__ __noinline__ int own_value() { return own; }
__device__ int scaled(int x) { return atomicAdd(&calls, 1), x * factor + own_value(); }
