// Fluid dynamics: the Thomas algorithm, one tridiagonal system per thread.
#include "../bench.h"

__global__ void tridiagonal(const double *a, const double *b, const double *c, const double *d, double *scratch, double *x,
                            int systems, int n) {
  int s = blockIdx.x * blockDim.x + threadIdx.x;
  if (s >= systems) return;
  scratch[s] = c[s] / b[s];
  x[s] = d[s] / b[s];
  for (int i = 1; i < n; i++) {
    int at = i * systems + s;
    double pivot = b[at] - a[at] * scratch[at - systems];
    scratch[at] = c[at] / pivot;
    x[at] = (d[at] - a[at] * x[at - systems]) / pivot;
  }
  for (int i = n - 2; i >= 0; i--) x[i * systems + s] -= scratch[i * systems + s] * x[(i + 1) * systems + s];
}

static double *random_doubles(int n, float low, float high) {
  double *p = (double *)host_zeroed(8 * n);
  for (int i = 0; i < n; i++) p[i] = rand_float(low, high);
  return p;
}

int main(void) {
  int systems = 16384, n = 256, total = systems * n;
  double *a = random_doubles(total, -1, 1), *b = random_doubles(total, 3, 4), *c = random_doubles(total, -1, 1);
  double *d = random_doubles(total, -1, 1);
  double *d_a = (double *)to_device(a, 8 * total), *d_b = (double *)to_device(b, 8 * total);
  double *d_c = (double *)to_device(c, 8 * total), *d_d = (double *)to_device(d, 8 * total);
  double *d_scratch = (double *)device_output(8 * total), *d_x = (double *)device_output(8 * total);
  for (int run = 0; run < RUNS; run++) {
    timer_start();
    tridiagonal<<<blocks_for(systems, 128), 128>>>(d_a, d_b, d_c, d_d, d_scratch, d_x, systems, n);
    timer_stop();
  }
  double *x = (double *)from_device(d_x, 8 * total);
  for (int s = 0; s < 5000; s++) {
    int at = systems + sample(s, total - 2 * systems);
    expect_near(a[at] * x[at - systems] + b[at] * x[at] + c[at] * x[at + systems], d[at], 1e-12);
  }
  return report("tridiagonal", x, 8 * total);
}
