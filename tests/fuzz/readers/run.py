#!/usr/bin/env python3
"""Builds kcc with clang and sanitizers, and fuzzes its readers with libFuzzer, starting from the tests' own inputs."""

import argparse
import hashlib
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
READERS = ["cuda", "host", "ptx", "ir", "listing", "options"]
MAX_LENGTH = 8192
KERNEL = rb"(?ms)^__global__[^\n]*\{$.*?^}"
LITERAL = r'"((?:[^"\\\n]|\\.)*)"'


def build(folder: Path, readers: list[str]) -> None:
    # The end of an empty vector is a null pointer plus zero, which clang counts as a pointer overflow.
    flags = "-O1 -g1 -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize=pointer-overflow -fno-sanitize-recover"
    options = ["-DCMAKE_C_COMPILER=clang", f"-DCMAKE_C_FLAGS={flags}", "-DCMAKE_BUILD_TYPE=Fuzz"]
    subprocess.run(["cmake", "-S", str(ROOT), "-B", str(folder), *options], check=True, stdout=subprocess.DEVNULL)
    targets = [f"kcc_fuzz_{reader}" for reader in readers]
    subprocess.run(["cmake", "--build", str(folder), "-j", str(os.cpu_count()), "--target", *targets], check=True)


def seeds() -> Iterator[bytes]:
    """Test inputs, also with only one of their kernels, and the strings in unit tests and scripts."""
    for path in sorted((ROOT / "tests").rglob("*")):
        if path.suffix in (".cu", ".ptx", ".sass", ".ir"):
            whole = path.read_bytes()
            yield whole
            rest = re.sub(KERNEL, b"", re.sub(rb"(?ms)^int main\(.*|//[^\n]*", b"", whole))
            yield from (rest + kernel for kernel in re.findall(KERNEL, whole))
        elif path.stem.endswith("_test") and path.suffix in (".c", ".py"):
            text = path.read_text()
            yield from (block.encode() for block in re.findall(r'"""(.*?)"""', text, re.DOTALL))
            for run in re.finditer(rf"(?:{LITERAL}\s*)+", text):
                joined = "".join(re.findall(LITERAL, run.group()))
                string = joined.replace("\\n", "\n").replace('\\"', '"').replace("\\\\", "\\").encode()
                yield string
                if b";" in string and b"__global__" not in string:
                    yield b"__global__ void k(int *p, int x) {" + string + b"}"
    yield from re.findall(rb'"([a-zA-Z][\w-]+)"', (ROOT / "driver/options/options.def").read_bytes())


def write_seeds(folder: Path, kcc: Path) -> None:
    """What kcc makes of the small kernels among them seeds the readers of its own output."""
    folder.mkdir(exist_ok=True)
    for seed in seeds():
        path = folder / f"{hashlib.sha1(seed).hexdigest()}.cu"
        path.write_bytes(seed)
        if b"__global__" not in seed or len(seed) > MAX_LENGTH // 4:
            continue
        for form in ("ptx", "ir", "sass"):
            command = [
                str(kcc),
                "-O1",
                f"-I{ROOT}/tests/cases",
                f"--emit={form}",
                str(path),
                "-o",
                str(path.with_suffix(f".{form}")),
            ]
            subprocess.run(command, check=False, capture_output=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="for the build, the corpus of each reader and failing inputs")
    parser.add_argument("--reader", action="append", choices=READERS, help="may be repeated (default: all)")
    parser.add_argument("--kcc", type=Path, default=ROOT / "build/kcc", help="an ordinary build, to make seeds")
    parser.add_argument("--seconds", type=int, default=900, help="for each reader")
    arguments = parser.parse_args()
    folder, readers = arguments.folder.resolve(), arguments.reader or READERS
    build(folder, readers)
    write_seeds(folder / "seeds", arguments.kcc)

    failed = []
    for reader in readers:
        corpus = folder / f"corpus-{reader}"
        corpus.mkdir(exist_ok=True)
        limits = [f"-max_total_time={arguments.seconds}", "-timeout=20", "-mutate_depth=2", f"-max_len={MAX_LENGTH}"]
        command = [f"./kcc_fuzz_{reader}", *limits, f"-artifact_prefix={reader}-", str(corpus), "seeds"]
        if subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, check=False).returncode:
            failed.append(reader)
    print(f"failed: {', '.join(failed)}" if failed else "no failures")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
