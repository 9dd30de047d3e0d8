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
LOCK = "requirements-dev.txt"
OLDEST_PYTHON = (3, 11)


def _pip(*arguments: str) -> list[str]:
    return [str(PYTHON), "-m", "pip", "install", "--quiet", *arguments]


def _call(command: list[str]) -> int:
    # An MCP client may be at the other end of stdin and stdout.
    return subprocess.call(command, cwd=ROOT, stdin=subprocess.DEVNULL, stdout=sys.stderr)


def setup(*, with_tools: bool) -> None:
    """Make .venv with this checkout and the locked dependencies, unless nothing has changed.

    The tools for testing and checking are left out unless they are asked for.
    """
    lists = b"".join((ROOT / name).read_bytes() for name in (LOCK, "pyproject.toml"))
    whole, stamp = hashlib.sha256(lists).hexdigest(), VENV / "installed"
    wanted = whole if with_tools else f"{whole} without tools"
    if stamp.is_file() and stamp.read_text() in (wanted, whole):
        return
    if sys.version_info < OLDEST_PYTHON:
        sys.exit(f"castoff needs Python 3.11 or later, and this is {sys.version.split()[0]}.")
    print("Setting up .venv", file=sys.stderr)
    steps = [[sys.executable, "-m", "venv", str(VENV)]]
    if with_tools:
        steps.append(_pip("--no-deps", "-r", LOCK))
        steps.append(_pip("--no-deps", "--no-build-isolation", "-e", "."))
    else:
        steps.append(_pip("-c", LOCK, "-e", "."))
    for step in steps:
        if failed := _call(step):
            sys.exit(failed)
    if not with_tools and _call(_pip("-c", LOCK, "--only-binary", ":all:", "supriya-midi")):
        print("Only the MIDI bridge to Cubase needs that. Going on without it.", file=sys.stderr)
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
    setup(with_tools=action != "run")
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
