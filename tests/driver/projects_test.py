"""The example projects build through their own build files, and again when a header changes."""

import os
import shutil
import time
import unittest

from harness import KCC, ROOT, DriverTest, needs_toolkit


@needs_toolkit
class Projects(DriverTest):
    def copy_example(self, name: str) -> None:
        shutil.copytree(ROOT / "examples" / name, self.folder, dirs_exist_ok=True)

    def check_rebuild(self, command: list[str], header: str, old: str, new: str, program: str) -> None:
        self.execute(*command)
        first, built = (self.folder / program).read_bytes(), (self.folder / program).stat().st_mtime_ns
        self.execute(*command)
        self.assertEqual((self.folder / program).stat().st_mtime_ns, built)
        path = self.write(header, (self.folder / header).read_text().replace(old, new))
        os.utime(path, (time.time() + 1, time.time() + 1))
        self.execute(*command)
        self.assertNotEqual((self.folder / program).read_bytes(), first)

    def test_makefile_through_a_link_named_nvcc(self) -> None:
        self.copy_example("make_project")
        (self.folder / "bin").mkdir()
        (self.folder / "bin/nvcc").symlink_to(KCC)
        self.environment["PATH"] = f"{self.folder}/bin:{self.environment['PATH']}"
        self.check_rebuild(["make"], "polynomial.h", "DEGREE = 2", "DEGREE = 3", "evaluate")

    def test_cmake(self) -> None:
        self.copy_example("cmake_project")
        self.execute("cmake", "-S", ".", "-B", "build", f"-DCMAKE_CUDA_COMPILER={KCC}")
        self.check_rebuild(["cmake", "--build", "build"], "collatz.h", "1024", "2048", "build/collatz")

    @unittest.skipUnless(shutil.which("nvcc"), "nvcc is not on PATH")
    def test_objects_link_with_those_of_nvcc(self) -> None:
        self.copy_example("make_project")
        self.kcc("-dc", "main.cu")
        self.execute("nvcc", "-dc", "polynomial.cu")
        self.kcc("main.o", "polynomial.o")
        self.execute("nvcc", "main.o", "polynomial.o")
        self.assertIn("polynomial", self.refusal("main.o"))
