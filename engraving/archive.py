"""The zip around a score. Entries are only ever held in memory, never unpacked to disk."""

import io
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

from castoff.engraving import limits, xml
from castoff.engraving.errors import BadFile, TooLarge

CONTAINER = "META-INF/container.xml"
STYLE = "score_style.mss"
EXCERPTS = "Excerpts/"


@contextmanager
def _opened(data: bytes) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            yield archive
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError) as error:
        raise BadFile(
            f"The file is a zip that is cut off or damaged ({error}). Save or copy it again."
        ) from None


def names(data: bytes) -> list[str]:
    with _opened(data) as archive:
        return [entry.filename for entry in archive.infolist() if not entry.is_dir()]


def unzip(data: bytes, wanted: Callable[[str], bool] = lambda name: True) -> dict[str, bytes]:
    with _opened(data) as archive:
        entries = archive.infolist()
        if len(entries) > limits.ZIP_ENTRIES:
            raise TooLarge(
                f"The zip has {len(entries):,} entries; the limit is {limits.ZIP_ENTRIES:,}."
            )
        if sum(entry.file_size for entry in entries) > limits.UNZIPPED_BYTES:
            raise TooLarge(
                f"The zip unpacks to over {limits.UNZIPPED_BYTES // limits.MEGABYTE} MB."
            )
        files = {}
        for entry in entries:
            if not entry.is_dir() and wanted(entry.filename):
                with archive.open(entry) as stream:
                    # Reading by the declared size bounds an entry that lies about it.
                    files[entry.filename] = stream.read(entry.file_size + 1)
        return files


def zipped(files: Mapping[str, bytes], *, compress: bool = True) -> bytes:
    """The same files always give the same bytes."""
    buffer = io.BytesIO()
    method = zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o100644 << 16  # MuseScore skips what is not a regular file.
            archive.writestr(entry, content, method, compresslevel=3)
    return buffer.getvalue()


def container(entries: list[str]) -> bytes:
    root, listing = xml.new("container"), xml.new("rootfiles")
    root.append(listing)
    listing.extend(xml.new("rootfile", **{"full-path": name}) for name in entries)
    return xml.serialise(root)


def main_entry(entries: list[str]) -> str:
    for name in entries:
        if "/" not in name and name.lower().endswith(".mscx"):
            return name
    raise BadFile("The .mscz holds no .mscx score.")
