"""A document cut into its measures, so that a few can be parsed without the rest."""

import zlib
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterator
from copy import deepcopy

from lxml import etree

from castoff.engraving.score import elements, outline, pictures, xml
from castoff.engraving.score.document import Document
from castoff.engraving.score.outline import Span
from castoff.engraving.score.signatures import wording_of

# Each of these holds on its staff until the next of its kind.
_LASTING = ("Clef", "KeySig", "TimeSig", "InstrumentChange", "StaffTypeChange", "HarpPedalDiagram")
# What a measure's stand-in keeps, so that measures are still numbered and broken as they were.
_OF_A_STAND_IN = ("eid", "irregular", "noOffset", "LayoutBreak")
_MARKER = b"<entries/>"


def _stand_in(measure: xml.Element) -> bytes:
    empty = xml.new("Measure")
    empty.extend(map(deepcopy, measure.iterchildren(*_OF_A_STAND_IN)))
    return etree.tostring(empty)


def _reaches(measures: list[xml.Element]) -> Iterator[Span]:
    """Yield the measures that each line, run of repeat signs and sung word of a staff spans."""
    sung = repeated = 0
    for index, measure in enumerate(measures, 1):
        for length in measure.xpath(".//Spanner/next/location/measures/text()"):
            yield index, index + max(int(xml.number(length, 0)), 0)
        # A hyphen or an extender runs on, at most as far as the next syllable.
        lyrics = list(measure.iter("Lyrics"))
        if sung and lyrics:
            yield sung, index
        if lyrics:
            open_ended = (
                e.find("ticks") is not None or e.find("syllabic") is not None for e in lyrics
            )
            sung = index if any(open_ended) else 0
        if measure.find("measureRepeatCount") is None:
            repeated = 0
        else:
            yield (repeated := repeated or max(index - 1, 1)), index
    if sung:
        yield sung, len(measures)


class Slices:
    """Each measure of each staff, compressed, and what ties measures to others."""

    def __init__(self, document: Document) -> None:
        self._elements = elements.elements_of(document)
        root = document.tree()
        score = outline.score_of(root)
        xml.remove_all(score, "Score")
        pictures.label(score)
        # For each staff and entry: its measure (0 for a frame), its stand-in, and its own XML.
        self._staves: list[list[tuple[int, bytes, bytes]]] = []
        self._lasting: dict[tuple[int, object], list[int]] = defaultdict(list)
        self._reaches: set[Span] = set()
        for number, staff in enumerate(score.iterchildren("Staff")):
            measures = outline.measures_of(staff)
            self._reaches.update(_reaches(measures))
            in_force: dict[object, object] = {}
            for index, measure in enumerate(measures, 1):
                tags = set()
                for sign in measure.iter(*_LASTING):
                    # One that says nothing new may be left out of the copy.
                    said = wording_of(sign) if sign.tag in ("Clef", "KeySig") else None
                    if said is None or in_force.get(sign.tag) != said:
                        tags.add(sign.tag)
                    in_force[sign.tag] = said
                for tag in tags:
                    self._lasting[number, tag].append(index)
            self._staves.append(list(self._entries(staff, top=not number)))
            staff[:] = [xml.new("entries")]
        self._between = etree.tostring(root).split(_MARKER)

    @staticmethod
    def _entries(staff: xml.Element, *, top: bool) -> Iterator[tuple[int, bytes, bytes]]:
        for entry, index, _ in outline.spans_of(staff):
            if entry.tag != "Measure":
                yield 0, etree.tostring(entry), b""
            elif not outline.is_rest_entry(entry):
                stand_in = _stand_in(entry) if top else b"<Measure/>"
                yield index, stand_in, zlib.compress(etree.tostring(entry), 1)

    def needed_by(self, first: int, last: int, count: int) -> set[int]:
        """Find the measures without which these would be drawn otherwise, and these themselves.

        They are a neighbour on each side, the rest of every line that passes, and the measures
        that last set a clef, a key or the like.
        """
        start, stop = max(first - 1, 1), min(last + 1, count)
        for a, b in self._reaches:
            if a <= last and first <= b:
                start, stop = min(start, a), min(max(stop, b), count)
        setters = {1}
        for measures in self._lasting.values():
            # The one before it too, because a courtesy sign is no change.
            setters.update(measures[max(bisect_left(measures, start) - 2, 0) :][:2])
        setters = {measure for measure in setters if measure < start}
        # A measure is only as long as its own time signature says.
        for (_, tag), measures in self._lasting.items():
            if tag == "TimeSig":
                setters |= {m for s in setters for m in measures[: bisect_left(measures, s)][-2:]}
        return setters | set(range(start, stop + 1))

    def hollow_tree(self, kept: Collection[int]) -> xml.Element:
        """Parse the document with an empty stand-in for each measure that is not kept."""
        pieces = [self._between[0]]
        for entries, following in zip(self._staves, self._between[1:], strict=True):
            pieces += (zlib.decompress(own) if m in kept else other for m, other, own in entries)
            pieces.append(following)
        root = xml.parse(b"".join(pieces))
        numbered = enumerate(self._elements, 1)
        elements.label(
            root, ((n, e.id) for n, e in numbered if e.type == "TEXT" or e.measure in kept)
        )
        return root


def slices_of(document: Document) -> Slices:
    """Slice a document, the first time that it is asked for."""
    return document.derived(Slices)
