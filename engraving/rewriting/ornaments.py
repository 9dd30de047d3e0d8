"""Keeps the other note of a trill, turn or mordent the same when its music is transposed."""

from collections.abc import Iterator, Sequence

from castoff.engraving.music.pitch import Pitch
from castoff.engraving.score import xml
from castoff.engraving.score.voices import whole

NAMES = {-2: "DoubleFlat", -1: "Flat", 0: "Natural", 1: "Sharp", 2: "DoubleSharp"}
SHARPS = {f"accidental{name}": sharps for sharps, name in NAMES.items()}
_IN_TEXT = {"♭": -1, "♮": 0, "♯": 1}
# By how many fifths the second above lies from its note.
_SECONDS = {2: "major", -5: "minor", 9: "augmented"}
_GOING_DOWN = ("ornamentMordent",)


def _beside(tpc: int, way: int, sharps: int) -> int:
    """Spell the next letter up (1), down (-1) or the same (0), with so many sharps."""
    return 13 + (tpc - 13 + 2 * way) % 7 + 7 * sharps


def _moved(sharps: int, way: int, old: int, new: int) -> int:
    """Give the accidental that the note beside `old` needs once that is spelt `new`."""
    return min(max(Pitch(0, _beside(old, way, sharps) + new - old).sharps, -2), 2)


def _ornaments(chord: xml.Element, before: Sequence[xml.Element]) -> list[xml.Element]:
    own = chord.xpath("Ornament | Articulation[starts-with(subtype, 'ornament')]")
    return [*own, *(trill for mark in before for trill in mark.iterchildren("Trill"))]


def _loose(chord: xml.Element, before: Sequence[xml.Element]) -> Iterator[xml.Element]:
    """Yield what holds the name of an accidental that was put over a note by hand."""
    for holder in (*chord.iterchildren("Note"), chord):
        yield from holder.iterfind("Symbol/name")
    for mark in before:
        if mark.tag == "Symbol":
            yield from mark.iterchildren("name")
        elif mark.tag in ("StaffText", "Expression") and (text := mark.find("text")) is not None:
            signs = [*text.iterchildren("sym")]
            if len(signs) == 1 and not xml.plain_text(text):
                yield signs[0]
            elif xml.plain_text(text) in _IN_TEXT and not signs:
                yield next(each for each in text.iter() if (each.text or "").strip())


def respell_accidentals(
    chord: xml.Element, before: Sequence[xml.Element], old: int, new: int
) -> None:
    """Respell the accidentals over a chord whose top note was spelt `old`, and now is `new`.

    `before` has the marks that stand at it. With no ornament, such an accidental is the note's own.
    """
    ornaments = _ornaments(chord, before)
    down = [each for each in ornaments if each.findtext("subtype") in _GOING_DOWN]
    for ornament in ornaments:
        for accidental in ornament.xpath("Accidental | Ornament/Accidental"):
            below = ornament in down or accidental.findtext("placement") == "below"
            for name in accidental.iterchildren("subtype"):
                if name.text in SHARPS:
                    sharps = _moved(SHARPS[name.text], -1 if below else 1, old, new)
                    name.text = f"accidental{NAMES[sharps]}"
    way = -1 if down else 1 if ornaments else 0
    for name in _loose(chord, before):
        said = (name.text or "").strip()
        if said in SHARPS:
            name.text = f"accidental{NAMES[_moved(SHARPS[said], way, old, new)]}"
        elif said in _IN_TEXT:
            sharps = _moved(_IN_TEXT[said], way, old, new)
            name.text = "♯" * sharps + "♭" * -sharps or "♮"


def _implied(note: Pitch, way: int, key: int, earlier: Sequence[Pitch]) -> int:
    """Spell the note beside one, as its key and the accidentals of its measure have it."""
    said = (each.tpc for each in reversed(earlier) if each.step == note.step + way)
    letters = (_beside(note.tpc, way, sharps) for sharps in NAMES)
    return next(said, None) or next((t for t in letters if Pitch(0, t).is_in(key)), note.tpc)


def pin_intervals(
    chord: xml.Element, before: Sequence[xml.Element], top: Pitch, key: int, earlier: list[Pitch]
) -> None:
    """State each ornament's interval, which the old signature implied and the new one will not."""
    lines = (each for mark in before for each in mark.iterfind("Trill/Ornament"))
    for ornament in (*chord.iterchildren("Ornament"), *lines):
        for way, tag in ((1, "intervalAbove"), (-1, "intervalBelow")):
            size = _SECONDS.get(way * (_implied(top, way, key, earlier) - top.tpc))
            if size and ornament.findtext(tag, "second,auto") == "second,auto":
                xml.remove_all(ornament, tag)
                ornament.append(xml.new(tag, f"second,{size}"))


def spelling_in(note: xml.Element, *, concert_pitch: bool) -> int:
    """Give a note's spelling as it is shown."""
    return whole((not concert_pitch and note.findtext("tpc2")) or note.findtext("tpc"), 14)
