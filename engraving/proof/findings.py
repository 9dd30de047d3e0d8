"""What a proofreader reports, and the evidence that the checks go by."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

import msgspec

from castoff.engraving.drafts.draft import Draft
from castoff.engraving.geometry import Rect, around, page_geometry
from castoff.engraving.ink.marks import Mark
from castoff.engraving.ink.sheet import Sheet
from castoff.engraving.layout import Layout, System
from castoff.engraving.score.part_edits import AddCue
from castoff.engraving.style.profiles import Profile

# In sp: a picture shows a couple of measures, and at least this much beside and beyond a fault.
NARROWEST_PICTURE, _BESIDE, _BEYOND = 40.0, 3, 7

Severity = Literal["error", "question", "warning", "note"]
SEVERITIES: tuple[Severity, ...] = ("error", "question", "warning", "note")

Kind = Literal[
    "collision",
    "off_page",
    "blank_page",
    "crowded_system",
    "stray_system",
    "sparse_system",
    "sparse_page",
    "small_staff",
    "ignored_break",
    "missing_font",
    "bad_turn",
    "misaligned",
    "far_mark",
    "missing_mark",
    "not_drawn",
    "tight_words",
    "close_systems",
    "ambiguous_mark",
    "title_block",
    "unlabelled",
    "long_rest",
    "wrong_notes",
]


class Fix(msgspec.Struct, frozen=True):
    """A tool call that cures a finding."""

    tool: str
    arguments: dict[str, object]


@dataclass(frozen=True)
class Finding:
    """One fault, at one place."""

    kind: Kind
    severity: Severity
    page: int
    measure: int
    message: str
    area: Rect | None = None
    fix: Fix | None = None
    marks: tuple[Mark, ...] = ()
    # The move of its first mark that would end it, where that is plain.
    move: tuple[float, float] | None = None
    # Tells it from others of its kind that have no marks.
    subject: str | None = None
    # How much more room would end it, in sp, where that is plain.
    wants: float = 0.0
    # Its author may have meant it, so it is only repaired when it is asked for.
    doubtful: bool = False
    # For a collision, the type of what its first mark lies on.
    ink: str | None = None
    # For the ink of a cue, which has no marks: the cue, and the type of that ink.
    in_cue: tuple[AddCue, str] | None = None

    @property
    def elements(self) -> list[str]:
        return [mark.id for mark in self.marks]

    @property
    def key(self) -> tuple[object, ...]:
        """What is the same for one fault in two drafts."""
        about = tuple(sorted(self.elements)) or self.subject or self.measure
        return (self.kind, self.severity, about)

    def is_about(self, elements: Collection[str] | None) -> bool:
        """Whether it has marks, and all are among these ids. None stands for any finding."""
        if elements is None:
            return True
        return bool(self.marks) and all(
            m.id in elements or m.element.id in elements for m in self.marks
        )


@dataclass(frozen=True)
class Evidence:
    """What the engine said of a draft. What there was no time or need to ask is left empty."""

    draft: Draft
    profile: Profile
    layout: Layout
    sheets: Sequence[Sheet] = ()
    # Of each system, by its first measure.
    fullness: Mapping[int, float] = field(default_factory=dict)
    missing_fonts: frozenset[str] = frozenset()
    # Set where the layout is another draft's, with the pages that differ drawn again.
    like: Draft | None = None
    # What each check has found in it. A repair asks many times.
    found: dict[object, list[Finding]] = field(
        default_factory=dict, init=False, compare=False, repr=False
    )

    @property
    def laid_out(self) -> Draft:
        """The draft with these systems that the engine has laid out whole."""
        return self.like or self.draft

    def printable(self, page: int) -> Rect:
        """The page less its margins."""
        return page_geometry(self.draft, page).printable

    def is_squeezed(self, system: System) -> bool:
        return self.fullness.get(system.first, 0) > 1

    def fullness_in(self, layout: Layout) -> dict[int, float]:
        """Give what is known of the systems that another casting-off has kept."""
        spans = {(system.first, system.last) for system in self.layout.systems}
        kept = (s.first for s in layout.systems if (s.first, s.last) in spans)
        return {first: self.fullness[first] for first in kept if first in self.fullness}

    def numbers(self, system: System) -> str:
        """Name a system's measures as a player would."""
        first, last = (self.draft.outline.measures[m - 1].no for m in (system.first, system.last))
        return f"measure {first}" if system.first == system.last else f"measures {first}-{last}"


def area_of(system: System) -> Rect:
    return Rect(system.left, system.y, system.right, system.bottom)


def area_of_measure(layout: Layout, first: int, last: int | None = None) -> Rect:
    """Give the area of some measures, as far as the first one's system has them."""
    system = layout.system_of(first)
    start, end = layout.box_of(first), layout.box_of(min(last or first, system.last))
    return area_of(system)._replace(left=start.x, right=end.x + end.w)


def surroundings(finding: Finding, layout: Layout) -> tuple[Rect, Rect]:
    """Give what to outline in a finding's picture, and how much of the page to show."""
    area = finding.area or area_of(layout.system_of(finding.measure))
    limits = (layout.width, layout.height) * 2
    area = Rect(*(min(max(edge, 0), limit) for edge, limit in zip(area, limits, strict=True)))
    staves = [mark.staff.rect for mark in finding.marks if mark.staff]
    beside = (Rect(area.left, staff.top, area.right, staff.bottom) for staff in staves)
    return area, around_area(around([area, *beside]))


def around_area(area: Rect) -> Rect:
    """Give how much of the page a picture of this area shows."""
    return area.grown(max((NARROWEST_PICTURE - area.right + area.left) / 2, _BESIDE), _BEYOND)


def on_system(
    kind: Kind, severity: Severity, system: System, message: str, fix: Fix | None
) -> Finding:
    """Make a finding about a whole system."""
    return Finding(kind, severity, system.page, system.first, message, area_of(system), fix)


def by_layout_fix(kind: Kind, marks: Sequence[Mark] = ()) -> Fix:
    """Make the call that has layout_fix repair this kind, or only these marks' finding."""
    only = {"elements": [mark.id for mark in marks]} if marks else {}
    return Fix("layout_fix", {"kinds": [kind], **only})


def put_back(marks: Sequence[Mark]) -> Fix:
    """Make the call that gives these marks their automatic places."""
    first, *others = (mark.id for mark in marks)
    return Fix("element_set", {"id": first, "reset": True} | ({"also": others} if others else {}))
