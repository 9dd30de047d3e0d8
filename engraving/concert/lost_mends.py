"""Asks about the mends that have had no place since a revision, until they are made again."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from castoff.engraving.drafts.draft import Draft
from castoff.engraving.drafts.version import Score
from castoff.engraving.music.reading import music_of
from castoff.engraving.proof.needs import Need, id_of
from castoff.engraving.score.edits import AddMark, Edit, is_added
from castoff.engraving.score.elements import by_id

_MENDS = {
    "offset": "moved mark",
    "reset": "reset mark",
    "side": "flipped mark",
    "bend": "reshaped slur",
    "visible": "hidden mark",
    "mark": "added mark",
    "players": "answer to who plays",
    "turnSign": "turn sign",
    "cueLabel": "moved cue label",
    "cueSide": "flipped mark",
    "frameSize": "height of a frame",
    "frameBreak": "break after a frame",
}
# A part that a person made, one that they mended, and the lines and pages that they chose.
_WHOLE = ("part", "mended part", "casting-off", "credit")


class Lost(NamedTuple):
    """A mend that could not be kept. It is stored."""

    # The name of its part. None for the full score.
    part: str | None
    # The kind of its edit, or one of `_WHOLE`.
    kind: str
    measure: int


def _measure_of(draft: Draft, edit: Edit) -> object:
    mark = by_id(draft.document).get(getattr(edit, "element", ""))
    return mark.measure if mark else getattr(edit, "measure", getattr(edit, "first", None))


def is_made_good(score: Score, lost: Lost) -> bool:
    """Whether the part is back, or has such a mend in that measure again."""
    own = [draft for draft in score.drafts if draft.part_name == lost.part]
    if lost.kind == "part":
        return bool(own)
    return any(
        slot[0] == lost.kind
        and _measure_of(draft, edit) == lost.measure
        and (not isinstance(edit, AddMark) or is_added(edit.markup))
        for draft in own
        for slot, edit in draft.edits.items()
    )


def each_once(lost: Iterable[Lost]) -> list[Lost]:
    """Drop the repeats. A credit is one mend, though every part has it."""
    return list(dict.fromkeys(Lost(None, "credit", 1) if e.kind == "credit" else e for e in lost))


def questions_about(score: Score, lost: Iterable[Lost]) -> Iterator[Need]:
    """Ask whether each is still wanted."""
    music = music_of(score.full.document)
    for part, kind, last_seen in lost:
        measure, where = min(last_seen, len(music.bars)), part or "the full score"
        if kind in ("part", "mended part"):
            what = f"The part {part!r} was dropped, so what was done to it is gone"
        elif kind == "credit":
            what = (
                "A title or credit that was set here was not kept, since the source has a new one "
                "or is now a movement of a work"
            )
        elif kind == "casting-off":
            what = (
                f"The lines and pages that were chosen for {where} were not kept, since it has "
                "other paper or is now a movement of a work"
            )
        else:
            what = (
                f"The {_MENDS.get(kind, kind)} at or after bar {music.number(measure)} of {where} "
                "was not kept, because the music has changed there"
            )
        yield Need(
            id=id_of(score.full.outline.title, "not_carried", part, kind, measure),
            kind="not_carried",
            severity="question",
            message=f"{what}. Is it still wanted? Mend it again, or accept this.",
            measure=None if kind in _WHOLE else measure,
            no=None if kind in _WHOLE else music.number(measure),
        )
