#!/usr/bin/env python3
"""Fits the math library's polynomials and writes frontend/include/kcc/math/fits/GROUP.h.

Usage: fit.py GROUP...    (float, double or bessel; needs mpmath)

Lawson's iteration turns weighted least squares on Chebyshev nodes into a minimax fit. The coefficients are then
rounded from the constant term up, and after each rounding the remaining ones are refitted to absorb its error.
"""

import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from mpmath import mp  # type: ignore

Real = Any
Function = Callable[[Real], Real]
FITS = Path(__file__).resolve().parents[2] / "frontend/include/kcc/math/fits"
mp.prec = 320


@dataclass
class Fit:
    """p(t) approximates `function` on [low, high]; an error e in p is a relative error e * weight(t) in the result."""

    name: str
    function: Function
    low: float
    high: float
    weight: Function | None = None  # p's own relative error when absent
    tolerance: float = 0.15  # in units of the format's last place, at its smallest


def least_squares(points: list[Real], values: list[Real], weights: list[Real], terms: int, bits: int) -> list[Real]:
    """Solves the normal equations, highest power first, so that back substitution can round as it goes."""
    moments, right = [], []
    for _ in range(2 * terms - 1):
        moments.append(mp.fsum(weights))
        right.append(mp.fdot(weights, values))
        weights = [weight * point for weight, point in zip(weights, points, strict=True)]
    rows = [moments[i : i + terms] + [right[i]] for i in range(terms)]
    for pivot in reversed(range(terms)):
        for i in range(pivot):
            factor = rows[i][pivot] / rows[pivot][pivot]
            rows[i] = [a - factor * b for a, b in zip(rows[i], rows[pivot], strict=True)]
    result: list[Real] = []
    for i, row in enumerate(rows):
        result.append(mp.fdiv(row[-1] - mp.fdot(row[:i], result), row[i], prec=bits))
    return result


def solve(fit: Fit, bits: int, terms: int = 2, nodes: int = 90) -> list[Real]:
    """The shortest polynomial of at least `terms` terms that meets the tolerance, constant term first."""
    middle, radius = mp.mpf(fit.high + fit.low) / 2, mp.mpf(fit.high - fit.low) / 2
    points = [middle + radius * mp.cospi((i + mp.mpf(0.5)) / nodes) for i in range(nodes)]
    values = [fit.function(t) for t in points]
    scales = [
        abs(fit.weight(t) if fit.weight else 1 / value) * 2**bits for t, value in zip(points, values, strict=True)
    ]

    def errors(coefficients: list[Real]) -> list[Real]:
        return [abs(mp.polyval(coefficients[::-1], t) - v) * s for t, v, s in zip(points, values, scales, strict=True)]

    while True:
        weights = [scale**2 for scale in scales]
        for _ in range(8):
            error = errors(least_squares(points, values, weights, terms, mp.prec))
            if max(error) > 4 * fit.tolerance or max(error) < fit.tolerance / 4:
                break
            weights = [weight * e for weight, e in zip(weights, error, strict=True)]
        if max(error) <= fit.tolerance:
            coefficients = least_squares(points, values, weights, terms, bits)
            print(f"{fit.name}: {terms} terms, error {float(max(errors(coefficients))):.2f}", file=sys.stderr)
            return coefficients
        terms += 1 + int(mp.log(max(error) / fit.tolerance, 2)) // 14


def remainder(name: str, f: Function, head: Function, power: int, span: tuple[float, float], **options: Any) -> Fit:
    """f(x) = head(x) + x^power * p(x)"""
    return Fit(name, lambda x: (f(x) - head(x)) / x**power, *span, lambda x: x**power / f(x), **options)


def symmetric(name: str, f: Function, head: Function, power: int, limit: float, **options: Any) -> Fit:
    """f(x) = head(x) + x^power * p(x^2)"""
    return Fit(
        name,
        lambda t: (f(mp.sqrt(t)) - head(mp.sqrt(t))) / mp.sqrt(t) ** power,
        0,
        limit**2,
        lambda t: mp.sqrt(t) ** power / f(mp.sqrt(t)),
        **options,
    )


def identity(x: Real) -> Real:
    return x


def one(_: Real) -> Real:
    return 1


def times(factor: Real, bits: int) -> Function:
    rounded = mp.fadd(factor, 0, prec=bits)
    return lambda x: rounded * x


def erfcx(x: Real) -> Real:
    return mp.erfc(x) * mp.exp(x * x)


def erfcx_fit(name: str, pivot: int, tolerance: float) -> Fit:
    """erfcx(x) = (1 + p(q)) / (1 + 2x), where q = (x - pivot) / (x + pivot)"""

    def excess(q: Real) -> Real:
        x = pivot * (1 + q) / (1 - q)
        return (1 + 2 * x) * erfcx(x) - 1

    return Fit(name, excess, -1, 1, one, tolerance)


