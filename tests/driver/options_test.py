"""The command line: spellings, architectures, and what build systems read."""

import re
import shutil
import unittest

from harness import KERNEL, DriverTest, needs_toolkit


class Spellings(DriverTest):
    def test_definitions(self) -> None:
        self.write("k.cu", "__global__ void k(int *p) { *p = A * 1000 + B + sizeof(C); }")
        self.write("flags", '-D A=7 "-DB=(1, 30)"\n-DC=\\"a,b\\"')
        for options in (
            ["-DA=7,B=30", '-DC="a,b"'],
            ["--define-macro", "A=7", "-D=B=30", "-Xcompiler", "-DC=int"],
            ["--options-file", "flags"],
        ):
            self.assertIn("7034", self.kcc("--emit=ptx", *options, "k.cu").stdout, options)
        self.environment["NVCC_APPEND_FLAGS"] = "-DA=7 -DB=30 -DC=int"
        self.assertIn("7034", self.kcc("--emit=ptx", "k.cu").stdout)

    def test_sources_for_nvrtc_may_declare_standard_macros(self) -> None:
        self.write("k.cu", "constexpr int INT_MAX = 4321; __global__ void k(int *p) { *p = INT_MAX + (EOF == -1); }")
        self.assertIn(" 4322;", self.kcc("--emit=ptx", "-D__CUDACC_RTC__", "k.cu").stdout)
        self.assertNotIn(" 4322;", self.kcc("--emit=ptx", "k.cu").stdout)

    def test_mistakes(self) -> None:
        self.write("k.cu", KERNEL)
        for option, message in (
            ("--use-fast-math", "did you mean '-use_fast_math'"),
            ("-fmad=maybe", "true|false"),
            ("-optix-ir", "--optix-ir is not supported"),
            ("-arch=sm_91", "no GPU architecture 'sm_91'"),
            ("--disable-pass=none", "there is no pass 'none'"),
            ("-o", "needs a value"),
        ):
            self.assertIn(message, self.refusal("-ptx", "k.cu", option))
        self.assertEqual(self.files(), ["k.cu"])

    @unittest.skipUnless(shutil.which("nvcc"), "nvcc is not on PATH")
    def test_every_option_of_nvcc_has_a_fate(self) -> None:
        ours = set(re.findall(r"(?<![\w-])--?([\w-]+)", self.kcc("--help").stdout))
        theirs = set(re.findall(r"^--([\w-]+)", self.execute("nvcc", "--help").stdout, re.MULTILINE))
        self.assertEqual(theirs - ours, set())

    def test_manual_and_completion(self) -> None:
        self.assertIn("\\-\\-gpu\\-architecture", self.kcc("--help-as=man").stdout)
        self.write("completion", self.kcc("--help-as=bash").stdout)
        self.assertIn("-maxrregcount", self.execute("bash", "-c", ". ./completion; complete -p kcc").stdout)


@needs_toolkit
class Architectures(DriverTest):
    def images(self, *options: str) -> list[str]:
        """Each image of the fat binary, with the __CUDA_ARCH__ of the PTX ones."""
        self.write("k.cu", "__global__ void k(int *p) { *p = __CUDA_ARCH__ * 1001; }")
        self.errors = self.kcc("-fatbin", *options, "k.cu").stderr
        data, offset, found = (self.folder / "k.fatbin").read_bytes(), 16, []
        while offset < len(data):
            header, size, number = (int.from_bytes(data[offset + at : offset + at + 4], "little") for at in (4, 8, 28))
            is_ptx = data[offset] == 1
            if is_ptx:
                self.assertIn(b"%d" % (number * 10010), data[offset : offset + header + size])
            found.append(f"{'compute' if is_ptx else 'sm'}_{number}")
            offset += header + size
        return sorted(found)

    def test_lists(self) -> None:
        self.assertEqual(self.images(), ["compute_75", "sm_90"])
        self.assertEqual(self.images("-arch=sm_80"), ["compute_80", "sm_80"])
        self.assertEqual(self.images("-arch", "compute_80", "-code=sm_86,sm_89"), ["sm_86", "sm_89"])
        self.assertEqual(
            self.images(
                '-gencode=arch=compute_80,code="sm_80,compute_80"',
                "--generate-code",
                "arch=compute_90,code=[compute_90]",
            ),
            ["compute_80", "compute_90", "sm_80"],
        )

    def test_old_architecture_gives_one_warning(self) -> None:
        self.assertEqual(self.images("-arch=sm_35", "-gencode", "arch=compute_50,code=sm_52"), ["compute_75", "sm_90"])
        self.assertEqual(self.errors.count("warning"), 1)
