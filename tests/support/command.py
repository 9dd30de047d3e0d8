"""The command line, run as a user runs it."""

import subprocess
import sys


def castoff(env, cwd, *arguments):
    command = [sys.executable, "-m", "castoff", *map(str, arguments)]
    return subprocess.run(command, env=env, cwd=cwd, capture_output=True, text=True, check=False)
