// Evaluates 1 + x + x^2 + ... at x = 0, 1, 2 and 3.
#include <stdio.h>

#include "polynomial.h"

__global__ void evaluate(float *values) { values[threadIdx.x] = polynomial(threadIdx.x); }

int main() {
    float ones[DEGREE + 1], values[4], *device_values;
    for (float &one : ones) one = 1;
    cudaMemcpyToSymbol(coefficients, ones, sizeof ones);
    cudaMalloc(&device_values, sizeof values);
    evaluate<<<1, 4>>>(device_values);
    cudaError_t status = cudaMemcpy(values, device_values, sizeof values, cudaMemcpyDeviceToHost);
    if (status != cudaSuccess) {
        fprintf(stderr, "%s\n", cudaGetErrorString(status));
        return 1;
    }
    printf("%g %g %g %g\n", values[0], values[1], values[2], values[3]);
}
