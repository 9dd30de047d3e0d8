"""Asks about the marks whose time only their place on the score's page tells.

A part's bars have other widths. A mark that was dragged alone goes back to its note there, and
several on one beat keep their order. Either may be elsewhere than was meant.
"""

from collections import defaultdict
from collections.abc import Iterator

from castoff.engraving import words
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.drafts.version import Score
from castoff.engraving.music import markings
from castoff.engraving.music.notes import Event
from castoff.engraving.music.position import Position
from castoff.engraving.music.reading import Instrument, music_of
from castoff.engraving.music.signs import Sign
from castoff.engraving.music.staff import Staff
from castoff.engraving.music.vocabulary import for_people
from castoff.engraving.parts.lineup import recipe_of
from castoff.engraving.proof.music.desk import Copy
from castoff.engraving.proof.music.remarks import Remark, at_a_place, bars, names
from castoff.engraving.score import xml
from castoff.engraving.score.elements import MAX_TEXT
from castoff.engraving.score.placement import IN_A_ROW, room_for

# In sp. A mark is moved less than the first only to clear other ink. One that is moved more than
# the second is at a later moment, however long its note is.
_NUDGED, _FAR = 2.5, 4.5
# In sp: an octave line whose end is moved by more than this has other notes under it.
_OTHER_NOTES = 8
_TIMED = (*IN_A_ROW, "SystemText", "Tempo", "GradualTempoChange", "HairPin", "TextLine")


def _marks(staff: Staff) -> Iterator[Sign]:
    signs = (*staff.nuances, *staff.signs)
    return (sign for sign in signs if sign.tag in _TIMED and sign.visible and sign.shift)


def _words(sign: Sign) -> str:
    letters = sign.subtype if sign.tag == "Dynamic" else ""
    return for_people(markings.spelt_out(sign.text)) or letters


def _room(note: Event) -> float:
    """Give about how far a note stands from the next, in sp, within those limits."""
    return min(max(room_for(note.length), _NUDGED), _FAR)


def _is_at_another_note(staff: Staff, sign: Sign) -> bool:
    """Whether a mark was dragged as far as the next note, or back to the one before.

    Words are often centred, and a dynamic with words always is, so those have more play.
    """
    if sign.subtype == markings.UNREAD:
        return False
    notes = [
        (Position(measure, event.at), event)
        for measure in range(max(sign.measure - 1, 1), sign.measure + 1)
        for event in staff.measures[measure - 1].events
        if event.length and not event.voice
    ]
    half = len(_words(sign)) / 2 if sign.text else 0
    if sign.shift > 0:
        under = [event for here, event in notes if here <= sign.position][-1:]
        centred = half if sign.tag == "Dynamic" else 0
        return sign.shift - centred > min(map(_room, under), default=_FAR)
    before = [event for here, event in notes if here < sign.position][-1:]
    # Before an entry, a mark can be meant for no other note.
    return any(note.notes and -sign.shift - half > _room(note) for note in before)


def _of_a_part(part: Draft, owners: list[Instrument]) -> Iterator[tuple[Instrument, Sign]]:
    for owner, own in zip(owners, music_of(part.document).instruments, strict=False):
        for staff in owner.staves:
            yield from ((owner, s) for s in _marks(staff) if _is_at_another_note(staff, s))
        for staff in own.staves:
            yield from ((owner, s) for s in _marks(staff) if s.tag in IN_A_ROW)


def _called(sign: Sign) -> str:
    said = _words(sign)
    return repr(said[:MAX_TEXT]) if said else "a hairpin" if sign.tag == "HairPin" else "a line"


def dragged_marks(score: Score) -> Iterator[Remark]:
    """Yield a question for each measure in which a part that castoff made has such marks."""
    whole = music_of(score.full.document)
    found: dict[int, list[tuple[Instrument, Sign]]] = defaultdict(list)
    for part in (each for each in score.parts if each.is_made and not each.is_a_whole_version):
        owners = [whole.instruments[at - 1] for at in recipe_of(part).instruments]
        for owner, sign in _of_a_part(part, owners):
            found[sign.measure].append((owner, sign))
    for measure, marks in sorted(found.items()):
        first, *others = dict.fromkeys(owner for owner, _ in marks)
        said = dict.fromkeys(_called(sign) for _, sign in marks)
        message = (
            f"{names([first, *others])}, {bars(whole, measure)}: the score has "
            f"{words.listing(said)} dragged sideways, and a part cannot keep such a place exactly. "
            "Is each at the note that is meant in the part? If so, accept this. If not, move it "
            "there with element_offset."
        )
        at = marks[0][1].at
        yield Remark(
            "stray_mark", "question", message, measure, at, first, None, "dragged", None, (*others,)
        )


def stretched_octave_lines(copy: Copy) -> Iterator[Remark]:
    """Report each octave line whose end was dragged over other notes than it holds for."""
    for instrument in copy.players:
        for sign in (s for staff in instrument.audible for s in markings.octave_lines(staff)):
            by = xml.number(sign.parsed().xpath("string(Segment[last()]/off2/@x)"), 0)
            if abs(by) > _OTHER_NOTES:
                said = (
                    f"the octave line was dragged {'longer' if by > 0 else 'shorter'} than it "
                    "holds, so it ends at another note in a part, a version or a new layout. "
                    "Where should it end? Set that in MuseScore."
                )
                yield at_a_place(
                    copy.music,
                    "stray_mark",
                    "warning",
                    instrument,
                    sign.position,
                    said,
                    None,
                    "8va",
                )
