"""The settings, read once from the environment."""

import math
import os
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from castoff.engraving.errors import BadSetting

ENGINES = ("auto", "studio", "embedded")
STUDIO_MODES = ("auto", "gates", "cold")
TIMEOUT_SECONDS = {"info": 120, "export": 180, "render": 300, "extension": 180}
# A reply is due in 50 s, and putting one together takes up to 6 s on hundreds of pages.
REPLY_SECONDS = 42.0
_SWITCH = {"1": True, "true": True, "yes": True, "0": False, "false": False, "no": False}


@dataclass(frozen=True)
class Settings:
    """Every setting but Cubase's, with its default filled in."""

    engine: str
    mscore_bin: str | None
    work: Path
    sandbox: Path
    cache: Path
    readonly: tuple[Path, ...]
    timeout_factor: float
    max_parallel: int
    keep_failed_runs: bool
    residents: int
    idle_seconds: float
    # What children inherit.
    environ: Mapping[str, str]
    # On the command line no client is about to give up, so a search may take its time.
    patient: bool = False
    # Where `work` is a command's temporary folder, the one that servers use.
    lasting_work: Path | None = None
    # How long after it arrives a search stops, to reply with what it has.
    reply_seconds: float = REPLY_SECONDS
    # How Studio is kept running: in the best way that works, by gates alone, or not at all.
    studio_mode: str = "auto"
    # Whose folders and rules apply. A call that only one system has goes by `sys.platform`.
    platform: str = sys.platform

    @classmethod
    def read(cls, environ: Mapping[str, str] | None = None) -> "Settings":
        """Read the settings, or refuse the first that is wrong."""
        env = dict(os.environ if environ is None else environ)
        keep = env.get("MSCORE_MCP_KEEP_FAILED_RUNS", "").lower() or "1"
        if keep not in _SWITCH:
            raise BadSetting(f"MSCORE_MCP_KEEP_FAILED_RUNS is {keep!r}. Set it to 1 or 0.")
        cache = _folder(env.get("CASTOFF_CACHE") or platformdirs.user_cache_dir("castoff", False))
        parallel = int(_number(env, "MSCORE_MCP_MAX_PARALLEL", min(os.cpu_count() or 1, 4), 1))
        readonly = env.get("MSCORE_MCP_READONLY_DIRS", "").split(os.pathsep)
        return cls(
            engine=_choice(env, "CASTOFF_ENGINE", ENGINES),
            mscore_bin=env.get("MSCORE_BIN") or None,
            work=_folder(
                env.get("MSCORE_MCP_WORK") or platformdirs.user_data_dir("castoff", False)
            ),
            sandbox=_folder(env.get("MSCORE_SANDBOX") or str(cache)),
            cache=cache,
            readonly=tuple(_folder(name) for name in readonly if name),
            timeout_factor=_number(env, "MSCORE_TIMEOUT_FACTOR", 1, 1e-4, whole=False),
            max_parallel=parallel,
            keep_failed_runs=_SWITCH[keep],
            residents=int(_number(env, "CASTOFF_RESIDENTS", parallel + 2, 0)),
            idle_seconds=_number(env, "CASTOFF_IDLE_SECONDS", 600, 0.01, whole=False),
            environ=env,
            reply_seconds=_number(env, "CASTOFF_REPLY_SECONDS", REPLY_SECONDS, 0, whole=False),
            studio_mode=_choice(env, "CASTOFF_STUDIO_MODE", STUDIO_MODES),
        )

    def timeout(self, kind: str) -> float:
        return TIMEOUT_SECONDS[kind] * self.timeout_factor

    @property
    def home(self) -> Path:
        return Path(self.environ.get("HOME") or Path.home())

    @property
    def data_home(self) -> Path:
        """The folder in which the user's programs keep their data."""
        if self.platform == "darwin":
            return self.home / "Library/Application Support"
        if self.platform == "win32":
            return self._named_or("LOCALAPPDATA", "AppData/Local")
        return self._named_or("XDG_DATA_HOME", ".local/share")

    @property
    def config_home(self) -> Path:
        """The folder in which the user's programs keep their settings."""
        if self.platform == "darwin":
            return self.data_home
        if self.platform == "win32":
            return self._named_or("APPDATA", "AppData/Roaming")
        return self._named_or("XDG_CONFIG_HOME", ".config")

    def _named_or(self, variable: str, default: str) -> Path:
        return Path(self.environ.get(variable) or self.home / default)


def _folder(name: str) -> Path:
    return Path(os.path.abspath(os.path.expanduser(name)))


def _choice(env: Mapping[str, str], name: str, choices: tuple[str, ...]) -> str:
    """Read a setting that is one of these words, by default the first."""
    value = env.get(name, "").lower() or choices[0]
    if value not in choices:
        raise BadSetting(f"{name} is {value!r}. Set it to {', '.join(choices)}.")
    return value


def _number(
    env: Mapping[str, str], name: str, default: float, least: float, *, whole: bool = True
) -> float:
    """Read a numeric setting that must be `least` or more."""
    try:
        value = (int if whole else float)(env.get(name) or default)
    except ValueError:
        value = math.nan
    if not least <= value < math.inf:
        kind = "a whole number" if whole else "a number"
        raise BadSetting(f"{name} is {env[name]!r}. Set it to {kind}, {least:g} or more.")
    return value
