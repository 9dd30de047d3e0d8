"""The differences between two drafts of one document, and between their layouts."""

from collections.abc import Iterable
from math import hypot
from typing import Generic, TypeAlias, TypeVar

import msgspec

from castoff.engraving.drafts.draft import Draft
from castoff.engraving.score import part_edits, xml
from castoff.engraving.score.defaults import Value, defaults, same, typed
from castoff.engraving.score.edits import (
    BackText,
    BendSlur,
    DropLeadingSpace,
    DropReminder,
    DropRestated,
    Edit,
    MovePicture,
    RemoveFrame,
    ResetElement,
    ResetFonts,
    SetCredit,
    SetFrameSize,
    SetHideWhenEmpty,
    SetOffset,
    SetRole,
    SetScale,
    SetSide,
    SetSpacer,
    SetStaffVisible,
    SetStyle,
    SetTextSize,
    SetVisible,
    Slot,
    TitleInHeader,
    TrimText,
)
from castoff.engraving.score.elements import MAX_TEXT
from castoff.engraving.score.outline import Frame

T = TypeVar("T")
_Setting: TypeAlias = str | float | bool | None


class Changed(msgspec.Struct, Generic[T], frozen=True):
    """One value in two versions."""

    before: T
    after: T


class BreakChange(msgspec.Struct, frozen=True, omit_defaults=True):
    """The breaks after a measure, in two versions."""

    measure: int
    before: list[str]
    after: list[str]
    # Set where the break is on a frame that follows the measure.
    frame: int | None = None


class StretchChange(msgspec.Struct, frozen=True):
    """A measure's stretch in two versions."""

    measure: int
    before: float
    after: float


class StyleChange(msgspec.Struct, frozen=True):
    """A style key's value in two versions."""

    key: str
    before: Value
    after: Value


class Offset(msgspec.Struct, frozen=True):
    """Where an element is stored to stand."""

    x: float
    y: float
    autoplace: bool | None


class OffsetChange(msgspec.Struct, frozen=True):
    """An element's offset in two versions. None is the one that it was opened with."""

    id: str
    before: Offset | None
    after: Offset | None


class MarkChange(msgspec.Struct, frozen=True):
    """A mark that castoff gave a part, and that only one of two versions has."""

    measure: int
    type: str
    text: str
    added: bool


class SettingChange(msgspec.Struct, frozen=True):
    """One setting of an element, staff or frame in two versions. None is as it was opened."""

    id: str
    setting: str
    before: str | float | bool | None
    after: str | float | bool | None


def _differing(a: Draft, b: Draft, kind: str) -> list[Slot]:
    slots = {*a.edits, *b.edits}
    return sorted(s for s in slots if s[0] == kind and a.edits.get(s) != b.edits.get(s))


def frame_pairs(a: Draft, b: Draft) -> list[tuple[Frame, Frame]]:
    """Pair the frames that both drafts have."""
    theirs = {frame.index: frame for frame in b.frames}
    return [(frame, theirs[frame.index]) for frame in a.frames if frame.index in theirs]


def breaks(a: Draft, b: Draft) -> list[BreakChange]:
    """List the measures and frames whose breaks differ."""
    measures = [int(slot[1]) for slot in _differing(a, b, "break")]
    found = [BreakChange(m, sorted(a.breaks(m)), sorted(b.breaks(m))) for m in measures]
    found += [
        BreakChange(old.after, sorted(old.breaks), sorted(new.breaks), old.index)
        for old, new in frame_pairs(a, b)
        if old.breaks != new.breaks
    ]
    return sorted(found, key=lambda change: change.measure)


def stretch(a: Draft, b: Draft) -> list[StretchChange]:
    """List the measures whose stretch differs."""
    measures = [int(slot[1]) for slot in _differing(a, b, "stretch")]
    return [StretchChange(m, a.stretch(m), b.stretch(m)) for m in measures]


def style(a: Draft, b: Draft) -> list[StyleChange]:
    """List the style keys whose values differ."""
    names = {edit.key for d in (a, b) for edit in d.edits.values() if isinstance(edit, SetStyle)}
    return [
        StyleChange(name, *(typed(defaults()[name].type, d.raw_style(name)) for d in (a, b)))
        for name in sorted(names)
        if not same(a.raw_style(name), b.raw_style(name))
    ]


