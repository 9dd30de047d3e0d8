"""The files that the parts are written to."""

from pathlib import Path

from castoff.engraving.drafts.draft import Draft
from castoff.engraving.drafts.version import Score
from castoff.engraving.score import roster, xml


def part_files(score: Score, directory: Path, suffix: str) -> dict[Path, Draft]:
    """Name each part's file, in score order.

    The number keeps that order in a folder, and makes equal names differ.
    """
    parts = sorted(score.several(None), key=lambda part: roster.place_in_score(part.document))
    digits = max(len(str(len(parts))), 2)
    return {
        directory / f"{number:0{digits}} {roster.file_stem(part.name)}.{suffix}": part
        for number, part in enumerate(parts, 1)
    }


def documents_of(score: Score, *, with_parts: bool) -> dict[str, Draft]:
    """Name each document's PDF within its piece's folder, the full score's first."""
    printed = Score(score.full, tuple(p for p in score.parts if with_parts or p.is_a_version))
    parts = part_files(printed, Path("Parts"), "pdf") if printed.parts else {}
    return {"Score.pdf": score.full} | {path.as_posix(): part for path, part in parts.items()}


def within(folder: str, file: str) -> str:
    """Name a piece's file within its directory."""
    return f"{folder}/{file}" if folder else file


def booklet_of(file: str) -> str:
    return f"Booklets/{file.rpartition('/')[2]}"


def editable_of(file: str) -> str:
    return f"Editable/{file.rpartition('/')[2].removesuffix('.pdf')}.mscz"


def as_score(part: Draft) -> bytes:
    """Write a part as an .mscz that stands alone."""
    root, sheet = part.alone()
    return part.pack(xml.serialise(root), xml.serialise(sheet), compress=True)
