"""Phases and their files: dependencies, faults, the header cache and the fallback."""

import os
import shutil
import signal
import subprocess
import time
import unittest

from harness import KCC, KERNEL, PROGRAM, DriverTest, needs_toolkit


class Outputs(DriverTest):
    def test_dependencies_cover_both_sides(self) -> None:
        self.write("my dir/k.cu", '#ifdef __CUDA_ARCH__\n#include "a$.h"\n#else\n#include "b#.h"\n#endif\n')
        self.write("my dir/a$.h", "")
        self.write("my dir/b#.h", "")
        rule = self.kcc("-MM", "my dir/k.cu").stdout.replace("\\\n    ", "")
        self.assertEqual(rule, "k.o : my\\ dir/k.cu my\\ dir/a$$.h my\\ dir/b\\#.h\n")

    def test_inputs_are_never_overwritten(self) -> None:
        self.write("k.cu", '#include "k.h"\n')
        header = self.write("k.h", KERNEL)
        for output in ("./k.cu", "k.h"):
            self.assertIn("would overwrite the input", self.refusal("-ptx", "k.cu", "-o", output))
        self.assertEqual(header.read_text(), KERNEL)

    def test_failure_leaves_the_old_output(self) -> None:
        self.write("k.cu", PROGRAM + "int broken = undeclared;\n")
        old = self.write("k.o", "old")
        self.assertIn("k.cu:3:", self.refusal("--emulate", "-c", "k.cu"))
        self.assertEqual((self.files(), old.read_text()), (["k.cu", "k.o"], "old"))

    def test_source_output_leaves_a_repeated_header_alone(self) -> None:
        self.write("k.h", "#pragma once\n" + KERNEL)
        self.write("k.cu", '#include "k.h"\n#include "k.h"\n')
        self.assertIn("warning", self.kcc("--emit=cu", "k.cu", "-o", "out.cu").stderr)
        self.assertIn("12345", self.kcc("--emit=ptx", "out.cu").stdout)

    def test_preprocessing_and_system_dependencies(self) -> None:
        self.write("k.cu", "#include <sys/param.h>\nint arch = __CUDA_ARCH__ + N;\n")
        self.write("c.c", '#include "c.h"\n')
        self.write("c.h", "")
        self.assertIn("int arch = 800 + 4;", self.kcc("--emulate", "-arch=sm_80", "-E", "-DN=4", "k.cu").stdout)
        self.assertIn("sys/param.h", self.kcc("--emulate", "-M", "k.cu").stdout)
        self.kcc("--emulate", "-c", "-MMD", "-MP", "c.c")
        self.assertEqual((self.folder / "c.d").read_text().split(), ["c.o", ":", "c.c", "\\", "c.h", "c.h:"])

    def test_running_from_standard_input(self) -> None:
        self.write("k.cu", 'int main(int, char **words) { printf("%s|%s", words[1], words[2]); return 3; }')
        command = '"$0" --emulate -run -run-args "\'a b\',c" -x cu - < k.cu; echo " $?"'
        self.assertEqual(self.execute("sh", "-c", command, KCC).stdout, "a b|c 3\n")

    def test_names_stay_text(self) -> None:
        name = '$(touch x);`touch x` "q" \\n %s.cu'
        self.write(name, '__global__ void k() { printf("%s", __FILE__); } int main() { k<<<1, 1>>>(); return 0; }')
        self.kcc("--emulate", "-g", "-MD", "-MF", "rule", name, "-o", "a$(touch x)")
        self.assertNotIn("x", self.files())
        self.write(name, 'int main() { printf("%s %s", __FILE__, TEXT); }')
        self.assertEqual(self.emulate(name, '-DTEXT="$(id)"'), f"{name} $(id)")

    def test_full_disk(self) -> None:
        self.write("k.cu", KERNEL)
        self.assertIn("No space left", self.refusal("-ptx", "k.cu", "-o", "/dev/full"))

    def test_interrupt_leaves_nothing(self) -> None:
        self.write("k.cu", PROGRAM)
        self.write("slow", "#!/bin/sh\ntouch started\nsleep 2\n").chmod(0o755)
        command = [KCC, "--emulate", "-ccbin", "./slow", "-c", "k.cu"]
        with subprocess.Popen(command, cwd=self.folder, env=self.environment) as process:
            while process.poll() is None and not (self.folder / "started").exists():
                time.sleep(0.01)
            process.send_signal(signal.SIGTERM)
        self.assertEqual((process.returncode, self.files()), (-signal.SIGTERM, ["k.cu", "slow", "started"]))

    def test_sources_are_compiled_side_by_side(self) -> None:
        # Each run of this compiler waits for the other to have begun.
        meeting = 'touch "began$$"; while [ "$(ls began* | wc -l)" -lt 2 ]; do sleep 0.01; done'
        self.write("compiler", f'#!/bin/sh\n{meeting}\nexec g++ "$@"\n').chmod(0o755)
        self.write("a.cu", 'extern "C" int b(); int main() { printf("%d", b()); }')
        self.write("b.c", "int b(void) { return 7; }")
        self.execute("timeout", "60", KCC, "--emulate", "-t2", "-ccbin", "./compiler", "a.cu", "b.c")
        self.assertEqual(self.execute("./a.out").stdout, "7")

    def test_a_later_mistake_is_reported_once_and_in_its_turn(self) -> None:
        self.write("a.cu", KERNEL)
        self.write("b.cu", "#error stop")
        self.assertEqual(self.refusal("--emulate", "-t2", "-c", "a.cu", "b.cu").count("error:"), 1)
        self.assertEqual(self.files(), ["a.cu", "a.o", "b.cu"])

    def test_missing_host_compiler(self) -> None:
        self.write("k.cu", PROGRAM)
        self.assertIn("install g++", self.refusal("--emulate", "-ccbin", "no-such-compiler", "k.cu"))


