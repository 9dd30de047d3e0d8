"""Finds MuseScore Studio, and chooses the engine."""

import os
import re
import shutil
import sys
from pathlib import Path

from castoff.actors.engraver.embedded import Embedded
from castoff.actors.engraver.protocol import Engine
from castoff.actors.engraver.studio import Studio
from castoff.actors.pool.actor import Run
from castoff.actors.pool.child import Program
from castoff.actors.pool.failure import BadOutput
from castoff.actors.pool.home import LOG_TAIL_BYTES, Home
from castoff.actors.support.settings import Settings
from castoff.engraving.errors import BadFile, EngineFailed, EngineUnavailable
from castoff.kernel import Address

_COMMANDS = ("mscore4portable", "mscore4", "musescore4", "mscore", "musescore", "MuseScore4")
_MAC_BINARY = "Contents/MacOS/mscore"


def _newest_first(folder: Path, pattern: str) -> list[Path]:
    def numbers(file: Path) -> list[int]:
        return [int(n) for n in re.findall(r"[0-9]+", str(file.relative_to(folder)))]

    try:
        return sorted(folder.glob(pattern), key=numbers, reverse=True)
    except OSError:
        return []


def candidates(settings: Settings, platform: str = sys.platform) -> list[Path]:
    """List the executables in the usual places, likeliest first."""
    env, home = settings.environ, settings.home
    if platform == "darwin":
        folders = [Path("/Applications"), home / "Applications"]
        pattern = f"MuseScore*.app/{_MAC_BINARY}"
    elif platform == "win32":
        folders = [Path(env.get("PROGRAMFILES", "C:/Program Files"))]
        folders.append(Path(env.get("LOCALAPPDATA", home), "Programs"))
        pattern = "MuseScore*/bin/MuseScore*.exe"
    else:
        folders = [home / ".local/bin", home / "Applications", home / "bin", Path("/opt")]
        pattern = "MuseScore*.AppImage"
    found = [file for folder in folders for file in _newest_first(folder, pattern)]
    on_path = (shutil.which(name, path=env.get("PATH", "")) for name in _COMMANDS)
    found += [Path(file) for file in on_path if file]
    return list({file.resolve(): file for file in found if os.access(file, os.X_OK)}.values())


def _named(settings: Settings, name: str) -> Path:
    """Find the executable that MSCORE_BIN names, or refuse it."""
    path = Path(os.path.expanduser(name))
    if path.suffix == ".app":
        path /= _MAC_BINARY
    found = shutil.which(path, path=settings.environ.get("PATH", ""))
    if found is None:
        raise EngineUnavailable(
            f"MSCORE_BIN is {name}, which is not a program that can be run. "
            "Set it to MuseScore Studio's executable, or unset it."
        )
    return Path(found).absolute()


def _read_version(home: Home) -> str:
    # Qt and an AppImage's launcher can print pages of warnings around it.
    said = home.last_output(LOG_TAIL_BYTES)
    found = re.search(r"MuseScore[A-Za-z]*\d?[A-Za-z]*(?: Studio)? (\d+\.\d+(?:\.\d+)?)", said)
    if found is None:
        raise BadOutput("--version did not name a MuseScore")
    return found[1]


async def _studio_at(path: Path, settings: Settings, pool: Address) -> Studio:
    """Ask an executable for its version, and refuse what is not MuseScore Studio."""
    program = Program(str(path), [str(path), "--version"])
    try:
        version = await pool.ask(Run(program, settings.timeout("info"), _read_version))
    except (EngineFailed, BadFile) as error:
        raise EngineUnavailable(f"{error} Set MSCORE_BIN to MuseScore Studio 4.") from None
    if int(version.split(".")[0]) < 4:
        raise EngineUnavailable(
            f"{path} is MuseScore {version}. Set MSCORE_BIN to MuseScore Studio 4, or unset it."
        )
    return Studio(path, version, settings, pool)


async def find_studio(settings: Settings, pool: Address) -> Studio | None:
    """Find the Studio that the settings name, or else the likeliest that works."""
    if settings.mscore_bin:
        return await _studio_at(_named(settings, settings.mscore_bin), settings, pool)
    for path in candidates(settings):
        try:
            return await _studio_at(path, settings, pool)
        except EngineUnavailable:
            continue  # Linux distributions ship MuseScore 2 and 3 under these names.
    return None


async def choose_engine(settings: Settings, pool: Address) -> Engine:
    """Choose Studio if there is one and the settings allow it, and else the embedded engine."""
    if settings.engine != "embedded" and (studio := await find_studio(settings, pool)):
        return studio
    if settings.engine == "studio":
        raise EngineUnavailable(
            "CASTOFF_ENGINE is studio, but MuseScore Studio 4 was not found. "
            "Install it, set MSCORE_BIN to its executable, or unset CASTOFF_ENGINE."
        )
    return Embedded(settings, pool)
