"""A module of the tests as a program."""

import shlex
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def executable(path, module, *arguments):
    """Write a script that runs `module`. It starts quickly, with the standard library alone."""
    command = ["env", f"PYTHONPATH={ROOT}", sys.executable, "-Sm", module, *arguments]
    path.write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
    path.chmod(0o755)
    return path
