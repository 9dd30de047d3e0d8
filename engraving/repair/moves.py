"""The ways to repair a finding by moving marks, cheapest first. No engine is asked here."""

import heapq
import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import product

from castoff.engraving.casting.phrasing import OVERHANG
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.geometry import Rect, way_in
from castoff.engraving.ink import rules
from castoff.engraving.ink.drawing import CLEARANCE, DOWN, UP, Drawing
from castoff.engraving.ink.marks import Mark
from castoff.engraving.ink.sides import BY_NOTES, baseline_of, ends_of, over_their_notes
from castoff.engraving.music import directions
from castoff.engraving.placing import offsets
from castoff.engraving.placing.offsets import Aim, Hold
from castoff.engraving.proof.findings import Finding
from castoff.engraving.proof.page.mark_checks import NEIGHBOURS, is_sign, runs_into_the_next_tempo
from castoff.engraving.repair.constraints import RESTORING, begins_early, keep_of, may_move, strays
from castoff.engraving.repair.nudge import Freeing, Nudge, is_lost
from castoff.engraving.repair.patching import MASKING
from castoff.engraving.score.edits import Side

TIGHT = 0.12
# A repair's cost is the sp that it moves, plus these.
_SIDEWAYS, _FOR_TIGHT, _FOR_SLUR, _FOR_LEAVING_GROUP = 1.5, 1.0, 1.5, 2.5
_FOR_HANDING_BACK, _FOR_FLIPPING, _FOR_OTHER_SIDE = 2.5, 6.0, 4.0
_FOR_BESIDE, _FOR_BENDING = 0.5, 1.2
# In sp: how far a slur's shoulders are pulled, and how near to an end that still helps, as a share.
_BENDS, _NEAR_AN_END = (0.8, 1.7), 0.1
_LONGEST_TIE = 6.0  # in sp
# In sp: the white between a dynamic and its words.
_WORD_SPACE = 0.5
# For moving what was placed through castoff, when the other mark could give way instead.
_FOR_OVERRULING = 10.0
# In sp: how near the fingerings of one chord stand, across and down.
_ONE_COLUMN = (0.8, 2.5)

_WAYS = (-1, 1)
_DYNAMICS = frozenset({"DYNAMIC", "HAIRPIN", "EXPRESSION"})


# The least that any of some nudges can cost, and those nudges, which are not yet looked for.
_Search = tuple[float, Iterator[Nudge]]


def _in_line(a: Mark, b: Mark) -> bool:
    if a.staff is None or a.staff is not b.staff:
        return False
    if a.type == b.type == "LYRICS":
        return a.element.verse == b.element.verse and a.below == b.below
    if a.type == b.type == "FINGERING":
        apart = abs(a.rect.x - b.rect.x), abs(a.rect.y - b.rect.y)
        return all(each < most for each, most in zip(apart, _ONE_COLUMN, strict=True))
    gap = max(a.rect.left - b.rect.right, b.rect.left - a.rect.right)
    return {a.type, b.type} <= _DYNAMICS and gap < NEIGHBOURS and abs(a.rect.y - b.rect.y) < 1


