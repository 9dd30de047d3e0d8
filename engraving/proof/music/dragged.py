"""Asks about the marks whose time only their place on the score's page tells.

A part's bars have other widths. A mark that was dragged alone goes back to its note there, and
several on one beat keep their distance. Either may be elsewhere than was meant.
"""

from collections import defaultdict
from collections.abc import Iterator

from castoff.engraving import words
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.drafts.version import Score
from castoff.engraving.music import markings
from castoff.engraving.music.reading import Instrument, music_of
from castoff.engraving.music.signs import Sign
from castoff.engraving.music.staff import Staff
from castoff.engraving.music.vocabulary import for_people
from castoff.engraving.parts.lineup import recipe_of
from castoff.engraving.proof.music.remarks import Remark, bars, names
from castoff.engraving.score.elements import MAX_TEXT
from castoff.engraving.score.placement import IN_A_ROW

# In sp: about the room of a quarter note. A mark is moved less only to clear other ink.
_TO_ANOTHER_NOTE = 4


def _marks(staff: Staff) -> Iterator[Sign]:
    signs = (*staff.nuances, *staff.signs)
    return (s for s in signs if s.tag in IN_A_ROW and s.visible and not s.for_system and s.shift)


def _acts_from_its_note(sign: Sign) -> bool:
    """Whether it is a dynamic, or a word such as "arco", which must not come a note early."""
    if sign.tag == "Dynamic":
        return sign.subtype != markings.UNREAD
    return any(each.lasts for each in sign.directions)


def _of_a_part(part: Draft, owners: list[Instrument]) -> Iterator[tuple[Instrument, Sign]]:
    for owner in owners:
        far = (
            s for staff in owner.staves for s in _marks(staff) if abs(s.shift) > _TO_ANOTHER_NOTE
        )
        yield from ((owner, sign) for sign in far if _acts_from_its_note(sign))
    for owner, own in zip(owners, music_of(part.document).instruments, strict=False):
        yield from ((owner, sign) for staff in own.staves for sign in _marks(staff))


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
        said = dict.fromkeys(repr(for_people(s.text or s.subtype)[:MAX_TEXT]) for _, s in marks)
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
