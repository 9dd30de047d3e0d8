"""Ties a part that was copied out of the score to the score, so that MuseScore edits both.

Since file version 4.60 an element names the one that it follows by its `<eid>`. Before, the score
itself had to carry a mark on every element followed, and a base is never rewritten for that.
"""

import hashlib
import itertools
import re
import string

from lxml import etree

from castoff.engraving.score import xml
from castoff.engraving.score.outline import file_version

FIRST_VERSION_WITH_LINKS_BY_EID = 460

_DIGITS = string.ascii_uppercase + string.ascii_lowercase + string.digits + "+/"
# MuseScore pairs measures by their order, and keeps these to each document.
_NEVER_LINKED = frozenset(
    {"Score", "Measure", "Accidental", "Beam", "Stem", "Hook", "NoteDot", "Number", "StemSlash"}
    | {"Segment", "SlurSegment", "TieSegment"}
)
_FOLLOWED = re.compile(rb"<linkedTo>([^<]*)")
_NOTE_ID = re.compile(rb"(<(?:Note|Chord|Rest)>)\s*<eid>([^<]*)</eid>")


def can_link(root: xml.Element) -> bool:
    """Whether parts can be linked to this score. A file may be saved without eids."""
    return file_version(root) >= FIRST_VERSION_WITH_LINKS_BY_EID and not root.xpath(
        "boolean(Score/Part/Staff[not(eid)] | Score/Staff/Measure/voice/Chord[not(eid)])"
    )


def _half(number: int) -> str:
    """Write half of an eid: a 64-bit number in base 64, lowest digit first."""
    rest, digit = divmod(number, len(_DIGITS))
    return _DIGITS[digit] + (_half(rest) if rest else "")


def link(root: xml.Element, seed: str) -> None:
    """Gives each element an eid of its own, and points it at the eid that it had."""
    own = _half(int.from_bytes(hashlib.sha256(seed.encode()).digest()[:8]))
    numbers = itertools.count(1)
    for eid in list(root.iter("eid")):
        owner = eid.getparent()
        assert owner is not None
        # One that follows another already, as tablature does, goes on following that.
        if owner.tag not in _NEVER_LINKED and owner.find("linkedTo") is None:
            eid.addnext(xml.new("linkedTo", eid.text))
        eid.text = f"{own}_{_half(next(numbers))}"


def renumber(root: xml.Element, seed: str) -> None:
    """Give each element a fresh eid, and let none follow another."""
    link(root, seed)
    unlink(root)


def unlink(root: xml.Element) -> None:
    """Remove every link to another document."""
    etree.strip_elements(root, "linkedTo", "linked", "linkedMain", with_tail=False)


def without_idle_ids(score: bytes) -> bytes:
    """Drop the eids of notes and rests that nothing follows. They are a tenth of a load's time."""
    followed = set(_FOLLOWED.findall(score))
    if followed:
        return _NOTE_ID.sub(lambda found: found[0] if found[2] in followed else found[1], score)
    pieces = _NOTE_ID.split(score)  # Far quicker, and the usual case.
    del pieces[2::3]
    return b"".join(pieces)
