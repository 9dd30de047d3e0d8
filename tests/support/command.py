"""The command line, run as a user runs it."""

import subprocess
import sys


def castoff(env, cwd, *arguments):
    command = [sys.executable, "-m", "castoff", *map(str, arguments)]
    # A second worker would cost more to start than it saves on these small scores.
    env = env | {"MSCORE_MCP_MAX_PARALLEL": "1"}
    return subprocess.run(command, env=env, cwd=cwd, capture_output=True, encoding="utf-8")
