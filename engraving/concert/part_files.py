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


def as_score(part: Draft) -> bytes:
    """Write a part as an .mscz that stands alone."""
    root, sheet = part.alone()
    return part.pack(xml.serialise(root), xml.serialise(sheet), compress=True)
