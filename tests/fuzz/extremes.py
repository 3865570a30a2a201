#!/usr/bin/env python3
"""Feeds kcc inputs that are extreme in one dimension.

Each must compile, or be refused with an error that names a limit, within a bound on processor time and memory.
"""

import argparse
import os
import re
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

MEGABYTES = 500
DEEP = 100_000
LONG = 10_000


def kernel(body: str, before: str = "") -> str:
    return f"{before}\n__global__ void k(int *p, int x) {{\n{body}\n}}\n"


def lines(count: int, line: Callable[[int], str]) -> str:
    return "\n".join(line(i) for i in range(1, count + 1)) + "\n"


def nested(count: int, opening: str, middle: str, closing: str) -> str:
    return opening * count + middle + closing * count


def chain(count: int, first: str, link: Callable[[int], str], use: str) -> str:
    """A kernel after declarations that each build on the one before."""
    return kernel(use, first + "\n" + lines(count, link))


def tangles(count: int) -> str:
    """Loops inside one another, each with two entries."""
    heads = lines(count, lambda i: f"if (p[++x]) goto b{i}; a{i}: p[{i}] = x; b{i}: p[x] = {i};")
    return kernel(heads + lines(count, lambda i: f"if (p[++x]) goto a{count + 1 - i};"))