def offsets(a: Draft, b: Draft) -> list[OffsetChange]:
    """List the elements whose offsets differ."""

    def stored(draft: Draft, slot: Slot) -> Offset | None:
        edit = draft.edits.get(slot)
        return Offset(edit.x, edit.y, edit.autoplace) if isinstance(edit, SetOffset) else None

    return [
        OffsetChange(f"{s[1]}.{s[2]}" if s[2] >= 0 else str(s[1]), stored(a, s), stored(b, s))
        for s in _differing(a, b, "offset")
    ]


def _of_element(edit: Edit) -> dict[str, _Setting]:
    match edit:
        case ResetElement():
            return {"reset": True}
        case SetSide():
            return {"side": edit.side}
        case SetScale():
            return {"scale": edit.scale}
        case MovePicture():
            return {"x": edit.x, "y": edit.y}
        case SetVisible():
            return {"visible": edit.visible}
        case SetRole():
            return {"role": edit.style, "align": edit.align}
        case SetTextSize():
            return {"size": edit.points}
        case BackText():
            return {"gapInHairpin": True}
        case TrimText() | DropReminder():
            return {"shownOnce": True}
    return {}


def _of_edit(edit: Edit) -> tuple[str, dict[str, _Setting]]:
    """Name what an edit is about, and give the settings that it has."""
    match edit:
        case BendSlur():
            return f"{edit.element}.{edit.segment}", {"bend": round(hypot(edit.x, edit.y), 2)}
        case SetSpacer():
            return f"MEASURE#{edit.measure}", {"spacer": edit.gap}
        case ResetFonts():
            return f"MEASURE#{edit.measure}" if edit.measure else "NAMES", {"fonts": "style"}
        case DropRestated():
            return f"MEASURE#{edit.measure}", {f"staff{edit.staff}{edit.sign}": "removed"}
        case SetFrameSize():
            return f"FRAME#{edit.frame}", {"height": edit.height, "gap": edit.gap}
        case part_edits.MoveCueLabel():
            return f"CUE#{edit.first}", {"x": edit.x, "y": edit.y}
        case part_edits.FlipInCue():
            return f"CUE#{edit.first}", {f"{edit.marks.lower()}s": "flipped"}
        case DropLeadingSpace():
            return "NOTES", {"leadingSpace": "removed"}
        case TitleInHeader():
            return "TITLES", {"inHeader": True}
        case SetCredit():
            return "TITLES", {edit.role: edit.text}
        case RemoveFrame():
            return f"FRAME#{edit.frame}", {"removed": True}
        case SetStaffVisible():
            return f"STAFF#{edit.staff}", {"visible": edit.visible}
        case SetHideWhenEmpty():
            return f"STAFF#{edit.staff}", {"hideWhenEmpty": edit.hide}
    return str(edit.slot[1]), _of_element(edit)


def _settings_of(edits: Iterable[Edit]) -> dict[tuple[str, str], _Setting]:
    return {
        (name, setting): value
        for name, values in map(_of_edit, edits)
        for setting, value in values.items()
    }


def settings(a: Draft, b: Draft) -> list[SettingChange]:
    """List the settings of elements, measures, staves and frames that differ."""
    old, new = _settings_of(a.edits.values()), _settings_of(b.edits.values())
    keys = (key for key in sorted({*old, *new}) if old.get(key) != new.get(key))
    return [SettingChange(*key, old.get(key), new.get(key)) for key in keys]


def marks(a: Draft, b: Draft) -> list[MarkChange]:
    """List the marks that were added or taken back, by their MuseScore tags."""
    found = []
    for edit in sorted({*a.additions} ^ {*b.additions}, key=lambda edit: (edit.measure, edit.slot)):
        mark = xml.parse(edit.markup.encode())
        text = xml.plain_text(next(mark.iter("text", "beginText"), None))[:MAX_TEXT]
        kind = mark.get("type", str(mark.tag))
        found.append(MarkChange(edit.measure, kind, text, edit.slot in b.edits))
    old, new = (part_edits.shown(draft.edits.values()) for draft in (a, b))
    return found + [MarkChange(*each, each in new) for each in sorted(old ^ new)]
