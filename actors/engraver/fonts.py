"""The fonts on this machine. An engine swaps a missing one without a word."""

from functools import cache, lru_cache
from pathlib import Path

from PIL import ImageFont

from castoff.actors.pool.preferences import music_font_folder
from castoff.actors.pool.userfonts import data_folders, user_font_folders
from castoff.actors.support.settings import Settings
from castoff.engraving.cautions import Caution

NO_CJK_FONT = Caution(
    "engine",
    "The score has Chinese, Japanese or Korean text, but no installed font has those characters, "
    "so they are not drawn. Install Noto Sans CJK or Noto Serif CJK, then restart castoff.",
)
# macOS fetches many of its fonts on demand, into here.
MAC_ASSETS = Path("/System/Library/AssetsV2")
_MAC_FONTS = ("/Library/Fonts", "/System/Library/Fonts", "/Library/Application Support/Adobe/Fonts")
_NO_GLYPH = "\U0010fffd"


def font_folders(settings: Settings) -> tuple[Path, ...]:
    """List the folders in which this system, and MuseScore's preferences, keep fonts."""
    env, data = settings.environ, settings.data_home
    if settings.platform == "win32":
        windows = env.get("SYSTEMROOT") or env.get("WINDIR") or "C:/Windows"
        shared = [Path(windows, "Fonts"), data / "Microsoft/Windows/Fonts"]
    elif settings.platform == "darwin":
        shared = [*map(Path, _MAC_FONTS), data / "Adobe/CoreSync/plugins/livetype"]
        shared += sorted(MAC_ASSETS.glob("com_apple_MobileAsset_Font*"))
    else:
        shared = [root / "fonts" for root in _shared_data(settings)]
    return (*user_font_folders(settings), *shared, *filter(None, [music_font_folder(settings)]))


def _shared_data(settings: Settings) -> list[Path]:
    """List the folders in which programs keep data for all users."""
    env = settings.environ
    if settings.platform == "win32":
        return [Path(env.get("COMMONPROGRAMFILES") or "C:/Program Files/Common Files")]
    if settings.platform == "darwin":
        return [Path("/Library/Application Support")]
    return data_folders(settings)[1:]


def music_fonts(settings: Settings) -> set[str]:
    """Name the music fonts that have been added to MuseScore. Each is a folder with a .json."""
    folders = [root / "SMuFL/Fonts" for root in (settings.data_home, *_shared_data(settings))]
    folders += filter(None, [music_font_folder(settings)])
    return {file.parent.name for folder in folders for file in folder.glob("*/*.json")}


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