# These may be refused.
BEYOND: dict[str, Callable[[], str]] = {
    "parentheses": lambda: kernel(f"*p = {nested(DEEP, '(', 'x', ')')};"),
    "blocks": lambda: kernel(nested(DEEP, "{", "*p = x;", "}")),
    "negations": lambda: kernel(f"*p = {'- ' * DEEP}x;"),
    "casts": lambda: kernel(f"*p = {'(int)' * DEEP}x;"),
    "terms": lambda: kernel(f"*p = {'x * p[1] + ' * DEEP}x;"),
    "assignments": lambda: kernel(f"{'x = ' * DEEP}1;"),
    "conditionals": lambda: kernel(f"*p = {'x ? 1 : ' * DEEP}0;"),
    "subscripts": lambda: kernel(f"*p = {nested(DEEP, 'p[', 'x', ']')};"),
    "ambiguous casts": lambda: kernel(f"*p = {'(x) - ' * DEEP}x;"),
    "ifs": lambda: kernel(f"{'if (p[x]) ' * DEEP}*p = 1;"),
    "else ifs": lambda: kernel(f"{'if (p[x]) x++; else ' * DEEP}*p = 1;"),
    "loops": lambda: kernel(f"{'while (p[x]) ' * DEEP}x++;"),
    "labels": lambda: kernel(lines(DEEP, lambda i: f"l{i}:") + "*p = 1;"),
    "tangled loops as PTX": lambda: tangles(1000),
    "pointer declarator": lambda: kernel(f"int {'*' * DEEP}q = 0; *p = !q;"),
    "array declarator": lambda: kernel(f"int a{'[1]' * DEEP} = {{}}; *p = sizeof a;"),
    "initializer braces": lambda: kernel(f"int a = {nested(DEEP, '{', '1', '}')};"),
    "structs": lambda: kernel("S s; *p = sizeof s;", f"struct S {{{nested(DEEP, 'struct {', 'int m;', '} m;')}}};"),
    "namespaces": lambda: nested(DEEP, "namespace n {", kernel("*p = 1;"), "}"),
    "linkage blocks": lambda: nested(DEEP, 'extern "C" {', kernel("*p = 1;"), "}"),
    "lambdas": lambda: kernel(f"*p = {nested(LONG, '[&] { return ', 'x', '; }()')};"),
    "template arguments": lambda: kernel(
        f"*p = sizeof({nested(DEEP, 'B<', 'int', '>')});", "template <class T> struct B { T m; };"
    ),
    "comparisons": lambda: kernel(f"*p = {'x < ' * DEEP}x;"),
    "conditions of #if": lambda: f"#if {nested(DEEP, '(', '1', ')')}\n#endif\n",
    "nested #if": lambda: nested(DEEP, "#if 1\n", kernel("*p = 1;"), "#endif\n"),
    "macro arguments": lambda: kernel(f"*p = {nested(DEEP, 'F(', 'x', ')')};", "#define F(a) a"),
    "macro chain": lambda: chain(DEEP, "#define M0 1", lambda i: f"#define M{i} M{i - 1}", f"*p = M{DEEP};"),
    "macro doubling": lambda: chain(60, "#define M0 x++;", lambda i: f"#define M{i} M{i - 1} M{i - 1}", "M60"),
    "macro doubling to nothing": lambda: chain(60, "#define M0", lambda i: f"#define M{i} M{i - 1} M{i - 1}", "M60"),
    "argument doubling": lambda: kernel(nested(60, "F(", "x++;", ")"), "#define F(a) a a"),
    "pasted doubling": lambda: kernel(nested(60, "F(", "x", ")") + ";", "#define G(a) a##a\n#define F(a) G(a)"),
    "stringized doubling": lambda: kernel(nested(60, "F(", "x", ")") + ";", "#define G(a) #a\n#define F(a) G(a)"),
    "self inclusion": lambda: "#include __FILE__\n#include __FILE__\n",
    "typedef chain": lambda: chain(DEEP, "typedef int T0;", lambda i: f"typedef T{i - 1} *T{i};", f"T{DEEP} t;"),
    "constant chain": lambda: chain(
        DEEP, "const int c0 = 1;", lambda i: f"const int c{i} = c{i - 1};", f"*p = c{DEEP};"
    ),
    "base chain": lambda: chain(
        LONG, "struct S0 { int m; };", lambda i: f"struct S{i} : S{i - 1} {{}};", f"*p = S{LONG}().m;"
    ),
    "struct doubling": lambda: chain(
        60,
        "struct S0 { int m; };",
        lambda i: f"struct S{i} {{ S{i - 1} a, b; }};",
        "S26 s = *(S26 *)p; *(S26 *)(p + x) = s;",
    ),
    "call chain": lambda: chain(
        DEEP // 2,
        "__device__ int f0(int x) { return x; }",
        lambda i: f"__device__ int f{i}(int x) {{ return f{i - 1}(x) + 1; }}",
        f"*p = f{DEEP // 2}(x);",
    ),
    "inlining doubling": lambda: chain(
        40,
        "__device__ __forceinline__ void f0(int *p) { p[*p]++; }",
        lambda i: f"__device__ __forceinline__ void f{i}(int *p) {{ f{i - 1}(p); f{i - 1}(p); }}",
        "f40(p);",
    ),
    "unrolling": lambda: kernel(
        lines(6, lambda i: f"#pragma unroll\nfor (int i{i} = 0; i{i} < 100; i{i}++)") + "p[*p]++;"
    ),
    "template recursion": lambda: kernel("*p = R<0>::v;", "template <int N> struct R { enum { v = R<N + 1>::v }; };"),
    "function template recursion": lambda: kernel(
        "*p = f<0>();", "template <int N> __device__ int f() { return f<N + 1>(); }"
    ),
    "template branching": lambda: kernel(
        "*p = f<40, 1>();",
        "template <int D, long N> __device__ int f() {\n"
        "if constexpr (D) return f<D - 1, 2 * N>() + f<D - 1, 2 * N + 1>(); else return 1; }",
    ),
    "constexpr recursion": lambda: kernel("int a[f(0)];", "__device__ constexpr int f(int n) { return f(n + 1); }"),
    "constexpr loop": lambda: kernel("int a[f()];", "__device__ constexpr int f() { for (;;) {} }"),
    "constexpr branching": lambda: kernel(
        "int a[f(60) + 1];", "__device__ constexpr int f(int n) { return n ? f(n - 1) | f(n - 1) : 0; }"
    ),
    "local array": lambda: kernel("int a[1 << 28] = {1}; *p = a[x];"),
    "initialized variable": lambda: kernel("*p = a[x];", "__device__ int a[1 << 30] = {1};"),
    "constructed array": lambda: kernel("*p = a[x].m;", "struct S { int m = 1; }; __device__ S a[1 << 28];"),
}

