"""The zip around a score. Entries are only ever held in memory, never unpacked to disk."""

import io
import struct
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

from castoff.engraving import limits
from castoff.engraving.errors import BadFile, TooLarge
from castoff.engraving.score import xml

CONTAINER = "META-INF/container.xml"
STYLE = "score_style.mss"
EXCERPTS = "Excerpts/"

_DIRECTORY_ENTRY = b"PK\x01\x02"
# zipfile unpacks these in bounded steps, and the others without a bound.
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    struct.error,
    EOFError,
    OSError,
    OverflowError,
    RuntimeError,
    ValueError,
)


@contextmanager
def _opened(data: bytes) -> Iterator[zipfile.ZipFile]:
    """Open a zip, turning every kind of damage into one refusal."""
    # Counted first, because merely listing a million entries takes a gigabyte.
    if data.count(_DIRECTORY_ENTRY) > limits.ZIP_ENTRIES:
        raise TooLarge(f"The zip has over {limits.ZIP_ENTRIES:,} entries.")
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            yield archive
    except _DAMAGE as error:
        raise BadFile(
            f"The file is a zip that is cut off or damaged ({error}). Save or copy it again."
        ) from None


def _is_file(entry: zipfile.ZipInfo) -> bool:
    return not entry.filename.endswith(("/", "\\"))


def names(data: bytes) -> list[str]:
    """List the files in a zip."""
    with _opened(data) as archive:
        return [entry.filename for entry in archive.infolist() if _is_file(entry)]


def unzip(data: bytes, wanted: Callable[[str], bool] = lambda name: True) -> dict[str, bytes]:
    """Read the wanted files of a zip, within the limits on size."""
    with _opened(data) as archive:
        entries = archive.infolist()
        if sum(entry.file_size for entry in entries) > limits.UNZIPPED_BYTES:
            raise TooLarge(
                f"The zip unpacks to over {limits.UNZIPPED_BYTES // limits.MEGABYTE} MB."
            )
        files = {}
        for entry in entries:
            if _is_file(entry) and wanted(entry.filename):
                if entry.flag_bits & 1 or entry.compress_type not in _METHODS:
                    raise BadFile(
                        "The zip has a password or a compression that MuseScore does not read. "
                        "Unzip it, and send the score inside."
                    )
                with archive.open(entry) as stream:
                    # Reading by the declared size bounds an entry that lies about it.
                    files[entry.filename] = stream.read(entry.file_size + 1)
        return files


def zipped(files: Mapping[str, bytes], *, compress: bool = True) -> bytes:
    """Make a zip. The same files always give the same bytes."""
    buffer = io.BytesIO()
    method = zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o100644 << 16  # MuseScore skips what is not a regular file.
            archive.writestr(entry, content, method, compresslevel=3)
    return buffer.getvalue()


def container(entries: list[str]) -> bytes:
    """Write the `container.xml` that lists these entries."""
    root, listing = xml.new("container"), xml.new("rootfiles")
    root.append(listing)
    listing.extend(xml.new("rootfile", **{"full-path": name}) for name in entries)
    return xml.serialise(root)


def main_entry(entries: list[str]) -> str:
    """Find the full score among the entries of an .mscz."""
    for name in entries:
        if "/" not in name and name.lower().endswith(".mscx"):
            return name
    raise BadFile("The .mscz holds no .mscx score.")
