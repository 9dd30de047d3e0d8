"""A few of a document's measures, which an engine draws far sooner than it would the whole.

MuseScore's time to load a score grows with the square of its length, and it draws every page or
one. So a copy is cut down to some pages, with what they need of the others:

    page      1         2        3        4      5        6
    whole     1-6       7-12     13-18    19-24  25-30    31-36
    excerpt   1         (blank)  18       19-24  25       (gone)
              the key            a slur   wanted courtesy signs

Every page keeps its number, and so its margins, header and footer.
"""

import hashlib
from dataclasses import dataclass
from itertools import takewhile

from lxml import etree

from castoff.engraving.score import elements, outline, xml
from castoff.engraving.score.apply import set_breaks

_BLANK = b"<VBox><height>1</height><LayoutBreak><subtype>page</subtype></LayoutBreak></VBox>"


@dataclass(frozen=True)
class Excerpt:
    """Which measures a copy keeps, and how they are held to their lines and pages."""

    measures: frozenset[int]
    # The frames after these measures stay, 0 included, and all others go.
    framed: frozenset[int] = frozenset()
    line_ends: frozenset[int] = frozenset()
    # Each measure that must end a page, and how many blank pages follow it.
    page_ends: tuple[tuple[int, int], ...] = ()

    @property
    def key(self) -> str:
        sets = [sorted(each) for each in (self.measures, self.framed, self.line_ends)]
        return hashlib.sha256(repr((sets, self.page_ends)).encode()).hexdigest()[:16]

    def cut(self, root: xml.Element) -> None:
        """Take everything else out of a tree, in which every measure still has an entry."""
        score = outline.score_of(root)
        staves = score.findall("Staff")
        numbers = [m.no for m in outline.read_measures(staves[0]) if m.index in self.measures]
        for lock, first, last in list(outline.locks_of(score)):
            if not self._holds(first, last):
                xml.remove(lock)
        for staff in staves:
            sung: list[xml.Element] = []
            for entry, index, last in list(outline.spans_of(staff)):
                if entry.tag != "Measure":
                    if last not in self.framed:
                        staff.remove(entry)
                elif index in self.measures:
                    self._cut_lines(entry, index)
                    sung = entry.findall(".//Lyrics") or sung
                else:
                    staff.remove(entry)
                    while sung:  # Or a hyphen would run on to whichever syllable is now next.
                        xml.remove_all(sung.pop(), "syllabic", "ticks", "ticks_f")
        self._hold(outline.measures_of(staves[0]))
        _renumber(staves[0], numbers)
        etree.strip_attributes(root, elements.LABEL)

    def _holds(self, first: int, last: int) -> bool:
        return all(measure in self.measures for measure in range(first, last + 1))

    def _cut_lines(self, measure: xml.Element, index: int) -> None:
        """Remove each end of a line that passes a measure which is gone."""
        for length in measure.findall(".//Spanner/*/location/measures"):
            if not self._holds(*sorted((index, index + int(xml.number(length.text, 0))))):
                xml.remove(next(length.iterancestors("Spanner")))

    def _hold(self, measures: list[xml.Element]) -> None:
        """Write the breaks that keep the measures on their own lines and pages."""
        blanks = dict(self.page_ends)
        for index, measure in zip(sorted(self.measures), measures, strict=True):
            section = outline.breaks_of(measure) & {"section"}
            if index in blanks:
                set_breaks(measure, section | {"page"})
                for _ in range(blanks[index]):
                    measure.addnext(xml.parse(_BLANK))
            elif index in self.line_ends:
                set_breaks(measure, section or frozenset({"line"}))


def _renumber(staff: xml.Element, numbers: list[int]) -> None:
    """Give a staff's measures these printed numbers, however many before them are gone."""
    added = 0
    each = zip(outline.measures_of(staff), outline.read_measures(staff), numbers, strict=True)
    for entry, counted, number in each:
        if missing := number - counted.no - added:
            offset = xml.number(entry.findtext("noOffset"), 0) + missing
            xml.remove_all(entry, "noOffset")
            entry.insert(0, xml.new("noOffset", f"{offset:.0f}"))
        following = takewhile(lambda other: other.tag != "Measure", entry.itersiblings())
        restarts = any(map(outline.restarts_numbers, (entry, *following)))
        added = 0 if restarts else added + missing
