// What only kernels have: instances named by the host, parameters of every kind, and variables in each space.
#include <deque>
#include "../check.h"
namespace shapes {
enum Mode { Add, Subtract };
template <class T, int N> struct Box { T v[N]; struct Lid { T t; }; };
struct Later;
template <Mode M, bool Twice, class T> __global__ void combine(T *out, T v);
__device__ int bias = 100;
}
template <shapes::Mode M, bool Twice, class T> __global__ void shapes::combine(T *out, T v) { *out += (M == Add ? v : -v) * (1 + Twice) + bias; }
using shapes::Box;

template <class T> struct Shared { __device__ operator T *() { extern __shared__ int memory[]; return (T *)memory; } };
template <class T> __global__ void overloaded(T *out, const T *) { T *s = Shared<T>(); s[0] = 1, *out = s[0]; }
template <class T> __global__ void overloaded(T *out, Box<T, 2> box) { *out = box.v[threadIdx.x + 1]; }
template <class T> __global__ void __launch_bounds__(sizeof(T) * 32, 1) overloaded(T *out, int, typename Box<T, 2>::Lid lid) { *out = lid.t; }
__device__ int triple(int x) { return 3 * x; }
template <int (*F)(int), long K, class... Ts> __global__ void variadic(int *out, Ts... v) { *out = F((v + ... + K)); }
template <template <class, int> class C, class T> __global__ void holder(int *out, T) { *out = sizeof(C<T, 3>); }
__global__ void plain(int *out, Box<Box<short, 1>, 2> nested, const Box<short, 1> *, int (*)[4], shapes::Later *, shapes::Mode m) { *out = nested.v[m].v[0]; }

struct Point { int x, y; Point() = default; __device__ constexpr Point(int v) : x(v), y(v * 2) {} };
__constant__ Point points[] = {1, 2, 3};
__device__ const char *words[] = {"zero", "one" + 1};
__device__ int *middle = &points[1].y, grid[2][2] = {{1}, {2, 3}};
template <class T> __device__ T limit = T(9);
__device__ constexpr int Table[] = {5, 6, 7};
__device__ int read(const Box<int, 40> &box, int i) { return box.v[i]; }

struct Mixed { Mixed() {} std::deque<int> *on_host; int count; };
__device__ Mixed mixed;
int complain(int) { return puts("negative"); }
__host__ __device__ int checked(int v) {
  if (v < 0) perror("v"), exit(1);
  return v > 99 ? complain(v) : v;
}

__global__ void variables(long long *rows, int one, const __grid_constant__ Box<int, 40> box) {
  EXPECT(points[one].y + sizeof points, 28);
  EXPECT(words[one][0], 'n');
  EXPECT(*middle + grid[one][one] + limit<short> + Table[2], 23);
  EXPECT(read(box, one), 8);
  static const int local[] = {4, 5};
  __shared__ union { int i; short s[2]; } cell;
  cell.i = local[one] << 16;
  EXPECT(cell.s[one], 5);
  dim3 size = blockDim, place = threadIdx;
  EXPECT(size.z + place.y + warpSize, 33);
  EXPECT(dim3(blockDim).y + ::gridDim.x, 2);
  EXPECT(checked(one) + mixed.count + sizeof mixed, 17);
  EXPECT(__func__[0], 'v');
  EXPECT_END();
}

int main() {
  int got[7], want[] = {90, 1, 6, 7, 3, 24, 5}, *out = ZEROS(int, 7);
  shapes::combine<shapes::Subtract, true><<<1, 1>>>(out, 5);
  overloaded<<<1, 1, 4>>>(out + 1, (const int *)out);
  overloaded<<<1, 1>>>(out + 2, Box<int, 2>{{5, 6}});
  overloaded<<<1, 1>>>(out + 3, 0, {7});
  variadic<triple, -4><<<1, 1>>>(out + 4, 2, 3.0);
  holder<Box><<<1, 1>>>(out + 5, 1.0);
  plain<<<1, 1>>>(out + 6, {{{{4}}, {{5}}}}, 0, 0, 0, shapes::Subtract);
  DOWNLOAD(got, out);
  EQ_ALL(got, want);
  long long *rows = ROWS();
  variables<<<1, 1>>>(rows, opaque(1), {{7, 8}});
  check_rows(rows);
  return done();
}
