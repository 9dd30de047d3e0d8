"""Finds marks that tell a player nothing: half a direction, or two hairpins at odds."""

from collections.abc import Iterator
from itertools import pairwise

from castoff.engraving.music import markings
from castoff.engraving.music.reading import Instrument
from castoff.engraving.music.signs import Sign
from castoff.engraving.music.strokes import WHOLE
from castoff.engraving.music.vocabulary import plain_words
from castoff.engraving.proof.music.desk import Copy
from castoff.engraving.proof.music.remarks import Remark, at_a_place

# Each only qualifies another word, which is often typed as a mark of its own.
_QUALIFIERS = frozenset({"piu", "sempre", "subito", "sub"})
_WEDGES = {"0", "1"}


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


def _opposed_hairpins(copy: Copy, instrument: Instrument) -> Iterator[Remark]:
    def span(sign: Sign) -> tuple[int, int]:
        return copy.strokes.time(sign.position), copy.strokes.time(sign.end or sign.position)

    for staff in instrument.audible:
        wedges = (s for s in markings.swells(staff) if s.tag == "HairPin" and s.subtype in _WEDGES)
        # Two that were dragged apart make a swell on one note.
        for a, b in pairwise(sorted(wedges, key=span)):
            alike = (a.below, a.voice) == (b.below, b.voice) and a.subtype != b.subtype
            by_hand = any(markings.was_dragged(s) or b"<off2" in s.markup for s in (a, b))
            if alike and span(a) == span(b) and not by_hand:
                said = (
                    "a crescendo and a diminuendo hairpin stand under the same notes. If they are "
                    "a swell, shorten each in MuseScore."
                )
                here = a.position
                yield at_a_place(
                    copy.music, "stray_mark", "warning", instrument, here, said, None, "<>"
                )


def fragments(copy: Copy) -> Iterator[Remark]:
    """Report each word that qualifies nothing, and each pair of hairpins that contradict."""
    for instrument in copy.players:
        yield from _half_directions(copy, instrument)
        yield from _opposed_hairpins(copy, instrument)
