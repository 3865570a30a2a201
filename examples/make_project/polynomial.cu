#include "polynomial.h"

__constant__ float coefficients[DEGREE + 1];

__device__ float polynomial(float x) {
    float sum = 0;
    for (int i = DEGREE; i >= 0; i--) sum = sum * x + coefficients[i];
    return sum;
}
