"""Finds MuseScore Studio, and chooses the engine."""

import os
import re
import shutil
from dataclasses import dataclass, field
from pathlib import Path

from castoff.actors.engraver.embedded import Embedded
from castoff.actors.engraver.protocol import Engine
from castoff.actors.engraver.studio import Studio
from castoff.actors.pool.actor import Run
from castoff.actors.pool.child import Program
from castoff.actors.pool.failure import BadOutput
from castoff.actors.pool.home import LOG_TAIL_BYTES, Home
from castoff.actors.support.paths import fingerprint
from castoff.actors.support.settings import Settings
from castoff.engraving.errors import BadFile, EngineFailed, EngineUnavailable
from castoff.engraving.releases import SUPPORTED
from castoff.kernel import Address

_COMMANDS = ("mscore4portable", "mscore4", "musescore4", "mscore", "musescore", "MuseScore4")
_MAC_BINARY = "Contents/MacOS/mscore"
_FLATPAK = "flatpak/exports/bin/org.musescore.MuseScore"
# The characters of a reason that a reply has room for. `castoff doctor` gives all of it.
_REASON = 400


def _newest_first(folder: Path, pattern: str) -> list[Path]:
    def numbers(file: Path) -> list[int]:
        return [int(n) for n in re.findall(r"[0-9]+", str(file.relative_to(folder)))]

    try:
        return sorted(folder.glob(pattern), key=numbers, reverse=True)
    except OSError:
        return []


def candidates(settings: Settings, platform: str | None = None) -> list[Path]:
    """List what may be MuseScore's executable in the usual places, likeliest first."""
    env, home, platform = settings.environ, settings.home, platform or settings.platform
    packaged = []
    if platform == "darwin":
        folders = [Path("/Applications"), home / "Applications"]
        pattern = f"MuseScore*.app/{_MAC_BINARY}"
    elif platform == "win32":
        folders = [Path(env.get("PROGRAMFILES", "C:/Program Files"))]
        folders.append(settings.data_home / "Programs")
        pattern = "MuseScore*/bin/MuseScore*.exe"
    else:
        folders = [home / ".local/bin", home / "Applications", home / "bin", Path("/opt")]
        folders.append(home / "Downloads")
        pattern = "MuseScore*.AppImage"
        packaged = [root / _FLATPAK for root in (settings.data_home, Path("/var/lib"))]
    found = [file for folder in folders for file in _newest_first(folder, pattern)]
    on_path = (shutil.which(name, path=env.get("PATH", "")) for name in _COMMANDS)
    found += [*(Path(file) for file in on_path if file), *packaged]
    return list({file.resolve(): file for file in found if os.path.isfile(file)}.values())


def stamp_of(settings: Settings) -> str:
    """Name all that the choice of an engine depends on, without starting any."""
    found = [] if settings.engine == "embedded" else candidates(settings)
    if settings.mscore_bin and settings.engine != "embedded":
        found = [_named(settings, settings.mscore_bin)]
    stats = [(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in found]
    return fingerprint(repr((settings.engine, stats)).encode())


def _named(settings: Settings, name: str) -> Path:
    """Find the executable that MSCORE_BIN names, or refuse it."""
    path = Path(os.path.expanduser(name))
    if path.suffix == ".app":
        path /= _MAC_BINARY
    # As text, because on Windows Python 3.11 raises for a bare name that is a `Path`.
    found: str | None = shutil.which(str(path), path=settings.environ.get("PATH", ""))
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


async def _identify(path: Path, settings: Settings, pool: Address) -> Studio:
    """Ask an executable for its version. An AppImage that cannot mount itself is unpacked."""

    async def asked(env: dict[str, str]) -> Studio:
        program = Program(str(path), [str(path), "--version"], env)
        version = await pool.ask(Run(program, settings.timeout("info"), _read_version))
        return Studio(path, version, settings, pool, env)

    try:
        return await asked({})
    except (EngineFailed, BadFile):
        if path.resolve().suffix.lower() != ".appimage":
            raise
    # It is unpacked once and left, or one launch would delete it from under another.
    unpacked = settings.sandbox / "appimage"
    unpacked.mkdir(exist_ok=True)
    return await asked(
        {"APPIMAGE_EXTRACT_AND_RUN": "1", "NO_CLEANUP": "1", "TMPDIR": str(unpacked)}
    )


async def _named_studio(name: str, settings: Settings, pool: Address) -> Studio:
    """Take the Studio that the user names, even one that would be passed over."""
    path = _named(settings, name)
    try:
        studio = await _identify(path, settings, pool)
    except (EngineFailed, BadFile) as error:
        raise EngineUnavailable(f"{error} Set MSCORE_BIN to MuseScore Studio 4.") from None
    if not studio.info.abilities.is_studio:
        raise EngineUnavailable(
            f"{path} is MuseScore {studio.info.version}. "
            "Set MSCORE_BIN to MuseScore Studio 4, or unset it."
        )
    return studio


def _unfit(path: Path) -> str | None:
    """Give the reason not to start a candidate, if there is one."""
    if path.name == Path(_FLATPAK).name or path.resolve().name == "snap":
        return (
            f"{path} is a Flatpak or a snap, which castoff does not support: its sandbox may hide "
            "castoff's folders. Install MuseScore's AppImage, or set MSCORE_BIN to try this one."
        )
    return None if os.access(path, os.X_OK) else f"{path} is not executable: chmod +x it."


@dataclass
class Search:
    """The Studio that was chosen, and why each other one that was tried was not."""

    studio: Studio | None = None
    passed_over: list[str] = field(default_factory=list)


async def search(settings: Settings, pool: Address) -> Search:
    """Find the Studio that the settings name, or else the likeliest, a supported one first."""
    if settings.mscore_bin:
        return Search(await _named_studio(settings.mscore_bin, settings, pool))
    found = Search()
    for path in candidates(settings):
        if reason := _unfit(path):
            found.passed_over.append(reason)
            continue
        try:
            studio = await _identify(path, settings, pool)
        except (EngineFailed, BadFile) as error:
            found.passed_over.append(str(error))
            continue
        can = studio.info.abilities
        if can.supported:
            return Search(studio, found.passed_over)
        if can.usable:
            found.studio = found.studio or studio
        elif can.is_studio:
            found.passed_over.append(
                f"{path} is MuseScore {studio.info.version}, and castoff is made for {SUPPORTED}."
            )
    return found


async def choose_engine(settings: Settings, pool: Address) -> Engine:
    """Choose Studio if there is one and the settings allow it, and else the embedded engine."""
    found = Search() if settings.engine == "embedded" else await search(settings, pool)
    if found.studio:
        return found.studio
    if settings.engine == "studio":
        raise EngineUnavailable(
            "CASTOFF_ENGINE is studio, but MuseScore Studio 4 was not found. Install it, set "
            f"MSCORE_BIN to its executable, or unset CASTOFF_ENGINE. {' '.join(found.passed_over)}"
        )
    notes = [f"The embedded engine is in use. {why[:_REASON]}" for why in found.passed_over[:2]]
    return Embedded(settings, pool, notes)