@needs_toolkit
class WithToolkit(DriverTest):
    def test_lone_kernel_becomes_a_cubin(self) -> None:
        self.write("k.cu", KERNEL)
        self.assertIn("k.cubin", self.kcc("-O3", "k.cu").stderr)
        self.assertEqual((self.folder / "k.cubin").read_bytes()[:4], b"\x7fELF")

    def test_same_bytes_from_an_awkward_path(self) -> None:
        name = 'it\'s "$HOME" é/k.cu'
        self.write(name, PROGRAM)
        objects = []
        for _ in range(2):
            self.kcc("-g", "-dc", name)
            objects.append((self.folder / "k.o").read_bytes())
        self.assertEqual(objects[0], objects[1])

    def test_ptxas_errors_name_the_source_line(self) -> None:
        self.write("k.cu", '__global__ void k() {\n    asm volatile("wgmma.fence.sync.aligned;");\n}\n')
        self.assertIn("k.cu:2:", self.refusal("-cubin", "-arch=sm_80", "k.cu"))

    def test_curand_needs_no_host_compiler(self) -> None:
        includes = "#include <curand.h>\n#include <curand_kernel.h>\n"
        self.write("k.cu", includes + "__global__ void k(curandState *s, float *p) { *p = curand_uniform(s); }")
        result = self.execute("sh", "-c", '"$0" --emit=ptx -ccbin none k.cu 2>&1; true', KCC).stdout
        if "cannot find the header 'curand" in result:
            self.skipTest("the toolkit has no cuRAND")
        self.assertIn(".entry", result)

    def test_header_cache(self) -> None:
        cache = self.folder / "cache"
        self.environment["KCC_CACHE_DIR"] = str(cache)
        self.write("k.cu", PROGRAM + 'static_assert(sizeof(LIMIT) == 4, "");\n')
        self.kcc("-c", "-DLIMIT=1", "k.cu", "-o", "cold.o")
        deadline = time.monotonic() + 120
        while not list(cache.glob("prelude-*/stamp")) and time.monotonic() < deadline:
            time.sleep(0.05)
        self.assertIn("prelude.h", self.kcc("-v", "-c", "-DLIMIT=2", "k.cu").stderr)
        self.assertIn("static assertion", self.refusal("-c", "-DLIMIT=2L", "k.cu"))
        self.write("own/limits.h", "#include_next <limits.h>\n#define LIMIT 1\n")
        self.kcc("-c", "-Iown", "k.cu")
        self.environment["KCC_CACHE_DIR"] = os.devnull
        self.kcc("-c", "-DLIMIT=1", "k.cu")

    @unittest.skipUnless(shutil.which("nvcc"), "nvcc is not on PATH")
    def test_fallback(self) -> None:
        self.write("k.cu", "\ntypedef int loose __attribute__((aligned(1))); __global__ void k(loose *) {}\n")
        self.assertIn("k.cu:2:", self.refusal("-ptx", "k.cu"))
        note = self.kcc("--fallback", "-ptx", "k.cu").stderr
        self.assertRegex(note, r"\Akcc: note: nvcc compiles k\.cu: not supported .*alignment\n\Z")
        self.assertIn("NVIDIA", (self.folder / "k.ptx").read_text())
        self.write("wrong.cu", "__global__ void k() { 1 = 2; }\n")
        self.assertNotIn("nvcc", self.refusal("--fallback", "-ptx", "wrong.cu"))
