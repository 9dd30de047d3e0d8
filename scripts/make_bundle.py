"""Writes dist/castoff-VERSION.mcpb, which Claude Desktop installs in one click.

The bundle holds castoff's own files and the list of its locked dependencies. The client fetches
those, and a Python, with uv, so that one bundle serves every system.
"""

import json
import sys
import tomllib
import zipfile
from pathlib import Path
from typing import Any

import castoff
from castoff.actors.frontend.tools.registry import TOOLS

ROOT = Path(__file__).parents[1]
PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
PROJECT = PYPROJECT["project"]
ENTRY = "server.py"
SERVER = """\
import os

from castoff.__main__ import main

# The client starts it in the bundle, where a score saved by a relative path would be lost.
os.chdir(os.path.abspath(os.sep))
main()
"""


def manifest() -> dict[str, Any]:
    return {
        "manifest_version": "0.4",
        "name": PROJECT["name"],
        "version": castoff.__version__,
        "description": PROJECT["description"],
        "author": {"name": "The castoff contributors"},
        "license": PROJECT["license"],
        "server": {
            "type": "uv",
            "entry_point": ENTRY,
            "mcp_config": {
                "command": "uv",
                "args": ["run", "--directory", "${__dirname}", ENTRY, "serve"],
                "env": {"MSCORE_BIN": "${user_config.musescore}"},
            },
        },
        "user_config": {
            "musescore": {
                "type": "file",
                "title": "MuseScore Studio",
                "description": "Leave this empty unless MuseScore is installed in an unusual place",
                "default": "",  # With none, the client would pass the placeholder on as it is.
            }
        },
        "tools": [{"name": tool.name, "description": tool.title} for tool in TOOLS],
        "prompts_generated": True,
        "compatibility": {"platforms": ["darwin", "win32", "linux"]},
    }


def pyproject() -> str:
    """Write the bundle's own project: castoff's dependencies, held to the locked versions."""
    locked = (ROOT / "requirements-dev.txt").read_text(encoding="utf-8").splitlines()
    pins = [line for line in locked if "==" in line]
    return (
        f'[project]\nname = "castoff-bundle"\nversion = "{castoff.__version__}"\n'
        f'requires-python = "{PROJECT["requires-python"]}"\n'
        f"dependencies = {json.dumps(PROJECT['dependencies'], indent=4)}\n\n"
        f"[tool.uv]\npackage = false\nconstraint-dependencies = {json.dumps(pins, indent=4)}\n"
    )


def sources() -> dict[str, Path]:
    """Find the package's files, by their names in the bundle."""
    found = {}
    for package, folder in PYPROJECT["tool"]["setuptools"]["package-dir"].items():
        root = ROOT / folder
        for file in sorted(root.rglob("*")):
            name = file.relative_to(root).as_posix()
            # A file with no suffix is one of castoff/'s links, in a clone that has no real ones.
            if file.is_file() and file.suffix not in ("", ".pyc"):
                found[f"{package.replace('.', '/')}/{name}"] = file
    return found


def write(folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    target = folder / f"castoff-{castoff.__version__}.mcpb"
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as bundle:
        bundle.writestr("manifest.json", json.dumps(manifest(), indent=2))
        bundle.writestr("pyproject.toml", pyproject())
        bundle.writestr(ENTRY, SERVER)
        for name, file in {"LICENSE": ROOT / "LICENSE", **sources()}.items():
            bundle.write(file, name)
    return target


if __name__ == "__main__":
    print(write(Path(sys.argv[1]) if sys.argv[1:] else ROOT / "dist"))