# These are large but plausible, and must compile.
WITHIN: dict[str, Callable[[], str]] = {
    "200 parentheses": lambda: kernel(f"*p = {nested(200, '(', 'x', ')')};"),
    "100 blocks": lambda: kernel(nested(100, "if (p[x++]) {", "*p = x;", "}")),
    "30 loops": lambda: kernel(lines(30, lambda i: f"for (int i{i} = 0; i{i} < x; i{i}++)") + "p[*p]++;"),
    "2,000 terms": lambda: kernel("*p = " + lines(2000, lambda i: f"x * p[{i}] +") + "x;"),
    "1,000 else ifs": lambda: kernel(lines(1000, lambda i: f"if (x == {i}) p[{i}] = x; else") + "*p = 1;"),
    "statements": lambda: kernel(lines(LONG, lambda i: f"p[{i} + x] += p[{i}] * {i};")),
    "variables": lambda: kernel(
        "int v0 = x;" + lines(LONG, lambda i: f"int v{i} = v{i - 1} * p[{i}];") + f"*p = v{LONG};"
    ),
    "branches": lambda: kernel(lines(LONG // 2, lambda i: f"if (p[{i}]) p[x++] = {i};")),
    "cases": lambda: kernel("switch (x) {" + lines(LONG // 2, lambda i: f"case {3 * i}: p[{i}] = x; break;") + "}"),
    "500 loops": lambda: kernel(lines(500, lambda i: f"for (int i = 0; i < x; i++) p[{i}] += p[i];")),
    "100 tangled loops as PTX": lambda: tangles(100),
    "gotos as PTX": lambda: kernel(
        lines(4000, lambda i: f"l{i}: x = x * {i} + *p; if (x % 5 == 1) goto l{i * 37 % 4000 + 1};") + "*p = x;"
    ),
    "cases in a loop as PTX": lambda: kernel(
        "switch (*p) do {" + lines(LONG // 2, lambda i: f"case {i}: x = x * {i} + p[1];") + "} while (x & 1); *p = x;"
    ),
    "table": lambda: kernel("*p = t[x];", "__device__ int t[] = {" + lines(20 * LONG, lambda i: f"{i},") + "};"),
    "kernels": lambda: lines(LONG // 4, lambda i: f"__global__ void k{i}(int *p) {{ *p = {i}; }}"),
    "members": lambda: kernel("*p = ((S *)p)->m9;", "struct S {" + lines(LONG, lambda i: f"int m{i};") + "};"),
    "enumerators": lambda: kernel(f"*p = e{LONG};", "enum {" + lines(LONG, lambda i: f"e{i},") + "};"),
    "long name": lambda: kernel(f"int {'n' * DEEP} = x; *p = {'n' * DEEP};"),
    "zeroed variable": lambda: kernel("*p = a[x];", "__device__ int a[1 << 28];"),
}


def limit_resources() -> None:
    """Ends a run that is far beyond the bounds, before it harms the machine."""
    resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
    resource.setrlimit(resource.RLIMIT_AS, (MEGABYTES << 23, MEGABYTES << 23))


def complaint(kcc: str, path: Path, name: str, allowed_seconds: float) -> str | None:
    output = ["-ptx"] if name.endswith("as PTX") else ["--backend=builtin", "-cubin"]
    command = [kcc, "-w", *output, str(path), "-o", str(path.with_suffix(".out"))]
    with tempfile.TemporaryFile("w+", errors="replace") as messages:
        process = subprocess.Popen(command, stderr=messages, preexec_fn=limit_resources)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        messages.seek(0)
        error = next((line.partition("error: ")[2].strip()[:200] for line in messages if "error: " in line), "")
    seconds, megabytes = usage.ru_utime + usage.ru_stime, usage.ru_maxrss >> 10
    if process.returncode < 0 or seconds > allowed_seconds or megabytes > MEGABYTES:
        return f"status {process.returncode} after {seconds:.1f} s and {megabytes} MB {error}"
    names_limit = re.search(r"\d", error) and "internal error" not in error
    return error if process.returncode and not (name in BEYOND and names_limit) else None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kcc")
    parser.add_argument("names", nargs="*", help="of the inputs to try (default: all)")
    parser.add_argument("--seconds", type=float, default=2, help="the bound on processor time")
    arguments = parser.parse_args()
    failures = 0
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "extreme.cu"
        for name, make in (BEYOND | WITHIN).items():
            if arguments.names and name not in arguments.names:
                continue
            path.write_text(make())
            if problem := complaint(arguments.kcc, path, name, arguments.seconds):
                failures += 1
                print(f"{name}: {problem}", flush=True)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
