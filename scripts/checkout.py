"""Sets this checkout up, and runs or tests it, on any system.

python scripts/checkout.py run ARGUMENTS     castoff
python scripts/checkout.py test ARGUMENTS    pytest, on every core; -n0 is quicker for a few tests
python scripts/checkout.py setup             only makes .venv, which the others do where needed
"""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
OLDEST_PYTHON = (3, 11)


def setup() -> None:
    """Make .venv with the locked dependencies and this checkout, unless nothing has changed."""
    lists = b"".join(
        (ROOT / name).read_bytes() for name in ("requirements-dev.txt", "pyproject.toml")
    )
    wanted, stamp = hashlib.sha256(lists).hexdigest(), VENV / "installed"
    if stamp.is_file() and stamp.read_text() == wanted:
        return
    if sys.version_info < OLDEST_PYTHON:
        sys.exit(f"castoff needs Python 3.11 or later, and this is {sys.version.split()[0]}.")
    print("Setting up .venv", file=sys.stderr)
    install = [PYTHON, "-m", "pip", "install", "--quiet", "--no-deps"]
    steps = [
        [sys.executable, "-m", "venv", VENV],
        [*install, "-r", "requirements-dev.txt"],
        [*install, "--no-build-isolation", "-e", "."],
    ]
    for step in steps:
        # An MCP client may be at the other end of stdin and stdout.
        if failed := subprocess.call(step, cwd=ROOT, stdin=subprocess.DEVNULL, stdout=sys.stderr):
            sys.exit(failed)
    stamp.write_text(wanted)


def become_python(*arguments: str) -> None:
    """Hand over to .venv's Python. Windows cannot replace a process, so there it is waited for."""
    command = [str(PYTHON), *arguments]
    if sys.platform == "win32":
        sys.exit(subprocess.call(command))
    os.execv(PYTHON, command)


def main(action: str = "", *arguments: str) -> None:
    if action not in ("run", "test", "setup"):
        sys.exit(__doc__)
    setup()
    if action == "run":
        become_python("-P", "-m", "castoff", *arguments)
    elif action == "test":
        os.chdir(ROOT)
        # The tests start castoff hundreds of times, and each start would compile it again.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["PYTHONUTF8"] = "1"  # They read the project's files, which are UTF-8.
        in_parallel = ("-n", "logical", "--maxprocesses", "8", "--dist", "loadgroup")
        become_python("-m", "pytest", *in_parallel, *arguments)


if __name__ == "__main__":
    main(*sys.argv[1:])
