import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

BUILD = os.environ["WAVELANE_BUILD"]
WAVELANE = f"{BUILD}/wavelane"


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

    def json(self, words, status=0):
        self.wavelane(words + " --json", status)
        return json.loads(self.stdout)
