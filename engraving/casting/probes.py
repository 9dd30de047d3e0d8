"""Throw-away layouts that show what a real one hides.

A real layout stretches every system to the margins and every page to its foot. Two probes undo
that:

    ragged   |==========                  each system at its natural width
             |=============
    packed   the same systems and pages as the draft, with every gap at its least

MuseScore leaves a system unjustified only where a section ends, so a ragged probe ends a
section after every system, on paper too wide for any to wrap.
"""

import hashlib
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice, pairwise

from lxml import etree

from castoff.engraving.casting.costs import CRUSHED
from castoff.engraving.drafts.draft import MM_PER_INCH, Draft
from castoff.engraving.geometry import page_geometry
from castoff.engraving.ink import excerpting
from castoff.engraving.layout import Layout, System
from castoff.engraving.plan import LayOut, Plan, Sub, Together, ask
from castoff.engraving.rewriting.marks import break_rests_at
from castoff.engraving.score import outline, xml
from castoff.engraving.score.apply import set_breaks
from castoff.engraving.score.edits import SetBreak, SetFrameBreak, SetFrameSize, SetLock
from castoff.engraving.score.excerpt import Excerpt
from castoff.engraving.score.outline import Span
from castoff.engraving.score.part_edits import SetBinding

# Far more than a measure takes, unless it is stretched.
SPACES_A_MEASURE = 400
TALL_INCHES = 100
# A longer score is measured in excerpts of this many pages, which together load sooner.
PROBED_PAGES = 32

# In sp. A width does not depend on it, so drafts that differ only in that share their probes.
_ANY_GAP = 8
_CONTINUES = {
    "startWithLongNames": "0",
    "startWithMeasureOne": "0",
    "firstSystemIndentation": "0",
    "showCourtesySig": "1",
}


@dataclass(frozen=True)
class _EndSections:
    """A retouch that ends a section after these measures, and takes out all other breaks."""

    ends: frozenset[int]
    real: frozenset[int]  # those that end a section in the draft too

    @property
    def key(self) -> str:
        text = f"{sorted(self.ends)}{sorted(self.real)}"
        return "ragged" + hashlib.sha256(text.encode()).hexdigest()[:16]

    def __call__(self, root: xml.Element) -> None:
        score = outline.score_of(root)
        xml.remove_all(score, "SystemLocks")
        # Names take no width from a measure, and much time on so many systems.
        etree.strip_elements(score, "longName", "shortName")
        for entry, _, last in list(outline.spans_of(score.findall("Staff")[0])):
            if entry.tag == "HBox":
                set_breaks(entry, frozenset())
            elif entry.tag != "Measure":
                for following in islice(entry.itersiblings("Measure"), 1):
                    break_rests_at(following)  # as the frame did
                xml.remove(entry)  # A system that a frame ends is stretched, however wide.
            elif last in self.real:
                set_breaks(entry, frozenset({"section"}))
            else:
                set_breaks(entry, frozenset())
                if last in self.ends:
                    set_breaks(entry, frozenset({"section"}))
                    mark = entry.findall("LayoutBreak")[0]
                    mark.extend(xml.new(tag, text) for tag, text in _CONTINUES.items())


def repeats_header(draft: Draft) -> bool:
    """Whether each system has a clef or key. A chart may have them on the first only."""
    return bool(draft.number("genClef") or draft.number("genKeysig"))


def packed(draft: Draft) -> Draft:
    """Make the probe that has the draft's systems and pages, with every gap at its least."""
    if draft.number("enableVerticalSpread"):
        staves, systems = draft.number("minStaffSpread"), draft.number("minSystemSpread")
        draft = draft.styled(
            enableVerticalSpread=False,
            staffDistance=staves,
            akkoladeDistance=staves,
            minSystemDistance=systems,
        )
    return draft.styled(maxSystemDistance=draft.number("minSystemDistance"))


