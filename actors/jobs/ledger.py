"""The jobs on disk, so that an id means something after a restart. Blocking calls, for a thread.

`jobs/ID.json` in the work folder is a `Job`, in format 1. Whoever runs a job holds `jobs/ID.lock`,
which the system frees if that server dies.
"""

import re
import secrets
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

import filelock
import msgspec

from castoff.engraving.errors import StorageFailed

FORMAT = 1
# Older ones are forgotten. Each takes 8 KB at most.
MOST_KEPT = 100
_ID = re.compile(r"j[0-9a-f]{8}")
_CUT_OFF = (
    "The job was cut off, because its server stopped. The versions that it had committed are "
    "there: see score_status, and start it again."
)


class Headway(msgspec.Struct, frozen=True):
    """How far a job has got, in layouts and drawn pages. The total may grow."""

    done: int
    total: int
    message: str


class Failure(msgspec.Struct, frozen=True):
    code: str
    message: str


class Job(msgspec.Struct, frozen=True):
    """A call that runs in the background, as a reply shows it."""

    job_id: str
    tool: str
    state: Literal["running", "done", "failed", "cancelled"]
    progress: Headway
    result: dict[str, Any] | None = None
    error: Failure | None = None


class _Stored(msgspec.Struct):
    format: int
    job: Job


class Ledger:
    """The jobs of every server that shares a work folder."""

    def __init__(self, work: Path) -> None:
        self._folder = work / "jobs"
        self._held: dict[str, filelock.BaseFileLock] = {}

    def _lock(self, job_id: str) -> filelock.BaseFileLock:
        return filelock.FileLock(self._folder / f"{job_id}.lock", thread_local=False)

    def begin(self, tool: str) -> Job:
        """Record a new job as running, and forget the oldest that have ended."""
        job = Job(f"j{secrets.token_hex(4)}", tool, "running", Headway(0, 1, "Starting"))
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            self._held[job.job_id] = self._lock(job.job_id).acquire(blocking=False).lock
            self._write(job)
            for old in self.all()[MOST_KEPT:]:
                if old.state != "running":
                    for file in self._folder.glob(f"{old.job_id}.*"):
                        file.unlink(missing_ok=True)
        except OSError as error:
            self._held.pop(job.job_id, None)
            raise StorageFailed(
                f"The job cannot be recorded in {self._folder}, so it was not started: {error}. "
                "Put that right, or set MSCORE_MCP_WORK to another folder."
            ) from None
        return job

    def end(self, job: Job) -> None:
        """Record how a job ended. On a full disk it reads as cut off, once this server has gone."""
        with suppress(OSError):
            self._write(job)
        self._held.pop(job.job_id).release()

    def _write(self, job: Job) -> None:
        staged = self._folder / f"{job.job_id}.tmp"
        staged.write_bytes(msgspec.json.encode(_Stored(FORMAT, job)))
        staged.replace(staged.with_suffix(".json"))

    def read(self, job_id: str) -> Job | None:
        """Read a job. One that says that it is running, with nobody to run it, was cut off."""
        job = self._stored(job_id) if _ID.fullmatch(job_id) else None
        if job and job.state == "running":
            with suppress(OSError), self._lock(job_id).acquire(blocking=False):
                job = self._stored(job_id)  # It may have ended just now.
                if job and job.state == "running":
                    cut_off = Failure("JOB_CUT_OFF", _CUT_OFF)
                    return msgspec.structs.replace(job, state="failed", error=cut_off)
        return job

    def _stored(self, job_id: str) -> Job | None:
        with suppress(OSError, msgspec.DecodeError):
            stored = msgspec.json.decode(
                (self._folder / f"{job_id}.json").read_bytes(), type=_Stored
            )
            return stored.job if stored.format <= FORMAT else None
        return None

    def all(self) -> list[Job]:
        """List the jobs, the latest changed first."""
        times = {}
        for file in self._folder.glob("*.json"):
            with suppress(OSError):
                times[file.stem] = file.stat().st_mtime_ns
        return list(
            filter(None, map(self.read, sorted(times, key=times.__getitem__, reverse=True)))
        )
