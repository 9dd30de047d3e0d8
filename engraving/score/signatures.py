"""Which measure a clef or signature is for.

Since 4.5 a change at a repeat barline is written at the end of the measure before.
"""

from collections.abc import Iterator, Sequence

from castoff.engraving.score import xml

TAKES_TIME = frozenset({"Chord", "Rest", "MeasureRepeat", "RepeatMeasure"})
_NOT_SAID = ("eid", "linkedTo", "linked", "linkedMain", "isHeader", "showCourtesyClef", "mode")


def wording_of(sign: xml.Element) -> tuple[tuple[object, str], ...]:
    """Give what two clefs, or two key signatures, share only if they say the same."""
    fields = (each for each in sign.iterdescendants() if each.tag not in _NOT_SAID)
    return tuple((each.tag, (each.text or "").strip()) for each in fields)


def is_trailing(sign: xml.Element) -> bool:
    """Whether a sign stands after its voice's notes, and so is for what follows."""
    after, before = (sign.itersiblings(*TAKES_TIME, preceding=way) for way in (False, True))
    return next(after, None) is None and next(before, None) is not None


def taking_effect(measures: Sequence[xml.Element], *tags: str) -> Iterator[list[xml.Element]]:
    """Yield, for each of a staff's measures, the signatures that take effect in it."""
    coming: list[xml.Element] = []
    for measure in measures:
        own, coming = coming, []
        for sign in measure.iter(*tags):
            if sign.findtext("isCourtesy") != "1":
                (coming if is_trailing(sign) else own).append(sign)
        yield own
