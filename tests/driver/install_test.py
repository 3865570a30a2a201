"""kcc works from where it is installed, through each way of finding it."""

import shutil
import unittest
from pathlib import Path

from harness import KCC, DriverTest

BUILD = str(Path(KCC).parent)
PROGRAM = '__global__ void k() { printf("hello"); }\nint main() { k<<<1, 1>>>(); return cudaDeviceSynchronize(); }'
CLIENT = """#include <kcc.h>
#include <stdio.h>
int main(void) { return puts(kcc_compile(&(kcc_request){"__global__ void k() {}", 0, KCC_PTX})->ptx) < 0; }"""


class Install(DriverTest):
    def check_program(self, prefix: str) -> None:
        self.write("k.cu", PROGRAM)
        self.execute(f"{prefix}/bin/kcc", "--emulate", "k.cu")
        self.assertEqual(self.execute("./a.out").stdout, "hello")
        self.assertTrue((self.folder / prefix / "share/man/man1/kcc.1").exists())

    def test_moved_prefix(self) -> None:
        self.execute("cmake", "--install", BUILD, "--prefix", "first")
        (self.folder / "first").rename(self.folder / "moved")
        self.check_program("moved")
        self.write("client.c", CLIENT)
        self.environment["PKG_CONFIG_PATH"] = str(next(self.folder.glob("moved/**/pkgconfig")))
        self.execute("cc", "client.c", *self.execute("pkg-config", "--cflags", "--libs", "kcc").stdout.split())
        self.write(
            "CMakeLists.txt",
            "cmake_minimum_required(VERSION 3.20)\nproject(client C)\nfind_package(kcc REQUIRED)\n"
            "add_executable(client client.c)\ntarget_link_libraries(client kcc::static)\n",
        )
        self.execute("cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={self.folder}/moved")
        self.execute("cmake", "--build", "build")
        self.assertIn(".entry", self.execute("build/client").stdout)

    @unittest.skipUnless(shutil.which("dpkg-deb"), "dpkg-deb is not on PATH")
    def test_debian_package(self) -> None:
        self.execute("cpack", "--config", f"{BUILD}/CPackConfig.cmake", "-G", "DEB", "-B", ".")
        self.execute("dpkg-deb", "--extract", str(next(self.folder.glob("*.deb"))), "root")
        self.check_program("root/usr")
