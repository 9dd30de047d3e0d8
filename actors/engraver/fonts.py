"""The fonts on this machine. An engine swaps a missing one without a word."""

import sys
from functools import cache, lru_cache
from pathlib import Path

from PIL import ImageFont

from castoff.actors.pool.userfonts import user_font_folders
from castoff.actors.support.settings import Settings

NO_CJK_FONT = (
    "The score has Chinese, Japanese or Korean text, but no installed font has those characters, "
    "so they are not drawn. Install Noto Sans CJK or Noto Serif CJK, then restart castoff."
)
_NO_GLYPH = "\U0010fffd"


def font_folders(settings: Settings) -> tuple[Path, ...]:
    """List the folders in which this system keeps fonts."""
    env = settings.environ
    if sys.platform == "win32":
        shared = [
            f"{env.get('WINDIR')}/Fonts",
            f"{env.get('LOCALAPPDATA')}/Microsoft/Windows/Fonts",
        ]
    elif sys.platform == "darwin":
        shared = ["/Library/Fonts", "/System/Library/Fonts"]
    else:
        roots = env.get("XDG_DATA_DIRS") or "/usr/local/share:/usr/share"
        shared = [f"{root}/fonts" for root in roots.split(":")]
    return (*user_font_folders(settings), *map(Path, shared))


def _load(file: Path, index: int = 0) -> ImageFont.FreeTypeFont | None:
    try:
        return ImageFont.FreeTypeFont(file, 16, index, layout_engine=ImageFont.Layout.BASIC)
    except OSError:
        return None


@cache
def _files(folders: tuple[Path, ...]) -> list[Path]:
    return [
        file
        for folder in folders
        for file in sorted(folder.rglob("*"))
        if file.suffix.lower() in (".ttf", ".otf", ".ttc", ".otc")
    ]


@cache
def families(folders: tuple[Path, ...]) -> frozenset[str]:
    """Find the names of all the font families in these folders."""
    found = set()
    for file in _files(folders):
        for index in range(64 if file.suffix.lower().endswith("c") else 1):
            if (font := _load(file, index)) is None:
                break
            found.add(font.getname()[0] or "")
    return frozenset(found)


@cache
def family_of(file: Path) -> str | None:
    """Read a font file's family."""
    font = _load(file)
    return font.getname()[0] if font else None


@lru_cache(256)
def font_for(text: str, folders: tuple[Path, ...]) -> Path | None:
    """Find a font that has every character of `text`, a regular one if possible."""
    able = []
    for file in _files(folders):
        if (font := _load(file)) is not None:
            missing = bytes(font.getmask(_NO_GLYPH))
            if all(bytes(font.getmask(character)) != missing for character in text):
                if font.getname()[1] == "Regular":
                    return file
                able.append(file)
    return able[0] if able else None
