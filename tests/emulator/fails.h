// A call must return the error, and leave it for one cudaGetLastError.
#define FAILS(call, error) (EQ(call, error), EQ(cudaGetLastError(), error), EQ(cudaGetLastError(), cudaSuccess))
