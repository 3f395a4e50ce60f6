"""Starts the `wavelane` command. It stands outside the package so that NumPy is not imported first."""

import os
import signal
import sys


def main() -> None:
    program = os.path.join(os.path.dirname(__file__), "wavelane", "bin", "wavelane")
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execv(program, [program, *sys.argv[1:]])
