"""Where the toolkit is found, and what its version changes. The toolkits here are a header and a stand-in for ptxas."""

from harness import KERNEL, DriverTest

VERSION_KERNEL = "__global__ void k(int *p) { *p = CUDART_VERSION; }"


class Toolkits(DriverTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("k.cu", KERNEL)

    def make_toolkit(self, root: str, version: int, headers: str = "include") -> None:
        self.write(f"{root}/bin/ptxas", '#!/bin/sh\necho "$1"\n').chmod(0o755)
        self.write(f"{root}/{headers}/cuda_runtime_api.h", f"/* NVIDIA */\n#define CUDART_VERSION {version}\n")
        self.environment["CUDA_HOME"] = str(self.folder / root)

    def test_layouts_and_their_order(self) -> None:
        self.write("k.cu", VERSION_KERNEL)
        self.make_toolkit("conda", 12090, "targets/x86_64-linux/include")
        self.make_toolkit("usr", 12040)
        self.environment["PATH"] = f"{self.folder}/conda/bin:{self.environment['PATH']}"
        self.assertIn(" 12040;", self.kcc("--emit=ptx", "k.cu").stdout)
        self.environment["CUDA_HOME"] = str(self.folder / "usr/lib/cuda")
        self.assertIn(" 12090;", self.kcc("--emit=ptx", "k.cu").stdout)
        self.assertIn("release 12.9", self.kcc("--version").stdout)

    def test_other_libraries_beside_its_headers(self) -> None:
        self.make_toolkit("usr", 12040)
        self.write("usr/include/other.h", "#define HAVE_KERNEL\n")
        self.write("k.cu", f"#include <other.h>\n#ifdef HAVE_KERNEL\n{KERNEL}#endif\n")
        self.assertIn("12345", self.kcc("--emit=ptx", "k.cu").stdout)

    def test_macros_beside_a_header_that_the_host_lacks(self) -> None:
        self.make_toolkit("bare", 13000)
        self.write("k.cu", f"#include <sys/param.h>\n#include <cuda_fp16.h>\n#ifdef NBBY\n{KERNEL}#endif\n")
        self.assertIn("12345", self.kcc("--emit=ptx", "k.cu").stdout)
        self.write("bare/include/cuda_fp16.h", "#include <absent.h>\n")
        self.assertIn("absent.h", self.refusal("--emit=ptx", "k.cu"))

    def test_headers_from_pip_are_not_the_users(self) -> None:
        self.write("pip/cuda_fp16.h", "#error only for nvcc\n")
        self.write("pip/cuda_fp16.hpp", "")
        self.write("k.cu", "#include <cuda_fp16.h>\n__global__ void k(half *p) { *p = *p + *p; }")
        self.assertRegex(self.kcc("--emit=ptx", "-Ipip", "k.cu").stdout, r"add\S*\.f16")

    def test_architectures(self) -> None:
        self.make_toolkit("old", 12000)
        self.assertEqual(self.kcc("-code-ls").stdout.split(), [f"sm_{n}" for n in (70, 72, 75, 80, 86, 87, 89, 90)])
        self.kcc("-fatbin", "k.cu")
        self.assertIn(b".version 8.0\n.target sm_70", (self.folder / "k.fatbin").read_bytes())
        self.kcc("-fatbin", "-arch=all-major", "k.cu")
        self.assertRegex((self.folder / "k.fatbin").read_bytes(), rb"(?s)-arch=sm_70.*-arch=sm_80.*\x7fELF")
        self.make_toolkit("new", 13000)
        self.assertIn("compiling for sm_75", self.kcc("-ptx", "-arch=sm_70", "k.cu").stderr)

    def test_native_architecture(self) -> None:
        self.make_toolkit("new", 13000)
        self.assertIn("finds no GPU", self.kcc("-ptx", "-arch=native", "--dryrun", "k.cu").stderr)
        self.write("new/bin/__nvcc_device_query", "#!/bin/sh\necho 86\n").chmod(0o755)
        self.assertIn(".target sm_86", self.kcc("--emit=ptx", "-arch=native", "k.cu").stdout)

    def test_cubin_layout(self) -> None:
        options = ("-cubin", "-arch=compute_80", "-code=sm_90", "k.cu")
        self.make_toolkit("old", 12040)
        self.kcc(*options)
        cubin = (self.folder / "k.cubin").read_bytes()
        self.assertEqual((cubin[7:9], cubin[48:52]), (bytes([0x33, 7]), bytes([90, 5, 80, 0])))
        self.make_toolkit("new", 13000)
        self.kcc(*options)
        cubin = (self.folder / "k.cubin").read_bytes()
        self.assertEqual(cubin[7:9], bytes([0x41, 8]))
        self.assertIn(b"NVIDIA Corp\0" + bytes([2, 0, 80, 0]), cubin)
