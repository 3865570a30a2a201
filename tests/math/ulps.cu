// Measures the math library against MPFR, prints a table of the largest errors, and fails if one is out of bounds.
// Usage: ulps SAMPLES [NAME...]
#include "references.h"
#include <algorithm>
#include <future>
#include <limits>
#include <random>
#include <stdio.h>
#include <string.h>
#include <string>
#include <vector>

// An integer argument, made from a real one.
#define ORDER(y) ((y) > -4096 && (y) < 4096 ? (int)(y) : 2)
#define UNARY(name, ...) OTHER(name, (x), __VA_ARGS__)

#define KERNEL(T, name, arguments)                                                                                     \
    __global__ void name##_kernel(T *out, const T *in, int count) {                                                    \
        int i = blockIdx.x * blockDim.x + threadIdx.x;                                                                 \
        if (i >= count) return;                                                                                        \
        T x = in[4 * i], y = in[4 * i + 1], z = in[4 * i + 2], w = in[4 * i + 3];                                      \
        out[i] = name arguments;                                                                                       \
    }
#define OTHER(name, arguments, ...) KERNEL(float, name##f, arguments) KERNEL(double, name, arguments)
#include "functions.def"
#undef OTHER

struct Function {
    const char *name;
    bool unary;
    void (*float_kernel)(float *, const float *, int);
    void (*double_kernel)(double *, const double *, int);
    unsigned float_bound, double_bound;
    double low, high;
    bool (*absolute)(double x);
    void (*reference)(mpfr_ptr r, mpfr_srcptr x, mpfr_srcptr y, mpfr_srcptr z, mpfr_srcptr w);
};

#define OTHER(name, arguments, float_bound, double_bound, low, high, absolute, ...)                                    \
    {#name,                                                                                                            \
     sizeof #arguments == sizeof "(x)",                                                                                \
     name##f_kernel,                                                                                                   \
     name##_kernel,                                                                                                    \
     float_bound,                                                                                                      \
     double_bound,                                                                                                     \
     low,                                                                                                              \
     high,                                                                                                             \
     [](double x) { return absolute; },                                                                                \
     [](mpfr_ptr r, mpfr_srcptr x, mpfr_srcptr y, mpfr_srcptr z, mpfr_srcptr w) { __VA_ARGS__; }},
static const Function FUNCTIONS[] = {
#include "functions.def"
};

// Special values (in pairs, where there are two arguments), then random ones. Four numbers make a sample.
template <class T> static std::vector<T> samples(const Function &function, int count) {
    typedef std::numeric_limits<T> Limits;
    std::vector<T> special = {0, 0.5, 1, 2, 3, Limits::infinity(), Limits::denorm_min(), Limits::max()}, in;
    if (function.unary) {
        T worst_angle = sizeof(T) == 4 ? 0x1.f37c8ap95 : 0x1.6ac5b262ca1ffp849; // the nearest to a multiple of pi/2
        special.insert(special.end(), {Limits::min(), 1.5, 8, M_PI, M_PI_2, 1 - Limits::epsilon() / 2, worst_angle});
    }
    for (size_t i = special.size(); i--;) special.push_back(-special[i]);
    special.push_back(Limits::quiet_NaN());
    for (T x : special)
        for (T y : function.unary ? std::vector<T>{0} : special) in.insert(in.end(), {x, y, y, x});

    std::mt19937_64 random(1);
    auto uniform = [&](double low, double high) { return low + (high - low) * ldexp(random(), -64); };
    for (int i = 0; i < 4 * count; i++) {
        T any, near = uniform(function.low, function.high);
        unsigned long bits = random();
        memcpy(&any, &bits, sizeof any);
        T small = near * exp2(uniform(-12, 0)), edge = 1 - exp2(uniform(-Limits::digits, 0));
        T choices[] = {near, near, near, small, small, any, any, i & 1 ? std::round(near) : edge};
        in.push_back(choices[i / 4 % 8]);
    }
    return in;
}