def ragged(draft: Draft, ends: Iterable[int]) -> Draft:
    """Make the probe whose systems end after these measures, each at its natural width."""
    real = draft.section_ends
    stops = frozenset(ends) | real
    # Without its own breaks the probe is the same for every casting-off, and is laid out once.
    casting = (SetBreak, SetFrameBreak, SetLock, SetFrameSize, SetBinding)
    edits = {slot: edit for slot, edit in draft.edits.items() if not isinstance(edit, casting)}
    bounds = [0, *sorted(stops), draft.measure_count]
    longest = max(
        sum(max(draft.stretch(m), 1) for m in range(a + 1, b + 1)) for a, b in pairwise(bounds)
    )
    inches = round((longest + 2) * SPACES_A_MEASURE * draft.spatium / MM_PER_INCH)
    unlocked = replace(draft, edits=edits).edited(SetLock(m, None) for m in draft.outline.locks)
    probe = packed(unlocked).styled(
        pageWidth=inches + 2,
        pagePrintableWidth=inches,
        pageHeight=TALL_INCHES,
        lastSystemFillLimit=1,
        **dict.fromkeys(("minSystemSpread", "minSystemDistance", "maxSystemDistance"), _ANY_GAP),
        dontHideStavesInFirstSystem=False,
    )
    return probe.retouched(_EndSections(stops, real))


def indent(draft: Draft, system: System) -> float:
    """Measure what instrument names, brackets and the first system's indent take from the line."""
    return system.left - page_geometry(draft, system.page).printable.left


def line_width(draft: Draft, system: System) -> float:
    return max(draft.in_spaces("pagePrintableWidth") - indent(draft, system), 1.0)


def measure_into(
    found: dict[int, float], draft: Draft, layout: Layout, pages: Collection[int]
) -> list[Sub[None]]:
    """Make the plans that add the fullness of each system on these pages, by its first measure."""
    return measure_systems(found, draft, layout, [s for s in layout.systems if s.page in pages])


def measure_systems(
    found: dict[int, float], draft: Draft, layout: Layout, wanted: Sequence[System]
) -> list[Sub[None]]:
    """Make the plans that add the fullness of these systems, by their first measures."""
    if not wanted:
        return []
    ends = [system.last for system in layout.systems] if repeats_header(draft) else []
    whole = ragged(draft, ends)

    def measure(probe: Draft, systems: Sequence[System]) -> Plan[None]:
        loose = yield from ask(LayOut(probe))
        for system in systems:
            first, last = loose.box_of(system.first), loose.box_of(system.last)
            found[system.first] = (last.x + last.w - first.x) / line_width(draft, system)

    nearly_all = len(layout.systems) <= 2 * len(wanted) and layout.page_count <= PROBED_PAGES
    if nearly_all or not excerpting.can_excerpt(draft, layout):
        return [Sub(measure(whole, wanted))]
    plans, each = [], PROBED_PAGES * len(layout.systems) // layout.page_count + 1
    for start in range(0, len(wanted), each):
        kept = excerpting.measures_for(draft, systems := wanted[start : start + each])
        plans.append(Sub(measure(replace(whole, excerpt=Excerpt(kept, kept | {0})), systems)))
    return plans


def crushed(draft: Draft, layout: Layout, systems: Iterable[System]) -> Plan[list[Span]]:
    """Find those of some systems that only their locks hold together."""
    locked, found = [s for s in systems if s.first in draft.locks], dict[int, float]()
    yield Together(measure_systems(found, draft, layout, locked))
    return [(s.first, s.last) for s in locked if found[s.first] > CRUSHED]


def fullness(draft: Draft, layout: Layout) -> Plan[list[float]]:
    """Measure each system's natural width over its line's. Above 1 it is squeezed."""
    found: dict[int, float] = {}
    yield Together(measure_into(found, draft, layout, range(1, layout.page_count + 1)))
    return [found[system.first] for system in layout.systems]
