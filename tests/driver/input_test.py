"""Files as people save them, input past the limits, and how mistakes are shown."""

import os
import pty
import signal
import subprocess

from harness import KCC, KERNEL, DriverTest

SOURCE = """// café
#define TWICE(x) \\
    ((x) + (x))
#if 0
Don't /* mind
#endif
__global__ void k(int *p) { *p = TWI\\
CE(21) + __LINE__; }
int main() { printf("%d", __LINE__); }
"""
DOUBLING = "".join(f"#define A{i + 1} A{i} A{i}\n" for i in range(40))


class Encodings(DriverTest):
    def test_same_code_as_a_clean_file(self) -> None:
        self.write("k.cu", SOURCE)
        clean = self.kcc("--emit=ptx", "k.cu").stdout
        self.assertIn(" 50;", clean)
        for data in (
            SOURCE.replace("\n", "\r\n").encode("utf-8-sig"),
            SOURCE.replace("\n", "\r").rstrip().encode("latin-1"),
        ):
            (self.folder / "é t.cu").write_bytes(data)
            self.assertEqual(self.kcc("--emit=ptx", "é t.cu").stdout, clean)
            self.assertEqual(self.emulate("é t.cu"), "9")

    def test_digraphs(self) -> None:
        self.write("k.cu", "__global__ void k(int *p) <% p<:1:> = 4321; %>")
        self.assertRegex(self.kcc("--emit=ptx", "k.cu").stdout, r"\+4\], 4321;")

    def test_utf16(self) -> None:
        for encoding in ("utf-16", "utf-16-le", "utf-16-be"):
            (self.folder / "k.cu").write_bytes(KERNEL.encode(encoding))
            self.assertIn("'k.cu' is in UTF-16", self.refusal("-ptx", "k.cu"))
            self.assertIn("UTF-16", self.execute("sh", "-c", '"$0" -ptx -x cu - < k.cu', KCC, succeeds=False).stderr)

    def test_characters_from_a_web_page(self) -> None:
        for character in "\u00a0\u200b\ufeff\u201c":
            self.write("k.cu", f"\n{character}{KERNEL}")
            self.assertIn(f"k.cu:2:1: error: stray character U+{ord(character):04X}", self.refusal("-ptx", "k.cu"))
        self.write("k.cu", "__global__ void k(int *größe, int 数) { *größe = 数; }")
        self.kcc("-ptx", "k.cu")


class Limits(DriverTest):
    def test_each_is_named(self) -> None:
        for source, message in (
            (f"#define A0\n{DOUBLING}A40", "limit of 2097152 tokens"),
            (f'#define A0 "{"x" * 100000}"\n{DOUBLING}A10', "limit of 2097152 tokens"),
            (f"#define A0\n{DOUBLING}" + "A17;" * 100, "limit of 33554432 tokens"),
            ("#define F(x) x\n" + "F(" * 300 + ")" * 300, "limit of 256"),
            ("#define F(" + ",".join(f"a{i}" for i in range(1025)) + ")", "limit of 1024 parameters"),
            ('#pragma push_macro("a")\n' * 4097, "limit of 4096 macros"),
            ('#include "k.cu"', "limit of 200 files"),
            ("#if " + "!" * 600 + "1\n#endif", "limit of 512"),
            ("namespace a {" * 257 + "}" * 257, "limit of 256"),
        ):
            self.write("k.cu", source)
            self.assertRegex(self.refusal("-ptx", "k.cu"), rf"^k\.cu:\d+:\d+: error: .*{message}")
            self.assertEqual(self.files(), ["k.cu"])


class Messages(DriverTest):
    def errors_on_a_terminal(self, **variables: str) -> bytes:
        reader, terminal = pty.openpty()
        environment = {**self.environment, "TERM": "xterm", **variables}
        subprocess.run([KCC, "-ptx", "k.cu"], cwd=self.folder, env=environment, stderr=terminal, check=False)
        text = os.read(reader, 4096)
        os.close(terminal)
        os.close(reader)
        return text

    def test_colour(self) -> None:
        self.environment.pop("NO_COLOR", None)
        self.write("k.cu", "#error stop")
        self.assertIn(b"\x1b[", self.errors_on_a_terminal())
        self.assertNotIn(b"\x1b[", self.errors_on_a_terminal(NO_COLOR="1"))
        self.assertNotIn("\x1b[", self.refusal("-ptx", "k.cu"))

    def test_crash_names_its_step(self) -> None:
        os.mkfifo(self.folder / "k.cu")
        with subprocess.Popen([KCC, "-ptx", "k.cu"], cwd=self.folder, stderr=subprocess.PIPE, text=True) as process:
            with open(self.folder / "k.cu", "w"):
                process.send_signal(signal.SIGILL)
                errors = process.communicate()[1]
        self.assertRegex(errors, "internal error in the preprocessor: it crashed\n.*please report it")
        self.assertEqual((process.returncode, self.files()), (-signal.SIGILL, ["k.cu"]))

    def test_line_directives(self) -> None:
        self.write("k.cu", '#line 40 "a\\\\b.y"\n#warning one\n# 7\n#define A 1\n#define A 2\n#frobnicate\n')
        errors = self.refusal("-ptx", "k.cu")
        self.assertIn("a\\b.y:40:2: warning: #warning one", errors)
        self.assertIn("a\\b.y:8:9: warning: the macro 'A' is redefined", errors)
        self.assertIn("a\\b.y:9:2: error: there is no directive #frobnicate", errors)

    def test_mistakes_that_would_hide_a_kernel(self) -> None:
        for source, message in (
            (f"const int N = 4\n{KERNEL}", "2:1: error: expected ';' before '__global__'"),
            (f"using namespace std\n{KERNEL}", "2:1: error: expected ';' before '__global__'"),
            ("__global__ k(int *p) { *p = 1; }", "1:1: error: expected a kernel of the form"),
            ("__global__ void k(int *p); { *p = 1; }", "1:26: error: this ';' parts the kernel from its body"),
        ):
            self.write("k.cu", source)
            self.assertIn(message, self.refusal("-ptx", "k.cu"))

    def test_unclosed_literals(self) -> None:
        self.write("k.cu", 'const char *text = "one;\n')
        self.assertIn('k.cu:1:20: error: expected a closing "', self.refusal("-ptx", "k.cu"))
        self.write("k.cu", 'const char *text = R"x(one)";\n')
        self.assertIn("k.cu:1:21: error: this raw string is never closed", self.refusal("-ptx", "k.cu"))
