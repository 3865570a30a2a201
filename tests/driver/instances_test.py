"""Which instances of kernel templates -ptx compiles, and when it can tell without the host compiler."""

import re

from harness import DriverTest

KERNELS = """#include <string>
#include <vector>
enum { N = 8 };
double *data;
template <class T, int M = 1> __global__ void k(T *p, int n) { *p = M + n; }
"""

# Host code, and the template arguments of the instances of k that it uses.
UNAIDED = {
    "void f() { k<float, N * 2><<<N, 1>>>(0, 0); }": ["float, 16"],
    "void f() { const int N = 3; k<float, N><<<1, 1>>>(0, 0); }": ["float, 3"],
    "void f() { enum { N = 5 }; typedef short T; k<T, N><<<1, 1>>>(0, 0); }": ["short, 5"],
    "void f() { { const int N = 3; (void)N; } k<int, N><<<1, 1>>>(0, 0); }": ["int, 8"],
    "void f(std::vector<int> v) { int *a, *data; cudaMalloc(&data, 4); k<<<1, 1>>>(data, v.size()); }": ["int, 1"],
    "void f() { cudaFree(data); k<<<1, 1>>>(data + 1, 0); float *data; }": ["double, 1"],
    "template <class T> struct B { T *p; B(int); ~B() { cudaFree(p); } T *get() const { return p; } };"
    "void f(int n) { B<int> a(n); B<char> b(n); k<<<1, 1>>>(a.get(), n); k<<<1, 1>>>(b.p, n); }": ["int, 1", "char, 1"],
    "template <class T> T *make(size_t n) { return 0; } void f() { auto data = make<int>(4); k<<<1, 1>>>(data, 0); }": [
        "int, 1"
    ],
    "void f() { auto const M = 3; auto *data = (long *)malloc(8); k<long, M><<<1, 1>>>(data, 0); }": ["long, 3"],
    "void f(char data[]) { auto *p = data; k<<<1, 1>>>(p, 0); }": ["char, 1"],
    "void f() { for (long *data = 0;;) k<<<1, 1>>>(data, 0); k<<<1, 1>>>(data, 0); }": ["long, 1", "double, 1"],
    "void f(int c) { switch (c) { case N: int *data; k<<<1, 1>>>(data, 0); } }": ["int, 1"],
    "void f() { do try { k<<<1, 1>>>(data, 0); } catch (int *data) { k<<<1, 1>>>(data, 0); } while (0); }": [
        "double, 1",
        "int, 1",
    ],
    "void f() { auto run = [&](int *data) { k<<<1, 1>>>(data, 0); }; run(0); }": ["int, 1"],
    "void f() { cudaFuncSetCacheConfig(k<int, 2>, cudaFuncCachePreferL1); }": ["int, 2"],
    "void (*table[])(int *, int) = {k<int, 2>, k<int, 3>};": ["int, 2", "int, 3"],
    "struct S { int k; short *p; void f(); }; int f(S s) { int k = s.k; return k; }": [],
    "struct S { short *data; void f(); }; void S::f() { ::k<<<1, 1>>>(data, 0); }": ["short, 1"],
    "struct S { char data[4]; void f() { k<<<1, 1>>>(this->data, 0); } };": ["char, 1"],
    "namespace n { float *data; void f() { k<<<1, 1>>>(data, 0); } }": ["float, 1"],
    "template __global__ void k<int, 4>(int *, int); template __global__ void k(char *, int);": ["int, 4", "char, 1"],
    "template <> __global__ void k<long, 7>(long *, int) {}": ["long, 7"],
    "template <class T> struct S { T *p; void f() { g(); } void g() { k<<<1, 1>>>(p, 0); } void h(); };"
    "template <class T> void S<T>::h() { k<T, 2><<<1, 1>>>(p, 0); }"
    "void f(S<char> *a) { S<int> b[2]; b[1].f(); a->h(); }": ["int, 1", "char, 2"],
    "template <class T, bool B> struct S { static void f() { k<T, 3><<<1, 1>>>(0, 0); } };"
    "template <class T> struct S<T, false> { static void f() { k<T, 4><<<1, 1>>>(0, 0); } };"
    "template <> struct S<long, true> { static void f() { k<long, 5><<<1, 1>>>(0, 0); } };"
    "void f() { S<int, true>::f(); if (data) S<char, false>::f(); S<long, true>::f(); }": [
        "int, 3",
        "char, 4",
        "long, 5",
    ],
    "struct S { template <class T> void f(T *p) { k<<<1, 1>>>(p, 0); } void f(int *) {} };"
    "template <class U> void run(U s) { s.f(data); s.f((int *)0); s.template f<char>(0); } void g() { run(S()); }": [
        "double, 1",
        "char, 1",
    ],
    "template <class T> void unused() { k<T><<<1, 1>>>(0, 0); }": [],
    "template <class T> void run(std::string) { T *p; k<<<1, 1>>>(p, 0); } void f() { run<int>({}); }": ["int, 1"],
    "template <class T> void run(T *p) { k<<<1, 1>>>(p, 0); } template void run(int *); void f() { run(data); }": [
        "int, 1",
        "double, 1",
    ],
    "template <int M> void run() { if constexpr (M > 1) run<M / 2>(); else k<int, M + 4><<<1, 1>>>(0, 0); }"
    "void f() { run<4>(); }": ["int, 5"],
    "template <int M> void run() { k<int, M><<<1, 1>>>(0, 0); run<M - 1>(); } template <> void run<0>() {}"
    "void f() { run<2>(); }": ["int, 2", "int, 1"],
    "template <class T> void run(T *p) { k<<<1, 1>>>(p, 0); } void run(double *) {} void f() { run(data); }": [],
}
AIDED = {
    "template <class... A> void run(A... a) { k<<<1, 1>>>(a...); } void f() { run(data, 1); }": ["double, 1"],
    "void f() { union { long *data; int other; }; k<<<1, 1>>>(data, 0); }": ["long, 1"],
    "template <class T> void run(T &) { k<int, 1 + std::is_const<T>::value><<<1, 1>>>(0, 0); }"
    "void f(int n) { [=] { run(n); }(); }": ["int, 2"],
    "void f(std::vector<float> v) { k<<<1, 1>>>(v.data(), 0); }": ["float, 1"],
    "void f() { std::vector<int>::pointer data = 0; k<<<1, 1>>>(data, 0); }": ["int, 1"],
    "void f(std::vector<int *> v) { for (auto data : v) k<<<1, 1>>>(data, 0); }": ["int, 1"],
    "void f(std::pair<int *, int> v) { auto [data, n] = v; k<<<1, 1>>>(data, n); }": ["int, 1"],
    "void f() { [](auto data) { k<<<1, 1>>>(data, 0); }((char *)0); }": ["char, 1"],
    "template <class T> struct S { S() { k<T><<<1, 1>>>(0, 0); } }; S<int> s;": ["int, 1"],
    "template <class T> struct S { virtual void f() { k<T><<<1, 1>>>(0, 0); } }; S<int> s;": ["int, 1"],
    "template <class T> struct S { void f() { k<T><<<1, 1>>>(0, 0); } }; template struct S<int>;": ["int, 1"],
    "extern template __global__ void k<int>(int *, int); void f() { k<int><<<1, 1>>>(0, 0); }": [],
}


class Instances(DriverTest):
    def instances(self, source: str, *options: str) -> list[str]:
        self.write("k.cu", source)
        names = re.findall(r"\.entry (\w+)", self.kcc("--emit=ptx", *options, "k.cu").stdout)
        return sorted(re.findall(r"k<(.*)>", self.execute("c++filt", "none", *names).stdout))

    def test_without_the_host_compiler(self) -> None:
        for host, expected in UNAIDED.items():
            with self.subTest(host):
                self.assertEqual(self.instances(KERNELS + host, "-ccbin", "none"), sorted(expected))

    def test_with_the_host_compiler(self) -> None:
        for host, expected in AIDED.items():
            with self.subTest(host):
                self.assertEqual(self.instances(KERNELS + host), sorted(expected))

    def test_use_before_the_kernel(self) -> None:
        source = "template <class T> void run();\nint main() { run<int>(); }\n" + KERNELS
        self.assertEqual(self.instances(source + "template <class T> void run() { k<T><<<1, 1>>>(0, 0); }"), ["int, 1"])
