"""The checks of a conductor's score, in which a staff or a bar must be found at a glance."""

import re
from collections.abc import Iterator
from dataclasses import replace

from castoff.engraving import words
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.music.directions import says
from castoff.engraving.proof.findings import Evidence, Finding, Fix, on_system
from castoff.engraving.score import roster, xml
from castoff.engraving.score.document import Document

# With fewer instruments, each is known by its place.
_A_LARGE_ENSEMBLE = 9
# The value of a style key for names that hides them.
_NO_NAMES = 2
_A_NUMBER = re.compile(r"(?:\d|I)[\dIV\s.,&+/-]*")
_SECTIONS = {"woodwind": "woodwind", "brass": "brass", "strings": "strings", "voice": "voices"}


def _names(
    draft: Draft, head: xml.Element, key: str, where: str
) -> Iterator[tuple[str, Fix | None]]:
    """Yield what is wrong with the names that a style key chooses."""
    shown = draft.number(key)
    if shown == _NO_NAMES:
        fix = Fix("style_set", {"values": {key: "short" if "subs" in key else "long"}})
        yield f"No instrument is named {where}.", fix
        return
    tag = "Instrument/shortName" if shown else "Instrument/longName"
    seen = (setup for setup in head.iterchildren("Part") if setup.findtext("show") != "0")
    if bare := [roster.name_of(each) for each in seen if not roster.spelt(each.find(tag))]:
        named = words.listing(name or "an instrument" for name in bare)
        yield f"No name is printed {where} for {named}. Give one in MuseScore.", None


def _printed_names(document: Document) -> list[str]:
    seen = (s for s in document.head().iterchildren("Part") if s.findtext("show") != "0")
    return [roster.spelt(each.find("Instrument/longName")) for each in seen]


def _only_numbers(draft: Draft) -> Iterator[tuple[str, Fix | None]]:
    """Yield the fault of staves called "1" and "2", as when an import drops their group's name."""
    names = draft.document.derived(_printed_names)
    numbers = [name for name in names if _A_NUMBER.fullmatch(name)]
    # Parts 1, 2 and 3 of a round need no more.
    if len({*numbers}) < len(numbers) or 0 < len(numbers) < len(names):
        said = f"Only a number is printed for {words.count(len(numbers), 'instrument')}"
        yield f"{said}. Give each its name in MuseScore.", None


def _unbracketed(draft: Draft, head: xml.Element) -> list[str]:
    """Name the families of three or more instruments that have no bracket of their own."""
    brackets = [
        range(number, number + int(xml.number(bracket.get("span"), 1)))
        for number, staff in enumerate(head.iterfind("Part/Staff"), 1)
        # A brace only joins one instrument's staves.
        for bracket in staff.xpath("bracket[@type!='1'][@type!='-1']")
    ]
    if not brackets:
        return ["families"]
    # A soloist stands outside the family's bracket.
    seen = [e for e in draft.music.instruments if e.audible and not says(e.name.plain, "soloist")]
    sections = {name: [e for e in seen if e.family == family] for family, name in _SECTIONS.items()}
    staves = {
        n: {s.number for e in own for s in e.staves} for n, own in sections.items() if own[2:]
    }

    def is_set_apart(own: set[int]) -> bool:
        # Families that alternate, as horns and bassoons do in a serenade, share a bracket.
        apart = (each for each in staves.values() if max(each) < min(own) or max(own) < min(each))
        others = set[int]().union(*apart)
        held = {number for each in brackets if others.isdisjoint(each) for number in each}
        return own <= held

    return [name for name, own in staves.items() if not is_set_apart(own)]


def _faults(evidence: Evidence) -> Iterator[tuple[str, Fix | None]]:
    draft, head = evidence.draft, evidence.draft.document.head()
    yield from _names(draft, head, "firstSystemInstNameVisibility", "on the first system")
    if evidence.layout.systems[1:]:
        yield from _names(draft, head, "subsSystemInstNameVisibility", "after the first system")
        if not draft.number("showMeasureNumber"):
            fix = Fix("style_set", {"values": {"showMeasureNumber": True}})
            yield "The measures have no numbers to rehearse by.", fix
    if loose := _unbracketed(draft, head):
        yield f"No bracket sets the {' or the '.join(loose)} apart. Add one in MuseScore.", None


def unlabelled(evidence: Evidence) -> Iterator[Finding]:
    """Report a large ensemble's score that lacks names, measure numbers or brackets."""
    draft = evidence.draft
    playing = sum(bool(each.audible) for each in draft.music.instruments)
    if not draft.document.is_part:
        first = evidence.layout.systems[0]
        faults = _faults(evidence) if playing >= _A_LARGE_ENSEMBLE else ()
        for message, fix in (*_only_numbers(draft), *faults):
            yield replace(on_system("unlabelled", "warning", first, message, fix), subject=message)