template <class T> static std::vector<T> evaluate(void (*kernel)(T *, const T *, int), const std::vector<T> &in) {
    std::vector<T> out(in.size() / 4);
    T *device;
    cudaMalloc(&device, 5 * out.size() * sizeof(T));
    cudaMemcpy(device, in.data(), in.size() * sizeof(T), cudaMemcpyHostToDevice);
    kernel<<<(out.size() + 127) / 128, 128>>>(device + in.size(), device, out.size());
    cudaMemcpy(out.data(), device + in.size(), out.size() * sizeof(T), cudaMemcpyDeviceToHost);
    cudaFree(device);
    if (cudaError_t error = cudaGetLastError()) fprintf(stderr, "%s\n", cudaGetErrorString(error)), exit(1);
    return out;
}

// How many values of T lie between the two. A wrong NaN or a wrong sign of zero is infinitely far.
template <class T> static double distance(T got, T want) {
    if (got != got || want != want) return got != got && want != want ? 0 : INFINITY;
    if (std::signbit(got) != std::signbit(want)) return INFINITY;
    unsigned long a = 0, b = 0;
    memcpy(&a, &got, sizeof got), memcpy(&b, &want, sizeof want);
    return std::max(a, b) - std::min(a, b);
}

template <class T> static double worst_error(const Function &function, std::vector<T> in, std::vector<T> out) {
    const bool single = sizeof(T) == 4;
    double worst = 0;
    for (size_t i = 0; i < out.size(); i++) {
        const T *v = &in[4 * i];
        REAL(r);
        REAL(x);
        REAL(y);
        REAL(z);
        REAL(w);
        mpfr_set_d(x, v[0], N), mpfr_set_d(y, v[1], N), mpfr_set_d(z, v[2], N), mpfr_set_d(w, v[3], N);
        function.reference(r, x, y, z, w);
        T want = single ? mpfr_get_flt(r, N) : mpfr_get_d(r, N);
        double error = distance(out[i], want);
        if (function.absolute(v[0]) && std::isfinite(want))
            error = fabs(out[i] - want) <= (single ? 2.2e-6 : 5e-12) * fmax(1, fabs(want)) ? 0 : INFINITY;
        if (error > worst && error > (single ? function.float_bound : function.double_bound))
            fprintf(stderr, "%s%s(%a, %a): got %a, want %a\n", function.name, single ? "f" : "", v[0], v[1], out[i],
                    want);
        worst = fmax(worst, error);
    }
    return worst;
}

template <class T>
static std::future<double> measure(const Function &function, void (*kernel)(T *, const T *, int), int count) {
    std::vector<T> in = samples<T>(function, count);
    return std::async(std::launch::async, worst_error<T>, function, in, evaluate(kernel, in));
}

int main(int argc, char **argv) {
    if (argc < 2) return fputs("usage: ulps SAMPLES [NAME...]\n", stderr), 2;
    struct Row {
        const Function &function;
        std::future<double> float_error, double_error;
    };
    std::vector<Row> rows;
    for (const Function &f : FUNCTIONS)
        if (argc == 2 || std::count(argv + 2, argv + argc, std::string(f.name)))
            rows.push_back({f, measure(f, f.float_kernel, atoi(argv[1])), measure(f, f.double_kernel, atoi(argv[1]))});
    bool failed = rows.empty();
    puts("| function | float | bound | double | bound |\n| --- | --: | --: | --: | --: |");
    for (Row &row : rows) {
        const Function &f = row.function;
        double float_error = row.float_error.get(), double_error = row.double_error.get();
        printf("| `%s` | %g | %u | %g | %u |\n", f.name, float_error, f.float_bound, double_error, f.double_bound);
        failed |= float_error > f.float_bound || double_error > f.double_bound;
    }
    return failed;
}
