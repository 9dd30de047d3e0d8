"""Finds a cue's label on its page, and moves it.

A cue is written after the colours are given out, so its label is the uncoloured text that lies
nearest to where it was put.
"""

import re
import zlib
from collections.abc import Iterator
from typing import NamedTuple

from castoff.engraving import words
from castoff.engraving.cautions import Caution
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.errors import NotFound
from castoff.engraving.geometry import Rect, around
from castoff.engraving.ink.marks import type_of
from castoff.engraving.ink.sheet import Sheet
from castoff.engraving.ink.survey import ReadPages
from castoff.engraving.ink.svg import read_shapes
from castoff.engraving.music.reading import music_of
from castoff.engraving.plan import LayOut, Outcome, Plan, ask
from castoff.engraving.rewriting.cue_pitch import CueStaff
from castoff.engraving.score.part_edits import AddCue, MoveCueLabel, among, label_move

TYPE = "CUE"
# In sp: the widest white inside a label, how high over its staff one starts, and a near miss.
_A_SPACE, _OVER_THE_STAFF, _TOLERANCE = 1.2, -2.0, 0.05


class Label(NamedTuple):
    """A cue's label on its page."""

    id: str
    page: int
    rect: Rect
    # From the start of its measure, and from the top line of its staff.
    x: float
    y: float


def is_meant(name: str | None) -> bool:
    """Whether a caller's id or type is that of a cue's label."""
    return name is not None and name.strip().upper().partition("#")[0] == TYPE


def cue_named(draft: Draft, name: str | None, measure: int | None) -> AddCue:
    """Find a cue by its id, which has its first measure, or else by any of its measures."""
    if name is not None:
        number = re.fullmatch(r"[^#]*#([0-9]{1,9})", name.strip())
        measure = int(number[1]) if number else None
    cues = among(draft.edits.values(), AddCue)
    for cue in cues:
        if measure is not None and cue.first <= measure <= cue.last:
            return cue
    if not cues:
        raise NotFound("There are no cues here. Send the part that has the cue.")
    listing = words.listing(
        f"{TYPE}#{c.first} (measures {words.span(c.first, c.last)})" for c in cues
    )
    raise NotFound(f"There is no such cue. Send one of {listing}.")


def _texts(sheet: Sheet) -> Iterator[Rect]:
    """Yield the box of each uncoloured staff text. An engine may draw it letter by letter."""
    shapes = read_shapes(zlib.decompress(sheet.packed_svg), sheet.setting.width)
    text: Rect | None = None
    for box in (s.box for s in shapes if not s.colour and type_of(s.name) == "STAFF_TEXT"):
        if (
            text
            and text.left <= box.left <= text.right + _A_SPACE
            and abs(box.y - text.y) < _A_SPACE
        ):
            text = around([text, box])
        else:
            yield from [text] if text else []
            text = box
    yield from [text] if text else []


def find(draft: Draft, cue: AddCue) -> Plan[Label]:
    """Find where a cue's label is drawn."""
    assert draft.document.full_score is not None
    name, reader = f"{TYPE}#{cue.first}", CueStaff.of(music_of(draft.document))
    source = music_of(draft.document.full_score).instruments[cue.source - 1]
    measure = next((m for m in range(cue.first, cue.last + 1) if source.sounds(m)), cue.first)
    layout = yield from ask(LayOut(draft))
    system, box = layout.system_of(measure), layout.box_of(measure)
    (sheet,) = yield from ask(ReadPages(draft, [system.page]))
    staves = [s for s in sheet.staves if s.system.first == system.first]
    top = next((s.rect.top for s in staves if reader and s.number == reader.staff.number), system.y)
    edit = label_move(draft.edits.values(), cue)
    x, y = (edit.x, edit.y) if edit else (0.0, _OVER_THE_STAFF)

    def distance(text: Rect) -> float:
        beside = max(box.x + x - text.left, text.left - box.x - box.w - x, 0)
        return beside + abs(text.bottom - top - y)

    if (rect := min(_texts(sheet), key=distance, default=None)) is None:
        raise NotFound(f"The label of {name} is not drawn: this engine leaves it out.")
    return Label(name, system.page, rect, rect.left - box.x, rect.bottom - top)


def move(
    draft: Draft, cue: AddCue, dx: float | None, dy: float | None, *, absolute: bool
) -> Plan[Outcome[tuple[Label, Label]]]:
    """Move a label by so many sp, or set its stored offset. Gives it before and after.

    With neither distance, it gets its automatic place back.
    """
    before, edit = (yield from find(draft, cue)), label_move(draft.edits.values(), cue)
    did = f"moved {before.id}"
    if dx is None and dy is None:
        moved = draft.without([edit.slot] if edit else [])
        return Outcome(moved, did, (before, (yield from find(moved, cue))))
    x, y = (edit.x, edit.y) if edit else (0.0, before.y)

    def at(new_x: float, new_y: float) -> Draft:
        return draft.edited([MoveCueLabel(cue.first, round(new_x, 3), round(new_y, 3))])

    if absolute:
        moved = at(x if dx is None else dx, y if dy is None else dy)
        return Outcome(moved, did, (before, (yield from find(moved, cue))))
    aim = before.x + (dx or 0), before.y + (dy or 0)
    x, y = x + (dx or 0), y + (dy or 0)
    for _ in range(2):  # The first try shows how far its letters stand from their anchor.
        after = yield from find(moved := at(x, y), cue)
        if max(abs(aim[0] - after.x), abs(aim[1] - after.y)) <= _TOLERANCE:
            return Outcome(moved, did, (before, after))
        x, y = x + aim[0] - after.x, y + aim[1] - after.y
    short = f"MuseScore did not put {before.id} where it was sent. See rectAfter."
    return Outcome(moved, did, (before, after), [Caution("fell_short", short)])
