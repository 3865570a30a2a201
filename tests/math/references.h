// Reference values for the functions that MPFR lacks.
#pragma once
#include <initializer_list>
#include <math.h>
#include <mpfr.h>

static const mpfr_rnd_t N = MPFR_RNDN;
static const int PRECISION = 128;
#define REAL(name) MPFR_DECL_INIT(name, PRECISION)

static void scaled_erfc(mpfr_ptr r, mpfr_srcptr x) {
    REAL(t);
    if (mpfr_cmp_d(x, 1e4) > 0) { // e^(x^2) would overflow, and three terms of the asymptotic series are enough
        double u = pow(mpfr_get_d(x, N), -2);
        mpfr_const_pi(t, N), mpfr_sqrt(t, t, N), mpfr_mul(t, t, x, N);
        mpfr_set_d(r, u * (0.75 * u - 0.5), N), mpfr_add_ui(r, r, 1, N), mpfr_div(r, r, t, N);
    } else {
        mpfr_sqr(t, x, N), mpfr_exp(t, t, N), mpfr_erfc(r, x, N), mpfr_mul(r, r, t, N);
    }
}

// Solves f(r) = target by Newton's method on log f. `sign` is that of f's slope.
static void invert(mpfr_ptr r, mpfr_srcptr target, int (*f)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t), int sign) {
    REAL(value);
    REAL(step);
    REAL(t);
    do {
        f(value, r, N), mpfr_div(step, value, target, N), mpfr_log(step, step, N);
        mpfr_sqr(t, r, N), mpfr_exp(t, t, N), mpfr_mul(t, t, value, N);
        mpfr_mul(step, step, t, N), mpfr_mul_d(step, step, sign / M_2_SQRTPI, N), mpfr_sub(r, r, step, N);
    } while (mpfr_regular_p(step) && mpfr_get_exp(step) > mpfr_get_exp(r) - 40);
}

static void inverse_erfc(mpfr_ptr r, mpfr_srcptr y);

static void inverse_erf(mpfr_ptr r, mpfr_srcptr x) {
    REAL(t);
    mpfr_set(r, x, N);
    if (!mpfr_regular_p(x) && !mpfr_inf_p(x)) return;
    if (fabs(mpfr_get_d(x, N)) <= 0.5) return invert(r, x, mpfr_erf, 1);
    mpfr_abs(t, x, N), mpfr_ui_sub(t, 1, t, N), inverse_erfc(r, t), mpfr_copysign(r, r, x, N);
}

static void inverse_erfc(mpfr_ptr r, mpfr_srcptr y) {
    REAL(t);
    if (mpfr_cmp_d(y, 0.5) >= 0) return mpfr_ui_sub(t, 1, y, N), inverse_erf(r, t);
    mpfr_log(r, y, N), mpfr_neg(r, r, N), mpfr_sqrt(r, r, N);
    if (mpfr_regular_p(r)) invert(r, y, mpfr_erfc, -1);
}

static void normal_distribution(mpfr_ptr r, mpfr_srcptr x) {
    mpfr_sqrt_ui(r, 2, N), mpfr_div(r, x, r, N), mpfr_neg(r, r, N), mpfr_erfc(r, r, N), mpfr_div_ui(r, r, 2, N);
}

static void inverse_normal_distribution(mpfr_ptr r, mpfr_srcptr p) {
    REAL(t);
    mpfr_mul_ui(t, p, 2, N), inverse_erfc(r, t), mpfr_sqrt_ui(t, 2, N), mpfr_mul(r, r, t, N);
    if (!mpfr_zero_p(r)) mpfr_neg(r, r, N);
}

static void log_gamma(mpfr_ptr r, mpfr_srcptr x) {
    int sign;
    mpfr_lgamma(r, &sign, x, N);
}

// The power series of I0 or I1. Beyond 720 every format overflows.
static void modified_bessel(mpfr_ptr r, int order, mpfr_srcptr x) {
    REAL(term);
    if (fabs(mpfr_get_d(x, N)) > 720) return mpfr_set_inf(r, order ? mpfr_sgn(x) : 1);
    mpfr_div_ui(term, x, 2, N), mpfr_pow_ui(term, term, order, N), mpfr_set(r, term, N);
    for (long k = 1; mpfr_regular_p(term) && mpfr_get_exp(term) > mpfr_get_exp(r) - 80; k++) {
        mpfr_mul(term, term, x, N), mpfr_mul(term, term, x, N), mpfr_div_ui(term, term, 4 * k * (k + order), N);
        mpfr_add(r, r, term, N);
    }
}

static void length(mpfr_ptr r, std::initializer_list<mpfr_srcptr> coordinates, int power) {
    mpfr_set_zero(r, 1);
    for (mpfr_srcptr coordinate : coordinates) mpfr_hypot(r, r, coordinate, N);
    mpfr_pow_si(r, r, power, N);
}
