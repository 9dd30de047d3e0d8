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
from castoff.engraving.music.reading import Instrument, music_of
from castoff.engraving.music.signs import Sign
from castoff.engraving.music.vocabulary import for_people
from castoff.engraving.parts.lineup import recipe_of
from castoff.engraving.proof.music.remarks import Remark, bars, names
from castoff.engraving.score.elements import MAX_TEXT
from castoff.engraving.score.placement import IN_A_ROW

# In sp: about the room of a quarter note, and of two. A mark is moved less only to clear other ink.
_A_NOTE, _TWO_NOTES = 4, 7
_TIMED = (*IN_A_ROW, "SystemText", "Tempo", "GradualTempoChange", "HairPin", "TextLine")


def _marks(instrument: Instrument) -> Iterator[Sign]:
    signs = (sign for staff in instrument.staves for sign in (*staff.nuances, *staff.signs))
    return (sign for sign in signs if sign.tag in _TIMED and sign.visible and sign.shift)


def _words(sign: Sign) -> str:
    letters = sign.subtype if sign.tag == "Dynamic" else ""
    return for_people(markings.spelt_out(sign.text)) or letters


def _is_at_another_note(sign: Sign) -> bool:
    """A dynamic, or a word such as "arco", acts from its very note. Other words have more play.

    A dynamic with words is centred, so half of their width only brings its start to the note.
    """
    if sign.subtype == markings.UNREAD:
        return False
    shift = sign.shift - (len(_words(sign)) // 2 if sign.tag == "Dynamic" and sign.text else 0)
    if sign.tag == "Dynamic" or any(each.lasts for each in sign.directions):
        return shift > _A_NOTE or sign.shift < -_TWO_NOTES
    return shift > _TWO_NOTES


def _of_a_part(part: Draft, owners: list[Instrument]) -> Iterator[tuple[Instrument, Sign]]:
    for owner, own in zip(owners, music_of(part.document).instruments, strict=False):
        yield from ((owner, sign) for sign in _marks(owner) if _is_at_another_note(sign))
        yield from ((owner, sign) for sign in _marks(own) if sign.tag in IN_A_ROW)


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
