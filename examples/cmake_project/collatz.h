#pragma once

enum { LIMIT = 1024 };

// The longest Collatz sequence that starts at or below LIMIT, in steps; -1 if the GPU fails.
int longest_sequence();

#ifdef __CUDACC__
__device__ int count_steps(unsigned long long n);
#endif
