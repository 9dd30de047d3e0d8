"""Disks that fail, the same for root as for anyone."""

import errno
import os
import sys
from contextlib import contextmanager
from pathlib import Path
from unittest import mock


def contents(folder):
    """Every file under a folder with its bytes, to show that nothing changed."""
    return {
        str(path.relative_to(folder)): path.read_bytes() if path.is_file() else None
        for path in folder.rglob("*")
    }


def _error(number):
    return OSError(number, os.strerror(number))


@contextmanager
def full_disk(after=0):
    """Writes go in but cannot be synced, from the `after`th on, as where blocks come late."""
    real, done = os.fsync, []

    def fsync(descriptor):
        if len(done) >= after:
            raise _error(errno.ENOSPC)
        done.append(real(descriptor))

    with mock.patch("os.fsync", fsync):
        yield


def no_hard_links():
    return mock.patch("os.link", side_effect=_error(errno.EPERM))


@contextmanager
def read_only(folder):
    """Root ignores permissions, and Windows a folder's, so for those they are acted out."""
    modes = {path: path.stat().st_mode for path in (folder, *folder.rglob("*"))}
    real_open, real_mkdir = Path.open, Path.mkdir

    def open_(path, mode="r", *args, **options):
        if path.is_relative_to(folder) and set(mode) & set("wxa+"):
            raise _error(errno.EACCES)
        return real_open(path, mode, *args, **options)

    def mkdir(path, *args, **options):
        if path.is_relative_to(folder) and not path.exists():
            raise _error(errno.EACCES)
        return real_mkdir(path, *args, **options)

    ignored = sys.platform == "win32" or os.geteuid() == 0
    acted = {"open": open_, "mkdir": mkdir} if ignored else {"open": real_open}
    for path, mode in modes.items():
        path.chmod(mode & ~0o222)
    try:
        with mock.patch.multiple(Path, **acted):
            yield
    finally:
        for path, mode in modes.items():
            path.chmod(mode)
