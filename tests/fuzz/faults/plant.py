#!/usr/bin/env python3
"""Plants each fault of faults.toml in a copy of the source, and checks that the test suite notices it."""

import argparse
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import tomllib

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[2]
JOBS = str(os.cpu_count() or 1)


def read_faults() -> list[dict[str, str]]:
    faults: list[dict[str, str]] = tomllib.loads((HERE / "faults.toml").read_text())["fault"]
    for fault in faults:
        if (ROOT / fault["file"]).read_text().count(fault["old"]) != 1:
            sys.exit(f"{fault['file']} does not hold exactly one {fault['old']!r}")
    return faults


def copy_source(destination: Path) -> None:
    """Copies the files that git tracks, as they are now. Unchanged ones keep their times, so nothing is rebuilt."""
    listed = subprocess.run(["git", "ls-files", "-z"], cwd=ROOT, check=True, capture_output=True, text=True)
    for name in filter(None, listed.stdout.split("\0")):
        original, copy = ROOT / name, destination / name
        if not copy.exists() or copy.read_bytes() != original.read_bytes():
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(original, copy)


def failing_tests(build: Path, ctest_options: list[str]) -> list[str]:
    """Builds, and runs the tests until one fails."""
    compile_all = ["cmake", "--build", str(build), "-j", JOBS, "--target", "all", "test_programs"]
    subprocess.run(compile_all, check=True, stdout=subprocess.DEVNULL)
    ctest = ["ctest", "--test-dir", str(build), "-j", JOBS, "--stop-on-failure", "--no-tests=error", *ctest_options]
    result = subprocess.run(ctest, check=False, capture_output=True, text=True)
    names: list[str] = re.findall(r"^\s+\d+ - (\S+) \(", result.stdout, re.MULTILINE)
    if result.returncode and not names:
        sys.exit(f"ctest did not run: {result.stderr}")
    return names


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to ctest.", allow_abbrev=False)
    parser.add_argument(
        "folder", type=Path, nargs="?", help="for the copy and its build; without one, only checks the list"
    )
    parser.add_argument("--only", default="", help="plant only the faults whose file's path holds this")
    arguments, ctest_options = parser.parse_known_args()
    faults = read_faults()
    if not arguments.folder:
        return 0
    source, build = arguments.folder / "source", arguments.folder / "build"

    copy_source(source)
    subprocess.run(["cmake", "-S", str(source), "-B", str(build)], check=True, stdout=subprocess.DEVNULL)
    if broken := failing_tests(build, ctest_options):
        sys.exit(f"{broken[0]} fails without any planted fault")

    missed = 0
    for fault in faults:
        if arguments.only not in fault["file"]:
            continue
        path = source / fault["file"]
        sound = path.read_text()
        path.write_text(sound.replace(fault["old"], fault["new"]))
        try:
            caught_by = failing_tests(build, ctest_options)
        finally:
            path.write_text(sound)
        missed += not caught_by
        print(f"{fault['what']}: {'caught by ' + caught_by[0] if caught_by else 'MISSED'}", flush=True)
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
