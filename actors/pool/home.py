"""A run's private home, its working directory, and what its logs say."""

import re
import secrets
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from castoff.actors.settings import Settings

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
_FAILED = "failed"
_HARMLESS = "manifestConfigs"


def _user_folder(settings: Settings, variable: str) -> Path:
    return Path(settings.environ.get(variable) or settings.home / _XDG[variable])


def user_font_folders(settings: Settings) -> dict[str, Path]:
    """Where the user's own fonts are, by their place in a home."""
    return {
        ".fonts": settings.home / ".fonts",
        ".local/share/fonts": _user_folder(settings, "XDG_DATA_HOME") / "fonts",
        "Library/Fonts": settings.home / "Library/Fonts",
    }


class Home:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.run_id = f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(4)}"
        self.path = settings.sandbox / "runs" / self.run_id
        self.cwd = self.path / "cwd"
        self.output = self.path / "output.log"

    def create(self) -> None:
        self.path.mkdir(parents=True, mode=0o700)
        self.cwd.mkdir()
        if sys.platform == "win32":
            return
        # Shared, or each run would spend seconds indexing the user's fonts again.
        font_index = self._settings.sandbox / "fontconfig"
        font_index.mkdir(exist_ok=True)
        home = self._settings.home
        links = user_font_folders(self._settings) | {
            ".config/fontconfig": _user_folder(self._settings, "XDG_CONFIG_HOME") / "fontconfig",
            ".fonts.conf": home / ".fonts.conf",
            ".cache/fontconfig": font_index,
            **{str(f.relative_to(home)): f for f in home.glob("Documents/MuseScore*/MusicFonts")},
        }
        for name, real in links.items():
            if real.exists():
                (self.path / name).parent.mkdir(parents=True, exist_ok=True)
                (self.path / name).symlink_to(real)

    def environment(self) -> dict[str, str]:
        env = dict(self._settings.environ)
        if sys.platform == "darwin":
            env |= {"HOME": str(self.path), "CFFIXED_USER_HOME": str(self.path)}
        elif sys.platform != "win32":
            env |= {name: str(self.path / place) for name, place in _XDG.items()}
            env |= {"QT_QPA_PLATFORM": "offscreen", "MU_QT_QPA_PLATFORM": "offscreen"}
            env["HOME"] = str(self.path)
        return env

    @property
    def app_data(self) -> Path:
        """Holds one folder, named for the MuseScore build, with its logs and extensions."""
        place = "Library/Application Support" if sys.platform == "darwin" else ".local/share"
        return self.path / place / "MuseScore"

    def logs(self) -> list[Path]:
        return [*sorted(self.app_data.glob("*/logs/*.log")), self.output]

    def error_lines(self) -> list[str]:
        found = []
        for line in self._log_lines():
            if re.search(r"\bERROR\b", line) and _HARMLESS not in line:
                found.append(line.split(" | ", 3)[-1].strip()[:300])
        return list(dict.fromkeys(found))[-5:]

    def last_output(self) -> str:
        return " ".join(_tail(self.output).split())[-400:]

    def _log_lines(self) -> Iterator[str]:
        for log in self.logs():
            yield from _tail(log).splitlines()

    def remove(self) -> None:
        shutil.rmtree(self.path, ignore_errors=True)

    def keep_as_failed(self) -> None:
        """The score's copy goes, and the logs are cut to their ends."""
        shutil.rmtree(self.cwd, ignore_errors=True)
        with suppress(OSError):
            for log in self.logs():
                log.write_text(_tail(log), encoding="utf-8")
            (self.path / _FAILED).touch()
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


def _tail(log: Path) -> str:
    try:
        with log.open("rb") as file:
            file.seek(max(log.stat().st_size - LOG_TAIL_BYTES, 0))
            return file.read().decode(errors="replace")
    except OSError:
        return ""


def remove_old_runs(settings: Settings) -> None:
    """A resident touches its home at every job, so a home this old is no live server's."""
    for run in (settings.sandbox / "runs").glob("*"):
        with suppress(OSError):
            if time.time() - run.stat().st_mtime > KEEP_SECONDS:
                shutil.rmtree(run, ignore_errors=True)
