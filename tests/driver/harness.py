"""What the tests of the kcc program share. Each test runs in a folder of its own; $KCC is the program."""

import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

KCC = os.environ["KCC"]
ROOT = Path(__file__).resolve().parents[2]
KERNEL = "__global__ void fill(int *p) { *p = 12345; }\n"
PROGRAM = KERNEL + "int main() { fill<<<1, 1>>>(nullptr); }\n"

needs_toolkit = unittest.skipUnless(shutil.which("ptxas"), "the CUDA toolkit is not on PATH")


class DriverTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.new_folder())
        self.temporary = Path(self.new_folder())
        self.environment = {**os.environ, "TMPDIR": str(self.temporary), "KCC_CACHE_DIR": ""}

    def new_folder(self) -> str:
        folder = tempfile.mkdtemp()
        self.addCleanup(shutil.rmtree, folder)
        return folder

    def write(self, name: str, text: str) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def execute(self, *command: str, succeeds: bool = True) -> "subprocess.CompletedProcess[str]":
        result = subprocess.run(
            command,
            cwd=self.folder,
            env=self.environment,
            capture_output=True,
            text=True,
            errors="replace",
            check=False,
        )
        self.assertEqual(result.returncode == 0, succeeds, result.stdout[-2000:] + result.stderr[-2000:])
        self.assertGreaterEqual(result.returncode, 0, "ended by a signal")
        return result

    def kcc(self, *arguments: str) -> "subprocess.CompletedProcess[str]":
        return self.execute(KCC, *arguments)

    def refusal(self, *arguments: str) -> str:
        return self.execute(KCC, *arguments, succeeds=False).stderr

    def emulate(self, *arguments: str) -> str:
        """Builds a program for the emulator, and returns what it prints."""
        self.kcc("--emulate", *arguments, "-o", "program")
        return self.execute("./program").stdout

    def files(self) -> list[str]:
        return sorted(path.name for folder in (self.folder, self.temporary) for path in folder.iterdir())
