"""Gates: files that hold up the MuseScore that opens them, until castoff lets it through."""

import errno
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Protocol

import trio

from castoff.actors.engraver.oplock import Oplock


class Gate(Protocol):
    """One such file. It is empty, so MuseScore fails to load it and goes on to its next job."""

    def shut(self) -> None:
        """Make it hold up the next to come. MuseScore must be somewhere else."""

    def is_reached(self) -> bool:
        """Say whether MuseScore has come to it. Asking may already let it through."""

    def open(self) -> None:
        """Let MuseScore through, and hold nothing of the system's any longer."""


class Fifo:
    """A gate that shuts by itself: opening a FIFO to read waits until someone opens it to write."""

    def __init__(self, path: Path) -> None:
        self._path = path
        if sys.platform != "win32":
            os.mkfifo(path)

    def shut(self) -> None:
        """It is shut whenever it has no writer."""

    def is_reached(self) -> bool:
        return ring(self._path)

    def open(self) -> None:
        """Finding MuseScore there has let it through."""


def new_gate(path: Path) -> Gate:
    """Make the kind of gate that this system has."""
    return Oplock(path) if sys.platform == "win32" else Fifo(path)


def ring(fifo: Path) -> bool:
    """Let through whoever waits to read a FIFO, and say whether anyone did."""
    try:
        os.close(os.open(fifo, os.O_WRONLY | getattr(os, "O_NONBLOCK", 0)))
    except OSError as error:
        if error.errno != errno.ENXIO:
            raise
        return False
    return True


async def until(has_come: Callable[[], bool]) -> None:
    """Wait for MuseScore, which nothing announces. It is looked for less often as time passes."""
    started = trio.current_time()
    while not has_come():  # noqa: ASYNC110
        await trio.sleep(min(0.001 + (trio.current_time() - started) / 50, 0.02))
