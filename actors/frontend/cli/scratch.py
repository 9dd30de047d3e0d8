"""The temporary folder in which a command keeps its history."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import filelock

_PREFIX = "castoff-"
_LOCK = "command.lock"
# Made once the lock is held, so this with a free lock means that its command has died.
_RUNNING = "command.running"


@contextmanager
def temporary_work_folder() -> Iterator[Path]:
    """Make a folder that is removed afterwards, and remove those that killed commands left."""
    for mark in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*/{_RUNNING}"):
        with suppress(OSError):
            filelock.FileLock(mark.with_name(_LOCK)).acquire(blocking=False).lock.release()
            shutil.rmtree(mark.parent)
    with (
        tempfile.TemporaryDirectory(prefix=_PREFIX, ignore_cleanup_errors=True) as name,
        filelock.FileLock(Path(name, _LOCK)),
    ):
        Path(name, _RUNNING).touch()
        yield Path(name)
