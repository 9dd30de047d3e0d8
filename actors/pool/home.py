"""A run's private home, its working directory, and what its logs say."""

import errno
import re
import secrets
import shutil
import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

import filelock

from castoff.actors.pool.preferences import write_preferences
from castoff.actors.pool.userfonts import data_folders, show_fonts
from castoff.actors.support import disk
from castoff.actors.support.settings import Settings

KEEP_SECONDS = 24 * 3600
KEEP_FAILED = 20
LOG_TAIL_BYTES = 256 * 1024
PID_LOG_BYTES = 1 << 20

_XDG = {
    "XDG_DATA_HOME": ".local/share",
    "XDG_CONFIG_HOME": ".config",
    "XDG_CACHE_HOME": ".cache",
    "XDG_STATE_HOME": ".local/state",
}
# More than a file system that has refused an engine's write would still take.
_PROBE_BYTES = 1 << 20
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_FAILED = "failed"
# Made once the lock is held, so this with a free lock means that its server has died.
_RUNNING = "running"
_LOCK = "lock"
_HARMLESS = "manifestConfigs"


class Home:
    """One run's folder."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.run_id = f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(4)}"
        self.path = settings.sandbox / "runs" / self.run_id
        self.cwd = self.path / "cwd"
        self.output = self.path / "output.log"
        self._lock = filelock.FileLock(self.path / _LOCK, thread_local=False)
        self._created = 0.0
        # What castoff holds open in it, and must let go of before it can be deleted.
        self.held = ExitStack()

    def create(self) -> None:
        """Make the folder, lock it, and give it the user's fonts."""
        self.path.mkdir(parents=True, mode=0o700)
        self.cwd.mkdir()
        self._lock.acquire(blocking=False)
        (self.path / _RUNNING).touch()
        self._created = (self.path / _RUNNING).stat().st_mtime
        if self._settings.platform == "win32":  # It has no private home.
            self.cwd = disk.real_folder(self.path / _RUNNING) / self.cwd.name
        else:
            show_fonts(self._settings, self.path)
            write_preferences(self._settings, self.path)

    def environment(self) -> dict[str, str]:
        """Give the variables that make this folder a child's home."""
        env = dict(self._settings.environ)
        if self._settings.platform == "darwin":
            env |= {"HOME": str(self.path), "CFFIXED_USER_HOME": str(self.path)}
            # Or each launch would come to the front, with an icon in the Dock.
            env["QT_MAC_DISABLE_FOREGROUND_APPLICATION_TRANSFORM"] = "1"
        elif self._settings.platform != "win32":
            env |= {name: str(self.path / place) for name, place in _XDG.items()}
            env |= {"QT_QPA_PLATFORM": "offscreen", "MU_QT_QPA_PLATFORM": "offscreen"}
            env["HOME"] = str(self.path)
            env["XDG_DATA_DIRS"] = ":".join(map(str, data_folders(self._settings)))
        return env

    @property
    def app_data(self) -> Path:
        """Where MuseScore makes a folder, named for its build, for logs and extensions."""
        mac = self._settings.platform == "darwin"
        return self.path / ("Library/Application Support" if mac else ".local/share") / "MuseScore"

    def logs(self) -> list[Path]:
        return [*sorted(self.app_data.glob("*/logs/*.log")), self.output]

    def shared_logs(self) -> list[Path]:
        """List the logs that MuseScore has begun since this run did, where it has no private home.

        They lie among the user's own, and one may be of another launch at the same time.
        """
        if self._settings.platform != "win32":
            return []
        with suppress(OSError):
            logs = sorted(self._settings.data_home.glob("MuseScore/*/logs/*.log"))
            return [log for log in logs if _birth(log) >= self._created]
        return []

    def error_lines(self, others: Sequence[Path] = ()) -> list[str]:
        """List the last few distinct errors in its logs, and in these others."""
        found = []
        for line in (line for log in (*others, *self.logs()) for line in _tail(log).splitlines()):
            if re.search(r"\bERROR\b", line) and _HARMLESS not in line:
                found.append(line.split(" | ", 3)[-1].strip()[:300])
        return list(dict.fromkeys(found))[-5:]

    def last_output(self, characters: int = 400) -> str:
        return " ".join(_tail(self.output).split())[-characters:]

    def disk_fault(self) -> str | None:
        """Say why nothing more can be written here, if that is so. An engine does not."""
        try:
            disk.write_new(self.path / "probe", bytes(_PROBE_BYTES))
        except OSError as error:
            return error.strerror if error.errno in _NO_ROOM else None
        finally:
            with suppress(OSError):
                (self.path / "probe").unlink()
        return None

    def remove(self) -> None:
        """Delete the folder."""
        self.held.close()
        self._lock.release()
        shutil.rmtree(self.path, ignore_errors=True)

    def keep_as_failed(self) -> None:
        """Keep the ends of the logs for a bug report, and delete the score's copy."""
        self.held.close()
        shutil.rmtree(self.cwd, ignore_errors=True)
        with suppress(OSError):
            (self.path / _RUNNING).rename(self.path / _FAILED)
            (self.path / _FAILED).touch()
        self._lock.release()
        with suppress(OSError):
            for log in self.logs():
                if log.stat().st_size > LOG_TAIL_BYTES:
                    log.write_text(_tail(log), encoding="utf-8")
        with suppress(OSError):
            marks = sorted(self.path.parent.glob(f"*/{_FAILED}"), key=lambda m: m.stat().st_mtime)
            for mark in marks[:-KEEP_FAILED]:
                shutil.rmtree(mark.parent, ignore_errors=True)

    def note(self, event: str) -> None:
        """Adds a line to `mscore-pids.log`. A full disk is no reason to fail a run."""
        log = self._settings.work / "mscore-pids.log"
        with suppress(OSError):
            log.parent.mkdir(parents=True, exist_ok=True)
            if log.exists() and log.stat().st_size > PID_LOG_BYTES:
                log.replace(log.with_suffix(".log.1"))
            with log.open("a", encoding="utf-8") as file:
                file.write(f"{time.strftime('%Y-%m-%dT%H:%M:%S')} {event} run={self.run_id}\n")


def _birth(file: Path) -> float:
    status = file.stat()
    return min(getattr(status, "st_birthtime", status.st_ctime), status.st_mtime)


def _tail(log: Path) -> str:
    try:
        with log.open("rb") as file:
            file.seek(max(log.stat().st_size - LOG_TAIL_BYTES, 0))
            return file.read().decode(errors="replace")
    except OSError:
        return ""


def remove_old_runs(settings: Settings) -> None:
    """Delete the runs over a day old, and those of dead servers, which hold no lock."""
    runs = settings.sandbox / "runs"
    with suppress(OSError):
        for run in list(runs.iterdir()):
            with suppress(OSError):
                if (run / _RUNNING).exists():
                    filelock.FileLock(run / _LOCK).acquire(blocking=False).lock.release()
                elif time.time() - run.stat().st_mtime < KEEP_SECONDS:
                    continue
                shutil.rmtree(run, ignore_errors=True)
