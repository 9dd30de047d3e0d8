"""Writes the XML of a mark that a person asks for."""

import re

from lxml import etree

from castoff.engraving.music.markings import swell_in
from castoff.engraving.music.pitch import Pitch
from castoff.engraving.music.speeds import BEATS, METRONOME, rate_of
from castoff.engraving.score import xml
from castoff.engraving.score.edits import ADDED

# SMuFL's name for each letter of a dynamic.
_LETTERS = {"p": "Piano", "m": "Mezzo", "f": "Forte", "r": "Rinforzando", "s": "Sforzando"}
_LETTERS |= {"z": "Z", "n": "Niente"}
_SYMBOLS = {1: "metNoteQuarterUp", 2: "metNoteHalfUp", 0.5: "metNote8thUp"}
_EXPRESSIVE = re.compile(r"dolce|espr")
DYNAMIC = re.compile("p{1,6}|f{1,6}|m[pf]|s?f{1,3}[zp]|sfpp|s?ff?|rfz?|pf|n")


def _markup(mark: xml.Element) -> str:
    mark.set(ADDED, "1")
    return etree.tostring(mark, encoding="unicode")


def _bracketed(text: xml.Element, editorial: bool) -> xml.Element:
    if editorial:
        text.text = f"[{text.text or ''}"
        if len(text):
            text[-1].tail = f"{text[-1].tail or ''}]"
        else:
            text.text += "]"
    return text


def words(tag: str, said: str, *, editorial: bool = False, sung: bool = False) -> str:
    """Write a `StaffText`, `SystemText` or `RehearsalMark`. Under a `sung` staff are its lyrics."""
    mark = xml.new(tag)
    if tag == "StaffText" and (swell_in(said) or _EXPRESSIVE.match(said)):
        mark.extend([xml.new("italic", "1"), xml.new("placement", "above" if sung else "below")])
    mark.append(_bracketed(xml.new("text", said), editorial))
    return _markup(mark)


def dynamic(letters: str, *, editorial: bool = False) -> str:
    """Write a dynamic such as "mf"."""
    mark, text = xml.holding("Dynamic", subtype=letters), xml.new("text")
    text.extend(xml.new("sym", f"dynamic{_LETTERS[letter]}") for letter in letters)
    mark.append(_bracketed(text, editorial))
    return _markup(mark)


def tempo(said: str, quarters_a_second: float, *, editorial: bool = False) -> str:
    """Write a tempo. One with a metronome mark, such as "quarter = 96", sets its own speed."""
    text = xml.new("text", said)
    if found := METRONOME.search(said):
        beat, dotted = BEATS[found["beat"].lower()], found["dotted"] or found["dot"]
        quarters_a_second = rate_of(found)
        text.text = said[: found.start()]
        text.append(xml.new("sym", _SYMBOLS[beat]))
        if dotted:
            text.extend([xml.new("sym", "space"), xml.new("sym", "metAugmentationDot")])
        text[-1].tail = f" = {found['about'] or ''}{found['rate']}{said[found.end() :]}"
    mark = xml.holding("Tempo", tempo=f"{quarters_a_second:g}", followText="0")
    mark.append(_bracketed(text, editorial))
    return _markup(mark)


def fermata() -> str:
    return _markup(xml.holding("Fermata", subtype="fermataAbove"))


def cautionary(only: Pitch | None = None, *, editorial: bool = False) -> str:
    """Write the accidental that `marks.add_marks` gives the notes at its place.

    With `only`, the notes that sound this pitch in some octave get it, and no others.
    """
    mark = xml.holding("Accidental", role="1", bracket="2" if editorial else "1")
    if only:
        mark.set("pitchClass", str(only.midi % 12))
    return _markup(mark)
