"""What a tool did by its own judgement, item by item, for its reply."""

from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

import msgspec

from castoff.engraving.drafts import compare
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.score.defaults import Value
from castoff.engraving.score.edits import (
    BackText,
    BendSlur,
    DropReminder,
    DropRestated,
    Placing,
    RemoveFrame,
    ResetFonts,
    SetOffset,
    SetRole,
    SetScale,
    SetSpacer,
    SetTextSize,
    SetVisible,
    Side,
    TrimText,
)
from castoff.engraving.score.elements import by_id
from castoff.engraving.score.part_edits import FlipInCue, MoveCueLabel


class Travel(NamedTuple):
    """How far a mark was seen to move from its staff, in sp, and the side that it is now on."""

    dx: float | None
    dy: float
    side: Side | None

    def then(self, more: "Travel") -> "Travel":
        dx = None if self.dx is None or more.dx is None else round(self.dx + more.dx, 2)
        return Travel(dx, round(self.dy + more.dy, 2), more.side)


class Change(msgspec.Struct, frozen=True, omit_defaults=True):
    """One thing that was done. It has only the fields that apply to it."""

    what: Literal[
        "break removed",
        "break added",
        "mark added",
        "style",
        "frame",
        "scale",
        "stretch",
        "move",
        "reset",
        "flip",
        "bend",
        "spacer",
        "frame removed",
        "hidden",
        "shown once",
        "role",
        "size",
        "gap in hairpin",
        "fonts",
    ]
    part: int | None = None
    measure: int | None = None
    # Of a break: line, page, nobreak, or lock for the one that ends at the measure.
    kind: str | None = None
    element: str | None = None
    dx: float | None = None
    dy: float | None = None
    side: str | None = None
    key: str | None = None
    before: Value | None = None
    after: Value | None = None


_WHAT: dict[str, Literal["move", "reset", "flip", "bend"]] = {
    "offset": "move",
    "reset": "reset",
    "side": "flip",
    "bend": "bend",
}


def _breaks(old: Draft, new: Draft) -> Iterator[Change]:
    """Yield the breaks that only one draft has, those that no longer end a line first."""
    gone, added = (
        [(c.measure, k) for c in compare.breaks(a, b) for k in c.before if k not in c.after]
        + [(last, "lock") for _, last in sorted(a.locks.items() - b.locks.items())]
        for a, b in ((old, new), (new, old))
    )
    ends = {measure for measure, _ in added}
    for measure, kind in sorted(gone, key=lambda at: (at[1] != "page", at[0] in ends, at[0])):
        yield Change("break removed", measure=measure, kind=kind)
    for measure, kind in sorted(added):
        yield Change("break added", measure=measure, kind=kind)


def _sizes(old: Draft, new: Draft) -> Iterator[Change]:
    for style in compare.style(old, new):
        yield Change("style", key=style.key, before=style.before, after=style.after)
    for was, now in compare.frame_pairs(old, new):
        if (was.height, was.fits_text) != (now.height, now.fits_text):
            yield Change("frame", measure=now.after + 1, key="height", after=now.height)
        if was.gap != now.gap:
            yield Change("frame", measure=now.after + 1, key="gap", after=now.gap)
    for each in compare.stretch(old, new):
        yield Change("stretch", measure=each.measure, before=each.before, after=each.after)


def _placings(old: Draft, new: Draft, travels: Mapping[str, Travel]) -> Iterator[Change]:
    for edit in (edit for slot, edit in new.edits.items() if old.edits.get(slot) != edit):
        if isinstance(edit, SetScale):
            before = old.scale(edit.element)
            yield Change("scale", element=edit.element, before=before, after=edit.scale)
        elif isinstance(edit, SetSpacer):
            yield Change("spacer", measure=edit.measure, after=edit.gap)
        elif isinstance(edit, MoveCueLabel | FlipInCue):
            moved = isinstance(edit, MoveCueLabel)
            yield Change(
                "move" if moved else "flip", measure=edit.first, element=f"CUE#{edit.first}"
            )
        elif isinstance(edit, Placing):
            segment = edit.segment if isinstance(edit, SetOffset | BendSlur) else None
            name = edit.element if segment is None else f"{edit.element}.{segment}"
            seen = travels.get(name) or travels.get(f"{name}.0")
            yield Change(
                _WHAT[edit.slot[0]],
                measure=by_id(new.document)[edit.element].measure,
                element=name,
                **(seen._asdict() if seen else {}),
            )


def _showings(old: Draft, new: Draft) -> Iterator[Change]:
    for edit in (edit for slot, edit in new.edits.items() if old.edits.get(slot) != edit):
        match edit:
            case RemoveFrame():
                yield Change("frame removed", measure=new.outline.frames[edit.frame - 1].after + 1)
            case SetVisible(visible=False):
                yield Change("hidden", element=edit.element)
            case TrimText() | DropReminder():
                yield Change("shown once", element=edit.element)
            case DropRestated():
                kind = "clef" if edit.sign == "Clef" else "key"
                yield Change("hidden", measure=edit.measure, kind=kind)
            case BackText():
                yield Change("gap in hairpin", element=edit.element)
            case SetRole():
                yield Change("role", element=edit.element, after=edit.style)
            case SetTextSize():
                yield Change("size", element=edit.element, after=edit.points)


def changes(
    old: Draft, new: Draft, travels: Mapping[str, Travel] | None = None, part: int | None = None
) -> list[Change]:
    """List how a draft was changed. `travels` has how far marks were seen to move."""
    marks = (
        Change("mark added", measure=mark.measure, kind=mark.type, after=mark.text)
        for mark in compare.marks(old, new)
        if mark.added
    )
    placings = sorted(_placings(old, new, travels or {}), key=lambda change: change.measure or 0)
    fonts = (
        Change("fonts", measure=edit.measure or None)
        for slot, edit in new.edits.items()
        if isinstance(edit, ResetFonts) and slot not in old.edits
    )
    found = [*_showings(old, new), *_sizes(old, new), *marks, *_breaks(old, new), *placings, *fonts]
    return [msgspec.structs.replace(change, part=part) for change in found]
