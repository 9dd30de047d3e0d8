"""Finds marks that tell a player nothing: half a direction, a note with no head."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from castoff.engraving.music import markings
from castoff.engraving.music.directions import leads_to_a_dynamic
from castoff.engraving.music.position import Position
from castoff.engraving.music.reading import Instrument
from castoff.engraving.music.signs import PLAIN_TEXTS, Sign
from castoff.engraving.music.strokes import WHOLE
from castoff.engraving.music.vocabulary import plain_words
from castoff.engraving.proof.music.desk import Copy
from castoff.engraving.proof.music.remarks import Remark, at_a_place, names
from castoff.engraving.proof.music.stray_dynamics import stray

# Each only qualifies another word, which is often typed as a mark of its own.
_QUALIFIERS = frozenset({"piu", "sempre", "subito", "sub"})
_WEDGES = {"0", "1"}
_FEW, _A_TUTTI = 3, 8


def _half_directions(copy: Copy, instrument: Instrument) -> Iterator[Remark]:
    clock = copy.strokes
    for staff in instrument.audible:
        signs = [*markings.texts(staff), *(sign for sign in staff.nuances if sign.visible)]
        for sign in signs:
            words, time = plain_words(sign.text), clock.time(sign.position)
            if not words or sign.tag == "Dynamic" or not _QUALIFIERS.issuperset(words):
                continue
            others = (clock.time(each.position) for each in signs if each is not sign)
            if not any(abs(other - time) <= WHOLE for other in others):
                said = f"{sign.text[:40]!r} stands alone. Is its dynamic or other word missing?"
                here = sign.position
                yield at_a_place(
                    copy.music, "stray_mark", "warning", instrument, here, said, None, "half"
                )


def _reversed_directions(copy: Copy, instrument: Instrument) -> Iterator[Remark]:
    """Find an expression that leads to its dynamic, which MuseScore prints before it."""
    for staff in instrument.audible:
        levels = {s.position: s for s in staff.nuances if s.tag == "Dynamic" and s.visible}
        for sign in (s for s in markings.texts(staff) if s.tag == "Expression" and not s.shift):
            if sign.position in levels and leads_to_a_dynamic(sign.text):
                said = (
                    f"{sign.text[:40]!r} is printed after the dynamic that it leads to. Type the "
                    "words into the dynamic in MuseScore."
                )
                here = sign.position
                yield at_a_place(
                    copy.music, "stray_mark", "warning", instrument, here, said, None, "order"
                )


def _queries(copy: Copy, instrument: Instrument) -> Iterator[Remark]:
    for sign in (s for staff in instrument.audible for s in staff.signs if s.visible):
        if sign.tag in PLAIN_TEXTS and sign.text == ".":
            said = "a full stop is printed alone, and looks like a staccato dot. The fix hides it."
            yield stray(copy, sign, True, said, ".")
        if sign.tag in PLAIN_TEXTS and "?" in sign.text and not sign.text.strip("?♭♮♯()[] "):
            said, fix = "a question mark is printed. Is it left from copying?", copy.hiding(sign)
            yield at_a_place(
                copy.music, "stray_mark", "warning", instrument, sign.position, said, fix, "?"
            )


def _misspelt_dynamics(copy: Copy, instrument: Instrument) -> Iterator[Remark]:
    for staff in instrument.audible:
        for sign in (each for each in (*staff.signs, *staff.nuances) if each.visible):
            if sign.tag in ("Dynamic", *PLAIN_TEXTS) and (meant := markings.meant_dynamic(sign)):
                said = (
                    f"{markings.spelt_out(sign.text)!r} is no dynamic. Should it be {meant}? The "
                    f"fix hides it; then add {meant} with marks_add."
                )
                yield stray(copy, sign, True, said, "misspelt")


def _headless_notes(copy: Copy, instrument: Instrument) -> Iterator[Remark]:
    """Many hidden notes are for playback, and so is one that has something else in its place."""
    for staff in instrument.audible:
        found = [
            Position(number, event.at)
            for number, measure in enumerate(staff.measures, 1)
            for event in measure.events
            if event.length and event.notes and not any(note.visible for note in event.notes)
            if not any(each.voice != event.voice for each in measure.events)
        ]
        for here in found if len(found) <= _FEW else ():
            said = "a note's head is hidden, and nothing stands in its place. Is that meant?"
            yield at_a_place(
                copy.music, "stray_mark", "warning", instrument, here, said, None, "head"
            )


def _opposed_hairpins(copy: Copy, instrument: Instrument) -> Iterator[Remark]:
    def span(sign: Sign) -> tuple[int, int]:
        return copy.strokes.time(sign.position), copy.strokes.time(sign.end or sign.position)

    for staff in instrument.audible:
        wedges = (s for s in markings.swells(staff) if s.tag == "HairPin" and s.subtype in _WEDGES)
        # Two that were dragged apart make a swell on one note.
        for a, b in pairwise(sorted(wedges, key=span)):
            (_, stop), (start, end) = span(a), span(b)
            by_hand = any(markings.was_dragged(s) or b"<off2" in s.markup for s in (a, b))
            # One often ends with the note on which its opposite begins, and that is no slip.
            overlap = start < stop and (end <= stop or a.subtype == b.subtype)
            twins = span(a) == span(b) and a.subtype == b.subtype
            if (a.below, a.voice) == (b.below, b.voice) and overlap and not (by_hand or twins):
                said = (
                    "two hairpins run into each other. Shorten or delete one in MuseScore."
                    if a.subtype == b.subtype
                    else "a crescendo and a diminuendo hairpin stand under the same notes. If they "
                    "are a swell, shorten each in MuseScore."
                )
                here = a.position
                yield at_a_place(
                    copy.music, "stray_mark", "warning", instrument, here, said, None, "<>"
                )


def _mordents(copy: Copy) -> Iterator[Remark]:
    """An import may make one of a sign that it does not know, and an orchestra seldom has one."""
    found = defaultdict(list)
    for instrument, own in copy.players.items():
        for stroke in own.strokes:
            if any("Mordent" in subtype for _, subtype in stroke.chord.signs):
                found[stroke.position].append((instrument, stroke))
    for here, marked in found.items():
        owners = [instrument for instrument, _ in marked]
        if len(owners) >= _A_TUTTI:
            said = f"{names(owners)} all have a mordent. Was another sign meant, such as a swell?"
            yield at_a_place(copy.music, "stray_mark", "warning", None, here, said, None, "mordent")
        elif copy.is_large:
            said = "a mordent on a long note. Was another sign meant, such as a swell?"
            for who in (each for each, stroke in marked if stroke.end - stroke.start >= WHOLE // 2):
                yield at_a_place(copy.music, "stray_mark", "note", who, here, said, None, "mordent")


def fragments(copy: Copy) -> Iterator[Remark]:
    """Report each mark or note that is not all there, and hairpins that contradict each other."""
    yield from _mordents(copy)
    for instrument in copy.players:
        for find in (
            _half_directions,
            _reversed_directions,
            _queries,
            _misspelt_dynamics,
            _headless_notes,
            _opposed_hairpins,
        ):
            yield from find(copy, instrument)
