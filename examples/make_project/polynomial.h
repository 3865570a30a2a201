// A device function and a constant table that one file defines and another uses.
#pragma once

enum { DEGREE = 2 };

extern __constant__ float coefficients[DEGREE + 1];

__device__ float polynomial(float x);
