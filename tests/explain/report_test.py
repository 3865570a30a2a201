"""--explain: its facts, and the page in a browser."""

import html
import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

KCC = os.environ["KCC"]
ROOT = Path(__file__).resolve().parents[2]
CHROMIUM = shutil.which("chromium")
HOSTILE = (
    b'__global__ void k(int *p) {\n  int caf\xc3\xa9 = *p; // </script><img src=x> "\\ \xe9\n  p[1] = caf\xc3\xa9;\n}\n'
)


def kcc(*arguments):
    return subprocess.run([KCC, *map(str, arguments)], cwd=ROOT, check=True, stdout=subprocess.PIPE).stdout.decode()


def kernels(*arguments):
    return {kernel["name"]: kernel for kernel in json.loads(kcc("--explain=json", *arguments))["kernels"]}


def variables(kernel):
    return {variable["name"]: variable for variable in kernel["variables"]}


def registers_of(kernel, function):
    numbers = set()
    for variable in kernel["variables"]:
        if variable["function"] == function:
            for first, last in re.findall(r"\bR(\d+)(?:-R(\d+))?", variable.get("registers", "")):
                numbers.update(range(int(first), int(last or first) + 1))
    return numbers


class ReportTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def source(self, text):
        path = self.folder / "a b.cu"
        path.write_bytes(text)
        return path

    def test_inlined_functions_share_registers(self):
        found = kernels("examples/1_register_reuse.cu")
        both = found["both"]
        self.assertEqual(both["inlined"], ["mix", "stir"])
        self.assertTrue(registers_of(both, "mix") & registers_of(both, "stir"))
        self.assertLess(both["registers"], found["first"]["registers"] + found["second"]["registers"] - 8)

    def test_an_array_in_local_memory_has_a_cause(self):
        smooth = kernels("examples/3_where_locals_live.cu")["smooth"]
        counts, window = variables(smooth)["counts"], variables(smooth)["window"]
        self.assertEqual((counts["place"], counts["bytes"], smooth["local_bytes"]), ("local", 1024, 1024))
        self.assertIn("run time", counts["reason"])
        self.assertEqual(window["place"], "registers")
        self.assertTrue(window["live_at_peak"])

    def test_a_spill_is_named(self):
        smooth = kernels("-maxrregcount=24", "examples/3_where_locals_live.cu")["smooth"]
        self.assertEqual(variables(smooth)["window"]["place"], "spilled")
        self.assertLessEqual(smooth["registers"], 24)
        self.assertGreater(smooth["local_bytes"], 1024)

    def test_every_kind_of_place(self):
        path = self.source(b"""__constant__ int table[4];
            __device__ int total;
            __global__ void k(int *p, int unused) {
              __shared__ short tile[10];
              int limit = 7, loaded = p[1], copy = loaded;
              tile[copy] = table[loaded];
              __syncthreads();
              total = tile[limit];
            }""")
        kernel = kernels(path)["k"]
        found = variables(kernel)
        places = {name: variable["place"] for name, variable in found.items()}
        away = "optimized away"
        wanted = {"table": "constant", "total": "global", "tile": "shared", "p": "parameter", "loaded": "registers"}
        self.assertEqual(places, {**wanted, "unused": away, "limit": away, "copy": away})
        self.assertIn("'loaded'", found["copy"]["reason"])
        self.assertEqual((kernel["shared_bytes"], kernel["constant_bytes"]), (20, 16))

    def test_a_template_kernels_own_variables_have_plain_names(self):
        path = self.source(b"""template <int N> __global__ void k(int *p) { int own = p[N]; *p = own * own; }
            template __global__ void k<3>(int *);""")
        self.assertRegex(kcc("--explain", path), r"kernel k<3>(.*\n)+  own +1 +R\d")

    @unittest.skipUnless(shutil.which("cuobjdump") and shutil.which("ptxas"), "no CUDA toolkit")
    def test_totals_are_the_cubins(self):
        for backend in ("--backend=builtin", "--backend=ptxas"):
            options = (backend, "-maxrregcount=24", "examples/3_where_locals_live.cu")
            smooth = kernels(*options)["smooth"]
            kcc("-cubin", *options, "-o", self.folder / "k.cubin")
            usage = subprocess.check_output(["cuobjdump", "-res-usage", self.folder / "k.cubin"], text=True)
            self.assertIn(f"REG:{smooth['registers']} STACK:{smooth['local_bytes']} ", usage)
            self.assertEqual("peak" in smooth, backend == "--backend=builtin")
            self.assertEqual("registers" in variables(smooth)["window"], backend == "--backend=builtin")

    def browse(self, path, script):
        """Opens the page, runs the script in it, and returns the script's value."""
        page = self.folder / "page.html"
        probe = f"<script>document.title = JSON.stringify((() => {{ {script} }})());</script>"
        page.write_text(kcc("--explain=html", path) + probe)
        options = ["--headless", "--disable-gpu", "--disable-background-networking", "--disable-component-update"]
        options += [f"--user-data-dir={self.folder}/profile", *["--no-sandbox"] * (os.geteuid() == 0)]
        result = subprocess.run([CHROMIUM, *options, "--dump-dom", page.as_uri()], capture_output=True, check=True)
        return json.loads(html.unescape(re.search("<title>(.*?)</title>", result.stdout.decode(), re.S)[1]))

    @unittest.skipUnless(CHROMIUM, "no Chromium")
    def test_a_click_marks_the_line_in_every_pane(self):
        chosen, rows = self.browse(
            "examples/1_register_reuse.cu",
            """const kernel = document.querySelector("#kernel");
            kernel.selectedIndex = 2;
            kernel.dispatchEvent(new Event("change"));
            document.querySelector("#source [data-line='14']").click();
            const text = selector => [...document.querySelectorAll(selector)].map(e => e.textContent).join("");
            return [["source", "ir", "ptx", "machine"].map(id => text(`#${id} .chosen`)), text("#rows")];""",
        )
        for text, wanted in zip(chosen, ("a *= d | 1", "= mul", "mul.lo.s32", "IMAD"), strict=True):
            self.assertIn(wanted, text)
        self.assertRegex(rows, r"mix\.a.*stir\.a")

    @unittest.skipUnless(CHROMIUM, "no Chromium")
    def test_source_text_stays_text(self):
        script = """return [document.images.length, document.querySelector("[data-line='2']").textContent];"""
        self.assertEqual(
            self.browse(self.source(HOSTILE), script), [0, '  int café = *p; // </script><img src=x> "\\ é']
        )


if __name__ == "__main__":
    unittest.main()
