"""Carries one document's layout to its revision, wherever the music is still the same."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping
from fractions import Fraction
from functools import cached_property

from msgspec.structs import replace

from castoff.engraving.casting import breaks
from castoff.engraving.cleaning.restated import restated
from castoff.engraving.cues.planning import Asked, with_cue
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.drafts.ends import SOFT
from castoff.engraving.errors import InvalidArgument
from castoff.engraving.music.players import shared_staves
from castoff.engraving.music.position import Position
from castoff.engraving.music.reading import music_of
from castoff.engraving.music.silence import activity_of
from castoff.engraving.parts import silent_movements
from castoff.engraving.parts.copying import style_of
from castoff.engraving.parts.matching import Skipped
from castoff.engraving.parts.wanted_marks import sign_for
from castoff.engraving.revising import aligning
from castoff.engraving.revising.aligning import Alignment
from castoff.engraving.score import credits, edits, outline, part_edits, pictures, roster
from castoff.engraving.score.document import Document
from castoff.engraving.score.edits import Edit
from castoff.engraving.score.elements import Element, by_id, elements_of
from castoff.engraving.score.part_edits import AddCue, among

# Section breaks belong to the music, so the revision has its own.
_CARRIED = SOFT | {"nobreak"}
_OF_AN_ELEMENT = (
    edits.Placing
    | edits.SetScale
    | edits.MovePicture
    | edits.SetVisible
    | edits.SetRole
    | edits.SetTextSize
    | edits.TrimText
    | edits.BackText
    | edits.DropReminder
)
_CHANGED = "the music has changed there"


def _pictures(document: Document) -> list[str]:
    return list(pictures.nodes_in(outline.score_of(document.tree())))


def _places(
    document: Document,
    staves: Mapping[int, int],
    measures: Mapping[int, int],
    barline: Callable[[int], int | None],
) -> Iterator[tuple[Hashable, Element]]:
    """Yield each mark with what tells it from all others, in the terms that the maps give."""
    counts = Counter[Hashable]()
    for mark in elements_of(document):
        where: Hashable
        if mark.frame:
            where = barline(document.outline.frames[mark.frame - 1].after)
        else:
            where = (staves.get(mark.staff), measures.get(mark.measure), measures.get(mark.last))
        place = (mark.type, mark.text, where)
        counts[place] += 1
        yield (place, counts[place]), mark


class Carrier:
    """An earlier draft and its revision, with their staves paired."""

    def __init__(self, old: Draft, new: Draft, match: Alignment, staves: Mapping[int, int]) -> None:
        self._old, self._new, self._match = old, new, match
        self._measures = {
            m: n
            for m, n in match.measures.items()
            if m <= old.measure_count and n <= new.measure_count
        }
        self._staves = staves
        self._same = aligning.unchanged(old.document, new.document, staves, self._measures)
        self.skipped: list[Skipped] = []

    @cached_property
    def touched(self) -> set[int]:
        """The revision's measures that are new or changed, in a cue too, or that follow a cut."""
        staves = range(1, self._new.outline.staff_count + 1)
        count = self._new.measure_count
        changed = {n for n in range(1, count + 1) if any((s, n) not in self._same for s in staves)}
        gone = (m for m in range(1, self._old.measure_count + 1) if m not in self._measures)
        return changed | {*self._requoted(), *(min(self._match.end(m) + 1, count) for m in gone)}

    def _requoted(self) -> Iterator[int]:
        """Yield the measures of the cues whose source has changed there."""
        instruments = roster.entries_of(self._new.document.full_score or self._new.document)
        for cue in among(self._old.edits.values(), AddCue):
            if (source := self._match.instruments.get(cue.source)) is not None:
                for n in filter(None, map(self._measures.get, range(cue.first, cue.last + 2))):
                    if any((s, n) not in self._kept for s in instruments[source - 1].staves):
                        yield n

    def _skip(self, old: int, kind: str, reason: str = _CHANGED, mark: str | None = None) -> None:
        self.skipped.append(Skipped(max(self._match.end(old), 1), kind, reason, mark))

    def casting(self, draft: Draft) -> Iterator[Edit]:
        """Yield the earlier breaks and locks, for a draft that has none."""
        kept = (f for f in self._old.frames if f.index in self._frames)
        yield from (edits.SetFrameBreak(self._frames[f.index], f.breaks) for f in kept)
        old, end = self._old, self._match.end
        for m in range(1, old.measure_count):
            if (kinds := old.breaks(m) & _CARRIED) and 0 < end(m) < draft.measure_count:
                yield edits.SetBreak(end(m), draft.breaks(end(m)) | kinds)
        # A movement that has been added begins its page as it would in a new layout.
        added = self._new.section_ends - {end(m) for m in old.section_ends}
        yield from (edits.SetBreak(n, self._new.breaks(n)) for n in sorted(added))
        for first, last in old.locks.items() if draft.outline.can_lock else ():
            if end(first - 1) < end(last) <= draft.measure_count:
                yield edits.SetLock(end(first - 1) + 1, end(last))

    @cached_property
    def _frames(self) -> dict[int, int]:
        return aligning.frames_between(self._old.document, self._new.document, self._match)

    @cached_property
    def _marks(self) -> dict[str, str]:
        """Pair the ids of the marks that stand among the same notes, and of the pictures."""
        old, new = self._old.document, self._new.document
        staves, measures = ({n: n for n in e.values()} for e in (self._staves, self._measures))
        # A frame's text is found wherever a revision has moved it, but not in another movement.
        joined, end = self._match.joined, self._match.end
        twins = dict(_places(new, staves, measures, lambda after: after if joined else None))
        theirs = _places(old, self._staves, self._measures, lambda m: end(m) if joined else None)
        found = {}
        for place, mark in theirs:
            twin = twins.get(place)
            if twin and (
                twin.frame
                or all((twin.staff, n) in self._same for n in range(twin.measure, twin.last + 1))
            ):
                found[mark.id] = twin.id
        shown = old.derived(_pictures)
        return found | {name: name for name in shown if shown == new.derived(_pictures)}

    def moved(self, edit: Edit) -> Edit | None:
        """Restate an edit for the revision. None if it has no place there."""
        if isinstance(edit, _OF_AN_ELEMENT):
            twin = self._marks.get(edit.element)
            return replace(edit, element=twin) if twin else None
        match edit:
            case edits.SetFrameBreak() | edits.SetFrameSize() | edits.RemoveFrame():
                frame = self._frames.get(edit.frame)
                return replace(edit, frame=frame) if frame else None
            case edits.SetStaffVisible() | edits.SetHideWhenEmpty():
                staff = self._staves.get(edit.staff)
                return replace(edit, staff=staff) if staff else None
            case edits.DropRestated():
                n, staff = self._measures.get(edit.measure), self._staves.get(edit.staff)
                there = replace(edit, staff=staff or 0, measure=n or 0)
                return there if there in restated(self._new) else None
            case edits.AddMark():
                n, staff = self._measures.get(edit.measure), self._staves.get(edit.staff)
                if not (n and staff and self._is_still_lacking(edit)):
                    return None
                return replace(edit, measure=n, staff=staff)
            case edits.SetCredit():
                was, now = (
                    credits.of(d.document.tree(), edit.role) for d in (self._old, self._new)
                )
                # A movement's own title is not the work's.
                its_own = self._match.joined and edit.role in ("title", "subtitle")
                return edit if now == edit.text or (now == was and not its_own) else None
            case part_edits.MoveCueLabel() | part_edits.FlipInCue():
                n = self._measures.get(edit.first)
                return replace(edit, first=n) if n else None
            case part_edits.SetPlayers():
                n, at = (
                    self._measures.get(edit.measure),
                    self._match.instruments.get(edit.instrument),
                )
                staves = roster.entries_of(self._new.document)[at - 1].staves if at else ()
                shared = at in shared_staves(music_of(self._new.document))
                same = n and shared and all((staff, n) in self._same for staff in staves)
                return replace(edit, instrument=at, measure=n) if same else None
            case (
                edits.SetSpacer()
                | edits.SetStretch()
                | part_edits.AddTurnSign()
                | edits.ResetFonts()
            ):
                n = edit.measure and self._measures.get(edit.measure)
                return None if n is None else replace(edit, measure=n)
        return edit

    @cached_property
    def _kept(self) -> set[tuple[int, int]]:
        """Each staff and measure of the full score that has not changed."""
        old, new = (d.document.full_score or d.document for d in (self._old, self._new))
        staves = aligning.staves_between(old, new, self._match.instruments)
        return aligning.unchanged(old, new, staves, self._measures)

    @cached_property
    def _same_in_the_score(self) -> set[int]:
        """The measures in which no staff of the full score has changed."""
        staves = (self._old.document.full_score or self._old.document).outline.staff_count
        return {n for n, count in Counter(n for _, n in self._kept).items() if count == staves}

    def _is_still_lacking(self, mark: edits.AddMark) -> bool:
        """Whether a mark is sure to be wanted still, and the revision to lack it."""
        n = self._measures[mark.measure]
        if edits.is_added(mark.markup):
            staff = self._staves[mark.staff]
            wanted = (staff, n) in self._same or self._is_for_all(mark)
            return wanted and not self.has(mark) and not self._has_a_rival(mark, n)
        return n in self._same_in_the_score and n not in self.touched

    def _has_a_rival(self, mark: edits.AddMark, n: int) -> bool:
        """Whether the revision has gained a tempo or letter in that measure, or that letter."""
        if (added := sign_for(mark)).tag not in ("Tempo", "RehearsalMark"):
            return False

        def rivals(draft: Draft, measure: int) -> set[str]:
            signs = (sign for sign in music_of(draft.document).signs if sign.tag == added.tag)
            twice = added.text if added.tag == "RehearsalMark" else None
            return {sign.text for sign in signs if sign.measure == measure or sign.text == twice}

        return bool(rivals(self._new, n) - rivals(self._old, mark.measure))

    def _is_for_all(self, mark: edits.AddMark) -> bool:
        return mark.markup.startswith(("<Tempo", "<RehearsalMark", "<SystemText"))

    def _lacks(self, old: Element | None) -> bool:
        """Whether the revision shows fewer such marks in that measure than there were."""
        if old is None:
            return False

        def count(draft: Draft, staff: int | None, measure: int) -> int:
            same = old.type, old.text, staff, measure
            shown = (each for each in elements_of(draft.document) if each.visible)
            return sum((each.type, each.text, each.staff, each.measure) == same for each in shown)

        now = count(self._new, self._staves.get(old.staff), self._match.end(old.measure))
        return now < max(count(self._old, old.staff, old.measure), 1)

    def has(self, mark: Edit) -> bool:
        """Whether the revision has been written with a mark added, or hidden, as before."""
        if isinstance(mark, edits.SetVisible) and not mark.visible:
            return self._lacks(by_id(self._old.document).get(mark.element))
        if not isinstance(mark, edits.AddMark):
            return isinstance(mark, edits.ResetFonts | edits.DropRestated | edits.RemoveFrame)
        n, staff = self._measures.get(mark.measure), self._staves.get(mark.staff)
        if not (n and staff):
            return False
        own, here = music_of(self._new.document).staves[staff - 1], Position(n, Fraction(mark.at))
        if mark.markup.startswith("<Accidental"):
            return any(
                note.accidental for c in own.played(n) if c.at == here.at for note in c.notes
            )
        added = sign_for(mark)
        there = (s for s in (*own.signs, *own.nuances) if s.position == here and s.visible)
        return any(
            sign.tag == added.tag == "Fermata"
            or (
                sign.subtype == added.subtype
                if added.tag == "Dynamic"
                else sign.tokens == added.tokens != frozenset()
            )
            for sign in there
        )

    def measure_of(self, edit: Edit) -> int:
        """Give the earlier measure that an edit is about."""
        mark = by_id(self._old.document).get(getattr(edit, "element", ""))
        return mark.measure if mark else getattr(edit, "measure", getattr(edit, "first", 1))

    def _others(self) -> Iterator[Edit]:
        apart = edits.SetBreak | edits.SetLock | edits.SetStretch | edits.SetStyle
        for edit in self._old.edits.values():
            if isinstance(edit, apart | AddCue | part_edits.AddTacet | part_edits.MadeFrom):
                continue
            if moved := self.moved(edit):
                yield moved
            elif not self.has(edit):
                self._skip(self.measure_of(edit), edit.slot[0], mark=getattr(edit, "element", None))

    def _cued(self, part: Draft) -> Draft:
        """Put each cue before the entry that it led to, if the player still rests there."""
        if among(self._old.edits.values(), part_edits.AddTacet):
            part = part.edited(silent_movements.tacets(part))
        for cue in among(self._old.edits.values(), AddCue):
            entry = self._measures.get(cue.last + 1)
            last = entry - 1 if entry else self._match.end(cue.last)
            source = self._match.instruments.get(cue.source)
            asked = Asked(part.name, max(last - cue.last + cue.first, 1), last, source, cue.label)
            try:
                part = with_cue(part, asked)
            except InvalidArgument:
                self._skip(cue.first, "cue", "the player no longer rests there, or its source does")
        return part

    def _stretches(self) -> Iterator[Edit]:
        """Yield each measure's stretch, but for a multimeasure rest's that now has notes."""
        old, new = (activity_of(draft.music)[0] for draft in (self._old, self._new))
        for m, n in self._measures.items():
            filled = old.isdisjoint((m, m + 1)) and not new.isdisjoint((n, n + 1))
            if not (filled and self._old.stretch(m) > 1):
                yield edits.SetStretch(n, self._old.stretch(m))

    def carried(self) -> Draft:
        """Give the revision with the earlier layout. `skipped` then lists what had no place."""
        draft = breaks.unbroken(self._new.edited(style_of(self._old, self._new)), kinds=_CARRIED)
        draft = draft.edited([*self.casting(draft), *self._stretches(), *self._others()])
        return self._cued(draft) if draft.document.is_part else draft


def carrier_for(old: Draft, new: Draft, match: Alignment) -> Carrier:
    """Pair two drafts' staves: a part's in their order, and a full score's by instrument."""
    if old.document.is_part:
        count = min(old.outline.staff_count, new.outline.staff_count)
        return Carrier(old, new, match, {staff: staff for staff in range(1, count + 1)})
    staves = aligning.staves_between(old.document, new.document, match.instruments)
    return Carrier(old, new, match, staves)
