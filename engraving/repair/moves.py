"""The ways to repair a finding by moving marks, cheapest first. No engine is asked here."""

import heapq
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from castoff.engraving.geometry import Rect, way_in
from castoff.engraving.ink import rules
from castoff.engraving.ink.drawing import CLEARANCE, DOWN, UP, Drawing
from castoff.engraving.ink.marks import Mark, Staff
from castoff.engraving.placing import offsets
from castoff.engraving.placing.offsets import Aim, Hold
from castoff.engraving.proof.findings import Finding
from castoff.engraving.proof.mark_checks import BY_NOTES, NEIGHBOURS, OVERHANG
from castoff.engraving.score.draft import Draft
from castoff.engraving.score.edits import SetOffset

# In sp: how far a mark may go, up or down and sideways, and still be read with its note.
_REACH = {
    "SLUR": (2.0, 0.6),
    "ARTICULATION": (2.5, 0.5),
    "FINGERING": (3.0, 1.0),
    "ORNAMENT": (3.5, 0.5),
    "TUPLET": (4.0, 1.0),
    "LYRICS": (5.0, 1.0),
    "TEXT": (12.0, 4.0),
}
_USUAL_REACH = (14.0, 2.5)
TIGHT = 0.12
# A repair's cost is the sp that it moves, plus these.
_SIDEWAYS, _FOR_TIGHT, _FOR_SLUR, _FOR_OTHER_SIDE, _FOR_LEAVING_GROUP = 1.5, 1.0, 1.5, 4.0, 2.5
_FOR_HANDING_BACK = 3.5

_DYNAMICS = frozenset({"DYNAMIC", "HAIRPIN", "EXPRESSION"})
# These mean something else on the other side of the staff, or belong on one side by custom.
_KEEP_THEIR_SIDE = BY_NOTES | {"LYRICS", "PEDAL", "OTTAVA", "VOLTA", "HARMONY", "FERMATA"}


@dataclass(frozen=True)
class Nudge:
    finding: Finding
    aims: tuple[Aim, ...]
    cost: float
    # Without it the marks are handed back to automatic placement, which moves the staves apart
    # if it must, and they land where it says.
    aimed: bool = True

    @property
    def ids(self) -> frozenset[str]:
        return frozenset(aim.mark.id for aim in self.aims)

    @property
    def way(self) -> tuple[object, ...]:
        """The same for two nudges that would fail for the same reason."""
        aim = self.aims[0]
        signs = ((aim.dx > 0) - (aim.dx < 0), (aim.dy > 0) - (aim.dy < 0))
        return (self.finding.key, self.ids, aim.hold, self.aimed, signs)

    def edits(self, draft: Draft) -> list[SetOffset]:
        if self.aimed:
            return [aim.guess(draft) for aim in self.aims]
        return [offsets.handed_back(draft, aim.mark) for aim in self.aims]


# The least that any of some nudges can cost, and those nudges, which are not yet looked for.
_Search = tuple[float, Iterator[Nudge]]


def _in_line(a: Mark, b: Mark) -> bool:
    if a.staff is None or a.staff is not b.staff:
        return False
    if a.type == b.type == "LYRICS":
        return a.element.verse == b.element.verse and a.below == b.below
    gap = max(a.rect.left - b.rect.right, b.rect.left - a.rect.right)
    return {a.type, b.type} <= _DYNAMICS and gap < NEIGHBOURS and abs(a.rect.y - b.rect.y) < 1


def _begin_together(a: Mark, b: Mark) -> bool:
    """Whether two lines may start on one beat of one staff.

    Which of them MuseScore places first depends on all the score's other lines. So what automatic
    placement makes of them in an excerpt says nothing of the whole.
    """
    alike = a.type == b.type != "SLUR" and a.element.kind.segment is not None
    near = a.staff is b.staff and a.element.measure == b.element.measure
    return alike and near and a.rect.left < b.rect.right and b.rect.left < a.rect.right


