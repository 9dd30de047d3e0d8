"""Engines that stay up between jobs, and which of them takes the next one or gives way."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import trio

from castoff.actors.pool.child import Child

# Past either, a resident retires once its job is done.
MEMORY_BYTES_IN_ALL = 3 << 30
JOBS_EACH = 2000


@dataclass(eq=False)
class Resident:
    """A child that stays up between jobs."""

    child: Child
    # What it has loaded, and whether that is worth keeping or was only a probe.
    subject: str | None = None
    lasting: bool = False
    # The engine's own notes on it.
    state: object = None
    jobs: int = 0
    memory: int = 0
    idle_since: float = 0.0
    # Set by a job to say that it can do no more.
    spent: bool = False
    awaited: bool = False

    @contextmanager
    def awaiting(self) -> Iterator[None]:
        """Mark the time in which it should be working, and is watched for freezing."""
        self.awaited = True
        try:
            yield
        finally:
            self.awaited = False


class Residents:
    """The idle residents. It only chooses among them: the pool starts and stops them."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._idle: list[Resident] = []  # least recently used first
        self.busy = 0

    def take(self, program: str, subject: str) -> Resident | None:
        """Choose a resident for a job. None means that a new one should be started."""
        self.busy += 1
        able = [
            r
            for r in self._idle
            if r.child.program.name == program and r.child.process.returncode is None
        ]
        full = len(self._idle) + self.busy > self._limit
        choices = [
            *(r for r in reversed(able) if r.subject == subject),
            *(r for r in able if not r.lasting),
            *(able if full else []),
        ]
        if not choices:
            return None
        self._idle.remove(choices[0])
        return choices[0]

    def give_back(self, resident: Resident | None) -> None:
        """Take a resident back after its job, or None if it did not survive."""
        self.busy -= 1
        if resident is not None:
            resident.jobs += 1
            resident.memory = resident.child.memory()
            resident.idle_since = trio.current_time()
            self._idle.append(resident)

    def surplus(self, idle_seconds: float) -> list[Resident]:
        """Removes and returns those that should retire."""
        leaving = [
            r
            for r in self._idle
            if r.spent
            or r.jobs >= JOBS_EACH
            or r.child.process.returncode is not None
            or trio.current_time() - r.idle_since >= min(idle_seconds, r.child.program.idle_seconds)
        ]
        self._idle = [r for r in self._idle if r not in leaving]
        while self._idle and (
            len(self._idle) + self.busy > self._limit
            or sum(r.memory for r in self._idle) > MEMORY_BYTES_IN_ALL
        ):
            leaving.append(self._idle.pop(0))
        return leaving
