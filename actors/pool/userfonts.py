"""Shows the user's own fonts to a process whose home is not the user's."""

import os
import sys
from pathlib import Path

from castoff.actors.support.settings import Settings
from castoff.engraving.score import xml


def _xdg(settings: Settings, variable: str, default: str) -> Path:
    return Path(settings.environ.get(variable) or settings.home / default)


def user_font_folders(settings: Settings) -> list[Path]:
    """List the folders in which a user may have fonts."""
    return [
        settings.home / ".fonts",
        _xdg(settings, "XDG_DATA_HOME", ".local/share") / "fonts",
        settings.home / "Library/Fonts",
    ]


def show_fonts(settings: Settings, home: Path) -> None:
    """Make the user's text and music fonts visible from a private home."""
    if sys.platform == "win32":
        return  # It has no private home.
    for pattern in ("Library/Fonts", "Documents/MuseScore*/MusicFonts"):
        for real in settings.home.glob(pattern):
            _link(home / real.relative_to(settings.home), real)
    if sys.platform != "darwin":
        _configure_fontconfig(settings, home)


def _link(name: Path, real: Path) -> None:
    name.parent.mkdir(parents=True, exist_ok=True)
    name.symlink_to(real)


def _configure_fontconfig(settings: Settings, home: Path) -> None:
    """Name the user's font folders by their real paths.

    Through a link in each home, every run would index the fonts afresh and leave one more index
    behind.
    """
    own = _xdg(settings, "XDG_CONFIG_HOME", ".config") / "fontconfig"
    config = xml.new("fontconfig")
    config.extend(xml.new("dir", str(f)) for f in user_font_folders(settings) if os.path.isdir(f))
    for file in (own / "conf.d", own / "fonts.conf", settings.home / ".fonts.conf"):
        config.append(xml.new("include", str(file), ignore_missing="yes"))
    (home / ".config/fontconfig").mkdir(parents=True)
    (home / ".config/fontconfig/fonts.conf").write_bytes(xml.serialise(config))
    (settings.sandbox / "fontconfig").mkdir(exist_ok=True)
    _link(home / ".cache/fontconfig", settings.sandbox / "fontconfig")
