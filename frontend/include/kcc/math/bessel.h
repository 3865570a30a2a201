/* Bessel functions: piecewise polynomials below 8, Hankel's expansion above, and recurrences for higher orders.
 * The float versions round the double ones. */

/* A row holds a center, then the coefficients of a polynomial in the distance from it. */
__device__ double __kcc_bessel_piece(const double *row, int length, double x) {
    double sum = 0;
    for (int i = length - 1; i > 0; i--) sum = fma(sum, x - row[0], row[i]);
    return sum;
}

#define KCC_BESSEL_PIECE(table, row, x) __kcc_bessel_piece(table[row], sizeof table[0] / sizeof(double), x)

/* The expansion of order 0 or 1, with a phase of x - pi/4 - lag * pi/2. */
__device__ double __kcc_hankel(double x, int order, int lag) {
    __kcc_angle angle = __kcc_reduce_angle(x);
    double r = 1 / x, sine = __kcc_sine(angle, -lag), cosine = __kcc_sine(angle, 1 - lag);
    double p = order ? __kcc_fit_hankel_p1(r * r) : __kcc_fit_hankel_p0(r * r);
    double q = r * (order ? __kcc_fit_hankel_q1(r * r) : __kcc_fit_hankel_q0(r * r));
    return __isinf(x) ? 0 : fma(p, cosine + sine, q * (cosine - sine)) * (rsqrt(x) * KCC_RSQRT_PI);
}

__device__ double j0(double x) {
    double a = fabs(x);
    return a < 8 ? KCC_BESSEL_PIECE(__kcc_pieces_j0, (int)(a + a), a) : __kcc_hankel(a, 0, 0);
}

__device__ double j1(double x) {
    double a = fabs(x);
    return __kcc_flip(a < 8 ? KCC_BESSEL_PIECE(__kcc_pieces_j1, (int)(a + a), a) : __kcc_hankel(a, 1, 1),
                      __double2hiint(x));
}

__device__ double y0(double x) {
    if (x < 0.5) return fma(2 / KCC_PI * log(x), KCC_BESSEL_PIECE(__kcc_pieces_j0, 0, x), __kcc_fit_y0(x * x));
    return x < 8 ? KCC_BESSEL_PIECE(__kcc_pieces_y0, (int)(x + x) - 1, x) : __kcc_hankel(x, 0, 1);
}

__device__ double y1(double x) {
    if (x == 0) return -KCC_INFINITY;
    if (x < 0.5)
        return fma(2 / KCC_PI * log(x), KCC_BESSEL_PIECE(__kcc_pieces_j1, 0, x), x * __kcc_fit_y1(x * x)) -
               2 / KCC_PI / x;
    return x < 8 ? KCC_BESSEL_PIECE(__kcc_pieces_y1, (int)(x + x) - 1, x) : __kcc_hankel(x, 1, 2);
}

/* Climbs from orders 0 and 1 to order n. This is stable for Y, and for J while n <= x. */
__device__ double __kcc_bessel_climb(int n, double x, double previous, double current) {
    for (int k = 1; k < n && __finite(current); k++) {
        double next = fma(2.0 * k / x, current, -previous);
        previous = current, current = next;
    }
    return n ? current : previous;
}

/* Past order |x|, the ratios of neighboring orders come down from a continued fraction. */
__device__ double jn(int n, double x) {
    if (n < 0 || x != x) return KCC_NAN;
    int stable = (int)fmin(fabs(x), (double)n);
    double result = __kcc_bessel_climb(stable, x, j0(x), j1(x)), ratio = 0;
    if (stable == n) return result;
    for (long k = n + 16L + (long)(8 * cbrtf((float)n)); k > stable; k--) {
        ratio = x / fma(ratio, -x, 2.0 * k);
        if (k <= n) result *= ratio;
    }
    return result;
}

__device__ double yn(int n, double x) { return n < 0 ? KCC_NAN : __kcc_bessel_climb(n, x, y0(x), y1(x)); }

/* series * e^a / sqrt(a), which is finite a little beyond where e^a is. */
__device__ double __kcc_bessel_growth(double a, double series) {
    return __isinf(a) ? a : __kcc_exp_extended(a, -0.0, -8) * (series * 256 * rsqrt(a));
}

__device__ double cyl_bessel_i0(double x) {
    if (fabs(x) < 8) return fma(__kcc_fit_i0(x * x) * x, x, 1.0);
    return __kcc_bessel_growth(fabs(x), __kcc_fit_i0_far(1 / fabs(x)));
}

__device__ double cyl_bessel_i1(double x) {
    if (fabs(x) < 8) return fma(__kcc_fit_i1(x * x) * x, x, 0.5) * x;
    return copysign(__kcc_bessel_growth(fabs(x), __kcc_fit_i1_far(1 / fabs(x))), x);
}

__device__ float j0f(float x) { return (float)j0((double)x); }
__device__ float j1f(float x) { return (float)j1((double)x); }
__device__ float y0f(float x) { return (float)y0((double)x); }
__device__ float y1f(float x) { return (float)y1((double)x); }
__device__ float jnf(int n, float x) { return (float)jn(n, (double)x); }
__device__ float ynf(int n, float x) { return (float)yn(n, (double)x); }
__device__ float cyl_bessel_i0f(float x) { return (float)cyl_bessel_i0((double)x); }
__device__ float cyl_bessel_i1f(float x) { return (float)cyl_bessel_i1((double)x); }