def erfinv_center(name: str, base: Real, offset: int, low: float, high: float) -> Fit:
    """erfinv(x) = x + x * p(t), where 1 - x^2 = base^(t - offset)"""

    def ratio(t: Real) -> Real:
        x = mp.sqrt(1 - base ** (t - offset))
        return mp.erfinv(x) / x

    return Fit(name, lambda t: ratio(t) - 1, low, high, lambda t: 1 / ratio(t), 0.3)


def erfinv_tail(name: str, low: float, high: float) -> Fit:
    """erfinv(x) = sqrt(w) + p(w^(-1/4) - 1/2), where w = -log(1 - x^2)"""

    def excess(t: Real) -> Real:
        root = (t + 0.5) ** -2
        target = -(root**2) - mp.log(1 + mp.sqrt(-mp.expm1(-(root**2))))
        return mp.findroot(lambda x: mp.log(mp.erfc(x)) - target, root) - root

    return Fit(name, excess, high**-0.25 - 0.5, low**-0.25 - 0.5, lambda t: (t + 0.5) ** 2, 0.3)


def erf_tail(name: str, base: Real, high: float) -> Fit:
    """erf(x) = 1 - base^p(x - 1)"""
    return Fit(name, lambda t: mp.log(mp.erfc(t + 1), base), 0, high - 1, lambda t: mp.erfc(t + 1), 0.2)


def gamma_factor(r: Real) -> Real:
    """gamma(x) = x^(x - 1/2) exp(-x) p(1 / x)"""
    return mp.sqrt(2 * mp.pi) * mp.exp(r * stirling(r * r))


def stirling(t: Real) -> Real:
    """lgamma(x) = (x - 1/2) log(x) - x + log(2 pi) / 2 + p(1 / x^2) / x"""
    x = 1 / mp.sqrt(t)
    return x * (mp.loggamma(x) - (x - 0.5) * mp.log(x) + x - mp.log(2 * mp.pi) / 2)


def common_fits(f: str, bits: int) -> Iterator[Fit]:
    quadrant = 0.79 if f else 0.7854
    yield remainder("expm1" + f, mp.expm1, identity, 2, (-0.35, 0.41), tolerance=0.25)
    yield remainder("exp2" + f, partial(mp.power, 2), one, 1, (-0.501, 0.501))
    yield symmetric("sin" + f, mp.sin, identity, 3, quadrant)
    yield symmetric("cos" + f, mp.cos, one, 2, quadrant)
    yield symmetric("tan" + f, mp.tan, identity, 3, quadrant, tolerance=0.35)
    yield symmetric("sinpi" + f, mp.sinpi, times(mp.pi, bits), 1, 0.25)
    yield symmetric("cospi" + f, mp.cospi, one, 2, 0.25)
    yield symmetric("asin" + f, mp.asin, identity, 3, 0.5625, tolerance=0.5)
    yield symmetric("atan" + f, mp.atan, identity, 3, 1, tolerance=0.3)
    yield symmetric("sinh" + f, mp.sinh, identity, 3, 1, tolerance=0.5)
    yield symmetric("tanh" + f, mp.tanh, identity, 3, 0.625 if f else 0.875)
    yield symmetric("erf" + f, mp.erf, identity, 1, 1)
    yield Fit("lgamma_near_1" + f, lambda t: mp.loggamma(1 + t) / t, -0.5, 0.5, tolerance=0.3)
    yield Fit("lgamma_near_2" + f, lambda t: mp.loggamma(2 + t) / t, -0.5, 1, tolerance=0.3)
    yield Fit("stirling" + f, stirling, 0, 1 / 64, mp.sqrt)
    yield remainder("reciprocal_gamma" + f, lambda t: mp.rgamma(1 + t), one, 1, (-0.5, 0.5))


def float_fits() -> Iterator[Fit]:
    mantissa = (-0.2929, 0.4143)
    yield from common_fits("f", 24)
    yield remainder("logf", mp.log1p, identity, 2, mantissa, tolerance=0.5)
    yield remainder("log2f", lambda x: mp.log(1 + x, 2), times(1 / mp.ln2, 24), 1, mantissa, tolerance=0.2)
    yield remainder("log10f", lambda x: mp.log10(1 + x), times(1 / mp.ln10, 24), 1, mantissa, tolerance=0.6)
    yield symmetric("powf", lambda s: 2 * mp.atanh(s) / mp.ln2, times(2 / mp.ln2, 300), 3, 0.1716, tolerance=0.002)
    root = mp.mpf(float.fromhex("0x1.40d932p+1"))  # of 2 pi
    yield remainder("gammaf", gamma_factor, lambda _: root, 1, (1 / 45, 2 / 3), tolerance=0.4)
    yield remainder("reflected_gammaf", lambda r: mp.pi / gamma_factor(r), lambda _: root / 2, 1, (1 / 45, 2 / 3))
    yield erf_tail("erff_tail", 2, 4)
    yield erfcx_fit("erfcxf", 2, 0.4)
    yield erfinv_center("erfinvf", 2, 3, -4, 3)
    yield erfinv_tail("erfinvf_tail", 4.85, 103)