def _share_a_note(words: Mark, sign: Mark) -> bool:
    """Whether words stand at a dynamic's note. Those that were typed as a dynamic are centred."""
    places = (words.rect.left, words.rect.x) if words.type == "DYNAMIC" else (words.rect.left,)
    return words.measure == sign.measure and any(abs(x - sign.rect.x) < NEIGHBOURS for x in places)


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

    def __init__(
        self, draft: Draft, drawing: Drawing, printable: Rect, held: Collection[str] = ()
    ) -> None:
        """`held` has the elements that the user placed, which only an error may move."""
        self._draft, self._drawing, self._held = draft, drawing, held
        self._over = over_their_notes(drawing.figures, drawing.staves)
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

    def _over_the_next_tempo(self, finding: Finding) -> Iterator[Nudge]:
        """Lift a "rit." wholly over the tempo that follows. Beside it, the two read as one."""
        first, following = sorted(finding.marks, key=lambda mark: mark.rect.left)
        dy = following.rect.top - first.rect.bottom - CLEARANCE
        yield from (replace(n, cost=0) for n in self._nudges(finding, [first.id], 0, dy, 0))

    def _searches(self, finding: Finding) -> Iterator[_Search]:
        if runs_into_the_next_tempo(finding):
            yield 0, self._over_the_next_tempo(finding)
        for mark in finding.marks:
            others = [name for name in finding.elements if name != mark.id]
            alone = self._with_twins(mark.id)
            line = self._line(alone, others)
            # A syllable never leaves its line: only the whole line goes up or down.
            sung = mark.type == "LYRICS"
            alone = line if mark.type == "FINGERING" else alone
            whole = self._line(alone, ()) if sung else line
            if finding.kind == "collision":
                yield from self._escapes(finding, line, vertical=line == whole, sideways=False)
                yield _FOR_BESIDE, self._beside(finding, mark)
                yield _FOR_BENDING, self._bends(finding, mark)
                apart = len(line) > len(alone) and not sung
                extra = _FOR_LEAVING_GROUP * apart
                yield from self._escapes(finding, alone, vertical=apart, sideways=True, extra=extra)
            elif finding.move:
                way = 1 if mark is finding.marks[0] else -1
                dx, dy = (way * by for by in finding.move)
                yield 0, self._nudges(finding, alone if dx else line, dx, dy, way < 0)
            swell = [name for name in line if self._marks[name].type == "HAIRPIN"]
            back = whole if sung else swell if mark.type == "HAIRPIN" else alone
            yield 0, self._hand_back(finding, back)
            yield _FOR_FLIPPING, self._flip(finding, mark)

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
        first = self._marks[names[0]]
        reach = keep_of(first).reach
        aside = min(keep_of(first).aside + abs(offsets.astray(self._draft, first)), RESTORING)
        least = _FOR_SLUR * (group[0].type == "SLUR")

        def sidesteps(clearance: float, penalty: float) -> Iterator[Nudge]:
            for step in filter(
                None, (drawing.sidestep(group, clearance, aside, [w]) for w in _WAYS)
            ):
                yield from self._nudges(finding, names, step, 0, penalty)

        def escapes(clearance: float, penalty: float, dx: float) -> Iterator[Nudge]:
            for direction in (UP, DOWN):
                if dy := drawing.escape(group, direction, dx, clearance=clearance, reach=reach):
                    yield from self._nudges(finding, names, dx, dy, penalty)

        for clearance, penalty in ((CLEARANCE, 0.0), (TIGHT, _FOR_TIGHT)):
            if sideways:
                yield least + penalty, sidesteps(clearance, penalty)
            slanting = sideways and group[0].type != "LYRICS" and aside > CLEARANCE
            for dx in [0.0] * vertical + [aside * part for part in (-1, -0.5, 0.5, 1)] * slanting:
                cost = least + penalty + extra + _SIDEWAYS * abs(dx)
                yield cost, escapes(clearance, penalty + extra, dx)

    def _nudges(
        self, finding: Finding, names: Sequence[str], dx: float, dy: float, extra: float
    ) -> Iterator[Nudge]:
        marks = [self._marks[name] for name in names]
        around = {mark: dy * (name in names) for name, mark in self._marks.items()}
        if not all(self._may_go(finding, mark, mark.rect.moved(dx, dy), around) for mark in marks):
            return
        if (overruling := self._overruling(finding, marks)) is None:
            return
        first = marks[0]
        cost = abs(dy) + _SIDEWAYS * abs(dx) + extra + _FOR_SLUR * (first.type == "SLUR")
        cost += overruling + _FOR_OTHER_SIDE * self._leaves_its_side(first, dy)
        for rank, hold in enumerate(self._holds(finding, first, dy)):
            aims = (Aim(m, dx, dy, self._hold_of(m, hold)) for m in marks)
            yield Nudge(finding, tuple(aims), cost + rank / 2)

    def _hold_of(self, mark: Mark, hold: Hold) -> Hold:
        held = hold == Hold.OFF or offsets.is_autoplaced(self._draft, mark)
        return hold if held else Hold.AS_IT_IS

    def _holds(self, finding: Finding, mark: Mark, dy: float) -> list[Hold]:
        """A pinned mark still has room made for it, which is why that is tried first."""
        if runs_into_the_next_tempo(finding):
            # MuseScore keeps the two level, and only the first can be freed of that.
            return [Hold.OFF] * (mark.rect.left == min(m.rect.left for m in finding.marks))
        if mark.type in ("SLUR", "TEXT") or not offsets.is_autoplaced(self._draft, mark):
            return [Hold.OFF if mark.type == "HAIRPIN" else Hold.AS_IT_IS]
        # MuseScore keeps these in line, so a pinned one would take the other along.
        chained = len(finding.marks) > 1 and {m.type for m in finding.marks} <= _DYNAMICS
        if (chained and dy and finding.kind == "collision") or self._has_rival(mark):
            return [Hold.OFF]
        # MuseScore adds a fingering's offset to its automatic place, so it seldom needs a pin.
        return [Hold.AS_IT_IS] * (mark.type == "FINGERING") + [Hold.PINNED, Hold.OFF]

    def _has_rival(self, mark: Mark) -> bool:
        rivals = {m.id for m in self._marks.values() if m is not mark and _begin_together(mark, m)}
        return bool(rivals and rivals - {*self._with_twins(mark.id)})

    def _may_go(self, finding: Finding, mark: Mark, rect: Rect, around: dict[Mark, float]) -> bool:
        if any(way_in(rect, self._bounds)) and not any(way_in(mark.rect, self._bounds)):
            return False
        if self._may_be_a_tie(mark):
            return False
        moved, over = replace(mark, rect=rect), self._over.get(mark.id)
        allowed = may_move(self._draft, mark, moved, over, around, lost=is_lost(finding))
        return allowed and not strays(self._drawing.staves, mark, moved)

    def _may_be_a_tie(self, mark: Mark) -> bool:
        """Whether a slur is short and level. Some stand for ties, and only their place says so."""
        if mark.type != "SLUR":
            return False
        (left, low), (right, high) = ends_of(self._drawing.marked[mark.id])
        return right - left < _LONGEST_TIE and abs(high - low) < TIGHT

    def _leaves_its_side(self, mark: Mark, dy: float) -> bool:
        """Whether a mark that lies in its staff would come out on the side that it is not for."""
        if mark.staff is None or mark.type in BY_NOTES or mark.staff.distance(mark.rect) > 0:
            return False
        return (mark.rect.y + dy > mark.staff.rect.y) != offsets.hangs_below(self._draft, mark)

    def _overruling(self, finding: Finding, marks: Sequence[Mark]) -> float | None:
        """Price moving marks that the user may have placed. None if they must stay."""
        if not any(mark.element.id in self._held for mark in marks):
            return 0.0
        return _FOR_OVERRULING if finding.severity == "error" else None

    def _hand_back(self, finding: Finding, names: Sequence[str]) -> Iterator[Nudge]:
        marks = [self._marks[name] for name in names]
        first, overruling = marks[0], self._overruling(finding, marks)
        by_hand = any(offsets.is_placed_by_hand(self._draft, mark) for mark in marks)
        if by_hand and overruling is not None and not self._has_rival(first):
            # A slur gets its automatic shape before it is moved, and a title last of all.
            cost = {"SLUR": 0, "TEXT": _FOR_FLIPPING}.get(first.type, _FOR_HANDING_BACK)
            aims = tuple(Aim(mark, 0, 0, Hold.ON) for mark in marks)
            yield Nudge(finding, aims, cost + overruling, False)

    def _beside(self, finding: Finding, words: Mark) -> Iterator[Nudge]:
        """Offer to set words that lie on a dynamic on its line: "p dolce", or "più f"."""
        signs = [m for m in finding.marks if m.type == "DYNAMIC" and is_sign(m)]
        wordy = words.type in ("DYNAMIC", "EXPRESSION") and not is_sign(words)
        if not (wordy and signs) or self._overruling(finding, [words]) != 0:
            return
        sign, group = signs[0].rect, [self._drawing.marked[words.id]]
        said = words.element.text or ""
        # Words that only run into a later dynamic must not come to be read with it.
        together = _share_a_note(words, signs[0])
        qualifies = directions.only_qualifies(said) and (together or words.rect.left < sign.left)
        before = [sign.left - _WORD_SPACE - words.rect.right] * qualifies
        after = [sign.right + _WORD_SPACE - words.rect.left] * (
            together and directions.may_follow(said)
        )
        # MuseScore breaks a barline for words that cross it, so one is only better avoided.
        barlines = {figure for figure in self._drawing.figures if figure.type == "BAR_LINE"}
        crossable = [set(), barlines] if self._draft.number(MASKING) else [set()]
        for dx, crossed, dy in product(before + after, crossable, (sign.y - words.rect.y, 0.0)):
            clear = self._drawing.is_clear(group, dx, dy, TIGHT, crossed)
            clear = clear and not begins_early(words, dx)
            if clear and not any(way_in(words.rect.moved(dx, dy), self._bounds)):
                aim = Freeing(words, dx, dy, self._hold_of(words, Hold.OFF), baseline_of(group[0]))
                yield Nudge(finding, (aim,), _FOR_BESIDE, beside=True)
                return

    def _bends(self, finding: Finding, slur: Mark) -> Iterator[Nudge]:
        """Offer to bow a slur further out, if what it touches is not at one of its ends."""
        if slur.type != "SLUR" or finding.marks[1:] or finding.area is None:
            return
        (left, low), (right, high) = ends_of(self._drawing.marked[slur.id])
        along = (finding.area.x - left) / max(right - left, 1)
        bent = ("bend", slur.element.id, slur.segment) in self._draft.edits
        if bent or not _NEAR_AN_END < along < 1 - _NEAR_AN_END:
            return
        outward = (1 if self._over[slur.id] else -1) / math.hypot(right - left, high - low)
        for rank, by in enumerate(_BENDS):
            bend = round((high - low) * outward * by, 2), round((left - right) * outward * by, 2)
            yield Nudge(finding, (Aim(slur, 0, 0),), _FOR_BENDING + rank / 2, False, bend=bend)

    def _flip(self, finding: Finding, mark: Mark) -> Iterator[Nudge]:
        """Offer the other side where it means the same: for a tuplet, or a lone staff's text."""
        alone = self._draft.outline.staff_count == 1 and mark.type == "STAFF_TEXT"
        fresh = mark.element.id not in self._held and not offsets.stored_edit(self._draft, mark)
        if finding.kind == "collision" and fresh and (alone or mark.type == "TUPLET"):
            side: Side = "below" if self._over.get(mark.id, not mark.below) else "above"
            yield Nudge(finding, (Aim(mark, 0, 0, Hold.ON),), _FOR_FLIPPING, False, side)
