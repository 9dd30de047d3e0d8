"""Puts the MIDI Remote script where Cubase looks for it."""

import itertools
import shutil
from collections.abc import Iterator
from importlib import resources
from pathlib import Path

import platformdirs

from castoff.engraving.errors import NotFound, StorageFailed

# Cubase loads only vendor/device/vendor_device.js, named as the script names its driver.
SCRIPT = Path("CubaseMCP", "CubaseMCP", "CubaseMCP_CubaseMCP.js")
LOCAL_SCRIPTS = "Steinberg/*/MIDI Remote/Driver Scripts/Local/"


def documents() -> Path:
    """Find the user's Documents folder."""
    return platformdirs.user_documents_path()


def script() -> bytes:
    """Read the script that castoff ships."""
    return (resources.files("castoff.plugin") / "cubase" / SCRIPT.name).read_bytes()


def destinations(documents: Path) -> list[Path]:
    """List where the script belongs, for each product that has made its folder of scripts."""
    return [folder / SCRIPT for folder in sorted(documents.glob(LOCAL_SCRIPTS))]


def install(documents: Path) -> Iterator[str]:
    """Install for every product, and yield a line for each thing done."""
    paths = destinations(documents)
    if not paths:
        raise NotFound(
            f"There is no folder {documents / LOCAL_SCRIPTS}. Start Cubase 12 or later once, open "
            "its MIDI Remote tab, and try again."
        )
    wanted = script()
    for path in paths:
        try:
            if path.exists():
                if path.read_bytes() == wanted:
                    yield f"Up to date: {path}"
                    continue
                yield f"Kept the previous script: {_back_up(path)}"
            path.parent.mkdir(parents=True, exist_ok=True)
            staged = path.with_suffix(".new")
            staged.write_bytes(wanted)
            staged.replace(path)
        except OSError as error:
            raise StorageFailed(f"Could not install {path}: {error}") from None
        yield f"Installed: {path}"


def _back_up(path: Path) -> Path:
    """Copy a script to its `.bak`, and give that path. A different backup there is renamed."""
    backup = Path(f"{path}.bak")
    if backup.exists() and backup.read_bytes() != path.read_bytes():
        # The older backup may be the only copy of a script that the user wrote.
        numbered = (Path(f"{backup}.{number}") for number in itertools.count(1))
        backup.rename(next(name for name in numbered if not name.exists()))
    shutil.copyfile(path, backup)
    return backup
