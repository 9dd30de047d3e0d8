"""Shows the user's own fonts to a process whose home is not the user's."""

import os
from pathlib import Path

from castoff.actors.support.settings import Settings
from castoff.engraving.score import xml

_MAC_FOLDERS = ("Library/Fonts", "Library/Application Support/SMuFL")


def user_font_folders(settings: Settings) -> list[Path]:
    """List the folders in which a user may have fonts."""
    return [settings.home / ".fonts", settings.data_home / "fonts", settings.home / "Library/Fonts"]


def data_folders(settings: Settings) -> list[Path]:
    """List Linux's folders of data, the user's first. Each may have `fonts` and `SMuFL`."""
    shared = settings.environ.get("XDG_DATA_DIRS") or "/usr/local/share:/usr/share"
    return [settings.data_home, *map(Path, shared.split(":"))]


def show_fonts(settings: Settings, home: Path) -> None:
    """Make the user's text and music fonts visible from a private home."""
    if settings.platform == "darwin":
        links = {name: settings.home / name for name in _MAC_FOLDERS}
    else:
        # MuseScore looks for a music font's file by itself, and `data_folders` misses this place.
        has_music_fonts = os.path.isdir(settings.data_home / "SMuFL")
        links = {".fonts": settings.home / ".fonts"} if has_music_fonts else {}
        _configure_fontconfig(settings, home)
    for name, real in links.items():
        if os.path.isdir(real):
            _link(home / name, real)


def _link(name: Path, real: Path) -> None:
    name.parent.mkdir(parents=True, exist_ok=True)
    name.symlink_to(real)


def _configure_fontconfig(settings: Settings, home: Path) -> None:
    """Name the user's font folders by their real paths.

    Through a link in each home, every run would index the fonts afresh and leave one more index
    behind.
    """
    own = settings.config_home / "fontconfig"
    config = xml.new("fontconfig")
    config.extend(xml.new("dir", str(f)) for f in user_font_folders(settings) if os.path.isdir(f))
    for file in (own / "conf.d", own / "fonts.conf", settings.home / ".fonts.conf"):
        config.append(xml.new("include", str(file), ignore_missing="yes"))
    (home / ".config/fontconfig").mkdir(parents=True)
    (home / ".config/fontconfig/fonts.conf").write_bytes(xml.serialise(config))
    (settings.sandbox / "fontconfig").mkdir(exist_ok=True)
    _link(home / ".cache/fontconfig", settings.sandbox / "fontconfig")
