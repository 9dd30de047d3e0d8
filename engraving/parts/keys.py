"""Finds a staff whose key signature, at concert pitch, is not the other staves'."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from castoff.engraving.parts.pitch import ENHARMONIC, fifths_up
from castoff.engraving.score import outline, xml
from castoff.engraving.score.document import Document
from castoff.engraving.score.draft import Draft
from castoff.engraving.score.elements import shown_staves
from castoff.engraving.score.signatures import taking_effect
from castoff.engraving.score.voices import whole

__all__ = ["OddKey", "odd_keys"]

# By tradition these are written with no key signature. English and basset horns have one.
_KEYLESS = re.compile(
    r"(?<!english[ .-])(?<!basset[ .-])\b(?:horns?|h.rner|corn[oi]|cors?)\b"
    r"(?! (?:angl|ingl|di bas))"
    r"|trump|tromp|tromb[ae]\b|cornet|timpan|timbales|pauke",
    re.IGNORECASE,
)


class OddKey(NamedTuple):
    """The first measure in which a staff is out of key. Keys count sharps, at concert pitch."""

    instrument: int  # its position, from 0
    name: str
    measure: int  # from 1
    key: int
    usual: int


def _is_keyless(part: xml.Element) -> bool:
    names = (outline.instrument_name(part), part.findtext("Instrument/instrumentId", ""))
    return _KEYLESS.search(" / ".join(names)) is not None


def _keys(part: xml.Element, staff: xml.Element, *, concert: bool) -> list[int | None]:
    """List a staff's concert key in each measure. None where it has no ordinary one."""
    interval, keyless = fifths_up(part.findall("Instrument")[0]), _is_keyless(part)
    # Until its first signature a staff shows none, whatever it is pitched in.
    key: int | None = None if keyless else 0 if concert else -interval
    keys = []
    measures = outline.measures_of(staff)
    for measure, signs in zip(measures, taking_effect(measures, "KeySig"), strict=True):
        for change in measure.iter("InstrumentChange"):
            interval = next(map(fifths_up, change.iterchildren("Instrument")), interval)
        for sign in signs:
            old = whole(sign.findtext("accidental"))
            key = whole(sign.findtext("concertKey"), old if concert else old - interval)
            written = whole(sign.findtext("actualKey"), key if concert else key + interval)
            odd = sign.findtext("mode") == "none" or sign.findtext("custom") == "1"
            if odd or (keyless and not written % ENHARMONIC) or (keyless and not key):
                key = None
        keys.append(key)
    return keys


def _odd(document: Document) -> Iterator[OddKey]:
    score = outline.score_of(document.tree())
    concert, shown = bool(Draft(document).number("concertPitch")), shown_staves(score)
    setups = [
        (position, part, setup)
        for position, part in enumerate(score.iterchildren("Part"))
        for setup in part.iterchildren("Staff")
    ]
    staves = [
        (position, outline.instrument_name(part), _keys(part, staff, concert=concert))
        for number, ((position, part, setup), staff) in enumerate(
            zip(setups, score.iterchildren("Staff"), strict=False), 1
        )
        if number in shown
        and part.find("Instrument") is not None
        and all(kind.get("group") == "pitched" for kind in setup.iterchildren("StaffType"))
        and setup.findtext("StaffType/keysig") != "0"
    ]
    told: set[int] = set()
    for measure, keys in enumerate(zip(*(own for _, _, own in staves), strict=False), 1):
        counts = Counter(key for key in keys if key is not None)
        for (position, name, _), key in zip(staves, keys, strict=True) if len(counts) > 1 else ():
            usual = counts.most_common(1)[0][0]
            if key is not None and (key - usual) % ENHARMONIC and position not in told:
                told.add(position)
                yield OddKey(position, name, measure, key, usual)


def _odd_keys(document: Document) -> list[OddKey]:
    return list(_odd(document)) if document.outline.staff_count > 1 else []


def odd_keys(full_score: Document) -> list[OddKey]:
    """List the instruments that are in another key than most staves, each once."""
    return full_score.derived(_odd_keys)
