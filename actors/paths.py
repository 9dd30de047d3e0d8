"""Paths as people and agents write them, and the files behind them."""

import hashlib
import os
import stat
import unicodedata
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from castoff.engraving import archive, limits
from castoff.engraving.errors import BadFile, InvalidArgument, NotFound, TooLarge

_QUOTES = ("''", '""', "“”", "‘’")


def user_path(text: str) -> Path:
    """Takes `~`, a `file://` address, quotes around it, and either Unicode form of a name."""
    if not text.strip() or "\0" in text:
        raise InvalidArgument("The path is empty or holds a NUL. Send the path of a file.")
    if not os.path.lexists(text):
        text = text.strip()
        if len(text) > 2 and text[0] + text[-1] in _QUOTES:
            text = text[1:-1]
        if text.lower().startswith("file://"):
            address = urlsplit(text, allow_fragments=False)
            if address.netloc not in ("", "localhost"):
                raise InvalidArgument(f"{text} is on another machine. Send a local path.")
            text = url2pathname(address.path)
    path = Path(os.path.expanduser(text)).absolute()
    found = Path(path.anchor)
    for step in path.parts[1:]:
        forms = (step, unicodedata.normalize("NFC", step), unicodedata.normalize("NFD", step))
        found /= next((form for form in forms if os.path.lexists(found / form)), step)
    return found


def read_file(path: Path) -> bytes:
    try:
        status = path.stat()
        if stat.S_ISDIR(status.st_mode):
            raise BadFile(f"{path} is a folder. Send the path of a file in it.")
        if not stat.S_ISREG(status.st_mode):
            raise BadFile(f"{path} is not an ordinary file.")
        if status.st_size > limits.FILE_BYTES:
            raise TooLarge(
                f"{path} is over the limit of {limits.FILE_BYTES // limits.MEGABYTE} MB."
            )
        return path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        raise NotFound(f"There is no file {path}. Send the full path of one that exists.") from None
    except (OSError, ValueError) as error:
        raise BadFile(f"{path} cannot be read: {error}.") from None


def files_beside(path: Path) -> dict[str, bytes]:
    """What belongs to an uncompressed 4.x score, under its names in an .mscz."""
    folder = path.parent
    found: dict[str, Path] = {}
    # MuseScore gives each uncompressed score a folder. With several, the rest is nobody's.
    if sum(other.suffix.lower() == ".mscx" for other in folder.iterdir()) <= 1:
        for pattern in (
            archive.STYLE,
            "chordlist.xml",
            "audiosettings.json",
            "viewsettings.json",
            "automation.json",
            "Excerpts/*/*",
            "Pictures/*",
        ):
            found |= {f.relative_to(folder).as_posix(): f for f in sorted(folder.glob(pattern))}
    elif (folder / archive.STYLE).is_file():
        found[archive.STYLE] = folder / archive.STYLE
    if archive.STYLE not in found and path.with_suffix(".mss").is_file():
        found[archive.STYLE] = path.with_suffix(".mss")
    found = {name: f for name, f in found.items() if f.is_file() and f.name[0] != "."}
    size = sum(file.stat().st_size for file in found.values())
    if len(found) > limits.ZIP_ENTRIES or size > limits.UNZIPPED_BYTES:
        raise TooLarge(f"The parts and pictures beside {path} are too many or too large.")
    return {name: read_file(file) for name, file in found.items()}


def fingerprint(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def fingerprint_of(path: Path) -> str | None:
    """None if the file is gone or cannot be read."""
    try:
        return fingerprint(read_file(path))
    except (BadFile, NotFound, TooLarge):
        return None
