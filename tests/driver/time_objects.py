#!/usr/bin/env python3
"""Times `-c` with nvcc, and with kcc on an empty and on a warm header cache.

Each line of standard input holds the options and the source of one compilation. Times are the best of two, in
milliseconds of CPU time for the whole process tree, which gives kcc no credit for running its tools side by side.
"""

import argparse
import os
import resource
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def children_time() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def best_time(command: list[str], cache: str, runs: int = 2) -> float:
    times = []
    for _ in range(runs):
        start = children_time()
        subprocess.run([*command, "-c", "-o", os.devnull], env={**os.environ, "KCC_CACHE_DIR": cache}, check=True)
        times.append(1000 * (children_time() - start))
    return min(times)


def warm_time(command: list[str]) -> float:
    with tempfile.TemporaryDirectory() as cache:
        best_time(command, cache, runs=1)
        deadline = time.monotonic() + 600
        while not any(Path(cache).glob("prelude-*")) and time.monotonic() < deadline:
            time.sleep(0.05)
        return best_time(command, cache)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kcc", help="the program to time")
    kcc = parser.parse_args().kcc
    cold_ratios, warm_ratios = [], []
    print(f"{'source':40}{'nvcc':>8}{'cold':>8}{'warm':>8}")
    for line in sys.stdin:
        arguments = shlex.split(line)
        nvcc, cold, warm = (
            best_time(["nvcc", *arguments], ""),
            best_time([kcc, *arguments], ""),
            warm_time([kcc, *arguments]),
        )
        cold_ratios.append(nvcc / cold)
        warm_ratios.append(nvcc / warm)
        print(f"{Path(arguments[-1]).name:40}{nvcc:8.0f}{cold:8.0f}{warm:8.0f}", flush=True)
    cold, warm = statistics.geometric_mean(cold_ratios), statistics.geometric_mean(warm_ratios)
    print(f"{'times as fast, geometric mean':48}{cold:8.1f}{warm:8.1f}")


if __name__ == "__main__":
    main()