def double_fits() -> Iterator[Fit]:
    def log_ratio(u: Real) -> Real:
        return 2 * mp.atanh(u / 2)

    yield from common_fits("", 53)
    yield remainder("exp", mp.exp, lambda x: 1 + x, 2, (-0.3466, 0.3466))
    yield remainder("exp10", partial(mp.power, 10), one, 1, (-0.1506, 0.1506))
    yield symmetric("log", log_ratio, identity, 3, 0.3432)
    yield symmetric("pow", log_ratio, lambda u: u + u**3 / 12, 5, 0.3432, tolerance=0.0003)
    yield erf_tail("erf_tail", mp.e, 6)
    yield erfcx_fit("erfcx", 4, 0.3)
    yield erfinv_center("erfinv", 1 / mp.e, 0, 0, 6.25)
    yield erfinv_tail("erfinv_tail", 6.25, 30)
    yield erfinv_tail("erfinv_far", 30, 745)


def hankel(order: int, part: int, t: Real) -> Real:
    """P (part 0) or x Q (part 1) of Hankel's expansion, at x = 1 / sqrt(t)"""
    x = 1 / mp.sqrt(t)
    value = mp.hankel1(order, x) * mp.sqrt(mp.pi * x / 2) * mp.expj(mp.pi * (2 * order + 1) / 4 - x)
    return value.imag * x if part else value.real


def bessel_fits(order: int) -> Iterator[Fit]:
    j, y, i = (partial(kind, order) for kind in (mp.besselj, mp.bessely, mp.besseli))

    def singular(x: Real) -> Real:
        return 2 / mp.pi * (mp.log(x) * j(x) - order / x)

    yield symmetric(f"y{order}", y, singular, order, 0.5)
    yield symmetric(f"i{order}", i, lambda x: (x / 2) ** order, order + 2, 8)
    yield Fit(f"i{order}_far", lambda t: i(1 / t) * mp.exp(-1 / t) / mp.sqrt(t), 0, 1 / 8, tolerance=0.5)
    yield Fit(f"hankel_p{order}", partial(hankel, order, 0), 0, 1 / 64, one, 8)
    yield Fit(f"hankel_q{order}", partial(hankel, order, 1), 0, 1 / 64, mp.sqrt, 8)


def literal(value: Real, suffix: str) -> str:
    mantissa, exponent = float(value).hex().split("p")
    return f"{mantissa.rstrip('0').rstrip('.')}p{exponent}{suffix}"


def polynomial(fit: Fit, bits: int) -> str:
    real, suffix = ("float", "f") if bits == 24 else ("double", "")
    *lower, leading = (literal(c, suffix) for c in solve(fit, bits))
    horner = f"fma{suffix}(" * len(lower) + leading + "".join(f", t,\n        {c})" for c in reversed(lower))
    return f"__device__ {real} __kcc_fit_{fit.name}({real} t) {{\n    return {horner};\n}}\n"


def piece(name: str, f: Function, zeros: list[float], low: float) -> list[Real]:
    """A center and p(x - center) on [low, low + 1/2]. A zero nearby is the center, which keeps errors relative."""
    center = next((zero for zero in zeros if abs(zero - low - 0.25) < 0.42), low + 0.25)
    constant = mp.fadd(f(center), 0, prec=53)
    fit = remainder(name, lambda t: f(center + t), lambda _: f(center), 1, (low - center, low + 0.5 - center))
    return [center, constant, *solve(fit, 53, 9, 32)]


def pieces(kind: str, order: int) -> str:
    """Rows that cover [0, 8) in steps of 1/2. Y is singular at 0, and starts at 1/2."""
    f, zero = partial(getattr(mp, "bessel" + kind), order), getattr(mp, f"bessel{kind}zero")
    zeros = [0.0] * (kind == "j") * order + [float(zero(order, k)) for k in (1, 2, 3)]
    rows = [piece(f"{kind}{order}", f, zeros, step / 2) for step in range(kind == "y", 16)]
    lines = ""
    for row in rows:
        numbers = [literal(c, "") for c in row]
        lines += "    {" + ",\n     ".join(", ".join(numbers[k : k + 4]) for k in range(0, len(row), 4)) + "},\n"
    return f"__device__ const double __kcc_pieces_{kind}{order}[{len(rows)}][{max(map(len, rows))}] = {{\n{lines}}};\n"


def definitions(group: str) -> Iterator[str]:
    if group == "bessel":
        for order in (0, 1):
            yield from (polynomial(fit, 53) for fit in bessel_fits(order))
            yield from (pieces(kind, order) for kind in "jy")
    else:
        fits, bits = {"float": (float_fits, 24), "double": (double_fits, 53)}[group]
        yield from (polynomial(fit, bits) for fit in fits())


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        heading = "/* Generated by tests/math/fit.py, which says what each polynomial approximates. Do not edit. */\n"
        (FITS / f"{argument}.h").write_text(heading + "/* clang-format off */\n\n" + "\n".join(definitions(argument)))
