"""One child process with all that it starts, and how it is stopped."""

import math
import os
import signal
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import psutil
import trio

from castoff.actors.pool.home import Home
from castoff.actors.pool.jobobject import confine

GRACE_SECONDS = 3.0
SHUTDOWN_GRACE_SECONDS = 1.0

# A watcher in the child's group blocks on a pipe that only the server holds open, and kills the
# group at its end. That works after a SIGKILL of the server, which no handler of ours would see.
_WATCHED = '(trap "" TERM; read -r _ <"/dev/fd/$0"; kill -s KILL 0) >/dev/null 2>&1 & exec "$@"'


@dataclass(frozen=True)
class Program:
    """How to start a child."""

    name: str  # as a message calls it
    argv: Sequence[str]
    env: Mapping[str, str] = field(default_factory=dict)
    # Fills the new home and working directory. Runs in a thread. The child keeps its result.
    prepare: Callable[[Home], object] = lambda home: None
    # Talks over stdin and stdout. Otherwise both are kept from it.
    pipes: bool = False
    # Writes its logs where MuseScore does.
    is_musescore: bool = False
    # The errors in its logs tell why it failed. Not so where jobs are meant to fail.
    logs_causes: bool = True
    # As a resident it retires when idle for this long, if the settings allow longer.
    idle_seconds: float = math.inf


class Child:
    """A running program and its process group."""

    def __init__(self, program: Program, home: Home, process: trio.Process) -> None:
        self.program = program
        self.home = home
        self.process = process
        self.prepared: Any = None
        self._grace = trio.CancelScope(shield=True)
        self._kill_job = confine(process.pid) if sys.platform == "win32" else None
        self._stopped = False
        home.note(f"start pid={process.pid}")

    @classmethod
    async def start(cls, program: Program, home: Home, lifeline: int) -> "Child":
        """Start a program in its home. It dies when `lifeline`'s other end closes."""
        argv, env = list(program.argv), home.environment() | dict(program.env)
        stdin = subprocess.PIPE if program.pipes else subprocess.DEVNULL
        # To a file, because a grandchild could hold a pipe open for ever.
        with home.output.open("ab") as output:
            stdout = subprocess.PIPE if program.pipes else output.fileno()
            if sys.platform == "win32":
                process = await trio.lowlevel.open_process(
                    argv,
                    stdin=stdin,
                    stdout=stdout,
                    stderr=output,
                    cwd=home.cwd,
                    env=env,
                    creationflags=subprocess.CREATE_NO_WINDOW,
                )
            else:
                process = await trio.lowlevel.open_process(
                    ["/bin/sh", "-c", _WATCHED, str(lifeline), *argv],
                    stdin=stdin,
                    stdout=stdout,
                    stderr=output,
                    cwd=home.cwd,
                    env=env,
                    start_new_session=True,
                    pass_fds=(lifeline,),
                )
        return cls(program, home, process)

    def _find_family(self) -> list[psutil.Process]:
        """Find it and what it has started: an AppImage's launcher is only a shell."""
        with suppress(psutil.Error):
            leader = psutil.Process(self.process.pid)
            return [leader, *leader.children(recursive=True)]
        return []

    @cached_property
    def _family(self) -> list[psutil.Process]:
        """The family once a job is done, when it is complete. Finding it reads every process."""
        return self._find_family()

    def memory(self) -> int:
        """Measure its resident memory in bytes, which is 0 once it has gone."""
        return int(_total(self._family, lambda process: process.memory_info().rss))

    def processor_seconds(self) -> float:
        """Measure the processor time that it has used, to a tenth, which hides an idle timer's."""
        return round(_total(self._find_family(), lambda process: sum(process.cpu_times()[:2])), 1)

    def hurry(self) -> None:
        """Shorten the wait of `stop`, begun or not, because the server is shutting down."""
        deadline = trio.current_time() + SHUTDOWN_GRACE_SECONDS
        self._grace.deadline = min(self._grace.deadline, deadline)

    async def stop(self) -> None:
        """TERM the group, wait a bounded time, then KILL it whatever happened."""
        if self._stopped:
            return
        self._stopped = True
        self._grace.deadline = min(self._grace.deadline, trio.current_time() + GRACE_SECONDS)
        if self._kill_job is not None:
            self._kill_job()
            self.process.kill()
        else:
            self._signal("SIGTERM")
            with self._grace:
                await self.process.wait()
            self._signal("SIGKILL")
        with trio.move_on_after(SHUTDOWN_GRACE_SECONDS, shield=True):
            await self.process.wait()
            if self.process.stdio is not None:
                await self.process.stdio.aclose()
        self.home.note(f"end pid={self.process.pid} exit={self.process.returncode}")

    def _signal(self, name: str) -> None:
        # The watcher outlives a TERM, so the group's id cannot have gone to anyone else.
        if sys.platform != "win32":
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, signal.Signals[name])


def _total(family: list[psutil.Process], measure: Callable[[psutil.Process], float]) -> float:
    """Add up a measure over those that are still there."""
    total = 0.0
    for process in family:
        with suppress(psutil.Error):
            total += measure(process)
    return total
