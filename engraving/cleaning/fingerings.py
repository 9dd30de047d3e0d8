"""Sets a wind or brass part's fingerings and slide positions anew, for other lines."""

from castoff.engraving.drafts.draft import Draft
from castoff.engraving.placing.setting import points_now
from castoff.engraving.score.edits import ResetElement, SetTextSize
from castoff.engraving.score.elements import Element, elements_of

# A keyboard's or a guitar's fingering may stand beside its note, or tell a hand by its place.
_ONE_TO_A_NOTE = ("woodwind", "brass")
# By the most figures that a note has, as in a trumpet's "123": the largest size in points, and the
# white between two notes, in sp, at which such neighbours are still read apart.
_SETTINGS = {1: (10, 0.0), 2: (9, 1.2), 3: (8, 1.9)}


def fingerings_of(part: Draft) -> list[Element]:
    """List a part's fingerings, with those that were typed as plain text."""
    marks = [mark for mark in elements_of(part.document) if mark.visible]
    typed = [mark for mark in marks if mark.type == "STAFF_TEXT" and (mark.text or "").isdigit()]
    own = [mark for mark in marks if mark.type == "FINGERING"]
    # Fewer than one to a measure are counts of measures, or the numbers of players.
    return own + typed if len(typed) > part.measure_count else own


def with_plain_fingerings(part: Draft) -> Draft:
    """Put each fingering over its note, at a size and a distance that keep it clear of the next.

    The places that they were dragged to suit only the lines that somebody was looking at.
    """
    marks = fingerings_of(part)
    if not marks or any(each.family not in _ONE_TO_A_NOTE for each in part.music.instruments):
        return part
    lengths = sorted(len(mark.text or "") if (mark.text or "").isdigit() else 1 for mark in marks)
    # The longest tenth may touch: a few are not worth a looser page.
    points, white = _SETTINGS[min(lengths[len(lengths) * 9 // 10], max(_SETTINGS))]
    part = part.styled(
        fingeringFontSize=min(part.number("fingeringFontSize"), points),
        minNoteDistance=max(part.number("minNoteDistance"), white),
    )
    dragged = (mark for mark in marks if mark.placing(0).offset or not mark.placing(0).autoplace)
    large = (mark for mark in marks if (points_now(part, mark) or 0) > points)
    return part.edited(
        [*(ResetElement(m.id) for m in dragged), *(SetTextSize(m.id, points) for m in large)]
    )
