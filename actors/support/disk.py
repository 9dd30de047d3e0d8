"""Writes that are on the disk when they return."""

import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

# Windows's codes for "access denied" and "sharing violation".
_HELD = (5, 32)
_PAUSES = (0.02, 0.05, 0.1, 0.2, 0.4, 0.8)


def is_held(error: OSError) -> bool:
    """Whether Windows may have refused because another program has the file open."""
    return getattr(error, "winerror", None) in _HELD


def patiently(change: Callable[..., object], *paths: Path) -> None:
    """Rename or delete a file, waiting a little if a virus scanner or OneDrive holds it."""
    for pause in _PAUSES:
        try:
            change(*paths)
            return
        except OSError as error:
            if not is_held(error):
                raise
        time.sleep(pause)
    change(*paths)


def real_folder(file: Path) -> Path:
    """Give a file's folder as other programs must name it.

    The Microsoft Store's Python is shown its own files in place of those in AppData, and only a
    file's real path tells where they are.
    """
    return Path(os.path.realpath(file)).parent


def write_new(path: Path, data: bytes) -> None:
    """Write a file that must not exist yet."""
    with path.open("xb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def sync_folder(folder: Path) -> None:
    """Makes a new name durable. Windows and some network file systems cannot do this."""
    if sys.platform != "win32":
        with suppress(OSError):
            descriptor = os.open(folder, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)


def share_or_write(path: Path, data: bytes, twin: Path | None) -> None:
    """Make a new file, as a link to `twin` if that holds the same bytes and links can be made."""
    with suppress(OSError):
        if twin and twin.read_bytes() == data:
            return os.link(twin, path)
    return write_new(path, data)
