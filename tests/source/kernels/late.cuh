// It stays a header, and must still be found.
__device__ int read_late();
