"""Reads what an engine wrote, and trusts none of it until it has parsed."""

from collections.abc import Collection
from pathlib import Path

from castoff.actors.pool.failure import BadOutput
from castoff.actors.support import pdf
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.errors import Refusal
from castoff.engraving.layout import Measured, Placed, read_mpos
from castoff.engraving.score import archive, xml

# Studio's .mpos counts in twelfths of this resolution.
RESOLUTION = ("-r", "100")
MPOS_UNITS_PER_INCH = 1200


def emptied(folder: Path) -> Path:
    """Make a folder ready for an export. MuseScore would ask before it replaced a file."""
    folder.mkdir(exist_ok=True)
    for old in folder.iterdir():
        old.unlink()
    return folder


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        raise BadOutput(f"it wrote no {path.suffix} file") from None


def score(path: Path) -> bytes:
    """Read an .mscz, and mend the ill-formed XML that MuseScore can write."""
    data = _read(path)
    try:
        files = archive.unzip(data)
        archive.main_entry(list(files))
        mended = dict(files)
        for name, content in files.items():
            if name.endswith((".mscx", ".mss")):
                mended[name] = xml.mend(content)
                if not content.rstrip().endswith(b"</museScore>"):
                    raise BadOutput(f"the score it wrote is cut off in {name}")
    except Refusal as error:
        raise BadOutput(f"the score it wrote cannot be read ({error})") from None
    return data if mended == files else archive.zipped(mended)


def positions(path: Path, units_per_inch: float) -> list[Placed]:
    """Read an .mpos."""
    try:
        placed = read_mpos(_read(path), units_per_inch)
    except (Refusal, KeyError, ValueError):
        raise BadOutput("the measure positions it wrote cannot be read") from None
    if not placed:
        raise BadOutput("it placed no measures")
    return placed


def document(path: Path) -> tuple[bytes, int]:
    """Read a PDF, and count its pages."""
    data = _read(path)
    count = pdf.page_count(data) if b"%%EOF" in data[-64:] else 0
    if not count:
        raise BadOutput("the PDF it wrote cannot be read")
    return data, count


def kinds_to_measure(draft: Draft) -> list[str]:
    """List the exports that `measured` reads. Pages after the last measure show only in a PDF."""
    ends_in_frames = any(frame.after == draft.measure_count for frame in draft.frames)
    return ["mpos", "pdf"] if ends_in_frames else ["mpos"]


def measured(draft: Draft, folder: Path) -> Measured:
    """Read a draft's layout from the exports of Studio's command line."""
    placed = positions(folder / "out.mpos", MPOS_UNITS_PER_INCH)
    if "pdf" in kinds_to_measure(draft):
        return Measured(document(folder / "out.pdf")[1], placed)
    return Measured(placed[-1].page, placed)


def svg_files(folder: Path) -> dict[int, Path]:
    """Find an export's SVG files by page. The only page of a score may go unnumbered."""
    return {int(file.stem.partition("-")[2] or 1): file for file in folder.glob("out*.svg")}


def drawings(files: dict[int, Path], wanted: Collection[int]) -> dict[int, bytes]:
    """Read the SVG pages that are whole, which must include those wanted."""
    pages = {page: _read(path) for page, path in files.items()}
    whole = {page: data for page, data in pages.items() if b"</svg>" in data[-32:]}
    if missing := set(wanted) - set(whole):
        raise BadOutput(f"it wrote no whole SVG of page {min(missing)}")
    return whole
