"""The few of MuseScore's preferences that a private home must have."""

import configparser
import plistlib
from contextlib import suppress
from pathlib import Path
from xml.parsers.expat import ExpatError

from castoff.actors.support.settings import Settings

# A build goes by one of these names.
_APPS = ("MuseScore4", "MuseScoreStudio4")
_MAC_FILE = "Library/Preferences/org.musescore.{}.plist"
_MAC_FONTS = "application.paths.myMusicFonts"
_INI_FONTS = "paths\\myMusicFonts"


def _from_plist(file: Path) -> object:
    return plistlib.loads(file.read_bytes()).get(_MAC_FONTS)


def _from_ini(file: Path) -> str:
    ini = configparser.ConfigParser(interpolation=None, strict=False)
    ini.read(file, encoding="utf-8")
    return ini.get("application", _INI_FONTS).strip('"')


def music_font_folder(settings: Settings) -> Path | None:
    """Read which folder the user's own MuseScore is told to take music fonts from."""
    for app in _APPS:
        with suppress(OSError, ValueError, ExpatError, configparser.Error):
            if settings.platform == "darwin":
                folder = _from_plist(settings.home / _MAC_FILE.format(app))
            else:
                folder = _from_ini(settings.config_home / f"MuseScore/{app}.ini")
            if folder:
                return Path(str(folder))
    return None


def write_preferences(settings: Settings, home: Path) -> None:
    """Name the user's music fonts in a private home, and refuse the upload of crashes.

    A new home would allow that, even for a user who has refused it.
    """
    fonts = music_font_folder(settings)
    if settings.platform == "darwin":
        values = {"diagnostics.is_dump_upload_allowed": False, _MAC_FONTS: str(fonts or "")}
        name, content = _MAC_FILE, plistlib.dumps(values)
    else:
        ini = "[diagnostics]\nis_dump_upload_allowed=false\n"
        ini += f'[application]\n{_INI_FONTS}="{fonts}"\n' if fonts else ""
        name, content = ".config/MuseScore/{}.ini", ini.encode()
    for file in (home / name.format(app) for app in _APPS):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)
