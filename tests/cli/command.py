import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

BUILD = os.environ["WAVELANE_BUILD"]
WAVELANE = f"{BUILD}/wavelane"


def job(body, data="[0, 0]", expect="", more=""):
    """Two threads run the body on the floats `v`."""
    return (
        "source: |\n  RWStructuredBuffer<float> v;\n"
        f"  [numthreads(2, 1, 1)] void main(uint i : SV_DispatchThreadID) {{ {body} }}\n"
        f"resources: {{v: {{data: {data}}}}}\nsteps: [{{dispatch: main, threads: v}}]\nexpect: {{{expect}}}\n{more}"
    )


class CommandTest(unittest.TestCase):
    """Each test has an empty folder to work in."""

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def write(self, name, contents):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)

    def read(self, name):
        return (self.folder / name).read_bytes()

    def call(self, *command, status=0):
        """Gives all that was printed."""
        done = subprocess.run(command, cwd=self.folder, capture_output=True, errors="replace", timeout=120)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        self.stdout = done.stdout
        return done.stdout + done.stderr

    def wavelane(self, words, status=0):
        return self.call(WAVELANE, *(words.split() if isinstance(words, str) else words), status=status)

    def limited(self, limit, words):
        """Runs under the shell's `ulimit`, and gives the exit status and the messages."""
        command = ["sh", "-c", f'ulimit {limit}; exec "$@"', "sh", WAVELANE, *words.split()]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, errors="replace", timeout=120)
        return done.returncode, done.stderr

    def skip_if_memory_cannot_be_limited(self):
        if self.limited("-v 4194304", "--version")[0] != 0:
            self.skipTest("a sanitizer needs the whole address space")

    def json(self, words, status=0):
        self.wavelane(words + " --json", status)
        return json.loads(self.stdout)
