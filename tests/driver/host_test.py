"""The host side of whole programs, run on the emulator."""

import shutil
import unittest

from harness import DriverTest, needs_toolkit

HEADER = """
__device__ int counter = START;
template <class T> __global__ void add(T n) { counter += n; }
static __global__ void twice() { counter *= 2; }
static int count() {
    int value;
    twice<<<1, 1>>>();
    cudaMemcpyFromSymbol(&value, counter, sizeof value);
    return value;
}
"""


class Host(DriverTest):
    def build_mixed_program(self, *options: str) -> str:
        self.write("counter.h", HEADER)
        self.write("other.cu", '#define START 100\n#include "counter.h"\nint other() { return count(); }\n')
        self.write("plain.c", "int from_c(void) { return sizeof 'c'; }\n")
        self.write(
            "main.cu",
            """#define START 1
            #include "counter.h"
            extern "C" int from_c();
            int other();
            namespace { __managed__ int shared[2] = {3, 4}; }
            __global__ void sum(int &total, int) { total = shared[0] + shared[1]; }
            static int early = (add<<<1, 1>>>(2), 0);
            int main() {
                shared[0] += 10;
                sum<<<1, 1>>>(shared[1], early);
                cudaDeviceSynchronize();
                printf("%d %d %d %d %d", count(), other(), from_c(), shared[1], __LINE__);
            }""",
        )
        self.kcc("--emulate", *options, "-lib", "other.cu", "plain.c", "-o", "libother.a")
        return self.emulate(*options, "main.cu", "-L.", "-lother")

    def test_files_keep_their_own_variables_and_kernels(self) -> None:
        self.assertEqual(self.build_mixed_program("-O2", "-Xcompiler", "-fPIC,-Wall,-Wextra,-Werror"), "6 200 4 17 12")

    @unittest.skipUnless(shutil.which("clang++"), "clang++ is not on PATH")
    def test_clang_as_host_compiler(self) -> None:
        self.assertEqual(self.build_mixed_program("-O2", "-ccbin", "clang++"), "6 200 4 17 12")

    def test_system_macros_reach_device_code(self) -> None:
        self.write(
            "k.cu",
            """#include <sys/param.h>
            #ifndef MAXPATHLEN
            #error
            #endif
            __global__ void k() { printf("%d", MIN(NBBY, 100)); }
            int main() { k<<<1, 1>>>(); return cudaDeviceSynchronize(); }""",
        )
        self.assertEqual(self.emulate("k.cu"), "8")

    def test_cuda_phase_needs_only_the_host_compiler(self) -> None:
        self.write(
            "k.cu", '__global__ void k() { printf("ran"); } int main() { k<<<1, 1>>>(); cudaDeviceSynchronize(); }'
        )
        self.kcc("--emulate", "-cuda", "k.cu")
        self.execute("g++", "-c", "k.cu.cpp.ii", "-o", "k.o")
        self.assertEqual(self.emulate("k.o"), "ran")

    def test_device_function_of_another_file(self) -> None:
        self.write("a.cu", "__device__ int scaled(int x) { return 3 * x; }")
        self.write(
            "b.cu",
            """__device__ int scaled(int); __device__ int (*pointer)(int) = scaled;
            __global__ void k() { printf("%d", pointer(5)); }
            int main() { k<<<1, 1>>>(); return cudaDeviceSynchronize(); }""",
        )
        self.assertEqual(self.emulate("-rdc=true", "a.cu", "b.cu"), "15")

    def test_an_inline_functions_static_is_one_across_files(self) -> None:
        self.write("count.h", "inline __device__ int next() { static int count = 10; return ++count; }")
        self.write("a.cu", '#include "count.h"\n__device__ int other() { return next(); }')
        self.write(
            "b.cu",
            """#include "count.h"
            __device__ int other();
            __global__ void k() { next(), other(), printf("%d", next()); }
            int main() { k<<<1, 1>>>(); return cudaDeviceSynchronize(); }""",
        )
        self.assertEqual(self.emulate("-rdc=true", "a.cu", "b.cu"), "13")

    def test_lambda_for_both_sides(self) -> None:
        self.write(
            "k.cu",
            """template <class F> __global__ void run(F f) { printf("%g ", f(2)); }
            template <class F> double call(F f) { return f(2); }
            int main(int one, char **) {
                double half = one / 2.0;
                auto f = [=] __host__ __device__(int x) { return x * one + half; };
                auto seven = [] __host__ __device__ { return 7; };
                run<<<1, 1>>>(f);
                cudaDeviceSynchronize();
                printf("%g %g %d", f(3), call(f), seven());
            }""",
        )
        self.assertEqual(self.emulate("--extended-lambda", "-Xcompiler=-Wall,-Werror", "k.cu"), "2.5 3.5 2.5 7")

    def test_lambdas_in_templates(self) -> None:
        self.write(
            "k.cu",
            """template <class F> __global__ void run(F f) { printf("%g ", (double)f(3)); }
            template <class T, int UNUSED> void both(T divisor) {
                auto f = [=] __host__ __device__(T x) { return x / divisor; };
                auto g = [=] __device__(int x) -> T { return x * 1.5 + divisor; };
                run<<<1, 1>>>(f), run<<<1, 1>>>(g), cudaDeviceSynchronize();
                printf("%g %zu, ", (double)f(5), sizeof g(1));
            }
            int main() { both<int, 0>(2), both<int, 1>(1), both<double, 0>(2); }""",
        )
        for compiler in filter(shutil.which, ("g++", "clang++")):
            printed = self.emulate("--extended-lambda", "-ccbin", compiler, "-Xcompiler=-Wall,-Werror", "k.cu")
            self.assertEqual(printed, "1 6 2 4, 3 5 5 4, 1.5 6.5 2.5 8, ")

    def test_lambda_with_a_copy_of_its_object(self) -> None:
        self.write(
            "k.cu",
            """template <class F> __global__ void run(F f) { printf("%g ", (double)f(3)); }
            int scale = 1000;
            template <class T> class Line {
                T scale;
                __device__ T twice() const { return 2 * scale; }
            public:
                Line(T scale) : scale(scale) {}
                void show(char offset) const {
                    run<<<1, 1>>>([=, *this] __device__(T x) { return x * scale + offset + twice() + this->scale; });
                }
            };
            int main() { Line<int>(2).show(1), Line<double>(0.25).show(7); return cudaDeviceSynchronize(); }""",
        )
        self.assertEqual(self.emulate("--extended-lambda", "k.cu"), "13 8.5 ")

    def test_loop_hints_from_macros(self) -> None:
        self.write(
            "k.cu",
            """#define UNROLL #pragma unroll 3
            #define HINT _Pragma("GCC unroll 4")
            __device__ int one(int n) { HINT for (; n > 1; n--); return n; }
            __host__ __device__ int sum(int *p, int n) { int s = 0; UNROLL while (n--) s += p[n]; return s; }
            __global__ void k(int *p, int n) { *p = one(n) + sum(p, n); }
            int main() { int p[] = {3, 4}; printf("%d", sum(p, 2)); }""",
        )
        self.assertEqual(self.emulate("-Xcompiler=-Wall,-Werror", "k.cu"), "7")
        self.assertIn("line 4: loop runs 3 trips at a time", self.kcc("--explain", "k.cu").stdout)

    @needs_toolkit
    def test_cub_from_the_toolkit(self) -> None:
        self.write(
            "k.cu",
            """#include <cub/block/block_scan.cuh>
            __global__ void k() {
                using Scan = cub::BlockScan<int, 128>;
                __shared__ Scan::TempStorage storage;
                int x = threadIdx.x;
                Scan(storage).ExclusiveSum(x, x);
                if (threadIdx.x == 100) printf("%d", x);
            }
            int main() { k<<<1, 128>>>(); return cudaDeviceSynchronize(); }""",
        )
        self.assertEqual(self.emulate("k.cu"), "4950")

    def test_alias_named_after_its_template(self) -> None:
        self.write(
            "k.cu",
            """template <class T> struct Box { T item; };
            struct __attribute__((aligned(8))) [[deprecated]] Old {};
            struct User { using Box = Box<short>; };
            int main() { printf("%zu", sizeof(User::Box)); }""",
        )
        self.assertEqual(self.emulate("k.cu"), "2")

    @needs_toolkit
    def test_thrust_from_the_toolkit(self) -> None:
        self.write(
            "k.cu",
            """#include <thrust/device_vector.h>
            #include <thrust/transform.h>
            int main(int one, char **) {
                thrust::device_vector<int> v(300, 7);
                thrust::transform(v.begin(), v.end(), v.begin(), [=] __host__ __device__(int x) { return x + one; });
                printf("%d", (int)v[299]);
            }""",
        )
        self.assertEqual(self.emulate("--extended-lambda", "k.cu"), "8")

    @needs_toolkit
    def test_libcu_beyond_the_library(self) -> None:
        self.write(
            "k.cu",
            """#include <cuda/std/mdspan>
            template <int N, int M, bool = N < M> __global__ void k() {
                int cells[] = {1, 2, 3, 4, 5, 6};
                printf("%d", cuda::std::mdspan(cells, N, M)(1, 1));
            }
            int main() { k<2, 3><<<1, 1>>>(); return cudaDeviceSynchronize(); }""",
        )
        self.assertEqual(self.emulate("k.cu"), "5")

    def test_long_tables_stay_off_the_host(self) -> None:
        numbers = ", ".join(str(7000 + i) for i in range(600))
        self.write(
            "k.cu",
            f"""__device__ const short hidden[300][2] = {{{numbers}}};
            __constant__ int named[] = {{{numbers}}};
            __global__ void k(int i) {{ printf("%d %d ", hidden[i][1], named[i]); }}
            int main() {{ k<<<1, 1>>>(299), cudaDeviceSynchronize(), printf("%zu", sizeof named); }}""",
        )
        self.assertEqual(self.emulate("--keep", "k.cu"), "7599 7299 2400")
        self.assertEqual((self.folder / "k.host.cpp").read_text().count("7599"), 1)

    def test_host_math(self) -> None:
        self.write(
            "k.cu",
            """int main() {
                printf("%.12f %.9f %g %g ", erfinv(0.5), normcdfinv(0.975), erfcinv(0.0), erfinv(2.0));
                printf("%g %g %g %u %g", cospi(0.5), sinpif(2.5), rsqrt(4.0), min(-1, 2u), max(1.5f, 2.0));
            }""",
        )
        self.assertEqual(self.emulate("k.cu"), "0.476936276204 1.959963985 inf nan 0 1 0.5 2 2")

    def test_sides_must_agree(self) -> None:
        host_only = "#ifndef __CUDA_ARCH__\n__global__ void k() {}\n#endif\n"
        self.write("k.cu", host_only)
        self.kcc("--emulate", "-c", "k.cu")
        self.write("k.cu", host_only + "void f() { k<<<1, 1>>>(); }")
        self.assertIn("device code lacks", self.refusal("--emulate", "-c", "k.cu"))
        self.write("k.cu", "struct S { int a;\n#ifdef __CUDA_ARCH__\nint b;\n#endif\n}; __global__ void k(S) {}")
        self.assertIn("4 bytes on the host and 8 on the device", self.refusal("--emulate", "-c", "k.cu"))

    def test_host_errors_keep_their_place(self) -> None:
        self.write("inner.h", "__global__ void k() {\n\n}\nint wrong = nothing;\n")
        self.write("k.cu", '\n#include "inner.h"\n')
        errors = self.refusal("--emulate", "-c", "k.cu")
        self.assertIn("included from k.cu:2", errors)
        self.assertIn("inner.h:4:13: error", errors)
