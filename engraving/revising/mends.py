"""Takes what a person changed in one draft, and makes the same changes in another."""

from collections.abc import Iterator

from castoff.engraving.casting import breaks
from castoff.engraving.cues.planning import Asked, with_cue
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.drafts.ends import ENDING, SOFT, forced_ends, forced_page_ends
from castoff.engraving.errors import InvalidArgument
from castoff.engraving.parts.matching import Skipped
from castoff.engraving.revising.aligning import Alignment
from castoff.engraving.revising.carrying import carrier_for
from castoff.engraving.score import edits
from castoff.engraving.score.edits import Edit
from castoff.engraving.score.part_edits import AddCue, AddTacet, MadeFrom, among

_CASTING = (edits.SetBreak, edits.SetLock, edits.SetFrameBreak)
_PAPER = ("pageWidth", "pageHeight")
# Whoever has moved more than this share of a document's line ends has cast it off anew.
_ALL_ANEW = 1 / 3


def _is_a_copy(edit: Edit) -> bool:
    """Whether an edit only gives a part what its score has, which a new part has anyway."""
    return isinstance(edit, edits.AddMark) and not edits.is_added(edit.markup)


class _Mends:
    """The changes from `before` to `after`, on their way to another draft."""

    def __init__(self, before: Draft, after: Draft, onto: Draft, match: Alignment) -> None:
        self._before, self._after, self._match = before, after, match
        self._carrier = carrier_for(after, onto, match)
        self.draft, self.lost = onto, list[Skipped]()
        self._added = [e for slot, e in after.edits.items() if before.edits.get(slot) != e]
        self._dropped = [e for slot, e in before.edits.items() if slot not in after.edits]

    def _lose(self, measure: int, kind: str) -> None:
        if kind == "casting-off" or measure not in self._match.elsewhere:
            self.lost.append(Skipped(max(self._match.end(measure), 1), kind, "", None))

    def others(self) -> None:
        """Make the changes that are neither breaks nor cues."""
        apart = (*_CASTING, AddCue, AddTacet, MadeFrom)
        gone = (self._carrier.moved(e) for e in self._dropped if not isinstance(e, apart))
        self.draft = self.draft.without(edit.slot for edit in gone if edit)
        for edit in (e for e in self._added if not isinstance(e, apart)):
            if moved := self._carrier.moved(edit):
                self.draft = self.draft.edited([moved])
            elif not (self._carrier.has(edit) or _is_a_copy(edit)):
                self._lose(self._carrier.measure_of(edit), edit.slot[0])

    def cues(self) -> None:
        """Take out the cues that were taken out, and put in those that were put in."""
        end = self._match.end
        for cue in among(self._dropped, AddCue):
            own = among(self.draft.edits.values(), AddCue)
            self.draft = self.draft.without(
                c.slot for c in own if c.first <= end(cue.last) and end(cue.first) <= c.last
            )
        for cue in among(self._added, AddCue):
            source = self._match.instruments.get(cue.source)
            asked = Asked(self.draft.name, end(cue.first - 1) + 1, end(cue.last), source, cue.label)
            try:
                self.draft = with_cue(self.draft, asked)
            except InvalidArgument:
                self._lose(cue.first, "cue")

    def _break_after(self, measure: int, kinds: frozenset[str]) -> Iterator[Edit]:
        yield edits.SetBreak(measure, kinds)
        for first, last in self.draft.locks.items() if kinds & ENDING else ():
            if first <= measure < last:
                yield from (edits.SetLock(first, measure), edits.SetLock(measure + 1, last))

    def casting(self) -> None:
        """Set the breaks that were set. A whole new casting-off is taken over, if it still fits."""
        before, after, end = self._before, self._after, self._match.end
        changed = [e for e in (*self._added, *self._dropped) if isinstance(e, _CASTING)]
        if not changed:
            return
        ends = [(forced_ends(d), forced_page_ends(d)) for d in (before, after, self.draft)]
        alike = [{end(m) for m in each} for each in ends[0]] == list(ends[2])
        set_by_hand = {
            m for m in range(1, after.measure_count) if before.breaks(m) != after.breaks(m)
        }
        anew = len((ends[0][0] ^ ends[1][0]) - set_by_hand) > _ALL_ANEW * len(ends[0][0])
        same_paper = all(abs(after.number(key) - self.draft.number(key)) < 0.01 for key in _PAPER)
        # One movement's pages say nothing of where a whole work's should end.
        if alike or (anew and same_paper and not self._match.joined):
            free = breaks.unbroken(self.draft, kinds=SOFT | {"nobreak"})
            self.draft = free.edited(self._carrier.casting(free))
            set_by_hand = {
                m for m in set_by_hand if "section" in before.breaks(m) ^ after.breaks(m)
            }
        elif anew:
            self._lose(1, "casting-off")
            return
        for measure in sorted(set_by_hand | (set() if alike or anew else ends[1][0] - ends[0][0])):
            if measure not in self._match.measures:
                self._lose(measure, "break")
            elif end(measure) < self.draft.measure_count:
                kinds = after.breaks(measure) if measure in set_by_hand else frozenset({"line"})
                self.draft = self.draft.edited(list(self._break_after(end(measure), kinds)))


def mended_like(
    before: Draft, after: Draft, onto: Draft, match: Alignment
) -> tuple[Draft, list[Skipped]]:
    """Change `onto` as `before` was changed into `after`. Also list what has no place in it."""
    if before.edits == after.edits:
        return onto, []
    mends = _Mends(before, after, onto, match)
    mends.others()
    mends.cues()
    mends.casting()
    return mends.draft, mends.lost