class Nudger:
    """Plans on one page. Each nudge that is taken is in the way of those that follow."""

    def __init__(self, draft: Draft, drawing: Drawing, printable: Rect) -> None:
        self._draft, self._drawing = draft, drawing
        self._bounds = printable.grown(OVERHANG, OVERHANG)
        self._marks = {name: f.mark for name, f in drawing.marked.items() if f.mark}

    def take(self, nudge: Nudge) -> None:
        for aim in nudge.aims:
            self._drawing.move(self._drawing.marked[aim.mark.id], aim.dx, aim.dy)

    def options(self, finding: Finding) -> list[Nudge]:
        return list(self.cheapest_first(finding))

    def cheapest_first(self, finding: Finding) -> Iterator[Nudge]:
        """Yield the ways to repair a finding, looking for each only when it may be the next."""
        queue: list[tuple[float, int, int, Nudge | Iterator[Nudge]]] = [
            (least, at, -1, nudges) for at, (least, nudges) in enumerate(self._searches(finding))
        ]
        heapq.heapify(queue)
        while queue:
            _, at, _, entry = heapq.heappop(queue)
            if isinstance(entry, Nudge):
                yield entry
            else:
                for rank, nudge in enumerate(entry):
                    heapq.heappush(queue, (nudge.cost, at, rank, nudge))

    def _searches(self, finding: Finding) -> Iterator[_Search]:
        for mark in finding.marks:
            others = [name for name in finding.elements if name != mark.id]
            alone = self._with_twins(mark.id)
            line = self._line(alone, others)
            # A syllable never leaves its line: only the whole line goes up or down.
            sung = mark.type == "LYRICS"
            whole = self._line(alone, ()) if sung else line
            if finding.kind == "collision":
                yield from self._escapes(finding, line, vertical=line == whole, sideways=False)
                apart = len(line) > len(alone) and not sung
                extra = _FOR_LEAVING_GROUP * apart
                yield from self._escapes(finding, alone, vertical=apart, sideways=True, extra=extra)
            elif finding.move:
                back = 1 if mark is finding.marks[0] else -1
                dx, dy = (back * by for by in finding.move)
                yield 0, self._nudges(finding, alone if dx else line, dx, dy, back < 0)
            yield 0, self._hand_back(finding, whole if sung else alone)

    def _with_twins(self, name: str) -> list[str]:
        figures = self._drawing.marked
        return [
            name,
            *(n for n, f in figures.items() if n != name and rules.are_twins(figures[name], f)),
        ]

    def _line(self, start: Sequence[str], without: Collection[str]) -> list[str]:
        """With the rest of a verse's line, or the hairpins and dynamics that run on from it."""
        line = list(start)
        for name in line:  # It grows as it is read.
            line += [
                other
                for other, mark in self._marks.items()
                if _in_line(self._marks[name], mark) and other not in line and other not in without
            ]
        return line

    def _escapes(
        self,
        finding: Finding,
        names: Sequence[str],
        *,
        vertical: bool,
        sideways: bool,
        extra: float = 0.0,
    ) -> Iterator[_Search]:
        drawing = self._drawing
        group = [drawing.marked[name] for name in names]
        reach, aside = _REACH.get(group[0].type, _USUAL_REACH)
        least = _FOR_SLUR * (group[0].type == "SLUR")

        def sidesteps(clearance: float, penalty: float) -> Iterator[Nudge]:
            if step := drawing.sidestep(group, clearance, aside):
                yield from self._nudges(finding, names, step, 0, penalty)

        def escapes(clearance: float, penalty: float, dx: float) -> Iterator[Nudge]:
            for direction in (UP, DOWN):
                if dy := drawing.escape(group, direction, dx, clearance=clearance, reach=reach):
                    yield from self._nudges(finding, names, dx, dy, penalty)

        for clearance, penalty in ((CLEARANCE, 0.0), (TIGHT, _FOR_TIGHT)):
            if sideways:
                yield least + penalty, sidesteps(clearance, penalty)
            slanting = sideways and group[0].type != "LYRICS"
            for dx in [0.0] * vertical + [aside * part for part in (-1, -0.5, 0.5, 1)] * slanting:
                cost = least + penalty + extra + _SIDEWAYS * abs(dx)
                yield cost, escapes(clearance, penalty + extra, dx)

    def _nudges(
        self, finding: Finding, names: Sequence[str], dx: float, dy: float, extra: float
    ) -> Iterator[Nudge]:
        marks = [self._marks[name] for name in names]
        if not all(self._may_go(mark, mark.rect.moved(dx, dy)) for mark in marks):
            return
        first = marks[0]
        cost = abs(dy) + _SIDEWAYS * abs(dx) + extra + _FOR_SLUR * (first.type == "SLUR")
        cost += _FOR_OTHER_SIDE * _changes_side(first, first.rect.moved(dx, dy))
        for rank, hold in enumerate(self._holds(finding, first, dy)):
            aims = (Aim(m, dx, dy, self._hold_of(m, hold)) for m in marks)
            yield Nudge(finding, tuple(aims), cost + rank / 2)

    def _hold_of(self, mark: Mark, hold: Hold) -> Hold:
        held = hold == Hold.OFF or offsets.is_autoplaced(self._draft, mark)
        return hold if held else Hold.AS_IT_IS

    def _holds(self, finding: Finding, mark: Mark, dy: float) -> list[Hold]:
        """A pinned mark still has room made for it, which is why that is tried first."""
        if mark.type in ("SLUR", "TEXT") or not offsets.is_autoplaced(self._draft, mark):
            return [Hold.OFF if mark.type == "HAIRPIN" else Hold.AS_IT_IS]
        # MuseScore keeps these in line, so a pinned one would take the other along.
        chained = len(finding.marks) > 1 and {m.type for m in finding.marks} <= _DYNAMICS
        if (chained and dy and finding.kind == "collision") or self._has_rival(mark):
            return [Hold.OFF]
        return [Hold.PINNED, Hold.OFF]

    def _has_rival(self, mark: Mark) -> bool:
        rivals = {m.id for m in self._marks.values() if m is not mark and _begin_together(mark, m)}
        return bool(rivals and rivals - {*self._with_twins(mark.id)})

    def _may_go(self, mark: Mark, rect: Rect) -> bool:
        if any(way_in(rect, self._bounds)) and not any(way_in(mark.rect, self._bounds)):
            return False
        if mark.type in _KEEP_THEIR_SIDE and _changes_side(mark, rect):
            return False
        return not strays(self._drawing.staves, mark, replace(mark, rect=rect))

    def _hand_back(self, finding: Finding, names: Sequence[str]) -> Iterator[Nudge]:
        marks = [self._marks[name] for name in names]
        if offsets.is_placed_by_hand(self._draft, marks[0]) and not self._has_rival(marks[0]):
            cost = _FOR_HANDING_BACK + 2 * _FOR_SLUR * (marks[0].type in ("SLUR", "TEXT"))
            yield Nudge(finding, tuple(Aim(mark, 0, 0, Hold.ON) for mark in marks), cost, False)


def _changes_side(mark: Mark, rect: Rect) -> bool:
    if mark.staff is None or mark.staff.distance(mark.rect) < 0:
        return False
    return mark.below != (rect.y > mark.staff.rect.y)


def strays(staves: Sequence[Staff], before: Mark, after: Mark) -> bool:
    """Whether a move leaves a mark nearer to another staff than to its own.

    One that was already may stay so, as a third verse must, but goes no further from its own.
    """
    if before.staff is None or after.staff is None or after.type in BY_NOTES:
        return False
    own = after.staff.distance(after.rect)
    if own <= min(staff.distance(after.rect) for staff in staves):
        return False
    return own > before.staff.distance(before.rect) + offsets.TOLERANCE
