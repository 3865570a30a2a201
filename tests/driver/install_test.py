"""kcc works from where it is installed, through each way of finding it.

ctest runs ThisBuild. CI also runs FreshClone, which builds kcc again, with clang.
"""

import os
import shutil
from pathlib import Path

from harness import KCC, ROOT, DriverTest

CLIENT = """#include <kcc.h>
#include <stdio.h>
int main(void) { return puts(kcc_compile(&(kcc_request){"__global__ void k() {}", 0, KCC_PTX})->ptx) < 0; }"""
CLIENT_PROJECT = """cmake_minimum_required(VERSION 3.20)
project(client C)
find_package(kcc REQUIRED)
foreach(kind static shared)
  add_executable(${kind}_client client.c)
  target_link_libraries(${kind}_client kcc::${kind})
endforeach()
"""


class InstallTest(DriverTest):
    def install(self, build: str) -> Path:
        """Installs into one folder, and moves that."""
        self.execute("cmake", "--install", build, "--prefix", "first")
        return (self.folder / "first").rename(self.folder / "moved")

    def unpack_packages(self, build: str) -> list[Path]:
        self.execute("cpack", "--config", f"{build}/CPackConfig.cmake", "-B", "packages")
        self.execute("dpkg-deb", "--extract", str(next(self.folder.glob("packages/*.deb"))), "debian")
        (self.folder / "tarball").mkdir()
        self.execute("tar", "-xf", str(next(self.folder.glob("packages/*.tar.gz"))), "-C", "tarball")
        shutil.rmtree(self.folder / "packages")
        return [self.folder / "debian/usr", next(self.folder.glob("tarball/*"))]

    def check_program(self, prefix: Path) -> None:
        shutil.copy(ROOT / "examples/saxpy.cu", self.folder)
        self.execute(f"{prefix}/bin/kcc", "--emulate", "saxpy.cu")
        self.assertEqual(self.execute("./a.out").stdout, "ok\n")
        self.assertIn(".TH KCC 1", (prefix / "share/man/man1/kcc.1").read_text())
        self.assertIn("-maxrregcount", (prefix / "share/bash-completion/completions/kcc").read_text())

    def check_library(self, prefix: Path) -> None:
        self.write("client.c", CLIENT)
        pkgconfig = next(prefix.glob("**/pkgconfig"))
        self.environment["PKG_CONFIG_PATH"] = str(pkgconfig)
        flags = self.execute("pkg-config", "--cflags", "--libs", "kcc").stdout.split()
        self.execute("cc", "client.c", *flags, f"-Wl,-rpath,{pkgconfig.parent}", "-o", "client")
        self.write("CMakeLists.txt", CLIENT_PROJECT)
        self.execute("cmake", "-B", "clients", f"-DCMAKE_PREFIX_PATH={prefix}")
        self.execute("cmake", "--build", "clients")
        for client in ("./client", "clients/static_client", "clients/shared_client"):
            self.assertIn(".entry", self.execute(client).stdout)
        shutil.rmtree(self.folder / "clients")


class ThisBuild(InstallTest):
    def test_moved_prefix(self) -> None:
        prefix = self.install(str(Path(KCC).parent))
        self.check_program(prefix)
        self.check_library(prefix)


class FreshClone(InstallTest):
    def test_without_its_sources_and_build_tree(self) -> None:
        self.execute("git", "clone", ROOT.as_uri(), "clone")
        self.execute("cmake", "-S", "clone", "-B", "clone/build", "-DCMAKE_C_COMPILER=clang")
        self.execute("cmake", "--build", "clone/build", "--parallel", str(os.cpu_count()))
        prefixes = [self.install("clone/build"), *self.unpack_packages("clone/build")]
        shutil.rmtree(self.folder / "clone")
        for prefix in prefixes:
            with self.subTest(prefix.name):
                self.check_program(prefix)
                self.check_library(prefix)
