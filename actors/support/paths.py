"""Paths as people and agents write them, and the files behind them."""

import hashlib
import os
import re
import stat
import sys
import unicodedata
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import unquote

from castoff.engraving import limits
from castoff.engraving.errors import BadFile, InvalidArgument, NotFound, TooLarge
from castoff.engraving.score import archive

_QUOTES = ("''", '""', "“”", "‘’")
_FILE_ADDRESS = re.compile(r"file:(?://([^/]*))?(/.*)", re.IGNORECASE | re.DOTALL)
# Explorer puts the first of these, unseen, before a path that is copied from a file's properties.
_DIRECTION_MARKS = "\u202a\u202c"
_DRIVE = re.compile(r"^/(?:cygdrive/|mnt/)?([A-Za-z]):?(?:/|$)")
_LONGEST_NAME = 255 if sys.platform == "linux" else 765  # bytes
_BESIDE = (
    archive.STYLE,
    archive.CONTAINER,
    "chordlist.xml",
    "audiosettings.json",
    "viewsettings.json",
    "automation.json",
    "Excerpts/*/*",
)


def windows_form(text: str, environ: Mapping[str, str]) -> str:
    """Rewrite a path from an editor, a POSIX shell or the Run box as Windows takes it."""
    text = re.sub(r"%([^%/\\]+)%", lambda name: environ.get(name[1].upper(), name[0]), text)
    return _DRIVE.sub(lambda drive: f"{drive[1].upper()}:/", text)


def as_written(text: str) -> Path:
    """Make a path, which may be relative, of what a user wrote.

    It takes `~`, a `file://` address, quotes around it, and the forms of `windows_form`.
    """
    if not os.path.lexists(text):
        text = text.strip().strip(_DIRECTION_MARKS)
        if len(text) > 2 and text[0] + text[-1] in _QUOTES:
            text = text[1:-1].strip(_DIRECTION_MARKS)
        if address := _FILE_ADDRESS.fullmatch(text):
            if address[1] not in (None, "", "localhost"):
                raise InvalidArgument(f"{text} is on another machine. Send a local path.")
            text = unquote(address[2], errors="surrogateescape")
        if sys.platform == "win32":
            text = windows_form(text, os.environ)
    # A name in an old encoding is not text, but is a name all the same if a file has it.
    if not text or (re.search("[\0\ud800-\udfff]", text) and not os.path.lexists(text)):
        raise InvalidArgument("The path is empty or is not text. Send the path of a file.")
    path = Path(os.path.expanduser(text))
    if long := next((step for step in path.parts if len(os.fsencode(step)) > _LONGEST_NAME), None):
        raise InvalidArgument(f"The name {long[:40]}… is too long to be a file's. Check it.")
    return path


def user_path(text: str) -> Path:
    """Make an absolute path of what a user wrote, in whichever Unicode form its names have."""
    path = as_written(text).absolute()
    found = Path(path.anchor)
    for step in path.parts[1:]:
        forms = (step, unicodedata.normalize("NFC", step), unicodedata.normalize("NFD", step))
        found /= next((form for form in forms if os.path.lexists(found / form)), step)
    return found


def read_file(path: Path) -> bytes:
    """Read an ordinary file within the size limit, or refuse it with the cause."""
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
        raise BadFile(f"{path} cannot be read: {getattr(error, 'strerror', error)}.") from None


def files_beside(path: Path) -> dict[str, bytes]:
    """Read what MuseScore loads with an uncompressed 4.x score, under its names in an .mscz."""
    folder = path.parent

    def find(*patterns: str) -> dict[str, Path]:
        files = (file for pattern in patterns for file in sorted(folder.glob(pattern)))
        return {
            file.relative_to(folder).as_posix(): file
            for file in files
            if os.path.isfile(file) and not file.name.startswith(".")
        }

    found = find(*_BESIDE)
    if archive.STYLE not in found and os.path.isfile(path.with_suffix(".mss")):
        found[archive.STYLE] = path.with_suffix(".mss")
    files = _read_all(found, path)
    # Only those it shows: beside a score in the home folder lie the user's photographs.
    shown = {
        f"Pictures/{name.decode(errors='replace')}"
        for text in (read_file(path), *files.values())
        for name in re.findall(rb"<path>([^<]{1,255})</path>", text)
    }
    pictures = {name: file for name, file in find("Pictures/*").items() if name in shown}
    return files | _read_all(pictures, path)


def _read_all(files: dict[str, Path], score: Path) -> dict[str, bytes]:
    size = sum(file.stat().st_size for file in files.values())
    if len(files) > limits.ZIP_ENTRIES or size > limits.UNZIPPED_BYTES:
        raise TooLarge(f"The parts and pictures beside {score} are too many or too large.")
    return {name: read_file(file) for name, file in files.items()}


def fingerprint(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def fingerprint_of(path: Path) -> str | None:
    """Hash a file. None if it is gone or cannot be read."""
    try:
        return fingerprint(read_file(path))
    except (BadFile, NotFound, TooLarge):
        return None


def fingerprint_all(files: Mapping[str, bytes]) -> str:
    """Hash a set of files by their names and contents."""
    return fingerprint(repr(sorted((n, fingerprint(data)) for n, data in files.items())).encode())


def fingerprint_beside(path: Path) -> str | None:
    """Hash what `files_beside` finds now. None if that cannot be read."""
    try:
        return fingerprint_all(files_beside(path))
    except (BadFile, NotFound, TooLarge):
        return None
