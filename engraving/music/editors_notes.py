"""Tells a remark about the source, such as "[Orig. to Horn in C here]", from a direction."""

import re

from castoff.engraving.music import markings, names
from castoff.engraving.music.directions import says
from castoff.engraving.music.signs import Sign
from castoff.engraving.music.staff import Staff

_BEFORE_A_KEY = re.compile(r"\b(?i:in|to|nach|en) (?=([A-Z][^\s,.;:()\[\]]*(?: (?:flat|sharp))?))")


def is_editors_note(text: str) -> bool:
    """Whether a text opens by speaking of the source. "Muta in F (orig. in D)" is a direction."""
    opening = re.split(r"[,;(\[]", text.lstrip("([* "))[0]
    return says(opening, "about the source")


def editors_notes(staff: Staff) -> list[Sign]:
    """List the remarks of an editor or a transcriber that are printed on a staff."""
    return [s for s in markings.texts(staff) if s.tag != "Tempo" and is_editors_note(s.text)]


def note_in_name(name: str) -> str | None:
    """Find a remark in brackets in an instrument's name: "Horn 1 [sic, B not B♭]"."""
    return next(filter(is_editors_note, re.findall(r"[(\[][^()\[\]]*[)\]]", name)), None)


def last_key_in(text: str) -> int | None:
    """Read the key that a remark ends on: A, in "moves from Horn in E to A"."""
    keys = (names.parse(f"in {word}") for word in _BEFORE_A_KEY.findall(text))
    return next((key.tonic for key in reversed(list(keys)) if key.key), None)
