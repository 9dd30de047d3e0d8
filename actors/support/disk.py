"""Writes that are on the disk when they return."""

import os
import sys
from contextlib import suppress
from pathlib import Path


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
