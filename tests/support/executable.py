"""A module of the tests as a program."""

import shlex
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def script(path, command):
    """Write a program that runs a command with its own arguments added, and give its real name."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if sys.platform == "win32":
        path = path.with_name(f"{path.name}.cmd")
        path.write_text(f"@{subprocess.list2cmdline(command)} %*\n", encoding="oem")
    else:
        path.write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n', encoding="utf-8")
        path.chmod(0o755)
    return path


def python(code):
    """Make a command of Python code. It starts quickly, with the standard library alone."""
    return [sys.executable, "-Sc", code]


def executable(path, module, *arguments):
    """Write a program that runs `module`."""
    code = f"import runpy, sys; sys.path.insert(0, {str(ROOT)!r}); runpy.run_module({module!r}, "
    return script(path, [*python(code + "run_name='__main__')"), *arguments])
